package router

import (
	"cmp"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/valyala/fasthttp"

	"tiffin/httpd/api"
	"tiffin/httpd/auth"
	"tiffin/httpd/serve"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/refusal"
)

// searchResult is one city's answer to a search. If the city did not answer, both fields are nil.
type searchResult struct {
	page    *api.Found[jsontext.Value]
	problem *api.Problem
}

// search asks every city for orders at once, and merges their pages. Order ids rise with time in
// every city, so one id serves as the cursor for all of them.
func (r *Router) search(ctx *fasthttp.RequestCtx, route *api.Route, id []byte) error {
	caller, err := serve.Admit(ctx, route, r.verifier)
	if err != nil {
		return err
	}
	usual, largest := route.PageSizes()
	limit, err := serve.Limit(ctx, usual, largest)
	if err != nil {
		return err
	}
	cities, err := r.cities.Load().citiesToSearch(ctx, caller)
	if err != nil {
		return err
	}
	results := make([]searchResult, len(cities))
	var asking sync.WaitGroup
	for i, city := range cities {
		request := new(fasthttp.Request)
		serve.CopyHead(request, ctx, id)
		asking.Go(func() { results[i] = city.find(request) })
	}
	asking.Wait()

	var pages []*api.Found[jsontext.Value]
	var unreachable []string
	for i, found := range results {
		switch {
		case found.problem != nil:
			return found.problem
		case found.page == nil:
			unreachable = append(unreachable, cities[i].id)
		default:
			pages = append(pages, found.page)
		}
	}
	merged := mergePages(pages, limit)
	merged.UnreachableCities = unreachable
	serve.Reply(ctx, fasthttp.StatusOK, merged)
	return nil
}

// citiesToSearch returns the city that the query names, or else every city in which the caller's token is valid.
func (d *directory) citiesToSearch(ctx *fasthttp.RequestCtx, caller auth.Caller) ([]*city, error) {
	for _, field := range []string{"city", "restaurantId", "courierId"} {
		value := serve.Query(ctx, field)
		switch id := cmp.Or(catalog.CityOf(value), value); {
		case value == "":
		case field != "city" && catalog.CityOf(value) == "":
			return nil, refusal.New(refusal.InvalidRequest, "%s: must be <city>.<slug>, not %.40q", field, value)
		case d.byID[id] == nil:
			return nil, refusal.New(refusal.NotFound, "%s: there is no city %.40q", field, id)
		case !caller.MayEnter(id):
			return nil, auth.NotIn(id)
		default:
			return []*city{d.byID[id]}, nil
		}
	}
	cities := slices.DeleteFunc(slices.Clone(d.all), func(c *city) bool { return !caller.MayEnter(c.id) })
	if len(cities) == 0 && len(d.all) > 0 {
		return nil, auth.NotIn(d.all[0].id)
	}
	return cities, nil
}

// find runs a search in one city, and gives up after one attempt's timeout. A single node gets only
// part of that time, so that another can be asked if it is frozen.
func (c *city) find(request *fasthttp.Request) (found searchResult) {
	var reply fasthttp.Response
	policy := retryPolicy{retryFor: c.timing.attemptTimeout, attemptTimeout: c.timing.attemptTimeout * 3 / 4, failFast: true}
	result := c.try(policy, func(n *node, timeout time.Duration) outcome {
		err := n.send(request, &reply, timeout)
		return c.recordAttempt(n, &reply, err)
	})
	if result != answered {
		return searchResult{}
	}
	var err error
	if status := reply.StatusCode(); status == fasthttp.StatusOK {
		err = json.Unmarshal(reply.Body(), &found.page)
	} else if status == fasthttp.StatusBadRequest {
		err = json.Unmarshal(reply.Body(), &found.problem)
	}
	if err != nil {
		return searchResult{}
	}
	return found
}

// mergePages merges the cities' pages, newest first. Orders at or below any city's cursor are left for the
// next page, because that city may have newer orders that it has not sent yet.
func mergePages(pages []*api.Found[jsontext.Value], limit int) (merged api.Found[jsontext.Value]) {
	type found struct {
		ID    uint64         `json:"orderId,string"`
		Order jsontext.Value `json:"-"`
	}
	var all []found
	var next uint64
	for _, page := range pages {
		if page.NextCursor != nil {
			cursor, _ := strconv.ParseUint(*page.NextCursor, 10, 64)
			next = max(next, cursor)
		}
		for _, text := range page.Orders {
			one := found{Order: text}
			_ = json.Unmarshal(text, &one) // a node wrote it, so it is valid
			all = append(all, one)
		}
	}
	slices.SortFunc(all, func(a, b found) int { return cmp.Compare(b.ID, a.ID) })
	for _, one := range all {
		if one.ID <= next || len(merged.Orders) == limit {
			next = max(next, one.ID)
			break
		}
		merged.Orders = append(merged.Orders, one.Order)
	}
	if next != 0 {
		merged.NextCursor = new(strconv.FormatUint(next, 10))
	}
	return merged
}
