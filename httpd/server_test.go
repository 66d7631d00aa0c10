package httpd

import (
	"maps"
	"slices"
	"testing"

	"tiffin/httpd/api"
)

func TestEachRouteHasAHandlerAndThereIsNoOther(t *testing.T) {
	var routes []string
	for _, route := range api.Routes {
		routes = append(routes, route.Name)
	}
	slices.Sort(routes)
	if handled := slices.Sorted(maps.Keys(handlers)); !slices.Equal(routes, handled) {
		t.Errorf("the routes are\n%v\nand the handlers\n%v", routes, handled)
	}
}
