package payments

import (
	"context"
	"log/slog"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/raft"

	"tiffin/cell/payments/gateway"
	"tiffin/configs"
	"tiffin/raftfsm"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/state"
)

// refusingCity passes refusals on to the worker, as a node does. A plain city fails the test on any refusal.
type refusingCity struct{ *city }

func (c refusingCity) Propose(_ context.Context, cmd command.Command) (command.Outcome, error) {
	encoded, err := raftfsm.Encode(raftfsm.Request{Command: cmd})
	if err != nil {
		return command.Outcome{}, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.index++
	result := c.Apply(&raft.Log{Index: c.index, Data: raftfsm.Pack(c.Now(), [][]byte{encoded})}).([]command.Result)[0]
	return result.Outcome, result.Err
}

func (c refusingCity) workAnHour(transport http.RoundTripper) (counts state.Counts) {
	config := configs.Payments{URL: "http://provider.invalid", SecretKey: "sk_test_1"}
	adapter, err := gateway.New(gateway.Options{Config: config, Currency: "INR", Transport: transport})
	if err != nil {
		c.t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(c.t.Context(), time.Hour)
	defer cancel()
	New(c, adapter, nil, slog.New(slog.DiscardHandler)).Run(ctx)
	c.View(func(s *state.View) { counts = s.Counts() })
	return counts
}

func TestAnAnswerThatCannotBeRecordedIsNotAskedForAgain(t *testing.T) {
	onFakeTime(t, func(c *city) {
		broken := c.place()
		c.place()
		c.View(func(s *state.View) { s.LiveOrder(broken).RulesVersion = 99 })
		p := &provider{reply: held}
		counts := refusingCity{c}.workAnHour(p)
		if counts.Calls != 0 || counts.SetAside != 1 || p.requests != 2 {
			t.Errorf("got %+v after %d requests", counts, p.requests)
		}
	})
}

// buggyClient panics on the calls of one order.
type buggyClient struct {
	*provider
	on order.ID
}

func (b buggyClient) RoundTrip(request *http.Request) (*http.Response, error) {
	if strings.Contains(request.Header.Get("Idempotency-Key"), b.on.String()) {
		panic("a bug")
	}
	return b.provider.RoundTrip(request)
}

func TestAnOrderWhoseCallPanicsIsSetAside(t *testing.T) {
	onFakeTime(t, func(c *city) {
		client := buggyClient{provider: &provider{reply: held}, on: c.place()}
		c.place()
		counts := refusingCity{c}.workAnHour(client)
		if counts.Calls != 0 || counts.SetAside != 1 || client.requests != 1 {
			t.Errorf("got %+v after %d requests", counts, client.requests)
		}
	})
}

type brokenClient struct{}

func (brokenClient) RoundTrip(*http.Request) (*http.Response, error) { panic("a bug") }

func TestABugThatEveryCallMeetsSetsFewOrdersAside(t *testing.T) {
	onFakeTime(t, func(c *city) {
		const orders = 3 * setAsidesPerHour
		for range orders {
			c.place()
		}
		counts := refusingCity{c}.workAnHour(brokenClient{})
		time.Sleep(time.Hour) // of fake time, for the timers that net/http has left behind
		if counts.SetAside > 2*setAsidesPerHour || counts.SetAside+counts.Calls != orders {
			t.Errorf("got %+v", counts)
		}
	})
}

func TestCallsThatWerePausedAreMadeOncePaymentsResume(t *testing.T) {
	onFakeTime(t, func(c *city) {
		const orders = state.OrdersPerPage + 1
		for range orders {
			c.place()
		}
		if err := c.Revive("second", c.Now(), false); err != nil {
			t.Fatal(err)
		}
		p := &provider{reply: held}
		time.AfterFunc(10*time.Second, func() {
			p.mu.Lock()
			defer p.mu.Unlock()
			if p.requests > 0 {
				t.Errorf("%d requests were made during the pause", p.requests)
			}
			c.apply(&command.ResumePayments{})
		})
		c.work(p, 0, 11*time.Second)
		if p.requests < orders {
			t.Errorf("%d requests were made for %d orders", p.requests, orders)
		}
	})
}
