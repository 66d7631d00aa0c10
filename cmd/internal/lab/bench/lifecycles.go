package bench

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	mathrand "math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"tiffin/cmd/internal/ops/members"
	"tiffin/geoindex"
	"tiffin/httpd/api"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/order"
)

const (
	couriersPerOrderASecond = 5
	positionInterval        = 5 * time.Second
	mixedOneIn              = 5 // one order in this many has two children
	deliveryTimeout         = 20 * time.Second
)

// lifecycleRun plays customers, kitchens and couriers, who each act as soon as their stream tells them to.
type lifecycleRun struct {
	*town
	calls      pool
	requests   tally
	deliveries tally // from when an order was due until its stream says that it has been delivered
	listening  context.Context
	doors      sync.Map // the geoindex.Point of each live order, by its id
}

// runLifecycles places orders at a fixed rate, and takes each from placement to delivery.
func runLifecycles(ctx context.Context, r *rig) (*Result, error) {
	t, err := r.buildTown(ctx, r.Restaurants)
	if err != nil {
		return nil, err
	}
	listening, stop := context.WithCancel(ctx)
	defer stop()
	e := &lifecycleRun{town: t, calls: pool{rig: r}, listening: listening}
	defer e.calls.close()
	if err := errors.Join(e.openKitchens(), e.startShifts()); err != nil {
		return nil, err
	}
	tokens := r.customers(min(manyCustomers, r.Rate*int(r.Hold.Seconds()+1)))
	single := t.checkouts(1, "")
	mixed := t.checkouts(2, "")
	var watching sync.WaitGroup
	var live []Detail
	watching.Go(func() { live = e.watchBacklog() })
	addCPUTime := r.startMeasuringCPU(&watching, r.Hold)
	pace(ctx, r.Rate, r.Hold, func(number int, due time.Time) {
		bodies := single
		if number%mixedOneIn == 0 {
			bodies = mixed
		}
		e.order(due, tokens[number%len(tokens)], bodies[mathrand.IntN(len(bodies))])
	})
	watching.Wait()
	stop()

	result := e.deliveries.result(r.Hold)
	requests := e.requests.result(r.Hold)
	result.add("from placement to door, p50 ms", result.P50)
	result.add("from placement to door, p99 ms", result.P99)
	result.add("requests a second, whose latency the table has", requests.PerSecond)
	result.P50 = requests.P50
	result.P99 = requests.P99
	result.Slowest = requests.Slowest
	result.Wrong += requests.Wrong
	result.Details = append(result.Details, live...)
	if requests.Wrong > 0 {
		result.FirstWrong = requests.FirstWrong
	}
	addCPUTime(result)
	return result, nil
}

func (e *lifecycleRun) watchBacklog() (live []Detail) {
	const samples = 5
	for sample := 1; sample <= samples; sample++ {
		select {
		case <-time.After(e.Hold / samples):
		case <-e.listening.Done():
			return live
		}
		cell, err := members.Cell(e.router.Bearing(e.operator), e.config.City.ID)
		if err != nil {
			e.requests.record(0, err)
		}
		name := fmt.Sprintf("live orders after %d%% of the time", 100*sample/samples)
		live = append(live, Detail{name, float64(cell.Backlog.LiveOrders)})
	}
	return live
}

// do makes a request, times it from when it was due, and tells whether it succeeded.
func (e *lifecycleRun) do(due time.Time, r request, status int) bool {
	_, err := e.calls.call(r, status, "")
	if e.listening.Err() == nil {
		e.requests.record(time.Since(due), err)
	}
	return err == nil
}

func (e *lifecycleRun) post(token, path string) bool {
	return e.do(time.Now(), request{method: http.MethodPost, path: path, token: token}, http.StatusOK)
}

func (e *lifecycleRun) recordError(err error) { e.requests.record(0, err) }

