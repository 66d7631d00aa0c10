package gateway

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"tiffin/configs"
	"tiffin/raftfsm/order"
)

// stubProvider gives every request the same answer, and counts them.
type stubProvider struct {
	reply    cannedReply
	err      error
	requests int
}

func (p *stubProvider) RoundTrip(*http.Request) (*http.Response, error) {
	p.requests++
	if p.err != nil {
		return nil, p.err
	}
	return &http.Response{StatusCode: p.reply.status, Header: p.reply.header, Body: io.NopCloser(strings.NewReader(p.reply.body))}, nil
}

// reached makes look-ups, and counts those that get as far as the provider.
func (p *stubProvider) reached(ctx context.Context, g *Gateway, calls int) int {
	before := p.requests
	for range calls {
		_, _ = g.Do(ctx, requestOf(order.LookUp))
	}
	return p.requests - before
}

func TestWhatOpensTheBreaker(t *testing.T) {
	const calls = 3 * failuresToOpen
	for name, c := range map[string]struct {
		provider stubProvider
		want     int
	}{
		"network errors":  {stubProvider{err: errors.New("no route")}, failuresToOpen},
		"timeouts":        {stubProvider{err: context.DeadlineExceeded}, failuresToOpen},
		"faults":          {stubProvider{reply: cannedReply{status: 503}}, failuresToOpen},
		"replayed faults": {stubProvider{reply: cannedReply{status: 500, header: http.Header{"Idempotent-Replayed": {"true"}}}}, calls},
		"refusals":        {stubProvider{reply: invalid(402, "card_declined", "")}, calls},
		"hanging up":      {stubProvider{err: context.Canceled}, calls},
	} {
		synctest.Test(t, func(t *testing.T) {
			if got := c.provider.reached(t.Context(), open(t, Options{Transport: &c.provider}), calls); got != c.want {
				t.Errorf("%s: %d requests got through, want %d", name, got, c.want)
			}
		})
	}
}

func TestTheBreakerProbesUntilTheProviderIsBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		provider := &stubProvider{reply: cannedReply{status: 503}}
		g := open(t, Options{Config: configs.Payments{CallsPerSecond: 10}, Transport: provider})
		provider.reached(t.Context(), g, failuresToOpen)
		opened := time.Now()
		if got := provider.reached(t.Context(), g, 5); got != 0 || time.Since(opened) != 0 {
			t.Errorf("an open breaker let %d through, in %v", got, time.Since(opened))
		}
		for _, c := range []struct {
			reply cannedReply
			want  int
		}{{cannedReply{status: 503}, 1}, {intentIs("canceled"), 5}} {
			provider.reply = c.reply
			time.Sleep(probeAfter + time.Millisecond)
			if got := provider.reached(t.Context(), g, 5); got != c.want {
				t.Errorf("with a probe that got %d, %d went through, want %d", c.reply.status, got, c.want)
			}
		}
	})
}

func TestTheRateLimits(t *testing.T) {
	for want, config := range map[time.Duration]configs.Payments{
		0:                       {},
		2 * time.Second:         {CallsPerSecond: 100, EndpointCallsPerSecond: new(0)},
		8360 * time.Millisecond: {CallsPerSecond: 100},
	} {
		synctest.Test(t, func(t *testing.T) {
			provider, start := &stubProvider{reply: intentIs("canceled")}, time.Now()
			g := open(t, Options{Config: config, Transport: provider})
			if got := provider.reached(t.Context(), g, 210); got != 210 || time.Since(start).Round(time.Millisecond) != want {
				t.Errorf("%d calls took %v, want %v", got, time.Since(start), want)
			}
		})
	}
}

func TestGivingUpInTheQueueDoesNotOpenTheBreaker(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		provider := &stubProvider{reply: intentIs("canceled")}
		g := open(t, Options{Config: configs.Payments{CallsPerSecond: 1}, Transport: provider})
		hurried, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		if got := provider.reached(hurried, g, 2*failuresToOpen); got != 1 {
			t.Errorf("%d got through, want 1", got)
		}
		if provider.reached(t.Context(), g, 1) != 1 {
			t.Error("the breaker is open")
		}
	})
}
