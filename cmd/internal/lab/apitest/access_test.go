package apitest

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"tiffin/httpd/api"
	"tiffin/raftfsm/order"
)

var oneOfEachRole = []order.Actor{asha, dosa, kiran, support, operator}

// requestFor makes a request for a route from its declaration, aimed at things that exist in a city from start.
// id is an order's or a group's. A path parameter that it does not know gets a plain word, so that a new route needs
// nothing added here.
func requestFor(route *api.Route, id string) (request, body string) {
	existing := map[string]string{
		"cities":      "blr",
		"restaurants": dosa.ID,
		"couriers":    kiran.ID,
		"orders":      id,
		"groups":      id,
		"members":     "1",
		"menus":       "1",
		"offers":      "1",
		"items":       "masala",
	}
	segments := strings.Split(route.Path, "/")
	for i, segment := range segments {
		if strings.HasPrefix(segment, "{") {
			segments[i] = cmp.Or(existing[segments[i-1]], "some")
		}
	}
	query := url.Values{}
	if route.City == api.CityInQuery {
		query.Set("city", "blr")
	}
	for _, parameter := range route.Parameters {
		if parameter.In == api.InQuery && parameter.Required {
			query.Set(parameter.Name, fmt.Sprint(parameter.Example))
		}
	}
	target := url.URL{Path: strings.Join(segments, "/"), RawQuery: query.Encode()}
	return route.Method + " " + target.String(), bodyFor(route)
}

// bodyFor returns the declaration's example where a request needs a valid body to reach its city, order or group.
// The other examples are not sent, because they would suspend the callers, or have the node dial made-up addresses.
func bodyFor(route *api.Route) string {
	example, _ := route.Examples()
	needsBody := slices.Contains([]api.Locator{api.CityOfCheckout, api.CityInOrderID, api.CityInGroupID}, route.City)
	if !needsBody || example == any(api.None{}) {
		return ""
	}
	return string(api.AppendJSON(nil, example))
}

// appRoutes leaves out the payment provider's route, which takes a signature instead of a token.
var appRoutes = slices.DeleteFunc(slices.Clone(api.Routes), func(route *api.Route) bool {
	return route == &api.ReceiveStripeEvent.Route
})

// ownerOf returns somebody who may send the request that requestFor makes.
func ownerOf(route *api.Route) order.Actor {
	hasRole := func(who order.Actor) bool { return slices.Contains(route.Roles, who.Role) }
	return oneOfEachRole[slices.IndexFunc(oneOfEachRole, hasRole)]
}

func isAdmitted(r reply) bool {
	return r.status != http.StatusUnauthorized && r.status != http.StatusForbidden && r.status < http.StatusInternalServerError
}

// accessOf describes a route in the words of testdata/released_access.txt.
func accessOf(route *api.Route) (words []string) {
	for _, role := range route.Roles {
		words = append(words, role.String())
	}
	if route.Roles == nil {
		words = append(words, "anyone")
	}
	if route.Leader {
		words = append(words, "+leader")
	}
	if route.NeedsKey {
		words = append(words, "+key")
	}
	if route.BodyLimit == api.MaxLargeBodyBytes {
		words = append(words, "+large")
	}
	return words
}

func TestEveryReleasedOperationKeepsItsRolesAndGuards(t *testing.T) {
	declared := map[string][]string{}
	for _, route := range slices.Concat(api.Routes, api.RouterRoutes) {
		declared[route.Method+" "+route.Path] = accessOf(route)
	}
	released, err := os.ReadFile("testdata/released_access.txt")
	must(t, err)
	for line := range strings.Lines(string(released)) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		words := strings.Fields(line)
		operation := words[0] + " " + words[1]
		if want := words[2:]; !slices.Equal(declared[operation], want) {
			t.Errorf("%s was released with %v, and is declared with %v", operation, want, declared[operation])
		}
	}
}

// These rules hold for new operations too, so that a declaration which forgets its roles does not pass.
func TestOnlyBrowsingIsOpenAndOnlyOperatorsRunACity(t *testing.T) {
	for _, route := range appRoutes {
		open := slices.Contains([]string{"browse", "search", "getRestaurant", "getMenu", "listSlots", "getPaymentMethods"}, route.Name)
		if open != (route.Roles == nil) {
			t.Errorf("%s takes the roles %v", route.Name, route.Roles)
		}
		runsCity := strings.HasPrefix(route.Path, "/cities/") || route.Name == "putRestaurant" || route.Name == "putCourier"
		if runsCity && !open && !slices.Equal(route.Roles, []order.Role{order.Operator}) {
			t.Errorf("%s is not for operators alone: %v", route.Name, route.Roles)
		}
		forSupportOrRestaurant := slices.Contains(route.Roles, order.Support) || slices.Contains(route.Roles, order.Restaurant)
		if forSupportOrRestaurant && !slices.Contains(route.Roles, order.Operator) {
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
				mayEnter := cities == nil || slices.Contains(cities, "blr")
				allowed := route.Roles == nil || slices.Contains(route.Roles, who.Role) && mayEnter
				app := c.as(anyone).loosely().bearing(c.token(who, cities...))
				got := app.keyed(fmt.Sprint(route.Name, cities)).do(request, body)
				if !allowed {
					got.refuses(403, "forbidden", "Authorization")
				} else if !isAdmitted(got) {
					t.Errorf("%s of the cities %v: %s", who, cities, got)
				}
			}
		}
	}
}

func TestEveryRouteThatNeedsAKeyRefusesARequestWithout(t *testing.T) {
	t.Parallel()
	c := start(t)
	id := c.place(dosaCart, visa)
	for _, route := range appRoutes {
		if route.NeedsKey {
			c.as(ownerOf(route)).loosely().do(requestFor(route, id)).refuses(400, "invalid_request", "Idempotency-Key")
		}
	}
}

func TestEveryRouteOfTheRoutersOwnRefusesOtherRoles(t *testing.T) {
	t.Parallel()
	c := start(t)
	for _, route := range api.RouterRoutes {
		if route.Roles == nil {
			continue
		}
		request, body := requestFor(route, "")
		c.as(anyone).do(request, body).refuses(401, "unauthenticated", "Authorization")
		for _, who := range oneOfEachRole {
			if !slices.Contains(route.Roles, who.Role) {
				c.as(who).do(request, body).refuses(403, "forbidden", "Authorization")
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
