package httpd

import (
	"errors"

	"github.com/valyala/fasthttp"

	"tiffin/httpd/api"
	"tiffin/httpd/auth"
	"tiffin/httpd/serve"
	"tiffin/httpd/view"
	"tiffin/raftfsm"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

func (s *Server) admit(ctx *fasthttp.RequestCtx, route *api.Route) (auth.Caller, error) {
	switch caller, err := serve.Admit(ctx, route, s.verifier); {
	case errors.Is(err, auth.ErrExpired) && !s.node.KnowsTheTime():
		return caller, refusal.New(refusal.Unavailable, "by this node's clock the token has expired, and it has heard no peer's")
	case err != nil:
		return caller, err
	case !caller.MayEnter(s.config.City.ID):
		return caller, auth.NotIn(s.config.City.ID)
	default:
		return caller, s.checkAccess(&caller)
	}
}

// checkAccess refuses a restaurant or courier whom an operator has shut out. A token that has no date counts as old.
func (s *Server) checkAccess(caller *auth.Caller) error {
	if caller.Role != order.Restaurant && caller.Role != order.Courier {
		return nil
	}
	var access catalog.Access
	s.node.View(func(state *raftfsm.State) { access = state.Access(caller.Actor) })
	switch {
	case access.RevokedAt != 0 && logtime.Of(caller.IssuedAt) <= access.RevokedAt:
		return refusal.New(refusal.Unauthenticated, "Authorization: the token has been revoked; a new one needs an iat after %s", access.RevokedAt)
	case access.Suspended:
		return refusal.New(refusal.Forbidden, "Authorization: %s is suspended", caller.ID)
	default:
		return nil
	}
}

func getAccess(role order.Role) handler {
	return func(c *call) (any, error) {
		party := order.Actor{Role: role, ID: c.param("id")}
		return c.readLatest(func(v view.Viewer) (any, error) { return v.State.Access(party), v.State.CheckParty(party) })
	}
}

func suspend(role order.Role) handler {
	return func(c *call) (any, error) {
		var body api.SuspensionBody
		if err := c.decode(&body); err != nil {
			return nil, err
		} else if body.Suspended == nil {
			return nil, refusal.New(refusal.InvalidRequest, "suspended: is required")
		}
		outcome, err := c.submit(&raftfsm.SetAccess{Party: order.Actor{Role: role, ID: c.param("id")}, Suspended: *body.Suspended})
		return outcome.Access, err
	}
}

func revokeTokens(role order.Role) handler {
	return func(c *call) (any, error) {
		if err := c.decode(&struct{}{}); err != nil {
			return nil, err
		}
		outcome, err := c.submit(&raftfsm.SetAccess{Party: order.Actor{Role: role, ID: c.param("id")}, Revoke: true})
		return outcome.Access, err
	}
}
