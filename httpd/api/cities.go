package api

import (
	"github.com/go-json-experiment/json/jsontext"

	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/rules"
)

// The operations on cities and their rules.
var (
	ListCities = declare(Operation[None, Cities]{
		Route: Route{
			Name:        "listCities",
			Method:      get,
			Path:        "/cities",
			ByRouter:    true,
			Section:     citiesSection,
			Summary:     "List the cities",
			Description: "The router answers from its own configuration, so this works even while a city is down.",
			Errors:      []refusal.Code{refusal.RateLimited},
		},
		ExampleReply: Cities{Cities: []City{exampleCity(nil)}},
	})

	GetCity = declare(Operation[None, City]{
		Route: Route{
			Name:     "getCity",
			Method:   get,
			Path:     "/cities/{id}",
			ByRouter: true,
			Section:  citiesSection,
			Summary:  "Read a city, with its boundary",
			Errors:   []refusal.Code{refusal.NotFound, refusal.RateLimited},
		},
		ExampleReply: exampleCity(exampleBoundary),
	})

	GetRules = declare(Operation[None, rules.Rules]{
		Route: Route{
			Name:       "getRules",
			Method:     get,
			Path:       "/cities/{id}/rules",
			Roles:      operators,
			City:       CityInID,
			Parameters: []Parameter{stale},
			Section:    citiesSection,
			Summary:    "Read a city's rules",
		},
		ExampleReply: rules.Default(),
	})

	PatchRules = declare(Operation[RawJSON, rules.Rules]{
		Route: Route{
			Name:          "patchRules",
			Method:        patch,
			Path:          "/cities/{id}/rules",
			Roles:         operators,
			City:          CityInID,
			Leader:        true,
			BodyLimit:     rulesBodyBytes,
			Section:       citiesSection,
			Summary:       "Change some of a city's rules",
			Description:   "An order keeps the rules that were in force when it was placed.",
			RequestSchema: rulesPatchSchema,
		},
		ExampleRequest: RawJSON(`{"cancelRefundPercent":{"READY":25},"deliveryFee":3000}`),
		ExampleReply:   examplePatchedRules(),
	})

	PauseCity = declare(Operation[PauseBody, PauseBody]{
		Route: Route{
			Name:        "pauseCity",
			Method:      put,
			Path:        "/cities/{id}/pause",
			Roles:       operators,
			City:        CityInID,
			Leader:      true,
			Section:     citiesSection,
			Summary:     "Pause or resume a city's new orders",
			Description: "Orders that are already under way or scheduled are not affected.",
		},
		ExampleRequest: examplePause,
		ExampleReply:   examplePause,
	})

	GetCityPause = declare(Operation[None, catalog.Pause]{
		Route: Route{
			Name:       "getCityPause",
			Method:     get,
			Path:       "/cities/{id}/pause",
			Roles:      operators,
			City:       CityInID,
			Parameters: []Parameter{stale},
			Section:    citiesSection,
			Summary:    "Read whether a city is paused",
		},
		ExampleReply: catalog.Pause{Paused: true, Until: examplePause.Until},
	})
)

// City is a city that Tiffin serves. In a list it has no `boundary`.
type City struct {
	ID     string `json:"id"`
	Number int    `json:"number"`
	Name   string `json:"name"`
	// The ISO 4217 code of the city's currency.
	Currency string `json:"currency"`
	Timezone string `json:"timezone"`

	// The number of decimal places of the currency. With 2, one major unit is 100 minor units.
	CurrencyDigits int `json:"currencyDigits"`
	// The BCP 47 locale in which the city writes money, such as `en-IN`, if it has been given one.
	Locale string `json:"locale,omitempty"`
	// The key for Stripe's client library, if the router has been configured with one.
	StripePublishableKey string `json:"stripePublishableKey,omitempty"`

	// The area that the city covers.
	Boundary jsontext.Value `json:"boundary,omitzero"`
}

// Cities is the list of cities, in order of their numbers.
type Cities struct {
	Cities []City `json:"cities"`
}

var rulesPatchSchema = &RequestSchema{
	Of:          rules.Rules{},
	Name:        "RulesPatch",
	Description: "The rules to change. A list is replaced as a whole.",
	Inner:       []RequestSchema{{Of: rules.RefundPercent{}, Name: "RefundPercentPatch", Description: "The percentages to change."}},
}

func exampleCity(boundary jsontext.Value) City {
	return City{
		ID:             exampleCityID,
		Number:         1,
		Name:           "Bengaluru",
		Currency:       exampleCurrency,
		Timezone:       exampleTimezone,
		CurrencyDigits: 2,
		Boundary:       boundary,
	}
}

func examplePatchedRules() rules.Rules {
	patched := rules.Default()
	patched.DeliveryFee = 3000
	patched.CancelRefundPercent.Ready = 25
	return patched
}
