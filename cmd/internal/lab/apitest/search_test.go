package apitest

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"
)

const searchAtHome = "GET /search?lat=12.9712&lng=77.5946&q="

func TestSearchFindsWhatCanBeOrderedNow(t *testing.T) {
	t.Parallel()
	c := start(t)
	c.play("", []step{
		{anyone, searchAtHome + "MASLA", "", 200, `{"nextCursor":null,"results":[{"restaurantId":"blr.dosa","name":"Dosa Corner",
			"menuVersion":1,"open":true,"items":[{"itemId":"masala","name":"Masala dosa","price":1000}]}]}`},
		{anyone, searchAtHome + "mart", "", 200, `{"results":[{"restaurantId":"blr.mart","kind":"warehouse","items":[]}]}`},
		{anyone, searchAtHome + "kulfi", "", 200, `{"results":[{"items":[{"itemId":"kulfi"}]}]}`},
		{mart, "PUT /restaurants/blr.mart/items/kulfi/availability", `{"available":false}`, 200, ""},
		{anyone, searchAtHome + "kulfi", "", 200, `{"results":[]}`},

		{mart, "PUT /restaurants/blr.mart/menu", `{"items":[{"id":"rava","name":"Rava dosa","price":900}]}`, 200, ""},
		{dosa, "PUT /restaurants/blr.dosa/pause", `{"paused":true}`, 200, ""},
		{anyone, searchAtHome + "dosa", "", 200, `{"results":[
			{"restaurantId":"blr.mart","menuVersion":2,"items":[{"itemId":"rava","price":900}]},
			{"restaurantId":"blr.dosa","open":false,"paused":true,"orderable":false}]}`},
		{anyone, searchAtHome + "dosa&orderable=true", "", 200, `{"results":[{"restaurantId":"blr.mart"}]}`},
	})
	for _, app := range bothWays(c.as(anyone).loosely()) {
		app.get("/search?lat=0&lng=0&q=dosa&_=1").is(200, `{"results":[],"nextCursor":null}`)
	}
}

func TestSearchPagesThroughTheShopsOfTheList(t *testing.T) {
	t.Parallel()
	c := startEmpty(t)
	for i := range 12 {
		hours := []string{"24/7", "Su 01:00-02:00"}[i%2]
		const profile = `{"name":"Udupi %d","lat":%f,"lng":77.59,"radiusMeters":4000,"hours":%q}`
		c.as(operator).do(fmt.Sprint("PUT /restaurants/blr.r", i), fmt.Sprintf(profile, i, 13.02-float64(i)/200, hours)).is(200, "")
	}
	listed := c.as(anyone).get("/restaurants?lat=12.9712&lng=77.5946").column("restaurants", "id")

	page := c.as(anyone).do(searchAtHome+"udupi&limit=2", "").is(200, "")
	found := page.column("results", "restaurantId")
	for page.at("nextCursor") != nil {
		page = c.as(anyone).do(searchAtHome+"udupi&limit=2&cursor="+page.text("nextCursor"), "").is(200, "")
		found = append(found, page.column("results", "restaurantId")...)
	}
	if len(listed) != 9 || !slices.Equal(found, listed) {
		t.Errorf("the search finds %v, and the list has %v", found, listed)
	}
}

