package api

import (
	"time"

	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/money"
	"tiffin/raftfsm/refusal"
)

// ErasureWait is how long a request to erase waits for the nodes to finish.
const ErasureWait = 5 * time.Second

// The operations that erase and export somebody's personal data.
var (
	Erase = declare(Operation[ErasureBody, Erased]{
		Route: Route{
			Name:    "erase",
			Method:  post,
			Path:    "/cities/{id}/erasures",
			Roles:   operators,
			City:    CityInID,
			Leader:  true,
			Timeout: 2 * ErasureWait,
			Section: cellsSection,
			Summary: "Erase somebody's personal data",
			Description: "The customer's addresses, contact details, cards, open quotes and places in groups are erased, with " +
				"whatever anybody wrote on their orders. Amounts and events are kept. Repeat the request with each `nextCursor` " +
				"until that is null. Of a restaurant or courier, every bank account that they have had is erased, from earlier " +
				"payout runs too. The last reply waits up to 5 seconds for every node to clear its files, and `finished` says " +
				"whether all have. An id that the city does not know gets 404 and changes nothing. It is safe to repeat.",
			Errors: []refusal.Code{refusal.UnknownCustomer},
		},
		ExampleRequest: ErasureBody{CustomerID: exampleCustomerID},
		ExampleReply:   Erased{Erased: 14, ErasureProgress: ErasureProgress{Erasure: 7, Finished: true}},
	})

	GetErasureProgress = declare(Operation[None, ErasureProgress]{
		Route: Route{
			Name:       "getErasureProgress",
			Method:     get,
			Path:       "/cities/{id}/erasures",
			Roles:      operators,
			City:       CityInID,
			Parameters: []Parameter{query("erasure", PositiveInteger, "The number of an erasure. By default it is the latest.")},
			Section:    cellsSection,
			Summary:    "Ask whether every node has finished an erasure",
		},
		ExampleReply: ErasureProgress{
			Erasure:    7,
			Unfinished: []UnfinishedNode{{Node: "blr-3", Reason: "it does not answer", Stuck: true}},
		},
	})

	ExportCustomer = declare(Operation[None, CustomerExport]{
		Route: Route{
			Name:       "exportCustomer",
			Method:     get,
			Path:       "/customers/{id}/export",
			Roles:      operators,
			City:       CityInQuery,
			Parameters: []Parameter{customerInPath, cursor, limit(50, 100)},
			Section:    supportSection,
			Summary:    "Export all that a city holds about a customer",
			Description: "Of a group order it has only the customer's own part. Orders that have been archived are no longer " +
				"in the city.",
			Errors: []refusal.Code{refusal.UnknownCustomer},
		},
		ExampleReply: CustomerExport{
			CustomerID: exampleCustomerID,
			City:       exampleCityID,
			Currency:   exampleCurrency,
			Account:    &ExportedAccount{CouponUses: map[string]int64{exampleCouponCode: 1}},
			Orders: []ExportedOrder{{
				OrderID:      exampleOrderID,
				PlacedAt:     examplePlacedAt,
				Status:       "DELIVERED",
				ExportedCart: ExportedCart{Address: exampleAddress, Items: []ExportedItem{exampleExportedItem}, Pays: exampleSums},
				Events:       exampleHistory,
			}},
		},
	})
)

var exampleExportedItem = ExportedItem{RestaurantID: exampleRestaurantID, Line: examplePart().Lines[0]}

// ErasureBody names the one customer, restaurant or courier whose data is to be erased.
type ErasureBody struct {
	CustomerID   string `json:"customerId,omitempty"`
	RestaurantID string `json:"restaurantId,omitempty"`
	CourierID    string `json:"courierId,omitempty"`
	// Go ahead although the city has no record of the customer. Its files may still have an address from a quote that
	// has expired.
	EvenIfUnknown bool `json:"evenIfUnknown,omitzero"`
	// The `nextCursor` of the previous reply.
	Cursor string `json:"cursor,omitempty"`
}

// Erased is the number of orders that were erased. If it has a `nextCursor`, older orders remain to be erased.
type Erased struct {
	Erased int `json:"erased"`
	// The number of orders that were left alone because they are still under way. Send the request again later.
	Unsettled int `json:"unsettled"`
	// The number of a restaurant's or courier's present and earlier bank accounts that were erased.
	BankAccounts int     `json:"bankAccounts,omitzero"`
	NextCursor   *string `json:"nextCursor"`
	ErasureProgress
}

