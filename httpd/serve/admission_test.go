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
	for _, route := range api.Routes {
		if route.Name == routeName {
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

// fill admits requests until one is shed.
func fill(t *testing.T, admission *Admission, routeName string, bodyBytes int) (permits []Permit) {
	for {
		ctx, route := request(t, routeName, "/", bodyBytes)
		permit, err := admission.Enter(ctx, route, 0)
		if refused, ok := errors.AsType[*refusal.Error](err); ok && refused.Overloaded {
			return permits
		} else if err != nil {
			t.Fatal(err)
		}
		permits = append(permits, permit)
	}
}

func TestAFloodOfNewOrdersLeavesTheOtherQueuesFree(t *testing.T) {
	admission := NewAdmission()
	placing := fill(t, admission, "place", 100)
	quoting := fill(t, admission, "quote", 100)
	accepting := fill(t, admission, "accept", 0)
	if len(quoting) != 0 || len(accepting) <= len(placing) {
		t.Errorf("after %d placements, %d quotes and %d accepts passed", len(placing), len(quoting), len(accepting))
	}
	for name, uri := range map[string]string{"browse": "/", "getOrder": "/?stale=true"} {
		ctx, route := request(t, name, uri, 0)
		if _, err := admission.Enter(ctx, route, 0); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}

	go placing[0].Leave()
	ctx, route := request(t, "place", "/", 100)
	if _, err := admission.Enter(ctx, route, time.Minute); err != nil {
		t.Errorf("one that waited for a place got %v", err)
	}
}

func TestAdmissionBoundsBytesAndWaiters(t *testing.T) {
	admission := NewAdmission()
	passed := len(fill(t, admission, "quote", api.CartBodyBytes))
	if passed == 0 || passed*api.CartBodyBytes > 4<<20 {
		t.Errorf("%d of the largest bodies passed", passed)
	}
	admission.newOrders.waiting.Store(admission.newOrders.maxWaiting)
	ctx, route := request(t, "quote", "/", api.CartBodyBytes)
	if _, err := admission.Enter(ctx, route, 24*time.Hour); err == nil {
		t.Error("it passed a full queue")
	}
}
