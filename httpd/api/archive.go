package api

// The operations that archive old orders.
var (
	GetArchive = declare(Operation[None, ArchivePage[ArchivedOrder]]{
		Route: Route{
			Name:   "getArchive",
			Method: get,
			Path:   "/cities/{id}/archive",
			Roles:  operators,
			City:   CityInID,
			Parameters: []Parameter{
				query("before", Date, "A day in the city's time zone.").required("2030-04-01"),
				cursor,
				query("withoutPersonal", Boolean, "Leaves out addresses, contact details, notes and reasons."),
			},
			Section: cellsSection,
			Summary: "Copy old orders",
			Description: "The reply has settled orders that have not changed since the given day. Nothing is removed. An " +
				"unknown parameter is an error.",
		},
		ExampleReply: ArchivePage[ArchivedOrder]{
			Kept: map[string]int{"debtOrRefundDue": 1},
			Orders: []ArchivedOrder{{
				Order:    exampleDeliveredOrder(),
				Events:   exampleHistory,
				Entries:  []Entry{exampleEntry},
				Payments: []PaymentRecord{examplePaymentRecord},
				Timezone: exampleTimezone,
			}},
		},
	})

	RemoveArchived = declare(Operation[Removal, Removed]{
		Route: Route{
			Name:        "removeArchived",
			Method:      post,
			Path:        "/cities/{id}/archive/removals",
			Roles:       operators,
			City:        CityInID,
			Leader:      true,
			Section:     cellsSection,
			Summary:     "Remove orders that have been copied",
			Description: "An order that has changed since it was copied is kept.",
		},
		ExampleRequest: Removal{Orders: []Copy{{OrderID: exampleOrderID, Version: 9, Entries: 2}}},
		ExampleReply:   Removed{Removed: 1},
	})
)

// ArchivePage is a page of old orders, oldest first. It may be empty and still have a `nextCursor`.
type ArchivePage[O any] struct {
	Orders []O `json:"orders"`
	// The number of old orders that the city still needs, by the reason why it needs them.
	Kept       map[string]int `json:"kept"`
	NextCursor *string        `json:"nextCursor"`
}

// ArchivedOrder is everything that a city has stored about an order.
//
// It is also one line of an archive file.
type ArchivedOrder struct {
	Order    Order           `json:"order"`
	Events   []AuditEvent    `json:"events"`
	Entries  []Entry         `json:"entries"`
	Payments []PaymentRecord `json:"payments"`
	// The order's notifications and offers.
	Messages []Message `json:"messages"`
	Timezone string    `json:"timezone"`
	// The offers of its children, with their answers.
	Offers []PastOffer `json:"offers,omitempty"`
}

// Removal is the list of orders to remove.
type Removal struct {
	Orders []Copy `json:"orders" jsonschema:"maxItems=100"`
}

// Copy is the version of an order that an archive holds. If the order has changed since, it is not removed.
type Copy struct {
	OrderID string `json:"orderId"`
	Version int    `json:"version"`
	// The number of ledger entries that the order had.
	Entries int `json:"entries"`
}

// Removed is the number of orders that were removed, and the number that were kept.
type Removed struct {
	Removed int `json:"removed"`
	Kept    int `json:"kept"`
}
