package api

import "tiffin/raftfsm/catalog"

// The operations that suspend a restaurant or courier, or revoke their tokens.
var (
	GetRestaurantSuspension = declare(Operation[None, catalog.Access]{
		Route: Route{
			Name:       "getRestaurantSuspension",
			Method:     get,
			Path:       "/restaurants/{id}/suspension",
			Roles:      staff,
			City:       CityInPartyID,
			Parameters: []Parameter{stale},
			Section:    supportSection,
			Summary:    "Read whether a restaurant is suspended",
		},
		ExampleReply: catalog.Access{RevokedAt: minute(-600)},
	})

	SuspendRestaurant = declare(Operation[SuspensionBody, catalog.Access]{
		Route: Route{
			Name:        "suspendRestaurant",
			Method:      put,
			Path:        "/restaurants/{id}/suspension",
			Roles:       operators,
			City:        CityInPartyID,
			Leader:      true,
			Section:     supportSection,
			Summary:     "Suspend or reinstate a restaurant",
			Description: aboutSuspending,
		},
		ExampleRequest: SuspensionBody{Suspended: new(true)},
		ExampleReply:   catalog.Access{Suspended: true},
	})

	RevokeRestaurantTokens = declare(Operation[None, catalog.Access]{
		Route: Route{
			Name:        "revokeRestaurantTokens",
			Method:      post,
			Path:        "/restaurants/{id}/revoke-tokens",
			Roles:       staff,
			City:        CityInPartyID,
			Leader:      true,
			Section:     supportSection,
			Summary:     "Revoke a restaurant's tokens",
			Description: aboutRevoking,
		},
		ExampleReply: catalog.Access{RevokedAt: examplePlacedAt},
	})

	GetCourierSuspension = declare(Operation[None, catalog.Access]{
		Route: Route{
			Name:       "getCourierSuspension",
			Method:     get,
			Path:       "/couriers/{id}/suspension",
			Roles:      staff,
			City:       CityInPartyID,
			Parameters: []Parameter{stale},
			Section:    supportSection,
			Summary:    "Read whether a courier is suspended",
		},
		ExampleReply: catalog.Access{RevokedAt: minute(-600)},
	})

	SuspendCourier = declare(Operation[SuspensionBody, catalog.Access]{
		Route: Route{
			Name:        "suspendCourier",
			Method:      put,
			Path:        "/couriers/{id}/suspension",
			Roles:       operators,
			City:        CityInPartyID,
			Leader:      true,
			Section:     supportSection,
			Summary:     "Suspend or reinstate a courier",
			Description: aboutSuspending,
		},
		ExampleRequest: SuspensionBody{Suspended: new(true)},
		ExampleReply:   catalog.Access{Suspended: true},
	})

	RevokeCourierTokens = declare(Operation[None, catalog.Access]{
		Route: Route{
			Name:        "revokeCourierTokens",
			Method:      post,
			Path:        "/couriers/{id}/revoke-tokens",
			Roles:       staff,
			City:        CityInPartyID,
			Leader:      true,
			Section:     supportSection,
			Summary:     "Revoke a courier's tokens",
			Description: aboutRevoking,
		},
		ExampleReply: catalog.Access{RevokedAt: examplePlacedAt},
	})
)

// SuspensionBody says whether a restaurant or courier is suspended.
type SuspensionBody struct {
	Suspended *bool `json:"suspended" jsonschema:"required"`
}

const aboutSuspending = "A suspended restaurant or courier gets 403 for every request, and is given no new work. Their work in progress " +
	"runs into its deadlines unless support intervenes."

const aboutRevoking = "Their open streams end. From then on, a token is accepted only if its `iat` is after `tokensRevokedAt`."
