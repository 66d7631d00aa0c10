package router

import (
	"strings"

	"github.com/valyala/fasthttp"

	"tiffin/httpd/api"
	"tiffin/httpd/serve"
	"tiffin/raftfsm"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/refusal"
)

// answerWithoutCity answers a request that no node can be asked about. It checks in the
// order that a node does, so that a caller cannot tell which of them answered.
func (r *Router) answerWithoutCity(ctx *fasthttp.RequestCtx, route *api.Route) {
	_, err := serve.Admit(ctx, route, r.verifier)
	if err == nil {
		err = whyNoCity(ctx, route)
	}
	if err != nil {
		serve.Refuse(ctx, err)
		return
	}
	serve.Reply(ctx, fasthttp.StatusOK, api.Listings{})
}

// whyNoCity is nil only for browsing outside every city, which is no mistake.
func whyNoCity(ctx *fasthttp.RequestCtx, route *api.Route) error {
	id := serve.Param(ctx, "id")
	switch route.City {
	case api.CityInID:
		return refusal.New(refusal.NotFound, "id: there is no city %.40q", id)
	case api.CityInPartyID:
		return refuseParty(route, id)
	case api.CityInOrderID:
		if strings.HasPrefix(route.Path, "/groups/") {
			return raftfsm.NoGroup(id)
		}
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
		return err
	case api.CityOfCheckout:
		switch route.Name {
		case "quote":
			return refuseCart(ctx.PostBody())
		case "openGroup":
			return refuseGroup(ctx.PostBody())
		}
		return refuseCheckout(ctx.PostBody())
	}
	return refusal.New(refusal.Internal, "path: the router cannot find this route's city")
}

func refuseParty(route *api.Route, id string) error {
	malformed := refusal.Checker{Code: refusal.NotFound}
	if route.Method == fasthttp.MethodPut {
		malformed.Code = refusal.InvalidRequest
	}
	if catalog.CheckID(&malformed, "id", id); malformed.Err() != nil {
		return malformed.Err()
	}
	return refusal.New(refusal.NotFound, "id: there is no city %q, so no %q", catalog.CityOf(id), id)
}

func refuseCart(body []byte) error {
	var cart api.Cart
	if err := api.Decode(body, &cart); err != nil {
		return err
	}
	if _, err := cart.Checked(); err != nil {
		return err
	}
	return outsideEveryCity()
}

func refuseGroup(body []byte) error {
	var group api.GroupBody
	if err := api.Decode(body, &group); err != nil {
		return err
	}
	if _, err := group.CheckedAddress(); err != nil {
		return err
	}
	return outsideEveryCity()
}

func refuseCheckout(body []byte) error {
	var checkout api.Checkout
	if err := api.Decode(body, &checkout); err != nil {
		return err
	}
	switch _, cart, err := checkout.Checked(); {
	case err != nil:
		return err
	case cart == nil:
		return refusal.New(refusal.NotFound, "quoteId: there is no quote %.40q", checkout.QuoteID)
	}
	return outsideEveryCity()
}

func outsideEveryCity() error {
	return refusal.New(refusal.OutOfZone, "address: lies outside every city")
}
