package check

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"tiffin/cmd/internal/lab/chaos/history"
	"tiffin/cmd/internal/lab/chaos/workload"
	"tiffin/cmd/internal/lab/consumers"
	"tiffin/cmd/internal/lab/sandbox"
	"tiffin/cmd/internal/ops/reconcile"
	"tiffin/cmd/internal/ops/verify"
	"tiffin/httpd/api"
	"tiffin/raftfsm/audit"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/money"
	"tiffin/raftfsm/refusal"
)

const customer, kitchen, courier = "customer:run-asha", "restaurant:run-dosa", "courier:run-kiran"

// The places of some calls in validRun.
const placing, accepting, secondTap, reading, refunding = 0, 1, 2, 3, 7

// validRun is a run that passes every check. Its one order is delivered, after a second tap and a call whose
// outcome is unknown, and is then partly refunded.
func validRun() *Evidence {
	began := time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	child := "7-1"
	sums := money.Sums{Subtotal: 1000, Total: 1000}
	o := workload.FinalOrder{Order: api.Order{
		OrderID: "7", CustomerID: "run-asha", Status: "DELIVERED", PlacedAt: logtime.Of(began),
		Sums: sums, Payment: &api.Payment{},
		Children: []api.Child{{
			ChildID: child, State: "DELIVERED", Ending: "delivered", Refunded: 100,
			Part: api.Part{RestaurantID: "run-dosa", Sums: sums, Lines: make([]api.Line, 1)},
		}},
	}}
	offer := history.StreamEvent{Seq: 1, Event: "OFFERED", OrderID: "7", ChildID: child}
	log := &history.Log{
		Began:          began,
		Faults:         []history.Fault{{Name: "kill-leader"}},
		Calls:          validCalls(child),
		OrderStreams:   []*history.Stream{{Listener: "7", Owed: 7}},
		KitchenStreams: []*history.Stream{{Listener: "run-dosa"}},
		CourierStreams: []*history.Stream{{Listener: "run-kiran", Events: []history.StreamEvent{offer}}},
	}
	addEvents(&o, log, child)
	feed := feedOf(&o)
	return &Evidence{
		Feed: feed,
		Consumers: []Consumer{
			{Kind: Everything, Received: slices.Concat(feed[:3], feed[1:])},
			{Kind: Kitchen, RestaurantID: "run-dosa", Received: slices.Clone(feed[1:7])},
		},
		// The checks that use the account have a run of their own, in money_test.go.
		Unread:    map[Source]string{Rules: "this run has none"},
		Tag:       "run",
		Log:       log,
		Reconcile: &reconcile.Report{},
		Audit:     &verify.Report{},
		Final:     &workload.Final{Orders: []workload.FinalOrder{o}, Prices: map[int]int64{2: 5}},
		Books: sandbox.Books{Payments: []sandbox.Payment{
			{OrderID: "7", Authorised: 1000, Captured: 1000, Refunded: 100},
		}},
	}
}

// addEvents gives the order its history, and puts each event on the streams that should carry it.
func addEvents(o *workload.FinalOrder, log *history.Log, child string) {
	for i, row := range []struct{ event, actor, state string }{
		{"PLACED", customer, ""},
		{"PAID", "system", "PENDING_ACCEPT"},
		{"ACCEPTED", kitchen, "ACCEPTED"},
		{"COURIER_ASSIGNED", courier, "ACCEPTED"},
		{"READY", courier, "READY"},
		{"COLLECTED", courier, "COLLECTED"},
		{"DELIVERED", courier, "DELIVERED"},
		{"REFUNDED", "support:run", "DELIVERED"},
	} {
		details := api.Details{State: row.state, Amount: 100}
		event := api.AuditEvent{Seq: i + 1, Event: row.event, Actor: row.actor, Details: details}
		streams := slices.Clone(log.OrderStreams)
		if i > 0 {
			event.ChildID = &child
		}
		if i > 0 && i < 7 {
			streams = append(streams, log.KitchenStreams...)
		}
		if i > 2 && i < 7 {
			streams = append(streams, log.CourierStreams...)
			event.Details.CourierID = "run-kiran"
		}
		for _, stream := range streams {
			stream.Events = append(stream.Events, history.StreamEvent{
				Seq: uint64(len(stream.Events) + 1), Event: row.event, OrderID: "7", ChildID: keyOfEvent(event).childID,
			})
		}
		o.Events = append(o.Events, event)
	}
}

