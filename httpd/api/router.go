package api

import (
	"net/http"

	"tiffin/raftfsm/refusal"
)

// The operations on a router's own probes, metrics and pages.
var (
	GetTraffic = declare(Operation[None, Traffic]{
		Route: Route{
			Name:     "getTraffic",
			Method:   get,
			Path:     "/cities/{id}/traffic",
			Roles:    operators,
			ByRouter: true,
			Section:  citiesSection,
			Summary:  "Read what this router has answered for a city",
			Description: "The counts start when the router starts. To get rates and percentiles, subtract two replies that " +
				"have the same `routerId`.",
			Errors: []refusal.Code{refusal.NotFound, refusal.RateLimited},
		},
		ExampleReply: Traffic{
			RouterID: "M4XW6PZB3RDT5NVH",
			Replies:  52140,
			Failures: 3,
			Within:   []Bucket{{Seconds: 0.005, Replies: 48011}, {Seconds: 0.05, Replies: 52102}},
		},
	})

	GetLiveness = declare(Operation[None, None]{
		Route: Route{
			Name:             "getLiveness",
			Method:           get,
			Path:             "/livez",
			ByRouter:         true,
			Section:          routerSection,
			Summary:          "Probe whether the router is alive",
			ReplyDescription: "The router is running.",
			ReplyContent:     plainText("ok\n"),
		},
	})

	GetReadiness = declare(Operation[None, None]{
		Route: Route{
			Name:     "getReadiness",
			Method:   get,
			Path:     "/readyz",
			ByRouter: true,
			Section:  routerSection,
			Summary:  "Probe whether the router is ready",
			Description: "The probe ignores the state of the cities, so that one city's outage does not take the router away " +
				"from the others.",
			ReplyDescription: "The router is running.",
			ReplyContent:     plainText("ok\n"),
		},
	})

	GetMetrics = declare(Operation[None, None]{
		Route: Route{
			Name:             "getMetrics",
			Method:           get,
			Path:             "/metrics",
			Roles:            operators,
			ByRouter:         true,
			Section:          routerSection,
			Summary:          "Read the router's metrics",
			Description:      aboutUnconfined,
			ReplyDescription: "The metrics, in the text format of Prometheus.",
			ReplyContent:     plainText("# TYPE go_goroutines gauge\ngo_goroutines 42\n"),
		},
	})

	GetProfile = declare(Operation[None, None]{
		Route: Route{
			Name:     "getProfile",
			Method:   get,
			Path:     "/debug/pprof/{profile}",
			Roles:    operators,
			ByRouter: true,
			Parameters: []Parameter{
				inPath("profile", Text, "The profile's name. Without one, the reply lists the profiles.", "heap").restOfPath(),
				query("seconds", PositiveInteger, "How long to sample for."),
				query("debug", Integer, "With a value above 0, the reply is text."),
			},
			Section:          routerSection,
			Summary:          "Take a Go profile of the router",
			Description:      "Use it with `go tool pprof`." + aboutUnconfined,
			ReplyDescription: "The profile.",
			ReplyContent:     []Content{{MediaType: "*/*"}},
		},
	})

	GetOpenAPI = declare(Operation[None, None]{
		Route: Route{
			Name:             "getOpenAPI",
			Method:           get,
			Path:             "/openapi.json",
			ByRouter:         true,
			Parameters:       []Parameter{ifNoneMatch},
			Section:          routerSection,
			Summary:          "Read this description",
			Errors:           []refusal.Code{refusal.RateLimited},
			ReplyDescription: "An OpenAPI 3.1 document.",
			ReplyHeaders:     []Parameter{ETagHeader},
			ReplyContent: []Content{{
				MediaType: "application/json",
				Example: map[string]any{
					"openapi": "3.1.0",
					"info":    map[string]string{"title": "Tiffin", "version": "1"},
					"paths":   map[string]any{},
				},
			}},
		},
	})

	GetReference = declare(Operation[None, None]{
		Route: Route{
			Name:     "getReference",
			Method:   get,
			Path:     "/docs/{name}",
			ByRouter: true,
			Parameters: []Parameter{
				inPath("name", Text, "One of the page's files. It is empty for the page itself.", "start.js").restOfPath(),
				ifNoneMatch,
			},
			Section:          routerSection,
			Summary:          "Browse this description",
			Description:      "`/docs/` shows the OpenAPI file as a page, on which each operation can be tried.",
			Errors:           []refusal.Code{refusal.NotFound, refusal.RateLimited},
			ReplyDescription: "The page or file.",
			ReplyContent: []Content{
				{MediaType: "text/html", Example: "<!doctype html>\n<title>Tiffin API</title>\n"},
				{MediaType: "*/*"},
			},
		},
	})

	GetRoot = declare(Operation[None, None]{
		Route: Route{
			Name:             "getRoot",
			Method:           get,
			Path:             "/",
			ByRouter:         true,
			Status:           http.StatusFound,
			Section:          routerSection,
			Summary:          "Go from the root to the pages",
			ReplyDescription: "The pages are at `/console/`.",
			ReplyHeaders:     []Parameter{header("Location", "The path of the pages, `/console/`.").required(nil)},
		},
	})

	GetConsole = declare(Operation[None, None]{
		Route: Route{
			Name:       "getConsole",
			Method:     get,
			Path:       "/console/{name}",
			ByRouter:   true,
			Parameters: []Parameter{pageNameInPath, ifNoneMatch},
			Section:    routerSection,
			Summary:    "Read a page, or one of its files",
			Description: "`/console/` opens the operators' console, and the pages for customers, kitchens and couriers. The " +
				"pages call nothing but this API.",
			Errors:           []refusal.Code{refusal.NotFound, refusal.RateLimited},
			ReplyDescription: "The page or file.",
			ReplyContent: []Content{
				{MediaType: "text/html", Example: "<!doctype html>\n<title>Tiffin</title>\n"},
				{MediaType: "*/*"},
			},
		},
	})

	HeadConsole = declare(Operation[None, None]{
		Route: Route{
			Name:             "headConsole",
			Method:           head,
			Path:             "/console/{name}",
			ByRouter:         true,
			Status:           http.StatusOK,
			Parameters:       []Parameter{pageNameInPath, ifNoneMatch},
			Section:          routerSection,
			Summary:          "Read the headers of a page or file",
			Errors:           []refusal.Code{refusal.NotFound, refusal.RateLimited},
			ReplyDescription: "The page or file exists.",
		},
	})

	ControlDemo = declare(Operation[RawJSON, None]{
		Route: Route{
			Name:       "controlDemo",
			Method:     post,
			Path:       "/console/{name}",
			ByRouter:   true,
			Parameters: []Parameter{pageNameInPath},
			Section:    routerSection,
			Summary:    "Use one of the demo's controls",
			Description: "The pages of `tiffin demo` call these controls, such as `demo/kill-leader`, at a loopback address. " +
				"They may change in any release, and any other router answers 404.",
			Errors: []refusal.Code{
				refusal.Forbidden,
				refusal.NotFound,
				refusal.WrongState,
				refusal.RateLimited,
				refusal.Unavailable,
			},
			RequestSchema:    &RequestSchema{Optional: true},
			ReplyDescription: "The control's answer.",
			ReplyContent:     []Content{{MediaType: "application/json", Example: map[string]any{"killed": "blr-1"}}},
		},
		ExampleRequest: RawJSON(`{"city":"blr"}`),
	})
)

// Traffic is a count of what one router has answered for a city since the router started.
type Traffic struct {
	// Identifies one run of one router. The counts of two replies can be subtracted only if this is the same in both.
	RouterID string `json:"routerId"`
	Replies  uint64 `json:"replies"`
	// The number of replies with a status of 500 or above.
	Failures uint64   `json:"failures"`
	Within   []Bucket `json:"within"`
}

// Bucket is the number of replies that took no longer than a given time.
type Bucket struct {
	Seconds float64 `json:"seconds"`
	Replies uint64  `json:"replies"`
}

const aboutUnconfined = "The token must not be confined to particular cities."

var pageNameInPath = inPath(
	"name", Text, "A screen, a file or a demo control. It may contain slashes, and is empty for the first screen.", "kitchen",
).restOfPath()

func plainText(example string) []Content {
	return []Content{{MediaType: "text/plain", Example: example}}
}
