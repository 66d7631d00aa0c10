package api

import (
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/money"
	"tiffin/raftfsm/order"
)

// The examples of the declarations follow one order, of two dosas, from its menu to its ledger entries. This file has
// the values that several of them share.

const (
	exampleCityID         = "blr"
	exampleRestaurantID   = "blr.dosa-corner"
	exampleRestaurantName = "Dosa Corner"
	exampleCourierID      = "blr.rider-17"
	exampleCourierName    = "Rider 17"
	exampleCustomerID     = "customer-2041"
	exampleCardID         = "pm_card_visa"
	exampleCouponCode     = "TEN"
	exampleCurrency       = "INR"
	exampleTimezone       = "Asia/Kolkata"
	exampleMenuVersion    = 3
	exampleDigest         = "7c1f0b9e52a4d6388e0a41f7b35c9d20c4e8a1763f5b02d99a6e47c1d08b3f52"
)

var examplePlacedAt = logtime.Of(time.Date(2030, time.January, 7, 7, 30, 0, 0, time.UTC))

// minute returns the time n minutes after the example order was placed.
func minute(n int64) logtime.Time { return examplePlacedAt.Plus(60 * n) }

var (
	exampleOrderID = order.NextID(0, minute(-1), 1).String()
	exampleChildID = exampleOrderID + "-1"
	exampleGroupID = order.NextID(0, minute(-20), 1).String()

	exampleDoor     = catalog.Location{Lat: 12.9712, Lng: 77.5946}
	exampleCounter  = catalog.Location{Lat: 12.975, Lng: 77.6}
	exampleOnTheWay = catalog.Location{Lat: 12.9738, Lng: 77.5981}
	exampleBoundary = jsontext.Value(`{"type":"Polygon","coordinates":[[[77.4,12.8],[77.8,12.8],[77.8,13.2],[77.4,13.2],[77.4,12.8]]]}`)
)

// ExampleIDs has an example of {id} for each first segment of a path.
var ExampleIDs = map[string]string{
	"cities":      exampleCityID,
	"restaurants": exampleRestaurantID,
	"couriers":    exampleCourierID,
	"orders":      exampleOrderID,
	"groups":      exampleGroupID,
}

var exampleItem = catalog.Item{
	ID:             "masala",
	Name:           "Masala dosa",
	Price:          12000,
	TaxBasisPoints: 500,
	Grams:          350,
	Tags:           []string{"hot"},
	Section:        "Dosas",
	Description:    "With potato, sambar and two chutneys.",
	Options: []catalog.OptionGroup{{
		ID:      "spice",
		Name:    "Spice",
		Max:     1,
		Choices: []catalog.Choice{{ID: "mild", Name: "Mild"}, {ID: "fiery", Name: "Fiery", Price: 1000}},
	}},
}

var exampleMenu = Menu{
	RestaurantID: exampleRestaurantID,
	MenuVersion:  exampleMenuVersion,
	Currency:     exampleCurrency,
	Items:        []catalog.Item{exampleItem},
}

var exampleListing = Listing{
	ID:          exampleRestaurantID,
	Name:        exampleRestaurantName,
	Kind:        catalog.KindRestaurant,
	ETAMinutes:  24,
	Open:        true,
	Orderable:   true,
	MenuVersion: exampleMenuVersion,
}

var exampleCartItem = CartItem{
	RestaurantID: exampleRestaurantID,
	MenuVersion:  exampleMenuVersion,
	ItemID:       exampleItem.ID,
	Quantity:     2,
	Options:      map[string][]string{"spice": {"mild"}},
	Note:         "extra crisp",
}

var (
	examplePause   = PauseBody{Paused: new(true), Until: minute(30)}
	exampleAddress = &Address{Point: At(exampleDoor.Lat, exampleDoor.Lng), Text: "12 Lake Road", Instructions: "Second floor"}
	exampleSums    = money.Sums{Subtotal: 24000, Discount: 2400, Tax: 1080, Fee: 3000, Tip: 2000, Total: 27680}
	exampleETA     = ETA{ETAMinutes: new(24), ETARangeMinutes: &[2]int{19, 33}}
)

func examplePart() Part {
	line := Line{
		Line:      1,
		ItemID:    exampleItem.ID,
		Name:      exampleItem.Name,
		Options:   exampleCartItem.Options,
		Choices:   []Chosen{{Group: exampleItem.Options[0].Name, Name: exampleItem.Options[0].Choices[0].Name}},
		Note:      exampleCartItem.Note,
		Quantity:  2,
		UnitPrice: exampleItem.Price,
		Discount:  exampleSums.Discount,
		Tax:       exampleSums.Tax,
	}
	return Part{
		Seq: 1, RestaurantID: exampleRestaurantID, RestaurantName: exampleRestaurantName,
		MenuVersion: exampleMenuVersion, Sums: exampleSums, Lines: []Line{line},
	}
}

