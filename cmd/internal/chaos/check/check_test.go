package check

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"tiffin/cmd/internal/chaos/history"
	"tiffin/cmd/internal/chaos/workload"
	"tiffin/cmd/internal/consumers"
	"tiffin/cmd/internal/reconcile"
	"tiffin/cmd/internal/sandbox"
	"tiffin/cmd/internal/verify"
	"tiffin/httpd/api"
	"tiffin/raftfsm/audit"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/money"
	"tiffin/raftfsm/refusal"
)

const customer, kitchen, courier = "customer:run-asha", "restaurant:run-dosa", "courier:run-kiran"

// The places of some calls in soundRun.
const placing, accepting, secondTap, reading, refunding = 0, 1, 2, 3, 7

// soundRun is one order, delivered through a doubt, a second tap and a refund.
func soundRun() *Evidence {
	began, child := time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC), "7-1"
	sums := money.Sums{Subtotal: 1000, Total: 1000}
	o := workload.FinalOrder{Order: api.Order{
		OrderID: "7", CustomerID: "run-asha", Status: "DELIVERED", PlacedAt: logtime.Of(began), Sums: sums, Payment: &api.Payment{},
		Children: []api.Child{{ChildID: child, State: "DELIVERED", Ending: "delivered", Refunded: 100, Part: api.Part{RestaurantID: "run-dosa", Sums: sums, Lines: make([]api.Line, 1)}}},
	}}
	log := &history.Log{
		Began: began, Faults: []history.Fault{{Name: "kill-leader"}},
		OrderStreams: []*history.Stream{{Listener: "7", Owed: 7}}, KitchenStreams: []*history.Stream{{Listener: "run-dosa"}},
		CourierStreams: []*history.Stream{{Listener: "run-kiran", Events: []history.Heard{{Seq: 1, Event: "OFFERED", OrderID: "7", ChildID: child}}}},
	}
	for i, row := range [][3]string{
		{"PLACED", customer, ""}, {"PAID", "system", "PENDING_ACCEPT"}, {"ACCEPTED", kitchen, "ACCEPTED"}, {"COURIER_ASSIGNED", courier, "ACCEPTED"},
		{"READY", courier, "READY"}, {"COLLECTED", courier, "COLLECTED"}, {"DELIVERED", courier, "DELIVERED"}, {"REFUNDED", "support:run", "DELIVERED"},
	} {
		event := api.AuditEvent{Seq: i + 1, Event: row[0], Actor: row[1], Details: api.Details{State: row[2], Amount: 100}}
		streams := slices.Clone(log.OrderStreams)
		if i > 0 {
			event.ChildID = &child
		}
		if i > 0 && i < 7 {
			streams = append(streams, log.KitchenStreams...)
		}
		if i > 2 && i < 7 {
			streams, event.Details.CourierID = append(streams, log.CourierStreams...), "run-kiran"
		}
		for _, stream := range streams {
			stream.Events = append(stream.Events, history.Heard{Seq: uint64(len(stream.Events) + 1), Event: row[0], OrderID: "7", ChildID: toldOf(event).childID})
		}
		o.Events = append(o.Events, event)
	}
	log.Calls = []history.Call{
		placing:   {Actor: customer, Kind: history.Place, Subject: "7", Amount: 1000, Payers: 1, Outcome: history.Done, Version: 1, States: []string{"CREATED"}},
		accepting: {Actor: kitchen, Kind: "accept", Subject: child, Outcome: history.Done, Version: 3},
		secondTap: {Actor: kitchen, Kind: "accept", Subject: child, Outcome: history.Failed, Code: refusal.AlreadyDecided},
		reading:   {Kind: history.Read, Subject: "7", Outcome: history.Done, Version: 3, States: []string{"ACCEPTED"}},
		{Actor: courier, Kind: history.AcceptOffer, Subject: child, Outcome: history.Done},
		{Actor: courier, Kind: "collect", Subject: child, Outcome: history.Unknown},
		{Actor: courier, Kind: "deliver", Subject: child, Outcome: history.Done, Version: 7},
		refunding: {Actor: "support:run", Kind: history.Refund, Subject: child, Amount: 100, Outcome: history.Done},
		{Actor: customer, Kind: "cancel", Subject: "7", Outcome: history.Unknown},
		{Kind: history.Publish, Amount: 5, Version: 2, Outcome: history.Done},
		{Kind: history.Read, Subject: "7", Outcome: history.Done, Version: 8, States: []string{"DELIVERED"}},
	}
	for i := range log.Calls {
		log.Calls[i].Op, log.Calls[i].Start, log.Calls[i].End = int64(i), history.Moment(10*i), history.Moment(10*i+5)
	}
	feed := feedOf(&o)
	return &Evidence{
		Feed: feed, Consumers: []Consumer{
			{Kind: Everything, Received: slices.Concat(feed[:3], feed[1:])},
			{Kind: Kitchen, RestaurantID: "run-dosa", Received: slices.Clone(feed[1:7])},
		},
		Tag: "run", Log: log, Reconcile: &reconcile.Report{}, Audit: &verify.Report{},
		Final: &workload.Final{Orders: []workload.FinalOrder{o}, Prices: map[int]int64{2: 5}},
		Books: sandbox.Books{Payments: []sandbox.Payment{{OrderID: "7", Authorised: 1000, Captured: 1000, Refunded: 100}}},
	}
}

