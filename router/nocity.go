package router

import (
	"github.com/valyala/fasthttp"

	"tiffin/httpd/api"
	"tiffin/httpd/serve"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/state"
)

// answerWithoutCity answers a request that no node can be asked about. It checks in the
// order that a node does, so that a caller cannot tell which of them answered.
func (r *Router) answerWithoutCity(ctx *fasthttp.RequestCtx, route *api.Route) {
	_, err := serve.Admit(ctx, route, r.verifier)
	if err == nil {
		err = whyNoCity(ctx, route)
	}
	switch {
	case err != nil:
		serve.Refuse(ctx, err)
	case route == &api.Search.Route:
		serve.Reply(ctx, fasthttp.StatusOK, api.SearchResults{})
	default:
		serve.Reply(ctx, fasthttp.StatusOK, api.Listings{})
	}
}

// whyNoCity returns the refusal for a request whose city was not found. It is nil for browsing or searching
// outside every city, which is valid.
func whyNoCity(ctx *fasthttp.RequestCtx, route *api.Route) error {
	id := serve.Param(ctx, "id")
	switch route.City {
	case api.CityInID:
		return noCity(id)
	case api.CityInPartyID:
		return refuseParty(route, id)
	case api.CityInGroupID:
		return state.NoGroup(id)
	case api.CityInOrderID:
		return refusal.New(refusal.NotFound, "id: there is no order %.40q", id)
	case api.CityInQuery:
		if id := serve.Query(ctx, "city"); id != "" {
			return refusal.New(refusal.NotFound, "city: there is no city %.40q", id)
		}
		return refusal.New(refusal.InvalidRequest, "city: is required where there are several cities")
	case api.CityAtQueryPoint:
		if _, err := api.ParseLocation(serve.Query(ctx, "lat"), serve.Query(ctx, "lng")); err != nil {
			return err
		}
		_, err := serve.Limit(ctx, 1, 1)
		if err == nil && route == &api.Search.Route {
			_, err = api.ParseSearchTerms(ctx.QueryArgs().All())
		}
		return err
	case api.CityOfCheckout:
		return route.NoCityError(ctx.PostBody())
	}
	return refusal.New(refusal.Internal, "path: the router cannot find this route's city")
}

func refuseParty(route *api.Route, id string) error {
	malformed := refusal.Checker{Code: refusal.NotFound}
	if route.Method == fasthttp.MethodPut {
		malformed.Code = refusal.InvalidRequest
	}
	catalog.CheckID(&malformed, "id", id)
	if malformed.Err() != nil {
		return malformed.Err()
	}
	return refusal.New(refusal.NotFound, "id: there is no city %q, so no %q", catalog.CityOf(id), id)
}

func noCity(id string) error {
	return refusal.New(refusal.NotFound, "id: there is no city %.40q", id)
}
