package serve

import (
	"errors"
	"testing"
	"time"

	"github.com/valyala/fasthttp"

	"tiffin/httpd/api"
	"tiffin/raftfsm/refusal"
)

func request(t *testing.T, routeName, uri string, bodyBytes int) (*fasthttp.RequestCtx, *api.Route) {
	for i := range api.Routes {
		if route := &api.Routes[i]; route.Name == routeName {
			ctx := new(fasthttp.RequestCtx)
			ctx.Request.Header.SetMethod(route.Method)
			ctx.Request.SetRequestURI(uri)
			ctx.Request.SetBody(make([]byte, bodyBytes))
			return ctx, route
		}
	}
	t.Fatalf("there is no route %s", routeName)
	return nil, nil
}

// fill enters until the gate sheds a request.
func fill(t *testing.T, gate *Gate, routeName string, bodyBytes int) (passes []Pass) {
	for {
		ctx, route := request(t, routeName, "/", bodyBytes)
		pass, err := gate.Enter(ctx, route, 0)
		if refused, ok := errors.AsType[*refusal.Error](err); ok && refused.Overloaded {
			return passes
		} else if err != nil {
			t.Fatal(err)
		}
		passes = append(passes, pass)
	}
}

func TestAFloodOfNewOrdersLeavesTheOtherLanesFree(t *testing.T) {
	gate := NewGate()
	placing := fill(t, gate, "place", 100)
	if quoting, accepting := fill(t, gate, "quote", 100), fill(t, gate, "accept", 0); len(quoting) != 0 || len(accepting) <= len(placing) {
		t.Errorf("after %d placements, %d quotes and %d accepts passed", len(placing), len(quoting), len(accepting))
	}
	for name, uri := range map[string]string{"browse": "/", "getOrder": "/?stale=true"} {
		ctx, route := request(t, name, uri, 0)
		if _, err := gate.Enter(ctx, route, 0); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}

	go placing[0].Leave()
	ctx, route := request(t, "place", "/", 100)
	if _, err := gate.Enter(ctx, route, time.Minute); err != nil {
		t.Errorf("one that waited for a place got %v", err)
	}
}

func TestAGateBoundsBytesAndWaiters(t *testing.T) {
	gate := NewGate()
	if passed := len(fill(t, gate, "quote", api.MaxBodyBytes)); passed == 0 || passed*api.MaxBodyBytes > 4<<20 {
		t.Errorf("%d of the largest bodies passed", passed)
	}
	gate.newOrders.waiting.Store(gate.newOrders.maxWaiting)
	ctx, route := request(t, "quote", "/", api.MaxBodyBytes)
	if _, err := gate.Enter(ctx, route, 24*time.Hour); err == nil {
		t.Error("it passed a full queue")
	}
}