func feedOf(o *workload.FinalOrder) (feed []consumers.Received) {
	for _, event := range o.Events {
		feed = append(feed, consumers.Received{ID: fmt.Sprint("run-", event.Seq), OrderID: o.OrderID, Seq: event.Seq, Event: event.Event, RestaurantID: "run-dosa"})
	}
	return append(feed, consumers.Received{ID: "run-news", OrderID: o.OrderID, Event: "NOTIFICATION", News: []string{"delivered 7-1"}})
}

func TestEachCheckFailsForItsOwnReason(t *testing.T) {
	for name, test := range map[string]struct {
		failing []string
		spoil   func(e *Evidence, o *workload.FinalOrder, calls []history.Call)
	}{
		"nothing": {nil, func(*Evidence, *workload.FinalOrder, []history.Call) {}},
		"a read that overlaps a write may miss it": {nil, func(_ *Evidence, _ *workload.FinalOrder, calls []history.Call) {
			calls[reading].Start, calls[reading].Version, calls[reading].States = calls[accepting].Start, 2, []string{"PENDING_ACCEPT"}
		}},
		"a stale read": {[]string{"linearizable"}, func(_ *Evidence, _ *workload.FinalOrder, calls []history.Call) {
			calls[reading].Version, calls[reading].States = 2, []string{"PENDING_ACCEPT"}
		}},
		"a read of a state that never was": {[]string{"linearizable"}, func(_ *Evidence, _ *workload.FinalOrder, calls []history.Call) {
			calls[reading].States = []string{"REJECTED"}
		}},
		"a read from the future": {[]string{"linearizable"}, func(_ *Evidence, _ *workload.FinalOrder, calls []history.Call) {
			calls[reading].Version, calls[reading].States = 7, []string{"DELIVERED"}
		}},
		"a 404 after a 201": {[]string{"linearizable"}, func(_ *Evidence, _ *workload.FinalOrder, calls []history.Call) {
			calls[reading].Outcome, calls[reading].Code = history.Failed, refusal.NotFound
		}},
		"both taps win": {[]string{"linearizable"}, func(_ *Evidence, _ *workload.FinalOrder, calls []history.Call) {
			calls[secondTap].Outcome, calls[secondTap].Version = history.Done, 3
		}},
		"a refusal of what was allowed": {[]string{"linearizable"}, func(_ *Evidence, _ *workload.FinalOrder, calls []history.Call) {
			calls[secondTap].Kind = "cook"
		}},
		"a write that failed has an effect": {[]string{"linearizable"}, func(_ *Evidence, _ *workload.FinalOrder, calls []history.Call) {
			calls[refunding].Outcome, calls[refunding].Code = history.Failed, refusal.Unavailable
		}},
		"a retry is applied twice": {[]string{"linearizable", "relay"}, func(_ *Evidence, o *workload.FinalOrder, calls []history.Call) {
			o.Events, calls[len(calls)-1].Version = append(o.Events, o.Events[7]), 9
			calls[refunding+1], calls[refunding].Outcome = calls[refunding], history.Unknown
		}},
		"a lost refund": {[]string{"durable", "linearizable"}, func(_ *Evidence, _ *workload.FinalOrder, calls []history.Call) {
			calls[refunding].Amount++
		}},
		"a lost menu":       {[]string{"durable"}, func(e *Evidence, _ *workload.FinalOrder, _ []history.Call) { e.Final.Prices[2]++ }},
		"a missing line":    {[]string{"splits"}, func(_ *Evidence, o *workload.FinalOrder, _ []history.Call) { o.Children[0].Lines = nil }},
		"a changed total":   {[]string{"splits"}, func(_ *Evidence, _ *workload.FinalOrder, calls []history.Call) { calls[placing].Amount++ }},
		"too much captured": {[]string{"books"}, func(e *Evidence, _ *workload.FinalOrder, _ []history.Call) { e.Books.Payments[0].Refunded = 0 }},
		"a second authorisation": {[]string{"books"}, func(e *Evidence, _ *workload.FinalOrder, _ []history.Call) {
			e.Books.Payments = append(e.Books.Payments, sandbox.Payment{OrderID: "7", Authorised: 1000, Voided: true})
		}},
		"a ledger that differs": {[]string{"books"}, func(e *Evidence, _ *workload.FinalOrder, _ []history.Call) {
			e.Reconcile.Differences = make([]reconcile.Difference, 1)
		}},
		"an unpaid ticket": {[]string{"kitchens"}, func(e *Evidence, _ *workload.FinalOrder, _ []history.Call) {
			e.Log.KitchenStreams[0].Events[0].Holds = new(0)
		}},
		"two offers": {[]string{"couriers"}, func(e *Evidence, _ *workload.FinalOrder, _ []history.Call) {
			stream := e.Log.CourierStreams[0]
			stream.Events = append(stream.Events, history.Heard{Seq: 6, Event: "OFFERED", ChildID: "8-1"}, history.Heard{Seq: 7, Event: "OFFERED", ChildID: "9-1"})
		}},
		"a gap": {[]string{"streams"}, func(e *Evidence, _ *workload.FinalOrder, _ []history.Call) { e.Log.KitchenStreams[0].Events[2].Seq++ }},
		"another event": {[]string{"streams"}, func(e *Evidence, _ *workload.FinalOrder, _ []history.Call) {
			e.Log.OrderStreams[0].Events[2].Event = "REJECTED"
		}},
		"an order's stream stops":            {[]string{"streams"}, func(e *Evidence, _ *workload.FinalOrder, _ []history.Call) { e.Log.OrderStreams[0].Events = nil }},
		"a courier's stream stops":           {[]string{"streams"}, func(e *Evidence, _ *workload.FinalOrder, _ []history.Call) { e.Log.CourierStreams[0].Events = nil }},
		"a consumer misses an event":         {[]string{"relay"}, func(e *Evidence, _ *workload.FinalOrder, _ []history.Call) { e.Consumers[1].Received = e.Feed[2:7] }},
		"a kitchen's consumer gets too much": {[]string{"relay"}, func(e *Evidence, _ *workload.FinalOrder, _ []history.Call) { e.Consumers[1].Received = e.Feed[:7] }},
		"an event overtakes": {[]string{"relay"}, func(e *Evidence, _ *workload.FinalOrder, _ []history.Call) {
			slices.Reverse(e.Consumers[0].Received[:3])
		}},
		"a repeat differs": {[]string{"relay"}, func(e *Evidence, _ *workload.FinalOrder, _ []history.Call) {
			e.Consumers[0].Received[3].Digest = "another"
		}},
		"an ending is not told": {[]string{"notifications"}, func(e *Evidence, _ *workload.FinalOrder, _ []history.Call) { e.Feed[8].News = nil }},
		"nearby twice": {[]string{"notifications"}, func(e *Evidence, _ *workload.FinalOrder, _ []history.Call) {
			e.Feed[8].News = append(e.Feed[8].News, "nearby 7-1", "nearby 7-1")
		}},
		"a leap of the clock":        {[]string{"clock"}, func(_ *Evidence, o *workload.FinalOrder, _ []history.Call) { o.PlacedAt = o.PlacedAt.Plus(3600) }},
		"an order that is left live": {[]string{"ended"}, func(_ *Evidence, o *workload.FinalOrder, _ []history.Call) { o.Status = "IN_PROGRESS" }},
		"replicas that differ": {[]string{"replicas"}, func(e *Evidence, _ *workload.FinalOrder, _ []history.Call) {
			e.Audit.Problems = []audit.Violation{{Invariant: verify.Replicas}}
		}},
		"a run that delivers nothing": {[]string{"durable", "streams", "work"}, func(e *Evidence, o *workload.FinalOrder, _ []history.Call) {
			o.Status = "CANCELLED"
			e.Final.Orders = slices.Repeat(e.Final.Orders, 20)
		}},
		"a fault that did not fire": {[]string{"faults"}, func(e *Evidence, _ *workload.FinalOrder, _ []history.Call) { e.Log.Faults[0].Failure = "no sign" }},
		"an idle run":               {[]string{"work"}, func(e *Evidence, _ *workload.FinalOrder, _ []history.Call) { e.Final.Customers = 3 }},
	} {
		t.Run(name, func(t *testing.T) {
			evidence := soundRun()
			test.spoil(evidence, &evidence.Final.Orders[0], evidence.Log.Calls)
			wantFailing(t, evidence, test.failing)
		})
	}
}