// validCalls returns the calls of validRun, which do not overlap.
func validCalls(child string) []history.Call {
	calls := []history.Call{
		placing: {
			Actor: customer, Kind: history.Place, Subject: "7", Amount: 1000, Payers: 1,
			Outcome: history.Done, Version: 1, States: []string{"CREATED"},
		},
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
	for i := range calls {
		calls[i].Op = int64(i)
		calls[i].Start = history.Moment(10 * i)
		calls[i].End = history.Moment(10*i + 5)
	}
	return calls
}

func feedOf(o *workload.FinalOrder) (feed []consumers.Received) {
	for _, event := range o.Events {
		feed = append(feed, consumers.Received{
			ID: fmt.Sprint("run-", event.Seq), OrderID: o.OrderID, Seq: event.Seq, Event: event.Event,
			RestaurantID: "run-dosa",
		})
	}
	return append(feed, consumers.Received{
		ID: "run-news", OrderID: o.OrderID, Event: "NOTIFICATION", News: []string{"delivered 7-1"},
	})
}

// corruptions are changes to validRun, each with the checks that must then fail.
var corruptions = map[string]struct {
	failing string
	corrupt func(run testRun)
}{
	"nothing": {"", func(testRun) {}},
	"a read that overlaps a write may miss it": {"", func(run testRun) {
		run.calls[reading].Start = run.calls[accepting].Start
		run.readShows(2, "PENDING_ACCEPT")
	}},
	"a stale read":                     {"linearizable", func(run testRun) { run.readShows(2, "PENDING_ACCEPT") }},
	"a read of a state that never was": {"linearizable", func(run testRun) { run.readShows(3, "REJECTED") }},
	"a read from the future":           {"linearizable", func(run testRun) { run.readShows(7, "DELIVERED") }},
	"a 404 after a 201":                {"linearizable", func(run testRun) { run.refuse(reading, refusal.NotFound) }},
	"both taps win": {"linearizable", func(run testRun) {
		run.calls[secondTap].Outcome = history.Done
		run.calls[secondTap].Version = 3
	}},
	"a refusal of what was allowed": {"linearizable", func(run testRun) { run.calls[secondTap].Kind = "cook" }},
	"a write that failed has an effect": {"linearizable", func(run testRun) {
		run.refuse(refunding, refusal.Unavailable)
	}},
	"a retry is applied twice": {"linearizable relay", func(run testRun) {
		run.order.Events = append(run.order.Events, run.order.Events[7])
		run.calls[len(run.calls)-1].Version = 9
		run.calls[refunding+1] = run.calls[refunding]
		run.calls[refunding].Outcome = history.Unknown
	}},
	"a lost refund":     {"durable linearizable", func(run testRun) { run.calls[refunding].Amount++ }},
	"a lost menu":       {"durable", func(run testRun) { run.Final.Prices[2]++ }},
	"a missing line":    {"splits", func(run testRun) { run.order.Children[0].Lines = nil }},
	"a changed total":   {"splits", func(run testRun) { run.calls[placing].Amount++ }},
	"too much captured": {"books", func(run testRun) { run.Books.Payments[0].Refunded = 0 }},
	"a second authorisation": {"books", func(run testRun) {
		run.Books.Payments = append(run.Books.Payments, sandbox.Payment{OrderID: "7", Authorised: 1000, Voided: true})
	}},
	"a ledger that differs": {"books", func(run testRun) { run.Reconcile.Differences = make([]reconcile.Difference, 1) }},
	"an unpaid ticket":      {"kitchens", func(run testRun) { run.Log.KitchenStreams[0].Events[0].Holds = new(0) }},
	"two offers": {"couriers", func(run testRun) {
		stream := run.Log.CourierStreams[0]
		stream.Events = append(stream.Events,
			history.StreamEvent{Seq: 6, Event: "OFFERED", ChildID: "8-1"},
			history.StreamEvent{Seq: 7, Event: "OFFERED", ChildID: "9-1"})
	}},
	"a gap":         {"streams", func(run testRun) { run.Log.KitchenStreams[0].Events[2].Seq++ }},
	"another event": {"streams", func(run testRun) { run.Log.OrderStreams[0].Events[2].Event = "REJECTED" }},

	"an order's stream stops":            {"streams", func(run testRun) { run.Log.OrderStreams[0].Events = nil }},
	"a courier's stream stops":           {"streams", func(run testRun) { run.Log.CourierStreams[0].Events = nil }},
	"a consumer misses an event":         {"relay", func(run testRun) { run.Consumers[1].Received = run.Feed[2:7] }},
	"a kitchen's consumer gets too much": {"relay", func(run testRun) { run.Consumers[1].Received = run.Feed[:7] }},

	"an event overtakes":    {"relay", func(run testRun) { slices.Reverse(run.Consumers[0].Received[:3]) }},
	"a repeat differs":      {"relay", func(run testRun) { run.Consumers[0].Received[3].Digest = "another" }},
	"an ending is not told": {"notifications", func(run testRun) { run.Feed[8].News = nil }},
	"nearby twice": {"notifications", func(run testRun) {
		run.Feed[8].News = append(run.Feed[8].News, "nearby 7-1", "nearby 7-1")
	}},
	"a leap of the clock":        {"clock", func(run testRun) { run.order.PlacedAt = run.order.PlacedAt.Plus(3600) }},
	"an order that is left live": {"ended", func(run testRun) { run.order.Status = "IN_PROGRESS" }},
	"replicas that differ": {"replicas", func(run testRun) {
		run.Audit.Problems = []audit.Violation{{Invariant: verify.Replicas}}
	}},
	"a run that delivers nothing": {"durable streams work", func(run testRun) {
		run.order.Status = "CANCELLED"
		run.Final.Orders = slices.Repeat(run.Final.Orders, 20)
	}},
	"a fault that did not fire": {"faults", func(run testRun) { run.Log.Faults[0].Failure = "no sign" }},
	"an idle run":               {"work", func(run testRun) { run.Final.Customers = 3 }},
}

// testRun is the evidence of a run with one order, with short names for the parts that tests change.
type testRun struct {
	*Evidence
	order *workload.FinalOrder
	calls []history.Call
}

func newTestRun(e *Evidence) testRun {
	return testRun{Evidence: e, order: &e.Final.Orders[0], calls: e.Log.Calls}
}

func (run testRun) readShows(version int, state string) {
	run.calls[reading].Version = version
	run.calls[reading].States = []string{state}
}

func (run testRun) refuse(call int, code refusal.Code) {
	run.calls[call].Outcome = history.Failed
	run.calls[call].Code = code
}

func TestEachCheckFailsForItsOwnReason(t *testing.T) {
	for name, test := range corruptions {
		t.Run(name, func(t *testing.T) {
			evidence := validRun()
			test.corrupt(newTestRun(evidence))
			wantFailing(t, evidence, strings.Fields(test.failing))
		})
	}
}

// validGroupRun is validRun with two payers, the second of whom got the refund.
func validGroupRun() *Evidence {
	e := validRun()
	e.Final.Orders[0].Party = api.Party{GroupID: "6", Members: []api.Share{
		{Member: api.Member{Member: 1, PaidBy: 1}, Sums: money.Sums{Subtotal: 600, Total: 600}, Payment: &api.Payment{}},
		{Member: api.Member{Member: 2, PaidBy: 2}, Sums: money.Sums{Subtotal: 400, Total: 400}, Refunded: 100,
			Payment: &api.Payment{}},
		{Member: api.Member{Member: 3, PaidBy: 1}, Payment: &api.Payment{}},
	}}
	e.Books.Payments = []sandbox.Payment{
		{OrderID: "7", Authorised: 400, Captured: 400, Refunded: 100},
		{OrderID: "7", Authorised: 600, Captured: 600},
	}
	e.Log.Calls[placing].Payers = 2
	e.Log.KitchenStreams[0].Events[0].Holds = new(2)
	o := &e.Final.Orders[0]
	stream := e.Log.OrderStreams[0]
	o.Children[0].Lines = []api.Line{{Member: 1}, {Member: 2}, {Member: 3}}
	guestsRefund := api.AuditEvent{Seq: 9, Event: "PAYMENT_REFUNDED", Actor: "system", Details: api.Details{Member: 2}}
	o.Events = append(o.Events, guestsRefund)
	stream.Events = append(stream.Events, history.StreamEvent{Seq: 9, Event: "PAYMENT_UPDATED", OrderID: "7"})
	e.Feed = feedOf(o)
	e.Consumers = nil
	return e
}

func TestAGroupOrderIsCheckedForEachPayer(t *testing.T) {
	for name, test := range map[string]struct {
		failing []string
		corrupt func(e *Evidence)
	}{
		"nothing": {nil, func(*Evidence) {}},
		"a ticket before the last hold": {[]string{"kitchens"}, func(e *Evidence) {
			e.Log.KitchenStreams[0].Events[0].Holds = new(1)
		}},
		"a payer with nothing in a paid child needs no hold": {nil, func(e *Evidence) {
			e.Final.Orders[0].Children[0].Lines[1].Member = 1
			e.Log.KitchenStreams[0].Events[0].Holds = new(1)
		}},
		"a third intent": {[]string{"books"}, func(e *Evidence) {
			e.Books.Payments = append(e.Books.Payments, sandbox.Payment{OrderID: "7", Authorised: 400, Voided: true})
		}},
		"a refund to the wrong card": {[]string{"books"}, func(e *Evidence) {
			e.Books.Payments[0].Refunded = 0
			e.Books.Payments[1].Refunded = 100
		}},
		"a payer who is left out":   {[]string{"splits"}, func(e *Evidence) { e.Log.Calls[placing].Payers++ }},
		"shares that do not add up": {[]string{"splits"}, func(e *Evidence) { e.Final.Orders[0].Members[0].Subtotal++ }},
		"the host hears of a guest's money": {[]string{"streams"}, func(e *Evidence) {
			e.Log.OrderStreams[0].Events[8].Event = "PAYMENT_REFUNDED"
		}},
		"a long run with no group": {[]string{"durable", "streams", "work"}, func(e *Evidence) {
			*e = *validRun()
			e.Final.Orders = slices.Repeat(e.Final.Orders, 200)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			evidence := validGroupRun()
			test.corrupt(evidence)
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
