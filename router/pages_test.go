package router

import (
	"net/http"
	"strings"
	"testing"

	"tiffin/raftfsm/refusal"
)

func TestEveryScreenIsTheAppUnderAStrictPolicy(t *testing.T) {
	r := startRouter(t, nil, cellOf("blr", 1, deadNode(t)))
	for _, path := range []string{"/", "/console", "/console/", "/console/kitchen/blr.dosa", "/console/orders/12"} {
		page := r.open("GET "+path, "")
		equal(t, path, strings.HasPrefix(page.text(t), "<!doctype html>"), true)
		equal(t, "its policy", page.header.Get("Content-Security-Policy"),
			"default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "+
				"connect-src 'self'; frame-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'")
	}
	script := r.open("GET /console/app.js", "")
	equal(t, "a script's type", strings.Contains(script.header.Get("Content-Type"), "javascript"), true)
	equal(t, "asking again", r.open("GET /console/app.js", "", "If-None-Match", script.header.Get("ETag")).status, http.StatusNotModified)
	r.open("GET /console/settings.json", "").wantText(t, `{"demo":false,"tileUrl":"","tileCredit":""}`+"\n")
	r.open("GET /console/missing.js", "").wantProblem(t, 404, refusal.NotFound, "path")
	r.open("POST /console/demo/token", "{}", "Content-Type", "application/json").wantProblem(t, 404, refusal.NotFound, "path")
}

func TestThePolicyAdmitsOnlyTheHostsThatAreConfigured(t *testing.T) {
	config := configOf(cellOf("blr", 1, deadNode(t)))
	config.Console.TileURL = "https://tiles.example.com/{z}/{x}/{y}.png?key=1"
	config.Cells[0].StripePublishableKey = "pk_test_1"
	r := startConfigured(t, config, nil)
	policy := r.open("GET /console/", "").header.Get("Content-Security-Policy")
	for _, part := range []string{
		"img-src 'self' data: https://tiles.example.com;",
		"script-src 'self' https://js.stripe.com",
		"connect-src 'self' https://api.stripe.com;",
	} {
		equal(t, part, strings.Contains(policy, part), true)
	}
	equal(t, "the key is told", strings.Contains(r.open("GET /cities", "").text(t), `"stripePublishableKey":"pk_test_1"`), true)
}

func TestTheDemosControlsAreOnlyForItsOwnPages(t *testing.T) {
	controls := startNode(t, says("a token"))
	config := configOf(cellOf("blr", 1, deadNode(t)))
	config.Console.DemoURL = controls.url
	r := startConfigured(t, config, nil)
	r.open("POST /console/demo/token", "{}", "Content-Type", "text/plain").wantProblem(t, 403, refusal.Forbidden, "request")
	const rebound = "POST /console/demo/token HTTP/1.1\r\nHost: rebound.example\r\n" +
		"Content-Type: application/json\r\nContent-Length: 2\r\n\r\n{}"
	r.dial().send(rebound).wantProblem(t, 403, refusal.Forbidden, "request")
	equal(t, "requests passed on", len(controls.seen()), 0)
	r.open("POST /console/demo/token", "{}", "Content-Type", "application/json").wantText(t, "a token")
	equal(t, "its path", controls.seen()[0].uri, "/demo/token")
}
