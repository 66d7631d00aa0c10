package router

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"tiffin/httpd/api"
	"tiffin/raftfsm/refusal"
	"tiffin/router/openapi"
)

func TestTheDescriptionHasEveryRouteAndNoOther(t *testing.T) {
	var document struct {
		Paths map[string]map[string]struct{} `json:"paths"`
	}
	must(t, json.Unmarshal(openapi.Document, &document))
	var described, served []string
	for path, methods := range document.Paths {
		for method := range methods {
			described = append(described, strings.ToUpper(method)+" "+path)
		}
	}
	for method, paths := range startRouter(t, nil).newMux().List() {
		for _, path := range paths {
			served = append(served, method+" "+strings.Replace(path, ":*}", "}", 1))
		}
	}
	for _, route := range api.Routes {
		equal(t, route.Name+" is served", slices.Contains(served, route.Method+" "+route.Path), true)
	}
	for _, route := range served {
		equal(t, route+" is described", slices.Contains(described, route), true)
	}
	for _, route := range described {
		equal(t, route+" is served", slices.Contains(served, route), true)
	}
}

func TestAnyoneGetsTheDescriptionWhileEveryCityIsDown(t *testing.T) {
	r := startRouter(t, nil, cellOf("blr", 1, deadNode(t)))
	got := r.open("GET /openapi.json", "")
	equal(t, "its type", got.header.Get("Content-Type"), "application/json")
	equal(t, "it is the file", got.text(t) == string(openapi.Document), true)
	equal(t, "asking again", r.open("GET /openapi.json", "", "If-None-Match", got.header.Get("ETag")).status, http.StatusNotModified)
}

func TestTheReferencePageBringsItsOwnFiles(t *testing.T) {
	r := startRouter(t, nil, cellOf("blr", 1, deadNode(t)))
	page := r.open("GET /docs", "")
	equal(t, "its policy", strings.HasPrefix(page.header.Get("Content-Security-Policy"), "default-src 'none';"), true)
	links := regexp.MustCompile(`(?:src|href)="([^"]+)"`).FindAllStringSubmatch(page.text(t), -1)
	equal(t, "it has links", len(links) > 0, true)
	for _, link := range links {
		equal(t, link[1], r.open("GET "+link[1], "").status, http.StatusOK)
	}
	r.open("GET /docs/missing.js", "").wantProblem(t, 404, refusal.NotFound, "path")
}