// ErasureProgress says whether what was erased has also left the nodes' files.
type ErasureProgress struct {
	// The erasure's number in its city. A page with a `nextCursor` has none, and nor does a cell of version 1, whose nodes
	// do not clear their files.
	Erasure uint64 `json:"erasure,omitzero"`
	// Whether every node has cleared its files of this erasure and all earlier ones, and has recorded them in its backup
	// store.
	Finished bool `json:"finished"`
	// The nodes that have not. They carry on by themselves.
	Unfinished []UnfinishedNode `json:"unfinished,omitempty"`
	// For how long after an erasure the backup store may keep what was erased, encrypted. It is absent if there is no store.
	BackupSeconds int64 `json:"backupSeconds,omitzero"`
}

// UnfinishedNode is a node that has yet to finish an erasure.
type UnfinishedNode struct {
	Node   string `json:"node"`
	Reason string `json:"reason"`
	// Set if something keeps the node from getting on with it.
	Stuck bool `json:"stuck,omitzero"`
}

// CustomerExport is a page of what a city holds about a customer. It may have no orders and still have a `nextCursor`.
type CustomerExport struct {
	CustomerID string `json:"customerId"`
	City       string `json:"city"`
	Currency   string `json:"currency"`
	// Only the first page has this.
	Account *ExportedAccount `json:"account,omitempty"`
	// Their orders, newest first.
	Orders     []ExportedOrder `json:"orders"`
	NextCursor *string         `json:"nextCursor"`
}

// ExportedAccount is what a city holds about a customer besides their orders.
type ExportedAccount struct {
	Suspended bool `json:"suspended"`
	// When they were last erased.
	ErasedAt logtime.Time `json:"erasedAt,omitzero"`
	Cards    []Card       `json:"cards"`
	// How often they have used each coupon, by its code.
	CouponUses map[string]int64 `json:"couponUses"`
	Quotes     []ExportedQuote  `json:"quotes"`
	Groups     []ExportedGroup  `json:"groups"`
	// What staff have done to their account, newest first.
	Activity []ActivityEntry `json:"activity"`
}

// ExportedCart is a customer's own part of a quote or an order.
type ExportedCart struct {
	GroupID string `json:"groupId,omitempty"`
	// The name that they gave in the group.
	Name string `json:"name,omitempty"`
	// A guest's export does not have the host's address or coupon.
	Address   *Address       `json:"address,omitempty"`
	Coupon    string         `json:"coupon,omitempty"`
	DeliverAt logtime.Time   `json:"deliverAt,omitzero"`
	Items     []ExportedItem `json:"items"`
	// What this customer pays.
	Pays money.Sums `json:"pays"`
}

// ExportedItem is one of a customer's own lines.
type ExportedItem struct {
	RestaurantID string `json:"restaurantId"`
	Line
}

// ExportedQuote is a quote that has not become an order.
type ExportedQuote struct {
	QuoteID   string       `json:"quoteId"`
	ExpiresAt logtime.Time `json:"expiresAt"`
	ExportedCart
}

// ExportedGroup is a customer's place in a group.
type ExportedGroup struct {
	GroupID   string       `json:"groupId"`
	ExpiresAt logtime.Time `json:"expiresAt"`
	Name      string       `json:"name,omitempty"`
	// Only the host's export has the address.
	Address         *Address   `json:"address,omitempty"`
	Items           []CartItem `json:"items"`
	PaymentMethodID string     `json:"paymentMethodId,omitempty"`
}

// ExportedOrder is a customer's own part of an order, with what was written about it.
type ExportedOrder struct {
	OrderID  string       `json:"orderId"`
	PlacedAt logtime.Time `json:"placedAt"`
	Status   string       `json:"status,omitempty" enum:"OrderStatus"`
	ExportedCart
	Payment *Payment `json:"payment,omitempty"`
	// The payment provider's ids of their cards and payments.
	ProviderIDs []string `json:"providerIds"`
	// The order's history, with reasons and the notes of staff. A guest's export has only the words that are their own or
	// are about their payment.
	Events []AuditEvent `json:"events"`
	// The reasons of the adjustments to restaurants' and couriers' balances that name the order.
	Adjustments []string `json:"adjustments"`
	// Set if a fault keeps the order from being read in full.
	Incomplete bool `json:"incomplete,omitzero"`
}
