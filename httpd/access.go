package httpd

import (
	"errors"

	"github.com/valyala/fasthttp"

	"tiffin/httpd/api"
	"tiffin/httpd/auth"
	"tiffin/httpd/serve"
	"tiffin/httpd/view"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/state"
)

func init() {
	handle(api.GetRestaurantSuspension, getAccess(order.Restaurant))
	handle(api.SuspendRestaurant, suspend(order.Restaurant))
	handle(api.RevokeRestaurantTokens, revokeTokens(order.Restaurant))
	handle(api.GetCourierSuspension, getAccess(order.Courier))
	handle(api.SuspendCourier, suspend(order.Courier))
	handle(api.RevokeCourierTokens, revokeTokens(order.Courier))
}

// admit identifies the caller, and checks that they may use the route in this city.
func (s *Server) admit(ctx *fasthttp.RequestCtx, route *api.Route) (auth.Caller, error) {
	caller, err := serve.Admit(ctx, route, s.verifier)
	switch {
	case errors.Is(err, auth.ErrExpired) && !s.node.Clock.IsKnown():
		return caller, refusal.New(refusal.Unavailable, "by this node's clock the token has expired, and it has heard no peer's")
	case err != nil:
		return caller, err
	case !caller.MayEnter(s.config.City.ID):
		return caller, auth.NotIn(s.config.City.ID)
	default:
		return caller, s.checkAccess(&caller)
	}
}

// checkAccess refuses a restaurant or courier who is suspended, or whose token has been revoked. A token without an
// iat counts as issued before any revocation.
func (s *Server) checkAccess(caller *auth.Caller) error {
	if caller.Role != order.Restaurant && caller.Role != order.Courier {
		return nil
	}
	var access catalog.Access
	s.node.View(func(city *state.View) { access = city.Access(caller.Actor) })
	switch {
	case access.RevokedAt != 0 && logtime.Of(caller.IssuedAt) <= access.RevokedAt:
		return refusal.New(refusal.Unauthenticated,
			"Authorization: the token has been revoked; a new one needs an iat after %s", access.RevokedAt)
	case access.Suspended:
		return refusal.New(refusal.Forbidden, "Authorization: %s is suspended", caller.ID)
	default:
		return nil
	}
}

func getAccess(role order.Role) func(*call, api.None) (catalog.Access, error) {
	return func(c *call, _ api.None) (catalog.Access, error) {
		party := c.partyInPath(role)
		return readLatest(c, func(v view.Viewer) (catalog.Access, error) {
			return v.State.Access(party), v.State.CheckParty(party)
		})
	}
}

func suspend(role order.Role) func(*call, api.SuspensionBody) (catalog.Access, error) {
	return func(c *call, body api.SuspensionBody) (catalog.Access, error) {
		if body.Suspended == nil {
			return catalog.Access{}, refusal.New(refusal.InvalidRequest, "suspended: is required")
		}
		return c.setAccess(&command.SetAccess{Party: c.partyInPath(role), Suspended: *body.Suspended})
	}
}

func revokeTokens(role order.Role) func(*call, api.None) (catalog.Access, error) {
	return func(c *call, _ api.None) (catalog.Access, error) {
		return c.setAccess(&command.SetAccess{Party: c.partyInPath(role), Revoke: true})
	}
}

func (c *call) setAccess(cmd *command.SetAccess) (catalog.Access, error) {
	outcome, err := c.submit(cmd)
	if err != nil {
		return catalog.Access{}, err
	}
	return *outcome.Access, nil
}
