package router

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/valyala/fasthttp"

	"tiffin/httpd/api"
	"tiffin/raftfsm/refusal"
	"tiffin/router/board"
)

const aMenu, aList = "GET /restaurants/blr.dosa/menus/1", "GET /restaurants?lat=10.5&lng=10.5"

func startCachingRouter(t *testing.T, node *fakeNode) (r *testRouter, elapsed *atomic.Int64) {
	elapsed, start := new(atomic.Int64), time.Now()
	return startTunedRouter(t, 1, func(timing *timing) {
		timing.now = func() time.Time { return start.Add(time.Duration(elapsed.Load())) }
	}, cellOf("blr", 1, node)), elapsed
}

func TestAListIsKeptBrieflyAndAMenuForGood(t *testing.T) {
	tagged := func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("ETag", `"v1"`)
		says("menu"+r.Header.Get("If-None-Match"))(w, r)
	}
	r, elapsed := startCachingRouter(t, startNode(t, refuses(refusal.NotFound, ""), tagged, says("first"), says("elsewhere"), says("second")))
	r.open(aMenu, "").wantProblem(t, http.StatusNotFound, refusal.NotFound, "node")
	equal(t, "a miss with the tag", r.open(aMenu, "", "If-None-Match", `"v1"`).status, http.StatusNotModified)
	r.open(aList, "").wantText(t, "first")
	r.open(aList+"1", "").wantText(t, "elsewhere")
	r.open(aList, "").wantText(t, "first")
	elapsed.Add(int64(api.BrowseLife + 1))
	r.open(aList, "").wantText(t, "second")
	r.open(aMenu, "").wantText(t, "menu")
}

func TestConcurrentMissesShareOneRequestWithinALimitOfMemory(t *testing.T) {
	const limit = 1 << 20
	caches, _ := newCaches(2*limit, &timing{now: time.Now})
	menus := caches[api.GetMenu.Cache]
	var loads atomic.Int64
	ask := func(uri string, meanwhile func()) {
		var ctx fasthttp.RequestCtx
		ctx.Request.SetRequestURI(uri)
		menus.answer(&ctx, func() {
			loads.Add(1)
			meanwhile()
			ctx.SetBodyString(strings.Repeat("m", 50_000))
		})
		equal(t, "bytes", len(ctx.Response.Body()), 50_000)
	}
	var started, callers sync.WaitGroup
	started.Add(50)
	for range 50 {
		callers.Go(func() {
			started.Done()
			ask("/same", started.Wait)
		})
	}
	callers.Wait()
	equal(t, "loads", loads.Load(), 1)

	for n := range 200 {
		ask(fmt.Sprint("/", n), func() {})
	}
	menus.replies.CleanUp()
	if menus.replies.WeightedSize() > limit {
		t.Errorf("it holds %d bytes", menus.replies.WeightedSize())
	}
}

func TestBoardsStayWithinTheirShareOfMemory(t *testing.T) {
	_, kept := newCaches(400, &timing{now: time.Now})
	var one, other boardSlot
	weighing := func(bytes int64) *cachedBoard { return &cachedBoard{Board: &board.Board{Bytes: bytes}} }
	equal(t, "the first", kept.replace(&one, weighing(70)), true)
	equal(t, "a second city's", kept.replace(&other, weighing(70)), false)
	equal(t, "the first one's next", kept.replace(&one, weighing(90)), true)
	equal(t, "one that is too large", kept.replace(&one, weighing(101)), false)
	equal(t, "room", kept.freeBytes.Load(), 10)
}