// order places an order, and follows its stream until it has been delivered.
func (e *lifecycleRun) order(due time.Time, token string, checkout []byte) {
	placement := request{method: http.MethodPost, path: "/orders", token: token, key: rand.Text(), body: checkout}
	id, err := e.calls.call(placement, http.StatusCreated, "orderId")
	e.requests.record(time.Since(due), err)
	if err != nil {
		return
	}
	var sent struct {
		Address catalog.Location `json:"address"`
	}
	if err := json.Unmarshal(checkout, &sent); err != nil {
		e.recordError(err)
		return
	}
	e.doors.Store(id, geoindex.Point(sent.Address))
	defer e.doors.Delete(id)
	ended := make(chan error, 1)
	opening := time.Now()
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
	e.requests.record(time.Since(opening), err)
	if err != nil {
		return
	}
	select {
	case err = <-ended:
	case <-time.After(deliveryTimeout):
		err = fmt.Errorf("the order %s was not delivered in %s", id, deliveryTimeout)
	case <-e.listening.Done():
	}
	e.deliveries.record(time.Since(due), err)
}

func (e *lifecycleRun) openKitchens() error {
	return e.forEach(e.listening, len(e.shops), func(_ *connection, i int) error {
		token := e.token(order.Restaurant, e.shops[i].id)
		return e.listen(e.listening, "/restaurants/"+e.shops[i].id+"/events", token, func(event []byte) bool {
			if field(event, "event") == "PAID" {
				go e.cook(token, field(event, "childId"))
			}
			return true
		}, e.recordError)
	})
}

func (e *lifecycleRun) cook(token, childID string) {
	if e.post(token, "/orders/"+childID+"/accept") {
		e.post(token, "/orders/"+childID+"/ready")
	}
}

// startShifts has each courier wait near a restaurant, and be back there after each trip.
func (e *lifecycleRun) startShifts() error {
	couriers, err := e.registerCouriers(e.listening, max(couriersPerOrderASecond*e.Rate, len(e.shops)))
	if err != nil {
		return err
	}
	err = e.forEach(e.listening, len(couriers), func(conn *connection, i int) error {
		c := &couriers[i]
		c.home = moveSlightly(mathrand.New(mathrand.NewPCG(6, uint64(i))), e.shops[i%len(e.shops)].at)
		if _, err := conn.call(c.report(nil, c.home), http.StatusNoContent); err != nil {
			return err
		}
		return e.listen(e.listening, "/couriers/"+c.id+"/events", c.token, func(event []byte) bool {
			if offer := offerIn(event); offer != nil {
				go e.ride(c, offer)
			}
			return true
		}, e.recordError)
	})
	reportsPerSecond := max(len(couriers)/int(positionInterval.Seconds()), 1)
	go pace(e.listening, reportsPerSecond, e.Hold+2*deliveryTimeout, func(number int, due time.Time) {
		c := &couriers[number%len(couriers)]
		e.do(due, c.report(nil, c.home), http.StatusNoContent)
	})
	return err
}

// offerIn returns the offer that an event makes, or nil. listen has cut the opening from the event's JSON.
func offerIn(event []byte) *api.Offer {
	if field(event, "event") != "OFFERED" {
		return nil
	}
	var decoded api.Event
	if err := json.Unmarshal(append([]byte(`{"seq"`), event...), &decoded); err != nil {
		return nil
	}
	return decoded.Offer
}

func (e *lifecycleRun) ride(c *courier, offer *api.Offer) {
	began := time.Now()
	path := "/couriers/" + c.id + "/offers/" + offer.OfferID + "/accept"
	_, err := e.calls.call(request{method: http.MethodPost, path: path, token: c.token}, http.StatusOK, "")
	// An offer to add to a trip is withdrawn if that is collected first.
	if refused, is := errors.AsType[*wrongStatus](err); is && refused.status == http.StatusGone {
		return
	}
	e.requests.record(time.Since(began), err)
	if err != nil {
		return
	}
	for _, child := range offer.ChildIDs {
		e.post(c.token, "/orders/"+child+"/collect")
	}
	for _, child := range offer.ChildIDs {
		orderID, _, _ := strings.Cut(child, "-")
		if door, known := e.doors.Load(orderID); known {
			e.do(time.Now(), c.report(nil, door.(geoindex.Point)), http.StatusNoContent)
		}
		e.post(c.token, "/orders/"+child+"/deliver")
	}
	e.do(time.Now(), c.report(nil, c.home), http.StatusNoContent)
}
