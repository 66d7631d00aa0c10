package main

import (
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"tiffin/httpd/api"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/money"
	"tiffin/raftfsm/order"
)

// The examples follow one order, of two dosas, from its menu to its ledger entries.

const (
	cityID         = "blr"
	restaurantID   = "blr.dosa-corner"
	restaurantName = "Dosa Corner"
	courierID      = "blr.rider-17"
	courierName    = "Rider 17"
	customerID     = "customer-2041"
	cardID         = "pm_card_visa"
	couponCode     = "TEN"
	auditID        = "12"
	currency       = "INR"
	timezone       = "Asia/Kolkata"
	menuVersion    = 3
	digest         = "7c1f0b9e52a4d6388e0a41f7b35c9d20c4e8a1763f5b02d99a6e47c1d08b3f52"
)

var placedAt = logtime.Of(time.Date(2030, time.January, 7, 7, 30, 0, 0, time.UTC))

// minute is a time counted from the order's placing.
func minute(n int64) logtime.Time { return placedAt.Plus(60 * n) }

var (
	orderID = order.NextID(0, minute(-1), 1).String()
	childID = orderID + "-1"
	groupID = order.NextID(0, minute(-20), 1).String()

	door     = catalog.Location{Lat: 12.9712, Lng: 77.5946}
	counter  = catalog.Location{Lat: 12.975, Lng: 77.6}
	onTheWay = catalog.Location{Lat: 12.9738, Lng: 77.5981}
	boundary = jsontext.Value(`{"type":"Polygon","coordinates":[[[77.4,12.8],[77.8,12.8],[77.8,13.2],[77.4,13.2],[77.4,12.8]]]}`)

	dosa = catalog.Item{
		ID: "masala", Name: "Masala dosa", Price: 12000, TaxBasisPoints: 500, Grams: 350, Tags: []string{"hot"}, Section: "Dosas", Description: "With potato, sambar and two chutneys.",
		Options: []catalog.OptionGroup{{ID: "spice", Name: "Spice", Max: 1, Choices: []catalog.Choice{{ID: "mild", Name: "Mild"}, {ID: "fiery", Name: "Fiery", Price: 1000}}}},
	}
	menu    = api.Menu{RestaurantID: restaurantID, MenuVersion: menuVersion, Currency: currency, Items: []catalog.Item{dosa}}
	listing = api.Listing{ID: restaurantID, Name: restaurantName, Kind: catalog.KindRestaurant, ETAMinutes: 24, Open: true, Orderable: true, MenuVersion: menuVersion}

	address  = &api.Address{Point: api.At(door.Lat, door.Lng), Text: "12 Lake Road", Instructions: "Second floor"}
	cartItem = api.CartItem{RestaurantID: restaurantID, MenuVersion: menuVersion, ItemID: dosa.ID, Quantity: 2, Options: map[string][]string{"spice": {"mild"}}, Note: "extra crisp"}
	sums     = money.Sums{Subtotal: 24000, Discount: 2400, Tax: 1080, Fee: 3000, Tip: 2000, Total: 27680}
	part     = api.Part{Seq: 1, RestaurantID: restaurantID, MenuVersion: menuVersion, Sums: sums, Lines: []api.Line{{
		Line: 1, ItemID: dosa.ID, Name: dosa.Name, Options: cartItem.Options, Note: cartItem.Note, Quantity: 2, UnitPrice: dosa.Price, Discount: sums.Discount, Tax: sums.Tax,
	}}}
	quote = api.Quote{QuoteID: orderID, ExpiresAt: minute(9), PlanHash: digest, Currency: currency, Coupon: couponCode, Sums: sums, Children: []api.Part{part}}
	eta   = api.ETA{ETAMinutes: new(24), ETARangeMinutes: &[2]int{19, 33}}

	unpaidChild    = api.Child{ChildID: childID, OrderID: orderID, State: "CREATED", Version: 1, ETA: eta, Part: part}
	waitingChild   = api.Child{ChildID: childID, OrderID: orderID, State: "PENDING_ACCEPT", Version: 2, AcceptBy: minute(5), ETA: eta, Part: part}
	acceptedChild  = api.Child{ChildID: childID, OrderID: orderID, State: "ACCEPTED", Version: 4, CourierID: new(courierID), ReadyAt: minute(16), ETA: eta, Part: part}
	deliveredChild = api.Child{
		ChildID: childID, OrderID: orderID, State: "DELIVERED", Ending: "delivered", Version: 8, CourierID: new(courierID), ReadyAt: minute(16),
		ETA: api.ETA{ETAMinutes: new(0), ETARangeMinutes: &[2]int{}}, Part: part,
	}
	captured      = api.Payment{Authorised: sums.Total, Captured: sums.Total}
	acceptedOrder = orderWith("IN_PROGRESS", 5, acceptedChild, captured)

	acceptance = api.AuditEvent{Seq: 3, Event: "ACCEPTED", ChildID: &childID, Actor: "restaurant:" + restaurantID, At: minute(1), Details: api.Details{State: "ACCEPTED", ReadyAt: minute(16)}}
	history    = []api.AuditEvent{
		{Seq: 1, Event: "PLACED", Actor: "customer:" + customerID, At: placedAt},
		{Seq: 2, Event: "PAID", ChildID: &childID, Actor: "system", At: placedAt.Plus(1), Details: api.Details{State: "PENDING_ACCEPT"}},
		acceptance,
	}

	offer = api.Offer{OfferID: "5120", ExpiresAt: minute(9).Plus(30), ChildIDs: []string{childID}, Pay: 4500, Stops: []api.Stop{
		{Kind: api.StopPickup, Location: counter, RestaurantID: restaurantID, Name: restaurantName, ReadyAt: minute(16)},
		{Kind: api.StopDropoff, Location: catalog.Location{Lat: 12.9719, Lng: 77.5937}, ChildID: childID},
	}}
	courier = api.Courier{ID: courierID, Name: courierName, Status: "OFFERED", Offer: &offer, Capacity: 4}

	paymentRecord = api.PaymentRecord{OrderID: orderID, IntentID: "pi_3QkT7b2eZvKYlo2C", Authorised: sums.Total, Captured: sums.Total, Posted: sums.Total}
	captureEntry  = api.Entry{EntryID: "8841", At: minute(1), Kind: "payment", Postings: []api.Posting{
		{Book: "provider", Amount: sums.Total}, {Book: "customer", Owner: customerID, Amount: -sums.Total},
	}}
)

func orderWith(status string, version int, child api.Child, payment api.Payment) api.Order {
	return api.Order{
		OrderID: orderID, Status: status, Version: version, PlacedAt: placedAt, CustomerID: customerID, QuoteID: orderID, ExpiresAt: quote.ExpiresAt, PlanHash: digest,
		Currency: currency, Coupon: couponCode, Sums: sums, Address: address, Payment: &payment, Children: []api.Child{child},
	}
}

func acted(status, state string, version int) api.Acted {
	return api.Acted{OrderID: orderID, Status: status, Version: version, ChildID: childID, State: state}
}

func underWay(state string, version int) api.Acted { return acted("IN_PROGRESS", state, version) }
