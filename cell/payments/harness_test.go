package payments

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hashicorp/raft"

	"tiffin/cell/payments/gateway"
	"tiffin/configs"
	"tiffin/raftfsm"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/pricing"
	"tiffin/raftfsm/rules"
	"tiffin/raftfsm/state"
)

const cafe = "blr.cafe"

var asha = order.Actor{Role: order.Customer, ID: "asha"}

// city is a state machine without Raft, on a clock that only waiting moves.
type city struct {
	*raftfsm.FSM
	t           *testing.T
	commitTakes time.Duration

	mu    sync.Mutex
	index uint64
}

func onFakeTime(t *testing.T, test func(*city)) {
	synctest.Test(t, func(t *testing.T) {
		fsm, err := raftfsm.Open(raftfsm.Options{Log: slog.New(slog.DiscardHandler), OnChange: func(state.Changes) {}})
		if err != nil {
			t.Fatal(err)
		}
		defer fsm.Close()
		c := &city{FSM: fsm, t: t}
		c.apply(&command.Lead{
			City:       state.City{ID: "blr", Number: 1, Currency: "INR"},
			FirstRules: rules.Default(),
			Terms:      order.Terms{Minimum: 50, Step: 1},
		})
		c.apply(&command.RaiseVersion{To: state.LatestVersion})
		profile := catalog.Profile{Name: "Cafe", Kind: catalog.KindRestaurant, RadiusMeters: 5000, PrepSeconds: 600}
		c.apply(&command.PutRestaurant{ID: cafe, Profile: profile})
		c.apply(&command.PutMenu{RestaurantID: cafe, Items: []catalog.Item{{ID: "chai", Name: "Chai", Price: 200}}})
		test(c)
	})
}

func (c *city) Now() logtime.Time { return logtime.Of(time.Now()) }

func (*city) AwaitAgreement(context.Context, uint64) error { return nil }

func (c *city) Propose(ctx context.Context, cmd command.Command) (command.Outcome, error) {
	if err := wait(ctx, c.commitTakes); err != nil {
		return command.Outcome{}, err
	}
	return c.applyAs(order.Actor{}, cmd), nil
}

func (c *city) apply(cmd command.Command) { c.applyAs(asha, cmd) }

func (c *city) applyAs(actor order.Actor, cmd command.Command) command.Outcome {
	survey := command.Survey{InCity: true, Reaches: []command.Reach{{RestaurantID: cafe, Delivers: true}}}
	c.View(func(s *state.View) { survey.Pricing = pricing.Read(s, cmd, c.Now()).Price(&survey) })
	encoded, err := raftfsm.Encode(raftfsm.Request{Command: cmd, Actor: actor, Survey: survey})
	if err != nil {
		c.t.Fatal(err)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.index++
	result := c.Apply(&raft.Log{Index: c.index, Data: raftfsm.Pack(c.Now(), [][]byte{encoded})}).([]command.Result)[0]
	if result.Err != nil {
		c.t.Error(result.Err)
	}
	return result.Outcome
}

func (c *city) place() order.ID { return c.placeFor(asha.ID) }

func (c *city) placeFor(customerID string) order.ID {
	cart := &order.Cart{Lines: []order.CartLine{{RestaurantID: cafe, ItemID: "chai", Quantity: 1}}}
	return c.applyAs(order.Actor{Role: order.Customer, ID: customerID}, &command.Place{Cart: cart, MethodID: "pm_1"}).PlacedID
}

// work runs a worker for a while, and returns how many calls are still frozen.
func (c *city) work(p *provider, callsPerSecond int, span time.Duration) (frozen int) {
	config := configs.Payments{URL: "http://provider.invalid", SecretKey: "sk_test_1", CallsPerSecond: callsPerSecond}
	adapter, err := gateway.New(gateway.Options{Config: config, Currency: "INR", Transport: p})
	if err != nil {
		c.t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(c.t.Context(), span)
	defer cancel()
	New(c, adapter, nil, slog.New(slog.DiscardHandler)).Run(ctx)
	c.View(func(s *state.View) { frozen = s.Counts().Calls })
	return frozen
}

// provider gives every request the same reply after a while, and never opens a socket.
type provider struct {
	takes time.Duration
	reply string

	mu                       sync.Mutex
	requests, open, mostOpen int
}

func (p *provider) RoundTrip(request *http.Request) (*http.Response, error) {
	p.count(1)
	defer p.count(-1)
	if err := wait(request.Context(), p.takes); err != nil {
		return nil, err
	}
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(p.reply))}, nil
}

func (p *provider) count(opened int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.requests += max(opened, 0)
	p.open += opened
	p.mostOpen = max(p.mostOpen, p.open)
}

func wait(ctx context.Context, span time.Duration) error {
	select {
	case <-time.After(span):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