func TestSearchFiltersByDietAndAllergens(t *testing.T) {
	t.Parallel()
	c := start(t)
	c.play("", []step{
		{dosa, "PUT /restaurants/blr.dosa/menu", `{"items":[
			{"id":"unknown","name":"Rava dosa","price":900},
			{"id":"plain","name":"Plain dosa","price":800,"allergens":[],"diets":["vegan"]},
			{"id":"ghee","name":"Ghee dosa","price":1100,"allergens":["milk"],"diets":["vegetarian"]}]}`, 200, ""},
		{anyone, searchAtHome + "dosa&avoid=peanuts", "", 200, `{"results":[{"items":[{"itemId":"plain"},{"itemId":"ghee"}]}]}`},
		{anyone, searchAtHome + "dosa&avoid=peanuts,Milk", "", 200, `{"results":[{"items":[{"itemId":"plain"}]}]}`},
		{anyone, searchAtHome + "dosa&avoid=milk&avoid=peanuts", "", 200, `{"results":[{"items":[{"itemId":"plain"}]}]}`},
		{anyone, searchAtHome + "dosa&diet=vegetarian", "", 200, `{"results":[{"items":[{"itemId":"plain"},{"itemId":"ghee"}]}]}`},
		{anyone, searchAtHome + "dosa&diet=kosher", "", 200, `{"results":[]}`},
	})
}

func TestAMistakeInASearchIsRefusedInAndOutsideACity(t *testing.T) {
	t.Parallel()
	c := start(t)
	for query, cause := range map[string]string{
		"":                               "q: is required",
		"&q=+":                           "q: is required",
		"&q=%ff":                         "q: must be UTF-8",
		"&q=" + strings.Repeat("a", 201): "q: must have at most 200 characters",
		"&q=dosa&avoid=milk,penuts":      "avoid: must be one of celery, ",
		"&q=dosa&avoid=":                 "avoid: must be one of celery, ",
		"&q=dosa&diet=veg":               "diet: must be one of halal, ",
		"&q=dosa&aviod=milk":             "aviod: unknown parameter",
		"&q=dosa&limit=0":                "limit",
	} {
		for _, app := range bothWays(c.as(anyone)) {
			app.get("/search?lat=12.97&lng=77.59"+query).refuses(400, invalid, cause)
			app.get("/search?lat=0&lng=0"+query).refuses(400, invalid, cause)
		}
	}
	c.as(anyone).get("/search?lat=12.97&q=dosa").refuses(400, invalid, "lng")
	for _, cursor := range []string{"x", "0.", "0.x"} {
		c.as(anyone).do(searchAtHome+"dosa&cursor="+cursor, "").refuses(400, invalid, "cursor")
	}
}

func TestStaffSearchForNamesHoweverTheyAreTyped(t *testing.T) {
	t.Parallel()
	c := start(t)
	c.play("", []step{
		{operator, "PUT /restaurants/blr.z", `{"name":"Café Zoë केला","lat":12.97,"lng":77.6}`, 200, ""},
		{operator, "PUT /couriers/blr.i", `{"name":"Işık Đặng"}`, 200, ""},
		{operator, "GET /cities/blr/restaurants?q=cafe+ZOE", "", 200, `{"restaurants":[{"id":"blr.z"}]}`},
		{operator, "GET /cities/blr/restaurants?q=" + url.QueryEscape("ＢＬＲ.Ｚ"), "", 200, `{"restaurants":[{"id":"blr.z"}]}`},
		{operator, "GET /cities/blr/restaurants?q=" + url.QueryEscape("कला"), "", 200, `{"restaurants":[]}`},
		{operator, "GET /cities/blr/couriers?q=isik+dang", "", 200, `{"couriers":[{"name":"Işık Đặng"}]}`},
	})
}

func TestARestaurantsPictureShowsInListsAndSearches(t *testing.T) {
	t.Parallel()
	c := startEmpty(t)
	const picture = `{"imageUrl":"https://example.com/udupi.jpg"}`
	c.play("", []step{
		{operator, "PUT /restaurants/blr.udupi", plus(picture, `"name":"Udupi","lat":12.97,"lng":77.6`), 200, ""},
		{anyone, "GET /restaurants/blr.udupi", "", 200, picture},
		{anyone, "GET /restaurants?lat=12.97&lng=77.59", "", 200, `{"restaurants":[` + picture + `]}`},
		{operator, "GET /cities/blr/restaurants", "", 200, `{"restaurants":[` + picture + `]}`},
		{anyone, searchAtHome + "udupi", "", 200, `{"results":[` + picture + `]}`},
	})
}
