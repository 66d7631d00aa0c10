package apitest

import (
	"regexp"
	"slices"
)

var stateGauges = regexp.MustCompile(`(?m)^tiffin_(open_quotes|live_orders)\{.*$`)

// observe returns everything that can be seen of a city that start made. Comparing the log's index would
// not do instead, since a refused command takes an entry too.
func (c *city) observe() (seen []string) {
	c.t.Helper()
	for _, path := range []string{
		"/cities/blr/rules", "/restaurants?lat=12.97&lng=77.59", "/restaurants/blr.dosa", "/restaurants/blr.mart",
		"/restaurants/blr.dosa/orders", "/restaurants/blr.mart/orders", "/couriers/blr.kiran", "/couriers/blr.meena",
	} {
		seen = append(seen, c.as(operator).get(path).is(200, "").body)
	}
	gauges := stateGauges.FindAllString(c.as(anyone).atNode().get("/metrics").body, -1)
	if len(gauges) != 2 {
		c.t.Fatalf("the gauges are %q", gauges)
	}
	return slices.Concat(seen, gauges, []string{c.as(asha).get("/orders?city=blr").is(200, "").body, c.books("").body})
}

// isStill fails the test if anything has changed since observe.
func (c *city) isStill(before []string) {
	c.t.Helper()
	for i, now := range c.observe() {
		if now != before[i] {
			c.t.Errorf("it was %s\nand is now %s", before[i], now)
		}
	}
}
