package roads

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"tiffin/cell/roads/osrmtest"
	"tiffin/geoindex"
)

// The request is spelt out, so that the client and the stand-in cannot share a mistake.
func TestTheRequestAsOSRMDocumentsIt(t *testing.T) {
	const points = "/table/v1/driving/77.594600,12.971600;77.600000,13.000000;-0.000001,51.500000"
	blocks := []geoindex.Point{{Lat: 13, Lng: 77.6}, {Lat: 51.5, Lng: -1e-6}}
	equal(t, "from", tablePath(row{kitchen, fromKitchen}, blocks), points+"?sources=0&destinations=1;2&radiuses=500;500;500")
	equal(t, "to", tablePath(row{kitchen, toKitchen}, blocks), points+"?sources=1;2&destinations=0&radiuses=500;500;500")
}

func TestReplies(t *testing.T) {
	ok := func(durations string) string { return `{"code":"Ok","sources":[{}],"durations":` + durations + `}` }
	for name, c := range map[string]struct {
		status int
		body   string
		want   [2]answer
		failed bool
	}{
		"times":         {200, ok("[[0,61.5]]"), [2]answer{{0, true}, {62, true}}, false},
		"one null":      {200, ok("[[null,7]]"), [2]answer{{}, {7, true}}, false},
		"negative":      {200, ok("[[-0.1,7]]"), [2]answer{{}, {7, true}}, false},
		"over a day":    {200, ok("[[86400.1,86400]]"), [2]answer{{}, {86400, true}}, false},
		"no route":      {status: 400, body: `{"code":"NoRoute"}`},
		"no table":      {status: 400, body: `{"code":"NoTable"}`},
		"no segment":    {status: 400, body: `{"code":"NoSegment"}`},
		"ever too big":  {status: 400, body: `{"code":"TooBig"}`, failed: true},
		"invalid query": {status: 400, body: `{"code":"InvalidQuery"}`, failed: true},
		"server fault":  {status: 500, body: ok("[[1,2]]"), failed: true},
		"a web page":    {status: 200, body: "<html>", failed: true},
		"no durations":  {status: 200, body: `{"code":"Ok"}`, failed: true},
		"too few":       {status: 200, body: ok("[[1]]"), failed: true},
		"too many":      {status: 200, body: ok("[[1,2,3]]"), failed: true},
		"transposed":    {status: 200, body: ok("[[1],[2]]"), failed: true},
		"too long":      {status: 200, body: ok("[[1,2]]") + strings.Repeat(" ", maxReplyBytes), failed: true},
	} {
		t.Run(name, func(t *testing.T) {
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				w.WriteHeader(c.status)
				_, _ = io.WriteString(w, c.body)
			}))
			defer server.Close()
			times := newTimes(server.URL)
			times.fetchHomes(t.Context(), len(c.want))
			for i, want := range c.want {
				equal(t, "answer", got(times.FromKitchen(kitchen, home(i))), want)
			}
			want := Stats{Hits: 2, Misses: 2}
			if c.failed {
				want = Stats{Misses: 4, FailedRequests: 1}
			}
			equal(t, "stats", times.Stats(), want)
		})
	}
}

func TestRedirectsAreNotFollowed(t *testing.T) {
	elsewhere := osrmtest.New(t, speed)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, elsewhere.URL+r.RequestURI, http.StatusFound)
	}))
	defer server.Close()
	times := newTimes(server.URL)
	times.fetchHomes(t.Context(), 1)
	equal(t, "requests elsewhere", len(elsewhere.Requests()), 0)
	equal(t, "failures", times.Stats().FailedRequests, 1)
}