// soundGroupRun is soundRun with two payers, the second of whom got the refund.
func soundGroupRun() *Evidence {
	e := soundRun()
	e.Final.Orders[0].Party = api.Party{GroupID: "6", Members: []api.Share{
		{Member: api.Member{Member: 1, PaidBy: 1}, Sums: money.Sums{Subtotal: 600, Total: 600}, Payment: &api.Payment{}},
		{Member: api.Member{Member: 2, PaidBy: 2}, Sums: money.Sums{Subtotal: 400, Total: 400}, Payment: &api.Payment{}, Refunded: 100},
		{Member: api.Member{Member: 3, PaidBy: 1}, Payment: &api.Payment{}},
	}}
	e.Books.Payments = []sandbox.Payment{{OrderID: "7", Authorised: 400, Captured: 400, Refunded: 100}, {OrderID: "7", Authorised: 600, Captured: 600}}
	e.Log.Calls[placing].Payers, e.Log.KitchenStreams[0].Events[0].Holds = 2, new(2)
	o, stream := &e.Final.Orders[0], e.Log.OrderStreams[0]
	o.Children[0].Lines = []api.Line{{Member: 1}, {Member: 2}, {Member: 3}}
	o.Events = append(o.Events, api.AuditEvent{Seq: 9, Event: "PAYMENT_REFUNDED", Actor: "system", Details: api.Details{Member: 2}})
	stream.Events = append(stream.Events, history.Heard{Seq: 9, Event: "PAYMENT_UPDATED", OrderID: "7"})
	e.Feed, e.Consumers = feedOf(o), nil
	return e
}

