package apitest

import (
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"tiffin/httpd/auth"
	"tiffin/raftfsm/order"
)

// caller sends requests with a fixed set of headers.
type caller struct {
	city    *city
	url     string
	headers [][2]string
}

// as calls the router with somebody's token or, for anyone, without one.
func (c *city) as(who order.Actor) caller {
	app := caller{city: c, url: c.routerURL}
	if who == anyone {
		return app
	}
	return app.bearing(c.token(who))
}

func (c *city) token(who order.Actor, cities ...string) string {
	token, err := auth.Mint(c.secret, auth.Caller{Actor: who, Cities: cities, ExpiresAt: time.Now().AddDate(0, 0, 1)})
	must(c.t, err)
	return token
}

func (a caller) with(header, value string) caller {
	a.headers = append(slices.Clone(a.headers), [2]string{header, value})
	return a
}

func (a caller) bearing(token string) caller { return a.with("Authorization", "Bearer "+token) }
func (a caller) keyed(key string) caller     { return a.with("Idempotency-Key", key) }

// atNode returns a caller that bypasses the router.
func (a caller) atNode() caller {
	a.url = a.city.nodeURL
	return a
}

func (a caller) get(path string) reply {
	a.city.t.Helper()
	return a.do("GET "+path, "")
}

// do sends a request such as "POST /quotes". Of a stream it reads only the head.
func (a caller) do(request, body string) reply {
	t := a.city.t
	t.Helper()
	response := a.send(request, body)
	defer response.Body.Close()
	r := reply{t: t, request: request, status: response.StatusCode, header: response.Header}
	if r.header.Get("Content-Type") != "text/event-stream" {
		text, err := io.ReadAll(response.Body)
		must(t, err)
		r.body = string(text)
	}
	return r
}

func (a caller) send(request, body string) *http.Response {
	t := a.city.t
	t.Helper()
	method, path, _ := strings.Cut(request, " ")
	outgoing, err := http.NewRequestWithContext(t.Context(), method, a.url+path, strings.NewReader(body))
	must(t, err)
	for _, header := range a.headers {
		outgoing.Header.Set(header[0], header[1])
	}
	response, err := a.city.http.Do(outgoing)
	must(t, err)
	return response
}

// step is one row of a scenario. want is a pattern, as for reply.is.
type step struct {
	who           order.Actor
	request, body string
	status        int
	want          string
}

// settling is a step that lets the provider answer and dispatch run.
var settling = step{operator, "POST /cities/blr/clock", "", 200, `{}`}

// play takes the steps in turn, with orderID in the place of each "{order}".
func (c *city) play(orderID string, steps []step) {
	c.t.Helper()
	fill := strings.NewReplacer("{order}", orderID).Replace
	for i, s := range steps {
		got := c.as(s.who).do(fill(s.request), fill(s.body))
		if fault := got.differs(s.status, fill(s.want)); fault != "" {
			c.t.Fatalf("step %d, as %s: %s", i+1, s.who, fault)
		}
	}
}
