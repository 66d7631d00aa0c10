package api

// The operations that retire a restaurant or a courier.
var (
	RetireRestaurant = declare(Operation[None, None]{
		Route: Route{
			Name:    "retireRestaurant",
			Method:  del,
			Path:    "/restaurants/{id}",
			Roles:   operators,
			City:    CityInPartyID,
			Leader:  true,
			Section: catalogueSection,
			Summary: "Retire a restaurant",
			Description: "It leaves every list and takes no more orders. Its scheduled orders are cancelled, and those under way " +
				"go on. Its orders and statements stay readable. Putting it again brings it back.",
		},
	})

	RetireCourier = declare(Operation[None, None]{
		Route: Route{
			Name:    "retireCourier",
			Method:  del,
			Path:    "/couriers/{id}",
			Roles:   operators,
			City:    CityInPartyID,
			Leader:  true,
			Section: couriersSection,
			Summary: "Retire a courier",
			Description: "They get no more jobs, and can finish those that they have. Their orders and statements stay readable. " +
				"Putting them again brings them back.",
		},
	})
)
