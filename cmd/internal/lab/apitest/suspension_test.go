package apitest

import (
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"tiffin/raftfsm/logtime"
)

func TestASuspendedRestaurantGetsNoOrdersAndNoAnswers(t *testing.T) {
	t.Parallel()
	c := start(t)
	quoted := c.quote(dosaCart)
	c.play("", []step{
		{operator, "PUT /restaurants/blr.dosa/suspension", `{}`, 400, ""},
		{operator, "PUT /restaurants/blr.nobody/suspension", `{"suspended":true}`, 404, ""},
		{operator, "PUT /restaurants/blr.dosa/suspension", `{"suspended":true}`, 200, `{"suspended":true}`},
		{operator, "PUT /restaurants/blr.dosa", `{"name":"Dosa Corner","lat":12.975,"lng":77.6}`, 200, ""},
		{support, "GET /restaurants/blr.dosa/suspension", "", 200, `{"suspended":true}`},
		{dosa, "PUT /restaurants/blr.dosa/pause", `{"paused":false}`, 403, ""},
		{dosa, "GET /restaurants/blr.dosa/events", "", 403, ""},
		{mart, "GET /restaurants/blr.mart/orders", "", 200, ""},
		{asha, "POST /quotes", dosaCart, 409, `{"code":"closed"}`},
	})
	c.as(asha).keyed("k").do("POST /orders", checkout(quoted, visa)).refuses(409, "closed", "items")
	c.as(operator).do("PUT /restaurants/blr.dosa/suspension", `{"suspended":false}`).is(200, `{"suspended":false}`)
	c.as(dosa).do("POST /orders/"+c.place(dosaCart, visa)+"/accept", "").is(200, "")
}

func TestASuspendedCouriersOfferPassesOn(t *testing.T) {
	t.Parallel()
	c := start(t)
	c.as(dosa).do("POST /orders/"+c.place(dosaCart, visa)+"/accept", "").is(200, "")
	offer := c.offerTo(kiran).text("offer.offerId")
	c.as(operator).do("PUT /couriers/blr.kiran/suspension", `{"suspended":true}`).is(200, "")
	c.as(kiran).do("POST /couriers/blr.kiran/offers/"+offer+"/accept", "").refuses(403, "forbidden", "Authorization")
	c.settle()
	c.as(support).get("/couriers/blr.kiran").is(200, `{"offer":null}`)
	c.assign(meena)
}

func TestALostTabletsTokensAreRevokedAndItsStreamHearsNoMore(t *testing.T) {
	t.Parallel()
	c := start(t)
	tabletOf := func(claims jwt.MapClaims) caller {
		claims["sub"] = dosa.ID
		claims["role"] = "restaurant"
		claims["exp"] = time.Now().Add(time.Hour).Unix()
		token, err := jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString([]byte(c.secret))
		must(t, err)
		return c.as(anyone).bearing(token)
	}
	lost := c.as(dosa)
	listening := lost.stream("/restaurants/blr.dosa/events")
	var revokedAt logtime.Time
	revoked := c.as(support).do("POST /restaurants/blr.dosa/revoke-tokens", "").is(200, `{"suspended":false}`)
	must(t, revokedAt.UnmarshalText([]byte(revoked.text("tokensRevokedAt"))))

	c.place(dosaCart, visa)
	for listening.lines.Scan() {
		if line := listening.lines.Text(); strings.HasPrefix(line, "data:") {
			t.Errorf("the lost tablet was told %s", line)
		}
	}
	must(t, listening.lines.Err())
	for _, tablet := range []caller{lost, tabletOf(jwt.MapClaims{})} {
		tablet.get("/restaurants/blr.dosa/orders").refuses(401, "unauthenticated", "Authorization: the token has been revoked")
	}
	tabletOf(jwt.MapClaims{"iat": float64(revokedAt+1) / 1000}).get("/restaurants/blr.dosa/orders").is(200, `{"orders":[{}]}`)
}
