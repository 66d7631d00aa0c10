package httpd

import (
	"context"
	"errors"

	"github.com/valyala/fasthttp"

	"tiffin/httpd/api"
	"tiffin/httpd/auth"
	"tiffin/httpd/serve"
	"tiffin/raftfsm"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/state"
)

// call is one request. It must not be used once its handler has returned.
type call struct {
	*Server
	http   *fasthttp.RequestCtx
	route  *api.Route
	caller auth.Caller
	// replyWritten is set by a handler that has written its reply in some form other than JSON.
	replyWritten bool
}

func (c *call) param(name string) string { return serve.Param(c.http, name) }

// checkCity refuses a request that names another city. A router never sends such a request.
func (c *call) checkCity() error {
	field, named := "id", ""
	switch c.route.City {
	case api.CityInID:
		named = c.param("id")
	case api.CityInPartyID:
		named = catalog.CityOf(c.param("id"))
	case api.CityInQuery, api.EveryCity:
		field, named = "city", c.query("city")
	default:
	}
	if named != "" && named != c.config.City.ID {
		return refusal.New(refusal.NotFound, "%s: this node serves the city %s, not %.40q", field, c.config.City.ID, named)
	}
	return nil
}

// partyInPath returns the restaurant or courier that the path names.
func (c *call) partyInPath(role order.Role) order.Actor {
	return order.Actor{Role: role, ID: c.param("id")}
}

// authorisedParty returns the restaurant or courier in the path. Unless the caller is that party, or staff, it answers that there is none.
func (c *call) authorisedParty(role order.Role) (order.Actor, error) {
	party := c.partyInPath(role)
	if !c.caller.IsStaff() && c.caller.Actor != party {
		return party, state.NoParty(party)
	}
	return party, nil
}

// checkWriteToOwnParty refuses a write to a restaurant's or courier's path by anybody but that party or staff.
// It runs before the body is decoded, so the handler of such a write can trust the path.
func (c *call) checkWriteToOwnParty() error {
	if c.route.City != api.CityInPartyID || c.http.IsGet() || c.caller.IsStaff() {
		return nil
	}
	_, err := c.authorisedParty(c.caller.Role)
	return err
}

// orderID returns the order or child that the path names.
func (c *call) orderID() (order.ChildID, error) {
	id, err := order.ParseID(c.param("id"))
	if err != nil {
		return id, refusal.New(refusal.NotFound, "id: there is no order %.40q", c.param("id"))
	}
	return id, nil
}

// submit applies a command on the caller's behalf.
func (c *call) submit(cmd command.Command) (command.Outcome, error) {
	outcome, err := c.node.Submit(context.Background(), raftfsm.Request{
		Command:   cmd,
		Actor:     c.caller.Actor,
		Key:       string(serve.IdempotencyKey(c.http)),
		RequestID: string(c.http.Request.Header.Peek(api.HeaderRequestID)),
	})
	if refused, ok := errors.AsType[*refusal.Error](err); ok && len(refused.Menus) > 0 {
		return outcome, c.withMenus(refused)
	}
	return outcome, err
}

// withMenus adds the current menus to a stale_menu refusal, which saves the app from asking for them. Beyond a certain
// size it names the menus without their items, so that a small request cannot cause a huge reply.
func (c *call) withMenus(refused *refusal.Error) error {
	problem := api.ProblemOf(refused)
	bytesLeft := api.MaxLargeBodyBytes
	for _, current := range refused.Menus {
		menu := &api.Menu{RestaurantID: current.RestaurantID, MenuVersion: current.Version, Currency: c.config.City.Currency}
		if bytesLeft > 0 {
			c.node.View(func(s *state.View) { menu.Items = s.Menu(menu.RestaurantID, menu.MenuVersion).Items })
			bytesLeft -= len(serve.Encode(menu))
		}
		problem.Menus = append(problem.Menus, *menu)
	}
	return problem
}
