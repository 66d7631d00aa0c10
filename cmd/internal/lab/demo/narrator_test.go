package demo

import (
	"strings"
	"testing"
	"time"

	"tiffin/httpd/api"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/money"
	"tiffin/raftfsm/order"
)

func logOf(teller *narrator, colour bool, events ...api.Event) string {
	var out strings.Builder
	log := newLiveLog(&out, colour, nil)
	log.now = func() time.Time { return time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC) }
	for _, event := range events {
		if line, worthShowing := teller.describe(event); worthShowing {
			log.add(line)
		}
	}
	return out.String()
}

func eventOf(kind order.EventKind, childID string) api.Event {
	event := api.Event{
		Event:     kind.String(),
		At:        18 * logtime.Second,
		CourierID: "blr.courier-2",
		ETA:       api.ETA{ETARangeMinutes: &[2]int{4, 8}},
	}
	if childID != "" {
		event.ChildID = &childID
	}
	return event
}

var mixedOrder = api.Order{OrderID: "7", Sums: money.Sums{Total: 123450}, Children: []api.Child{
	{ChildID: "7-1", Part: api.Part{RestaurantID: "blr.dosa-corner", Sums: money.Sums{Total: 23450}}},
	{ChildID: "7-2", Part: api.Part{RestaurantID: "blr.pantry", Sums: money.Sums{Total: 100000}}},
}}

func TestAnOrderIsLoggedInColumns(t *testing.T) {
	got := logOf(&narrator{town: unpacked(t)[0], order: mixedOrder}, false,
		eventOf(order.EventPlaced, ""), eventOf(order.EventPaid, "7-1"), eventOf(order.EventAccepted, "7-1"),
		eventOf(order.EventRejected, "7-2"), eventOf(order.EventRefunded, "7-2"),
		eventOf(order.EventPaymentCaptured, ""),
		eventOf(order.EventCourierAssigned, "7-1"), eventOf(order.EventCollected, "7-1"),
		eventOf(order.EventDelivered, "7-1"))
	want := `12:00:00 blr  7                     new order, split in 2                      ₹1,234.50  4–8 min
12:00:00 blr  7-1                   Dosa Corner accepts                                   4–8 min
12:00:00 blr  7-2                   Tiffin Pantry rejects; no charge          -₹1,000.00
12:00:00 blr  7-1                   courier-2 rides to Dosa Corner                        4–8 min
12:00:00 blr  7-1                   courier-2 collects                                    4–8 min
12:00:00 blr  7-1                   delivered, 18 s after ordering               ₹234.50
`
	if got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestADeclinedCardIsOneRedLine(t *testing.T) {
	got := logOf(&narrator{town: unpacked(t)[0], order: mixedOrder}, true,
		eventOf(order.EventPaymentDeclined, ""),
		eventOf(order.EventCancelled, "7-1"), eventOf(order.EventCancelled, "7-2"))
	if strings.Count(got, "\n") != 1 || !strings.HasPrefix(got, "\x1b[31m") || !strings.Contains(got, "card declined") {
		t.Errorf("got %q", got)
	}
}
