package demo

import (
	"cmp"
	"fmt"
	"strings"

	"tiffin/httpd/api"
	"tiffin/httpd/view"
	"tiffin/raftfsm/order"
)

// story puts the events of one order into words.
type story struct {
	town  *town
	order api.Order
	yours bool // a person placed it

	declined bool // which says enough about the cancellations that follow
}

// tell returns the line for an event, unless the event is too small a step to read about.
func (s *story) tell(event api.Event) (line entry, matters bool) {
	line = entry{city: s.town.ID, subject: s.order.OrderID, yours: s.yours}
	switch event.Event {
	case order.EventPlaced.String():
		line.what, line.tone, line.money, line.eta = s.placed(), fresh, s.money(s.order.Total), etaOf(event.ETA)
	case order.EventPaymentDeclined.String():
		line.what, line.tone, s.declined = "card declined; no kitchen sees it", bad, true
	default:
		if event.ChildID == nil || s.declined {
			return entry{}, false
		}
		if child := childOf(&s.order, *event.ChildID); child != nil {
			s.tellOfChild(&line, child, event)
		}
	}
	return line, line.what != ""
}

func (s *story) tellOfChild(line *entry, child *api.Child, event api.Event) {
	shop, courier := s.shopName(child), cmp.Or(courierName(event.CourierID), "the courier")
	line.subject = child.ChildID
	switch event.Event {
	case order.EventAccepted.String():
		line.what, line.eta = shop+" accepts", etaOf(event.ETA)
	case order.EventCourierAssigned.String():
		line.what, line.eta = courier+" rides to "+shop, etaOf(event.ETA)
	case order.EventCourierReleased.String():
		line.what = courier + " gives the job back"
	case order.EventCollected.String():
		line.what, line.eta = courier+" collects", etaOf(event.ETA)
	case order.EventDelivered.String():
		line.what, line.tone = fmt.Sprintf("delivered, %.0f s after ordering", event.At.Clock().Sub(s.order.PlacedAt.Clock()).Seconds()), good
		line.money = s.money(child.Total)
	case order.EventRejected.String():
		line.what, line.tone, line.money = shop+" rejects; no charge", bad, s.money(-child.Total)
	case order.EventCancelled.String():
		line.what, line.tone = "cancelled at "+shop, bad
	case order.EventFailedDelivery.String():
		line.what, line.tone = courier+" could not deliver", bad
	}
}

func (s *story) placed() string {
	if parts := len(s.order.Children); parts > 1 {
		return fmt.Sprintf("new order, split in %d", parts)
	}
	return "new order for " + s.shopName(&s.order.Children[0])
}

// resumed introduces an order whose beginning was told by an earlier run.
func (s *story) resumed() entry {
	return entry{city: s.town.ID, subject: s.order.OrderID, tone: fresh, what: "carried over from the last run", money: s.money(s.order.Total)}
}

func (s *story) shopName(child *api.Child) string {
	if shop := s.town.shop(child.RestaurantID); shop != nil {
		return shop.Name
	}
	return child.RestaurantID
}

func (s *story) money(minorUnits int64) string {
	return view.Money(minorUnits, s.town.Currency)
}

// courierName is an id without its city, which has a column of its own.
func courierName(id string) string {
	_, slug, _ := strings.Cut(id, ".")
	return slug
}

func etaOf(eta api.ETA) string {
	if eta.ETARangeMinutes == nil {
		return ""
	}
	return fmt.Sprintf("%d–%d min", eta.ETARangeMinutes[0], eta.ETARangeMinutes[1])
}

func childOf(o *api.Order, childID string) *api.Child {
	for i := range o.Children {
		if o.Children[i].ChildID == childID {
			return &o.Children[i]
		}
	}
	return nil
}
