package router

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"tiffin/httpd/api"
	"tiffin/raftfsm/refusal"
)

const (
	app         = "https://app.example.com"
	allowOrigin = "Access-Control-Allow-Origin"
)

func TestOnlyConfiguredOriginsMayReadReplies(t *testing.T) {
	stream := streamsThen(api.StreamHead+"id: 1\ndata: {}\n\n", func(io.ReadWriter) { <-t.Context().Done() })
	config := configOf(cellOf("blr", 1, startNode(t, says("ok"), says("ok"), says("ok"), refuses(refusal.NotFound, ""), stream)))
	r, order := startConfigured(t, config, nil), "GET /orders/"+orderIn(1)
	equal(t, "by default", r.open(order+"/history", "", "Origin", app).header.Get(allowOrigin), "")

	config.CORSOrigins = []string{app}
	must(t, r.reload(config))
	stranger := r.open(order+"/history", "", "Origin", app+".evil.example")
	equal(t, "for a stranger", stranger.header.Get(allowOrigin), "")
	equal(t, "what a cache must tell apart", stranger.header.Get("Vary"), "Origin")
	for _, line := range []string{order + "/history", order + "/history", order + "/events", "GET /nowhere", "GET /cities"} {
		equal(t, line, r.open(line, "", "Origin", app).header.Get(allowOrigin), app)
	}

	tooLarge := r.open("POST /quotes", strings.Repeat(" ", api.MaxLargeBodyBytes+1), "Origin", app)
	equal(t, "a body that is never read", tooLarge.header.Get(allowOrigin), "*")

	asked := r.open("OPTIONS /orders", "", "Origin", app, "Access-Control-Request-Method", "POST")
	equal(t, "a preflight", asked.status, http.StatusNoContent)
	equal(t, "it allows a key", strings.Contains(asked.header.Get("Access-Control-Allow-Headers"), api.HeaderIdempotencyKey), true)
	r.open("OPTIONS /orders", "", "Origin", "https://other.example", "Access-Control-Request-Method", "POST").
		wantProblem(t, 405, refusal.WrongMethod, "method")

	config.CORSOrigins = []string{"*"}
	must(t, r.reload(config))
	equal(t, "for every site", r.open("GET /cities", "", "Origin", "https://other.example").header.Get(allowOrigin), "*")
	demo := r.open("OPTIONS /console/demo/token", "", "Origin", app, "Access-Control-Request-Method", "POST")
	equal(t, "for the demo's controls", demo.header.Get(allowOrigin), "")
}
