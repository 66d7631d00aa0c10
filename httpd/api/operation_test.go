package api

import (
	"slices"
	"testing"
)

func TestEveryDeclarationIsConsistent(t *testing.T) {
	names := map[string]bool{}
	for _, route := range slices.Concat(Routes, RouterRoutes) {
		for fault, found := range map[string]bool{
			"has the name of another operation":                   names[route.Name],
			"needs exactly one of City and ByRouter":              (route.City != 0) == route.ByRouter,
			"needs WhyNoCity if and only if it is CityOfCheckout": (route.City == CityOfCheckout) != (route.NoCityError != nil),
			"is a write that a follower would try to serve":       route.Method != get && !route.ByRouter && !route.Leader,
			"would be cached although its reply needs a token":    route.Cache != 0 && (route.Roles != nil || route.Method != get),
			"needs Messages if and only if it is a Stream":        route.Stream != (route.Messages != nil),
			"both needs and ignores an Idempotency-Key":           route.NeedsKey && route.IgnoresKey,
		} {
			if found {
				t.Errorf("%s %s", route.Name, fault)
			}
		}
		names[route.Name] = true
	}
}
