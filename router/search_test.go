package router

import (
	"net/http"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"tiffin/httpd/api"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

type foundOrder struct {
	ID uint64 `json:"orderId,string"`
}

// has serves pages of order ids, which must be in falling order. Like a node with a long history,
// it looks no further than reach below its cursor.
func has(reach uint64, ids ...uint64) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		limit, _ := strconv.Atoi(r.URL.Query().Get("limit"))
		from, _ := strconv.ParseUint(r.URL.Query().Get("cursor"), 10, 64)
		if from == 0 {
			from = ids[0]
		}
		var page api.Found[foundOrder]
		for _, id := range ids {
			if id+reach < from || id <= from && len(page.Orders) == limit {
				page.NextCursor = new(strconv.FormatUint(max(id, from-min(from, reach+1)), 10))
				break
			} else if id <= from {
				page.Orders = append(page.Orders, foundOrder{id})
			}
		}
		_ = json.MarshalWrite(w, page)
	}
}

func (r *testRouter) find(query, token string) (ids []uint64, unreachable []string) {
	r.t.Helper()
	for cursor := new(""); cursor != nil; {
		var page api.Found[foundOrder]
		got := r.open("GET /support/orders?"+query+"&cursor="+*cursor, "", "Authorization", token)
		equal(r.t, "status", got.status, http.StatusOK)
		must(r.t, json.UnmarshalRead(got.body, &page))
		for _, found := range page.Orders {
			ids = append(ids, found.ID)
		}
		cursor, unreachable = page.NextCursor, page.UnreachableCities
	}
	return ids, unreachable
}

func TestASearchMergesEveryCityNewestFirst(t *testing.T) {
	r := startRouter(t, nil, cellOf("blr", 1, startNode(t, has(100, 91, 81, 71, 11))), cellOf("lis", 2, startNode(t, has(15, 92, 42, 12, 2))))
	for limit := 1; limit <= 9; limit++ {
		ids, unreachable := r.find("limit="+strconv.Itoa(limit), bearer(t, order.Support))
		if !slices.Equal(ids, []uint64{92, 91, 81, 71, 42, 12, 11, 2}) || len(unreachable) > 0 {
			t.Errorf("in pages of %d came %v, without %v", limit, ids, unreachable)
		}
	}
}

func TestASearchNamesTheCitiesThatDoNotAnswer(t *testing.T) {
	hurry := func(timing *timing) { timing.attemptTimeout = time.Second }
	r := startRouter(t, hurry, cellOf("blr", 1, deadNode(t), startNode(t, has(100, 11))), cellOf("lis", 2, deadNode(t)),
		cellOf("osl", 3, startNode(t, freezes)), cellOf("rio", 4, startNode(t, refuses(refusal.Unavailable, ""))))
	ids, unreachable := r.find("limit=5", bearer(t, order.Support))
	if !slices.Equal(ids, []uint64{11}) || !slices.Equal(unreachable, []string{"lis", "osl", "rio"}) {
		t.Errorf("got %v, without %v", ids, unreachable)
	}
}

func TestASearchAsksOnlyTheCitiesThatItMayAndMust(t *testing.T) {
	lisbon := startNode(t, has(100, 12))
	r := startRouter(t, nil, cellOf("blr", 1, startNode(t, has(100, 11))), cellOf("lis", 2, lisbon))
	confined := bearerOf(t, order.Support, "sam", "blr")
	for query, token := range map[string]string{
		"":                     confined,
		"&city=blr":            bearer(t, order.Support),
		"&courierId=blr.kiran": bearer(t, order.Operator),
	} {
		if ids, unreachable := r.find("limit=5"+query, token); !slices.Equal(ids, []uint64{11}) || len(unreachable) > 0 {
			t.Errorf("%q found %v, without %v", query, ids, unreachable)
		}
	}
	r.open("GET /support/orders?restaurantId=lis.tasca", "", "Authorization", confined).
		wantProblem(t, 403, refusal.Forbidden, "Authorization")
	r.open("GET /support/orders?restaurantId=tasca", "", "Authorization", bearer(t, order.Support)).
		wantProblem(t, 400, refusal.InvalidRequest, "restaurantId")
	equal(t, "requests to Lisbon", len(lisbon.seen()), 0)
}
