package main

import (
	"net/http"

	"tiffin/httpd/api"
	"tiffin/httpd/serve"
	"tiffin/raftfsm/refusal"
)

// routersRoutes are those that a router answers by itself. A test in that package holds them to its mux.
var routersRoutes = []api.Route{
	{Name: "listCities", Method: http.MethodGet, Path: "/cities"},
	{Name: "getCity", Method: http.MethodGet, Path: "/cities/{id}"},
	{Name: "getTraffic", Method: http.MethodGet, Path: "/cities/{id}/traffic", Roles: serve.ForOperators.Roles},
	{Name: "getLiveness", Method: http.MethodGet, Path: "/livez"},
	{Name: "getReadiness", Method: http.MethodGet, Path: "/readyz"},
	{Name: "getMetrics", Method: http.MethodGet, Path: "/metrics", Roles: serve.ForOperators.Roles},
	{Name: "getProfile", Method: http.MethodGet, Path: "/debug/pprof/{profile}", Roles: serve.ForOperators.Roles},
	{Name: "getOpenAPI", Method: http.MethodGet, Path: "/openapi.json"},
	{Name: "getRoot", Method: http.MethodGet, Path: "/"},
	{Name: "getConsole", Method: http.MethodGet, Path: "/console/{name}"},
	{Name: "headConsole", Method: http.MethodHead, Path: "/console/{name}"},
	{Name: "controlDemo", Method: http.MethodPost, Path: "/console/{name}"},
}

const forUnconfined = "The token must not be confined to some cities."

var (
	anyObject = &schema{Type: "object", AdditionalProperties: true}
	healthy   = plainText("The router is running.", "ok\n")
	toConsole = map[int]response{http.StatusFound: {
		Description: "The pages are at `/console/`.",
		Headers:     map[string]header{"Location": {Description: "`/console/`.", Required: true, Schema: aString}},
	}}
	ofPages = codes(refusal.NotFound, refusal.RateLimited)
)

func plainText(about, example string) map[int]response {
	return map[int]response{http.StatusOK: {Description: about, Content: content{"text/plain": {Schema: &aString, Example: example}}}}
}

var routers = section{tag{"Router", "A router's probes, metrics and pages."}, map[string]operation{
	"getLiveness": {summary: "Probe whether the router is alive", others: healthy},
	"getReadiness": {
		summary: "Probe whether the router is ready",
		about:   "It ignores the cities, so that one city's outage does not take the router from the rest.",
		others:  healthy,
	},
	"getMetrics": {
		summary: "Read the router's metrics",
		about:   forUnconfined,
		others:  plainText("The metrics, for Prometheus.", "# TYPE go_goroutines gauge\ngo_goroutines 42\n"),
	},
	"getProfile": {
		summary: "Take a Go profile of the router",
		about:   "It is for `go tool pprof`. " + forUnconfined,
		parameters: with(
			query("seconds", aCount, "How long to sample for."),
			query("debug", schema{Type: "integer"}, "Above 0, the reply is text."),
		),
		others: map[int]response{http.StatusOK: {Description: "The profile.", Content: content{"*/*": {}}}},
	},
	"getOpenAPI": {
		summary:    "Read this description",
		parameters: with(ifNoneMatch),
		others: map[int]response{
			http.StatusOK: {Description: "An OpenAPI 3.1 document.", Headers: tagged, Content: content{"application/json": {
				Schema: anyObject, Example: map[string]any{"openapi": "3.1.0", "info": map[string]string{"title": "Tiffin", "version": "1"}, "paths": map[string]any{}},
			}}},
			http.StatusNotModified: notModified,
		},
		refusals: codes(refusal.RateLimited),
	},
	"getRoot": {summary: "Go from the root to the pages", others: toConsole},
	"getConsole": {
		summary:    "Read a page, or one of its files",
		about:      "`/console/` opens the operators' console, and the pages for customers, kitchens and couriers. They call only this API.",
		parameters: with(ifNoneMatch),
		others: map[int]response{
			http.StatusOK: {Description: "The page or file.", Content: content{
				"text/html": {Schema: &aString, Example: "<!doctype html>\n<title>Tiffin</title>\n"}, "*/*": {},
			}},
			http.StatusNotModified: notModified,
		},
		refusals: ofPages,
	},
	"headConsole": {
		summary:    "Read the headers of a page or file",
		parameters: with(ifNoneMatch),
		others:     map[int]response{http.StatusOK: {Description: "It exists."}, http.StatusNotModified: notModified},
		refusals:   ofPages,
	},
	"controlDemo": {
		summary: "Work one of the demo's controls",
		about:   "The pages of `tiffin demo` call these at a loopback address, as with `demo/kill-leader`. They may change in any release, and any other router answers 404.",
		rawBody: &requestBody{Content: content{"application/json": {Schema: anyObject, Example: map[string]string{"city": cityID}}}},
		others: map[int]response{http.StatusOK: {
			Description: "The control's answer.", Content: content{"application/json": {Schema: anyObject, Example: map[string]string{"killed": "blr-1"}}},
		}},
		refusals: codes(refusal.Forbidden, refusal.NotFound, refusal.WrongState, refusal.RateLimited, refusal.Unavailable),
	},
}}
