package bench

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	mathrand "math/rand/v2"
	"net/http"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"tiffin/cmd/internal/members"
	"tiffin/httpd/api"
	"tiffin/raftfsm/order"
)

const (
	couriersPerOrderASecond = 5
	positionInterval        = 5 * time.Second
	mixedOneIn              = 5 // orders has two children
	journeyTimeout          = 20 * time.Second
)

// evening is customers, kitchens and couriers who each do their part the moment that their stream tells them to.
type evening struct {
	*town
	calls     pool
	requests  tally
	journeys  tally // from when an order was due until its stream says that it has been delivered
	listening context.Context
}

func liveThrough(ctx context.Context, r *rig) (*Result, error) {
	t, err := r.build(ctx, r.Restaurants)
	if err != nil {
		return nil, err
	}
	listening, stop := context.WithCancel(ctx)
	defer stop()
	e := &evening{town: t, calls: pool{rig: r}, listening: listening}
	defer e.calls.close()
	if err := errors.Join(e.openKitchens(), e.startShifts()); err != nil {
		return nil, err
	}
	tokens, single, mixed := r.customers(min(manyCustomers, r.Rate*int(r.Hold.Seconds()+1))), t.checkouts(1, ""), t.checkouts(2, "")
	var watching sync.WaitGroup
	var live []Detail
	watching.Go(func() { live = e.watchBacklog() })
	spent := r.watch(&watching, r.Hold)
	pace(ctx, r.Rate, r.Hold, func(number int, due time.Time) {
		bodies := single
		if number%mixedOneIn == 0 {
			bodies = mixed
		}
		e.order(due, tokens[number%len(tokens)], bodies[mathrand.IntN(len(bodies))])
	})
	watching.Wait()
	stop()

	result, requests := e.journeys.result(r.Hold), e.requests.result(r.Hold)
	result.add("from placement to door, p50 ms", result.P50)
	result.add("from placement to door, p99 ms", result.P99)
	result.add("requests a second, whose latency the table has", requests.PerSecond)
	result.P50, result.P99, result.Slowest, result.Wrong = requests.P50, requests.P99, requests.Slowest, result.Wrong+requests.Wrong
	if result.Details = append(result.Details, live...); requests.Wrong > 0 {
		result.FirstWrong = requests.FirstWrong
	}
	spent(result)
	return result, nil
}

func (e *evening) watchBacklog() (live []Detail) {
	const looks = 5
	for look := 1; look <= looks; look++ {
		select {
		case <-time.After(e.Hold / looks):
		case <-e.listening.Done():
			return live
		}
		cell, err := members.Cell(e.router.Bearing(e.operator), e.config.City.ID)
		if err != nil {
			e.requests.note(0, err)
		}
		live = append(live, Detail{fmt.Sprintf("live orders after %d%% of the time", 100*look/looks), float64(cell.Backlog.LiveOrders)})
	}
	return live
}

// do counts a request from when it was due, and tells whether it succeeded.
func (e *evening) do(due time.Time, r request, status int) bool {
	_, err := e.calls.call(r, status, "")
	if e.listening.Err() == nil {
		e.requests.note(time.Since(due), err)
	}
	return err == nil
}

func (e *evening) post(token, path string) bool {
	return e.do(time.Now(), request{method: http.MethodPost, path: path, token: token}, http.StatusOK)
}

func (e *evening) lost(err error) { e.requests.note(0, err) }

func (e *evening) order(due time.Time, token string, checkout []byte) {
	id, err := e.calls.call(request{method: http.MethodPost, path: "/orders", token: token, key: rand.Text(), body: checkout}, http.StatusCreated, "orderId")
	if e.requests.note(time.Since(due), err); err != nil {
		return
	}
	ended, opening := make(chan error, 1), time.Now()
	err = e.listen(e.listening, "/orders/"+id+"/events", token, func(event []byte) bool {
		switch status := field(event, "status"); status {
		case "PENDING_PAYMENT", "PLACED", "IN_PROGRESS":
			return true
		case "DELIVERED":
			ended <- nil
		default:
			ended <- fmt.Errorf("the order %s became %s", id, status)
		}
		return false
	}, func(err error) { ended <- err })
	if e.requests.note(time.Since(opening), err); err != nil {
		return
	}
	select {
	case err = <-ended:
	case <-time.After(journeyTimeout):
		err = fmt.Errorf("the order %s was not delivered in %s", id, journeyTimeout)
	case <-e.listening.Done():
	}
	e.journeys.note(time.Since(due), err)
}

func (e *evening) openKitchens() error {
	return e.each(e.listening, len(e.shops), func(_ *line, i int) error {
		token := e.token(order.Restaurant, e.shops[i].id)
		return e.listen(e.listening, "/restaurants/"+e.shops[i].id+"/events", token, func(event []byte) bool {
			if child := "/orders/" + field(event, "childId"); field(event, "event") == "PAID" {
				go func() { _ = e.post(token, child+"/accept") && e.post(token, child+"/ready") }()
			}
			return true
		}, e.lost)
	})
}

// startShifts has each courier wait near a restaurant, and be back there after each trip.
func (e *evening) startShifts() error {
	couriers, err := e.hire(e.listening, max(couriersPerOrderASecond*e.Rate, len(e.shops)))
	if err != nil {
		return err
	}
	err = e.each(e.listening, len(couriers), func(l *line, i int) error {
		c := &couriers[i]
		c.home = wander(mathrand.New(mathrand.NewPCG(6, uint64(i))), e.shops[i%len(e.shops)].at)
		if _, err := l.call(c.report(nil, c.home), http.StatusNoContent); err != nil {
			return err
		}
		return e.listen(e.listening, "/couriers/"+c.id+"/events", c.token, func(event []byte) bool {
			var offered api.Event
			if field(event, "event") == "OFFERED" && json.Unmarshal(append([]byte(`{"seq"`), event...), &offered) == nil && offered.Offer != nil {
				go e.ride(c, offered.Offer)
			}
			return true
		}, e.lost)
	})
	go pace(e.listening, max(len(couriers)/int(positionInterval.Seconds()), 1), e.Hold+2*journeyTimeout, func(number int, due time.Time) {
		c := &couriers[number%len(couriers)]
		e.do(due, c.report(nil, c.home), http.StatusNoContent)
	})
	return err
}

func (e *evening) ride(c *courier, offer *api.Offer) {
	began := time.Now()
	_, err := e.calls.call(request{method: http.MethodPost, path: "/couriers/" + c.id + "/offers/" + offer.OfferID + "/accept", token: c.token}, http.StatusOK, "")
	// An offer to add to a trip is withdrawn if that is collected first.
	if refused, is := errors.AsType[*wrongStatus](err); is && refused.status == http.StatusGone {
		return
	} else if e.requests.note(time.Since(began), err); err != nil {
		return
	}
	for _, action := range []string{"/collect", "/deliver"} {
		for _, child := range offer.ChildIDs {
			e.post(c.token, "/orders/"+child+action)
		}
	}
}
