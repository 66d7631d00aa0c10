package httpd

import (
	"testing"

	"tiffin/httpd/api"
)

func TestEachRouteHasAHandlerAndThereIsNoOther(t *testing.T) {
	if err := checkHandlers(api.Routes); err != nil {
		t.Error(err)
	}
	if len(handlers) != len(api.Routes) {
		t.Errorf("there are %d handlers for %d routes", len(handlers), len(api.Routes))
	}
}

func TestARouteWithoutAHandlerIsReported(t *testing.T) {
	if checkHandlers([]*api.Route{{Name: "forgotten"}}) == nil {
		t.Error("the route was accepted")
	}
}
