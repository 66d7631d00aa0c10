package api

import (
	"net/http"
	"time"
)

// The operations on what restaurants and couriers are owed.
var (
	ListBalances = declare(Operation[None, Balances]{
		Route: Route{
			Name:       "listBalances",
			Method:     get,
			Path:       "/cities/{id}/balances",
			Roles:      operators,
			City:       CityInID,
			Timeout:    wholeFileTimeout,
			Parameters: pagedOrCSV,
			Section:    accountsSection,
			Summary:    "List what every restaurant and courier is owed",
			Description: "Restaurants come first and then couriers, each by id. The CSV file has all of them, with amounts in " +
				"the currency's major unit. An unknown parameter is an error.",
			ReplyHeaders: csvHeaders,
			ReplyContent: []Content{{
				MediaType: "text/csv",
				Example: "\uFEFFid,kind,name,amount,currency\r\n" +
					exampleRestaurantID + ",restaurant," + exampleRestaurantName + ",202.80,INR\r\n",
			}},
		},
		ExampleReply: Balances{
			Currency: exampleCurrency,
			Balances: []Balance{{ID: exampleRestaurantID, Kind: "restaurant", Name: exampleRestaurantName, Amount: 20280}},
		},
	})

	AdjustRestaurant = declare(Operation[AdjustmentBody, Adjustment]{
		Route: Route{
			Name:        "adjustRestaurant",
			Method:      post,
			Path:        "/restaurants/{id}/adjustments",
			Roles:       operators,
			City:        CityInPartyID,
			Leader:      true,
			NeedsKey:    true,
			Status:      http.StatusCreated,
			Section:     accountsSection,
			Summary:     "Credit or charge a restaurant",
			Description: aboutAdjustments,
		},
		ExampleRequest: exampleCharge,
		ExampleReply:   Adjustment{EntryID: "9088", AdjustmentBody: exampleCharge, Balance: 15280},
	})

	AdjustCourier = declare(Operation[AdjustmentBody, Adjustment]{
		Route: Route{
			Name:        "adjustCourier",
			Method:      post,
			Path:        "/couriers/{id}/adjustments",
			Roles:       operators,
			City:        CityInPartyID,
			Leader:      true,
			NeedsKey:    true,
			Status:      http.StatusCreated,
			Section:     accountsSection,
			Summary:     "Credit or charge a courier",
			Description: aboutAdjustments,
		},
		ExampleRequest: exampleBonus,
		ExampleReply:   Adjustment{EntryID: "9089", AdjustmentBody: exampleBonus, Balance: 8500},
	})
)

// Balances is a page of what restaurants and couriers are owed.
type Balances struct {
	Currency   string    `json:"currency"`
	Balances   []Balance `json:"balances"`
	NextCursor *string   `json:"nextCursor"`
}

// Balance is what the platform owes one restaurant or courier.
type Balance struct {
	ID   string `json:"id"`
	Kind string `json:"kind" jsonschema:"enum=restaurant,enum=courier"`
	Name string `json:"name"`
	// It includes the tax that a restaurant has to pass on. Below 0, they owe the platform.
	Amount int64 `json:"amount"`
}

// AdjustmentBody is a change to what a restaurant or courier is owed.
type AdjustmentBody struct {
	// Above 0 it credits them, and below 0 it charges them. It must not be 0.
	Amount int64 `json:"amount" jsonschema:"minimum=-999999999999999,maximum=999999999999999"`
	// They see this in their statement.
	Reason string `json:"reason" jsonschema:"maxLength=500"`
	// The order or child that it concerns, in which they must have had a part.
	OrderID string `json:"orderId,omitempty"`
}

// Adjustment is an adjustment that has been recorded.
type Adjustment struct {
	EntryID string `json:"entryId"`
	AdjustmentBody
	// What the platform owes after the adjustment.
	Balance int64 `json:"balance"`
}

const aboutAdjustments = "The platform takes the other side, and no tax or commission applies. To undo one, record the opposite amount."

// wholeFileTimeout allows for a CSV file with a row for each of a large city's payees.
const wholeFileTimeout = 20 * time.Second

var (
	format     = query("format", Text, "The format of the reply. `Accept: text/csv` also asks for CSV.").oneOf("json", "csv")
	pagedOrCSV = []Parameter{cursor, limit(200, 1000), format, stale}
	csvHeaders = []Parameter{header("Content-Disposition", "The name of the CSV file.")}

	exampleCharge = AdjustmentBody{Amount: -5000, Reason: "Tablet rent for January"}
	exampleBonus  = AdjustmentBody{Amount: 2000, Reason: "Waited 40 minutes at the counter", OrderID: exampleOrderID}
)
