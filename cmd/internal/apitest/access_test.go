package apitest

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"tiffin/httpd/api"
	"tiffin/raftfsm/order"
)

var oneOfEachRole = []order.Actor{asha, dosa, kiran, support, operator}

// requestFor aims a route at things that exist in a city from start. A parameter that it
// does not know gets a plain word, so that a new route needs nothing added here. id is an order's or a group's.
func requestFor(route api.Route, id string) (request, body string) {
	segments := strings.Split(route.Path, "/")
	ids := map[string]string{
		"restaurants": dosa.ID, "couriers": kiran.ID, "cities": "blr", "orders": id, "groups": id, "members": "1", "menus": "1", "offers": "1", "items": "masala",
	}
	for i, segment := range segments {
		if strings.HasPrefix(segment, "{") {
			segments[i] = cmp.Or(ids[segments[i-1]], "some")
		}
	}
	query := map[api.Locator]string{api.CityInQuery: "?city=blr", api.CityAtQueryPoint: "?lat=12.97&lng=77.59"}[route.City]
	if route.Name == "listSlots" {
		query = "?lat=12.97&lng=77.59"
	}
	body = map[string]string{"ready-time": `{"readyAt":"2030-01-07T13:00:00Z"}`, "openGroup": `{` + home + `}`, "joinGroup": `{"invitation":"a guess"}`, "putGroupItems": `{"items":[]}`}[route.Name]
	if route.City == api.CityOfCheckout {
		body = cmp.Or(body, dosaCart)
	}
	return route.Method + " " + strings.Join(segments, "/") + query, body
}

// appRoutes leaves out the provider's, which takes a signature for a token.
var appRoutes = slices.DeleteFunc(slices.Clone(api.Routes), func(route api.Route) bool { return route.Name == "hearProvider" })

// ownerOf is somebody who may send what requestFor gives.
func ownerOf(route api.Route) order.Actor {
	return oneOfEachRole[slices.IndexFunc(oneOfEachRole, func(who order.Actor) bool { return slices.Contains(route.Roles, who.Role) })]
}

func isAdmitted(r reply) bool {
	return r.status != http.StatusUnauthorized && r.status != http.StatusForbidden && r.status < http.StatusInternalServerError
}

// The other tests of access believe the route table, so this one holds it to the contract.
func TestOnlyBrowsingIsOpenAndOnlyOperatorsRunACity(t *testing.T) {
	for _, route := range appRoutes {
		open := slices.Contains([]string{"browse", "getRestaurant", "getMenu", "listSlots"}, route.Name)
		if open != (route.Roles == nil) {
			t.Errorf("%s takes the roles %v", route.Name, route.Roles)
		}
		runsCity := strings.HasPrefix(route.Path, "/cities/") || route.Name == "putRestaurant" || route.Name == "putCourier"
		if runsCity && !slices.Equal(route.Roles, []order.Role{order.Operator}) {
			t.Errorf("%s is not for operators alone: %v", route.Name, route.Roles)
		}
		if (slices.Contains(route.Roles, order.Support) || slices.Contains(route.Roles, order.Restaurant)) && !slices.Contains(route.Roles, order.Operator) {
			t.Errorf("%s shuts operators out: %v", route.Name, route.Roles)
		}
	}
}

func TestEveryRouteAdmitsItsRolesInTheirCities(t *testing.T) {
	t.Parallel()
	c := start(t)
	id := c.place(dosaCart, visa)
	for _, route := range appRoutes {
		request, body := requestFor(route, id)
		for _, who := range oneOfEachRole {
			for _, cities := range [][]string{nil, {"lis", "blr"}, {"lis"}} {
				allowed := route.Roles == nil || slices.Contains(route.Roles, who.Role) && (cities == nil || slices.Contains(cities, "blr"))
				got := c.as(anyone).loosely().bearing(c.token(who, cities...)).keyed(fmt.Sprint(route.Name, cities)).do(request, body)
				if !allowed {
					got.refuses(403, "forbidden", "Authorization")
				} else if !isAdmitted(got) {
					t.Errorf("%s of the cities %v: %s", who, cities, got)
				}
			}
		}
	}
}

func TestEveryRouteRefusesABadToken(t *testing.T) {
	t.Parallel()
	c := start(t)
	id := c.place(dosaCart, visa)
	before := c.observe()
	for _, route := range appRoutes {
		request, body := requestFor(route, id)
		if route.Roles == nil {
			c.as(anyone).do(request, body).is(200, "")
			continue
		}
		// The router answers by itself where it can find no city.
		nowhere, _ := requestFor(route, "1")
		nowhere = strings.ReplaceAll(nowhere, "blr", "lis")
		who := ownerOf(route)
		for flaw, app := range c.badCallers(who) {
			for _, got := range []reply{app.do(request, body), app.atNode().do(request, body), app.do(nowhere, "")} {
				got.request += ", with " + flaw
				got.refuses(401, "unauthenticated", "Authorization")
			}
		}
		if path, _, _ := strings.Cut(request, "?"); !route.Stream {
			c.as(anyone).do(path+"?access_token="+c.token(who), body).refuses(401, "unauthenticated", "Authorization")
		}
	}
	c.isStill(before)
}

func (c *city) badCallers(who order.Actor) map[string]caller {
	signed := func(method jwt.SigningMethod, key any, life time.Duration) caller {
		claims := jwt.MapClaims{"sub": who.ID, "role": who.Role.String(), "exp": time.Now().Add(life).Unix()}
		token, err := jwt.NewWithClaims(method, claims).SignedString(key)
		must(c.t, err)
		return c.as(anyone).bearing(token)
	}
	return map[string]caller{
		"no token":         c.as(anyone),
		"an expired token": signed(jwt.SigningMethodHS256, []byte(c.secret), -time.Hour),
		"the wrong key":    signed(jwt.SigningMethodHS256, []byte("not "+c.secret), time.Hour),
		"alg none":         signed(jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType, time.Hour),
	}
}
