package demo

import (
	"cmp"
	"fmt"
	"strings"

	"tiffin/configs"
	"tiffin/httpd/api"
	"tiffin/raftfsm/order"
)

// narrator puts the events of one order into words.
type narrator struct {
	town  *town
	order api.Order
	yours bool // a person placed it

	declined bool // its card was declined, so the cancellations that follow need no line
}

// describe returns the line for an event, unless the event is too small a step to read about.
func (s *narrator) describe(event api.Event) (line entry, worthShowing bool) {
	line = entry{city: s.town.ID, subject: s.order.OrderID, yours: s.yours}
	switch event.Event {
	case order.EventPlaced.String():
		line.what = s.placed()
		line.tone = fresh
		line.money = s.money(s.order.Total)
		line.eta = etaOf(event.ETA)
	case order.EventPaymentDeclined.String():
		line.what = "card declined; no kitchen sees it"
		line.tone = bad
		s.declined = true
	default:
		if event.ChildID == nil || s.declined {
			return entry{}, false
		}
		if child := childOf(&s.order, *event.ChildID); child != nil {
			s.describeChild(&line, child, event)
		}
	}
	return line, line.what != ""
}

func (s *narrator) describeChild(line *entry, child *api.Child, event api.Event) {
	shop := s.shopName(child)
	courier := cmp.Or(courierName(event.CourierID), "the courier")
	line.subject = child.ChildID
	switch event.Event {
	case order.EventAccepted.String():
		line.what = shop + " accepts"
		line.eta = etaOf(event.ETA)
	case order.EventCourierAssigned.String():
		line.what = courier + " rides to " + shop
		line.eta = etaOf(event.ETA)
	case order.EventCourierReleased.String():
		line.what = courier + " gives the job back"
	case order.EventCollected.String():
		line.what = courier + " collects"
		line.eta = etaOf(event.ETA)
	case order.EventDelivered.String():
		took := event.At.Clock().Sub(s.order.PlacedAt.Clock())
		line.what = fmt.Sprintf("delivered, %.0f s after ordering", took.Seconds())
		line.tone = good
		line.money = s.money(child.Total)
	case order.EventRejected.String():
		line.what = shop + " rejects; no charge"
		line.tone = bad
		line.money = s.money(-child.Total)
	case order.EventCancelled.String():
		line.what = "cancelled at " + shop
		line.tone = bad
	case order.EventFailedDelivery.String():
		line.what = courier + " could not deliver"
		line.tone = bad
	}
}

func (s *narrator) placed() string {
	if parts := len(s.order.Children); parts > 1 {
		return fmt.Sprintf("new order, split in %d", parts)
	}
	return "new order for " + s.shopName(&s.order.Children[0])
}

// resumed introduces an order whose beginning was logged by an earlier run.
func (s *narrator) resumed() entry {
	return entry{
		city:    s.town.ID,
		subject: s.order.OrderID,
		tone:    fresh,
		what:    "carried over from the last run",
		money:   s.money(s.order.Total),
	}
}

func (s *narrator) shopName(child *api.Child) string {
	if shop := s.town.shop(child.RestaurantID); shop != nil {
		return shop.Name
	}
	return child.RestaurantID
}

func (s *narrator) money(minorUnits int64) string {
	return configs.MoneyStyle{Currency: s.town.Currency}.Format(minorUnits)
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