func TestAGroupOrderIsCheckedForEachPayer(t *testing.T) {
	for name, test := range map[string]struct {
		failing []string
		spoil   func(e *Evidence)
	}{
		"nothing":                       {nil, func(*Evidence) {}},
		"a ticket before the last hold": {[]string{"kitchens"}, func(e *Evidence) { e.Log.KitchenStreams[0].Events[0].Holds = new(1) }},
		"a payer with nothing in a paid child needs no hold": {nil, func(e *Evidence) {
			e.Final.Orders[0].Children[0].Lines[1].Member, e.Log.KitchenStreams[0].Events[0].Holds = 1, new(1)
		}},
		"a third intent": {[]string{"books"}, func(e *Evidence) {
			e.Books.Payments = append(e.Books.Payments, sandbox.Payment{OrderID: "7", Authorised: 400, Voided: true})
		}},
		"a refund to the wrong card":        {[]string{"books"}, func(e *Evidence) { e.Books.Payments[0].Refunded, e.Books.Payments[1].Refunded = 0, 100 }},
		"a payer who is left out":           {[]string{"splits"}, func(e *Evidence) { e.Log.Calls[placing].Payers++ }},
		"shares that do not add up":         {[]string{"splits"}, func(e *Evidence) { e.Final.Orders[0].Members[0].Subtotal++ }},
		"the host hears of a guest's money": {[]string{"streams"}, func(e *Evidence) { e.Log.OrderStreams[0].Events[8].Event = "PAYMENT_REFUNDED" }},
		"a long run with no group": {[]string{"durable", "streams", "work"}, func(e *Evidence) {
			*e = *soundRun()
			e.Final.Orders = slices.Repeat(e.Final.Orders, 200)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			evidence := soundGroupRun()
			test.spoil(evidence)
			wantFailing(t, evidence, test.failing)
		})
	}
}

func wantFailing(t *testing.T, evidence *Evidence, want []string) {
	t.Helper()
	var failing []string
	results := All(evidence, t.TempDir())
	for _, result := range results {
		if result.Violations > 0 {
			failing = append(failing, result.Name)
		}
	}
	if !slices.Equal(failing, want) {
		t.Errorf("%v failed, want %v: %+v", failing, want, results)
	}
}