func exampleQuote() Quote {
	return Quote{
		QuoteID:   exampleOrderID,
		ExpiresAt: minute(9),
		PlanHash:  exampleDigest,
		Currency:  exampleCurrency,
		Coupon:    exampleCouponCode,
		Sums:      exampleSums,
		Children:  []Part{examplePart()},
	}
}

func exampleChild(state string, version int) Child {
	return Child{
		ChildID: exampleChildID, OrderID: exampleOrderID, Ticket: "4821",
		State: state, Version: version, ETA: exampleETA, Part: examplePart(),
	}
}

func exampleWaitingChild() Child {
	child := exampleChild("PENDING_ACCEPT", 2)
	child.AcceptBy = minute(5)
	return child
}

func exampleOrder(status string, version int, child Child) Order {
	return Order{
		OrderID:    exampleOrderID,
		Status:     status,
		Version:    version,
		PlacedAt:   examplePlacedAt,
		CustomerID: exampleCustomerID,
		QuoteID:    exampleOrderID,
		ExpiresAt:  minute(9),
		PlanHash:   exampleDigest,
		Currency:   exampleCurrency,
		Coupon:     exampleCouponCode,
		Sums:       exampleSums,
		Address:    exampleAddress,
		Payment:    &Payment{},
		Children:   []Child{child},
	}
}

func exampleAcceptedOrder() Order {
	child := exampleChild("ACCEPTED", 4)
	child.CourierID = new(exampleCourierID)
	child.ReadyAt = minute(16)
	accepted := exampleOrder("IN_PROGRESS", 5, child)
	accepted.Payment = &Payment{Authorised: exampleSums.Total, Captured: exampleSums.Total}
	return accepted
}

func exampleDeliveredOrder() Order {
	delivered := exampleAcceptedOrder()
	delivered.Status = "DELIVERED"
	delivered.Version = 9
	child := &delivered.Children[0]
	child.State = "DELIVERED"
	child.Ending = "delivered"
	child.Version = 8
	child.ETA = ETA{ETAMinutes: new(0), ETARangeMinutes: &[2]int{}}
	return delivered
}

func exampleActed(status, state string, version int) Acted {
	return Acted{OrderID: exampleOrderID, Status: status, Version: version, ChildID: exampleChildID, State: state}
}

var exampleAcceptance = AuditEvent{
	Seq:     3,
	Event:   "ACCEPTED",
	ChildID: &exampleChildID,
	Actor:   "restaurant:" + exampleRestaurantID,
	At:      minute(1),
	Details: Details{State: "ACCEPTED", ReadyAt: minute(16)},
}

var exampleHistory = []AuditEvent{
	{Seq: 1, Event: "PLACED", Actor: "customer:" + exampleCustomerID, At: examplePlacedAt},
	{Seq: 2, Event: "PAID", ChildID: &exampleChildID, Actor: "system", At: examplePlacedAt.Plus(1), Details: Details{State: "PENDING_ACCEPT"}},
	exampleAcceptance,
}

// ExampleMessage returns an example of what a city's feed and webhooks carry.
func ExampleMessage() Message {
	data := MessageData{
		AuditEvent:   exampleAcceptance,
		OrderID:      exampleOrderID,
		City:         exampleCityID,
		Currency:     exampleCurrency,
		Status:       "IN_PROGRESS",
		RestaurantID: exampleRestaurantID,
		CustomerID:   exampleCustomerID,
	}
	return Message{ID: "blr-1042", Type: "order.accepted", Timestamp: exampleAcceptance.At, Data: data}
}

var exampleOffer = Offer{
	OfferID:   "5120",
	ExpiresAt: minute(9).Plus(30),
	ChildIDs:  []string{exampleChildID},
	Pay:       4500,
	Stops: []Stop{
		{Kind: StopPickup, Location: exampleCounter, RestaurantID: exampleRestaurantID, Name: exampleRestaurantName, ReadyAt: minute(16)},
		{Kind: StopDropoff, Location: catalog.Location{Lat: 12.9719, Lng: 77.5937}, ChildID: exampleChildID},
	},
}

var exampleCourier = Courier{ID: exampleCourierID, Name: exampleCourierName, Status: "OFFERED", Offer: &exampleOffer, Capacity: 4}

var examplePaymentRecord = PaymentRecord{
	OrderID:    exampleOrderID,
	IntentID:   "pi_3QkT7b2eZvKYlo2C",
	Authorised: exampleSums.Total,
	Captured:   exampleSums.Total,
	Posted:     exampleSums.Total,
}

var exampleEntry = Entry{
	EntryID: "8841",
	At:      minute(1),
	Kind:    "payment",
	Postings: []Posting{
		{Book: "provider", Amount: exampleSums.Total},
		{Book: "customer", Owner: exampleCustomerID, Amount: -exampleSums.Total},
	},
}
