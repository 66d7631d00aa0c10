package main

import (
	"math"

	"tiffin/geoindex"
	"tiffin/httpd/api"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/rules"
)

var (
	couponTerms = api.CouponBody{Percent: 10, MaxUsesPerCustomer: new(int64(1)), ExpiresAt: minute(30 * 24 * 60)}
	coupon      = api.Coupon{Code: couponCode, CouponBody: couponTerms, Uses: 318}
	ofParties   = with(query("q", aString, "Keeps those whose id or name has this text, in any letter case."), cursor, limit(100, 1000))
)

var cities = section{tag{"Cities", "Cities, their rules and coupons, and how they stand."}, map[string]operation{
	"listCities": {
		summary:  "List the cities",
		about:    "The router answers by itself, even while a city is down.",
		reply:    api.Cities{Cities: []api.City{city(nil)}},
		refusals: codes(refusal.RateLimited),
	},
	"getCity": {
		summary:  "Read a city, with its boundary",
		reply:    city(boundary),
		refusals: codes(refusal.NotFound, refusal.RateLimited),
	},
	"getRules": {
		summary:    "Read a city's rules",
		parameters: with(stale),
		reply:      rules.Default(),
	},
	"patchRules": {
		summary: "Change some of a city's rules",
		about:   "An order keeps the rules that it was placed under.",
		body:    partial{rules.Rules{}, map[string]any{"deliveryFee": sums.Fee, "cancelRefundPercent": map[string]int{"READY": 25}}},
		reply:   patchedRules(),
	},
	"pauseCity": {
		summary: "Pause or resume a city's new orders",
		about:   "Orders that are under way or scheduled go on.",
		body:    pause, reply: pause,
	},
	"getCityPause": {
		summary:    "Read whether a city is paused",
		parameters: with(stale),
		reply:      catalog.Pause{Paused: true, Until: pause.Until},
	},
	"putCoupon": {
		summary: "Add or replace a coupon",
		about:   "Its count of uses stays.",
		body:    couponTerms, reply: coupon,
	},
	"getCoupon": {
		summary:    "Read a coupon",
		parameters: with(stale),
		reply:      coupon,
	},
	"listRestaurants": {
		summary:    "List all of a city's restaurants",
		about:      "Any replica answers. An unknown parameter is an error.",
		parameters: ofParties,
		reply:      api.Shops{Restaurants: []api.Shop{{Listing: listing, Location: counter, LiveChildren: 6}}},
	},
	"listCouriers": {
		summary:    "List all of a city's couriers",
		about:      "Any replica answers. An unknown parameter is an error.",
		parameters: ofParties,
		reply:      api.Fleet{Couriers: []api.Courier{courier}},
	},
	"getMap": {
		summary:    "Read where couriers and orders are",
		about:      "It has the 1,000 online couriers nearest to a point, and the orders of the last hour by area. In a busy city it counts only about the newest 500.",
		parameters: point("the map's centre"),
		reply:      api.CityMap{Couriers: []api.Sighting{{ID: courierID, Name: courierName, Status: "DELIVERING", Location: onTheWay}}, Demand: []api.Demand{demand()}, Since: minute(-60)},
	},
	"getTraffic": {
		summary:  "Read what this router has answered for a city",
		about:    "The counts run from the router's start. Subtract two replies with the same `routerId` to get rates and percentiles.",
		reply:    api.Traffic{RouterID: "M4XW6PZB3RDT5NVH", Replies: 52140, Failures: 3, Within: []api.Bucket{{Seconds: 0.005, Replies: 48011}, {Seconds: 0.05, Replies: 52102}}},
		refusals: codes(refusal.NotFound, refusal.RateLimited),
	},
}}

func city(boundary []byte) api.City {
	return api.City{ID: cityID, Number: 1, Name: "Bengaluru", Currency: currency, Timezone: timezone, CurrencyDigits: 2, Boundary: boundary}
}

func patchedRules() rules.Rules {
	patched := rules.Default()
	patched.DeliveryFee, patched.CancelRefundPercent.Ready = sums.Fee, 25
	return patched
}

func demand() api.Demand {
	cell, corners := geoindex.AreaOutline(geoindex.Area(geoindex.Point(door)))
	shown := api.Demand{Cell: cell, Orders: 7}
	// Rounded, since the last digits differ between processors.
	rounded := func(degrees float64) float64 { return math.Round(degrees*1e4) / 1e4 }
	for _, corner := range corners {
		shown.Corners = append(shown.Corners, catalog.Location{Lat: rounded(corner.Lat), Lng: rounded(corner.Lng)})
	}
	return shown
}
