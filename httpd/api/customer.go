package api

// The operations that suspend a customer.
var (
	GetCustomerSuspension = declare(Operation[None, CustomerSuspension]{
		Route: Route{
			Name:       "getCustomerSuspension",
			Method:     get,
			Path:       "/customers/{id}/suspension",
			Roles:      staff,
			City:       CityInQuery,
			Parameters: []Parameter{customerInPath, stale},
			Section:    supportSection,
			Summary:    "Read whether a customer is suspended",
		},
		ExampleReply: CustomerSuspension{},
	})

	SuspendCustomer = declare(Operation[SuspensionBody, CustomerSuspension]{
		Route: Route{
			Name:       "suspendCustomer",
			Method:     put,
			Path:       "/customers/{id}/suspension",
			Roles:      staff,
			City:       CityInQuery,
			Leader:     true,
			Parameters: []Parameter{customerInPath},
			Section:    supportSection,
			Summary:    "Suspend or reinstate a customer",
			Description: "A suspended customer gets 403 when they place an order in this city, open a group or put items in one. " +
				"Their orders under way go on, and they can still pay a debt.",
		},
		ExampleRequest: SuspensionBody{Suspended: new(true)},
		ExampleReply:   CustomerSuspension{Suspended: true},
	})
)

var customerInPath = inPath("id", Text, "The customer's id, which is the `sub` of their token, percent-encoded.", exampleCustomerID)

// CustomerSuspension says whether a customer is suspended in one city.
type CustomerSuspension struct {
	Suspended bool `json:"suspended"`
}
