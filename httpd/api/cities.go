package api

import "github.com/go-json-experiment/json/jsontext"

// City is the reply of GET /cities/{id}. In a list it has no boundary.
type City struct {
	ID       string `json:"id"`
	Number   int    `json:"number"`
	Name     string `json:"name"`
	Currency string `json:"currency"`
	Timezone string `json:"timezone"`

	CurrencyDigits       int    `json:"currencyDigits"` // a major unit is ten to this power of minor units
	StripePublishableKey string `json:"stripePublishableKey,omitempty"`

	Boundary jsontext.Value `json:"boundary,omitzero"` // GeoJSON
}

// Cities is the reply of GET /cities.
type Cities struct {
	Cities []City `json:"cities"` // by rising number
}
