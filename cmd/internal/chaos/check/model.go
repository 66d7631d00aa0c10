package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/anishathalye/porcupine"

	"tiffin/cmd/internal/chaos/history"
	"tiffin/cmd/internal/chaos/workload"
	"tiffin/httpd/api"
)

// Timers, payments and dispatch move an order too, and no app sees them do it. The model
// therefore takes the order's final history as the one sequence that everything must fit,
// and its state is how much of that has happened. The cell's own events may pass at any
// time. An event of an app's passes only as the effect of one of its calls, once, from a
// state that allows it. Every reply must match the state at its place.

// eventsOf is what a kind of call leaves in a history. The last of them is its point.
var eventsOf = map[string][]string{
	history.Place: {"PLACED"}, history.Refund: {"REFUNDED"}, history.AcceptOffer: {"COURIER_ASSIGNED"},
	"accept": {"ACCEPTED"}, "reject": {"REJECTED"}, "cook": {"COOKING"}, "ready": {"READY"}, "cancel": {"CANCELLED"},
	"collect": {"READY", "COLLECTED"}, "deliver": {"DELIVERED"}, "release": {"COURIER_RELEASED"}, "undeliverable": {"CANCELLED", "FAILED_DELIVERY"},
}

// allowedFrom is the lifecycle as the API promises it, written apart from the product's table.
var allowedFrom = map[string]string{
	"accept": "PENDING_ACCEPT", "reject": "PENDING_ACCEPT", "cook": "ACCEPTED", "ready": "ACCEPTED COOKING",
	"collect": "ACCEPTED COOKING READY", "release": "ACCEPTED COOKING READY", "deliver": "COLLECTED",
	"undeliverable":     "ACCEPTED COOKING READY COLLECTED",
	"customer cancel":   "CREATED PENDING_ACCEPT ACCEPTED COOKING READY COLLECTED",
	"restaurant cancel": "PENDING_ACCEPT ACCEPTED COOKING READY",
}

// causes tells whether an event can be a call's effect.
func causes(call *history.Call, event api.AuditEvent, o *workload.FinalOrder) bool {
	// A customer's cancel of one child of an all-or-nothing order takes the others with it.
	itsChild := call.Subject == o.OrderID || call.Subject == toldOf(event).childID || slices.Contains(call.Bundle, toldOf(event).childID) ||
		o.AllOrNothing && event.Actor == "customer:"+o.CustomerID
	return event.Actor == call.Actor && slices.Contains(eventsOf[call.Kind], event.Event) && itsChild &&
		(call.Kind != history.Refund || event.Details.Amount == call.Amount)
}

type model struct {
	*workload.FinalOrder
	tag    string
	states [][]string // of the children, after each number of events
}

func newModel(o *workload.FinalOrder, tag string) *model {
	m := &model{FinalOrder: o, tag: tag, states: [][]string{nil}}
	states := slices.Repeat([]string{"CREATED"}, len(o.Children))
	for _, event := range o.Events {
		if i := m.childAt(toldOf(event).childID); i >= 0 {
			states = slices.Clone(states)
			states[i] = event.Details.State
		}
		m.states = append(m.states, states)
	}
	return m
}

func (m *model) childAt(id string) int {
	return slices.IndexFunc(m.Children, func(child api.Child) bool { return child.ChildID == id })
}

// unseen passes the events that are no app's of this run, and returns how far that gets.
func (m *model) unseen(version int) int {
	for version < len(m.Events) && !strings.Contains(m.Events[version].Actor, m.tag) {
		version++
	}
	return version
}

func (m *model) allows(call *history.Call, version int) bool {
	role, _, _ := strings.Cut(call.Actor, ":")
	from := strings.Fields(cmp.Or(allowedFrom[call.Kind], allowedFrom[role+" "+call.Kind]))
	states := m.states[version]
	if i := m.childAt(call.Subject); i >= 0 && version > 0 {
		states = states[i : i+1]
	}
	return len(from) == 0 || slices.ContainsFunc(states, func(state string) bool { return slices.Contains(from, state) })
}

// effect passes the events of one write, which share a timestamp, up to a version.
func (m *model) effect(call *history.Call, version, upTo int) (after int, happened bool) {
	first := m.unseen(version)
	if first >= upTo || !causes(call, m.Events[first], m.FinalOrder) || !m.allows(call, first) {
		return version, false
	}
	after = first + 1
	for next := m.unseen(after); (call.Kind == "cancel" || call.Kind == "collect" || len(call.Bundle) > 1) && next < upTo; next = m.unseen(after) {
		if m.Events[next].At != m.Events[first].At || !causes(call, m.Events[next], m.FinalOrder) {
			break
		}
		after = next + 1
	}
	return after, true
}

func (m *model) step(version int, call *history.Call) (legal bool, next int) {
	switch {
	case call.Kind == history.Read && call.Outcome == history.Failed: // not found
		return version == 0, version
	case call.Kind == history.Read:
		return call.Version >= version && call.Version <= m.unseen(version) && slices.Equal(call.States, m.states[call.Version]), call.Version
	case call.Outcome == history.Unknown:
		// With no effect it fits at the very end, so it may as well have one wherever it can.
		next, _ = m.effect(call, version, len(m.Events))
		return true, next
	case call.Outcome == history.Failed:
		// A deadline refuses a call before its event is logged, so a refusal moves nothing.
		for later := version; later <= m.unseen(version); later++ {
			legal = legal || !m.allows(call, later)
		}
		return legal, version
	case call.Version == 0: // its reply has none
		next, legal = m.effect(call, version, len(m.Events))
		return legal, next
	default:
		next, legal = m.effect(call, version, min(call.Version, len(m.Events)))
		return legal && m.unseen(next) >= call.Version, call.Version
	}
}

func (m *model) forPorcupine() porcupine.Model {
	return porcupine.Model{
		Init: func() any { return 0 },
		Step: func(state, input, _ any) (bool, any) { return m.step(state.(int), input.(*history.Call)) },
		DescribeOperation: func(input, _ any) string {
			call := input.(*history.Call)
			return fmt.Sprintf("%s %s %s: %s %s v%d %v", call.Kind, call.Subject, call.Node, call.Outcome, call.Code, call.Version, call.States)
		},
		DescribeState: func(state any) string { return fmt.Sprintf("v%d %v", state, m.states[state.(int)]) },
	}
}
