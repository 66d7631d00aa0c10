package httpd

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/valyala/fasthttp"

	"tiffin/httpd/api"
	"tiffin/httpd/auth"
	"tiffin/httpd/serve"
	"tiffin/httpd/view"
	"tiffin/raftfsm"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

// call is one request. It must not be used once its handler has returned.
type call struct {
	*Server
	http   *fasthttp.RequestCtx
	route  *api.Route
	caller auth.Caller
}

func (c *call) param(name string) string { return serve.Param(c.http, name) }
func (c *call) query(name string) string { return serve.Query(c.http, name) }
func (c *call) decode(into any) error    { return api.Decode(c.http.PostBody(), into) }

// checkCity refuses a request that names another city. A router sends none.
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

// party is the restaurant or courier in the path, unless the caller is a different one.
func (c *call) party(role order.Role) (order.Actor, error) {
	party := order.Actor{Role: role, ID: c.param("id")}
	if !c.caller.IsStaff() && c.caller.Actor != party {
		return party, raftfsm.NoParty(party)
	}
	return party, nil
}

func (c *call) orderID() (order.ChildID, error) {
	id, err := order.ParseID(c.param("id"))
	if err != nil {
		return id, refusal.New(refusal.NotFound, "id: there is no order %.40q", c.param("id"))
	}
	return id, nil
}

// decodeForOrder reads the body of a write to the order in the path, and returns its id.
func (c *call) decodeForOrder(into any) (order.ChildID, error) {
	if err := c.decode(into); err != nil {
		return order.ChildID{}, err
	}
	return c.orderID()
}

// submit applies a command on the caller's behalf.
func (c *call) submit(command raftfsm.Command) (raftfsm.Outcome, error) {
	outcome, err := c.node.Submit(context.Background(), raftfsm.Request{
		Command:   command,
		Actor:     c.caller.Actor,
		Key:       string(serve.IdempotencyKey(c.http)),
		RequestID: string(c.http.Request.Header.Peek(api.HeaderRequestID)),
	})
	if refused, ok := errors.AsType[*refusal.Error](err); ok && len(refused.Menus) > 0 {
		return outcome, c.withMenus(refused)
	}
	return outcome, err
}

// withMenus saves an app that priced a stale menu from asking for the new one. Past a
// size it names menus without their items, so that no small request has a huge reply.
func (c *call) withMenus(refused *refusal.Error) error {
	problem, room := api.ProblemOf(refused), api.MaxLargeBodyBytes
	for _, current := range refused.Menus {
		menu := &api.Menu{RestaurantID: current.RestaurantID, MenuVersion: current.Version, Currency: c.config.City.Currency}
		if room > 0 {
			c.node.View(func(s *raftfsm.State) { menu.Items = s.Menu(menu.RestaurantID, menu.MenuVersion).Items })
			room -= len(serve.Encode(menu))
		}
		problem.Menus = append(problem.Menus, *menu)
	}
	return problem
}

// reading makes a reply from the state. It must be quick, and must not call the node.
type reading func(view.Viewer) (any, error)

// look reads this node's copy of the state as it is.
func (c *call) look(read reading) (reply any, err error) {
	now := c.node.Now()
	c.node.View(func(state *raftfsm.State) {
		reply, err = read(view.Viewer{State: state, Actor: c.caller.Actor, Now: now})
	})
	return reply, err
}

// wantsStale tells whether the caller would rather have any replica's answer than none.
func (c *call) wantsStale() (bool, error) {
	if !c.http.IsGet() {
		return false, nil
	}
	return c.truth("stale")
}

// onlyParameters is for routes on which a misspelt one would pass for a wider question.
func (c *call) onlyParameters(known ...string) error {
	for name := range c.http.QueryArgs().All() {
		if !slices.Contains(known, string(name)) {
			return refusal.New(refusal.InvalidRequest, "%.40s: unknown parameter; this route takes %s", name, strings.Join(known, ", "))
		}
	}
	return nil
}

// truth reads a query parameter that is false unless it is given. Its name alone stands for true.
func (c *call) truth(name string) (bool, error) {
	text := c.query(name)
	if text == "" {
		return c.http.QueryArgs().Has(name) && !bytes.Contains(c.http.URI().QueryString(), []byte(name+"=")), nil
	}
	truth, err := strconv.ParseBool(text)
	if err != nil {
		return false, refusal.New(refusal.InvalidRequest, "%s: must be true or false, not %.40q", name, text)
	}
	return truth, nil
}

// readLatest is linearizable, unless the caller asks for ?stale=true.
func (c *call) readLatest(read reading) (any, error) {
	stale, err := c.wantsStale()
	if err == nil && !stale {
		err = c.node.CatchUp(context.Background())
	}
	if err != nil {
		return nil, err
	}
	return c.look(read)
}

// readReplica needs no leader, except to be sure that something does not exist.
func (c *call) readReplica(read reading) (any, error) {
	reply, err := c.look(read)
	if refused, ok := errors.AsType[*refusal.Error](err); !ok || refused.Code != refusal.NotFound {
		return reply, err
	}
	if err := c.node.CatchUp(context.Background()); err != nil {
		return nil, err
	}
	return c.look(read)
}
