package apitest

import (
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"tiffin/configs"
	"tiffin/router"
)

func TestARouterAnswersForItself(t *testing.T) {
	t.Parallel()
	c := start(t)
	c.as(anyone).get("/cities").is(200, `{"cities":[{"id":"blr","boundary":"<absent>"}]}`)
	c.as(anyone).get("/cities/blr").is(200, `{"boundary":`+boundary+`}`)
	c.as(anyone).get("/openapi.json").is(200, `{"openapi":"3.1.0"}`)
	c.as(anyone).do("HEAD /console/", "").is(200, "")
	for path, want := range map[string]string{
		"/":                              "<!doctype html>",
		"/console/settings.json":         `"demo":false`,
		"/docs/":                         "<title>Tiffin API</title>",
		"/metrics":                       "go_goroutines",
		"/debug/pprof/goroutine?debug=1": "goroutine profile",
	} {
		if got := c.as(operator).get(path).is(200, ""); !strings.Contains(got.body, want) {
			t.Errorf("%s is missing: %s", want, got)
		}
	}
}

func TestOnlyTheDemosRouterHasControls(t *testing.T) {
	t.Parallel()
	c := startEmpty(t)
	controls := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `{"killed":"blr-1"}`)
	}))
	defer controls.Close()
	front, settings := bind(t), configs.DefaultRouter()
	settings.Auth = c.config.Auth
	settings.Console.DemoURL = controls.URL
	demos, err := router.New(settings, slog.New(slog.DiscardHandler))
	must(t, err)
	serveOn(t, demos, front)

	const request, body = "POST /console/demo/kill-leader", `{"city":"blr"}`
	app := c.as(anyone).with("Content-Type", "application/json")
	app.do(request, body).refuses(404, "not_found", "path")
	app.url = "http://" + front.Addr().String()
	app.do(request, body).is(200, `{"killed":"blr-1"}`)
}
