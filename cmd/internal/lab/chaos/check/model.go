package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/anishathalye/porcupine"

	"tiffin/cmd/internal/lab/chaos/history"
	"tiffin/cmd/internal/lab/chaos/workload"
	"tiffin/httpd/api"
)

// Timers, payments and dispatch also change an order, and no app sees them do it. The model therefore takes the
// order's final history as the one sequence that every call must fit. The model's state is a version: how many of
// those events have happened. The cell's own events may happen at any time. An app's event may happen only as the
// effect of one of that app's calls, once, and from a state that allows it. Every reply must match the state at its
// place.

// eventsOf lists the events that each kind of call can leave in an order's history.
var eventsOf = map[string][]string{
	history.Place:       {"PLACED"},
	history.Refund:      {"REFUNDED"},
	history.PayDebt:     {"DEBT_PAYMENT_STARTED"},
	history.AcceptOffer: {"COURIER_ASSIGNED"},
	"accept":            {"ACCEPTED", "LINES_UNAVAILABLE"},
	"reject":            {"REJECTED"},
	"cook":              {"COOKING"},
	"ready":             {"READY"},
	"cancel":            {"CANCELLED"},
	"collect":           {"READY", "COLLECTED"},
	"deliver":           {"DELIVERED"},
	"release":           {"COURIER_RELEASED"},
	"undeliverable":     {"CANCELLED", "FAILED_DELIVERY"},
}

// allowedFrom gives the states from which the API allows each call. It is written apart from the product's table,
// so that a mistake in that table shows.
var allowedFrom = map[string]string{
	"accept":            "PENDING_ACCEPT",
	"reject":            "PENDING_ACCEPT",
	"cook":              "ACCEPTED",
	"ready":             "ACCEPTED COOKING",
	"collect":           "ACCEPTED COOKING READY",
	"release":           "ACCEPTED COOKING READY",
	"deliver":           "COLLECTED",
	"undeliverable":     "ACCEPTED COOKING READY COLLECTED",
	"customer cancel":   "CREATED PENDING_ACCEPT ACCEPTED COOKING READY COLLECTED",
	"restaurant cancel": "PENDING_ACCEPT ACCEPTED COOKING READY",
}

// causes tells whether an event can be a call's effect.
func causes(call *history.Call, event api.AuditEvent, o *workload.FinalOrder) bool {
	if event.Actor != call.Actor || !slices.Contains(eventsOf[call.Kind], event.Event) {
		return false
	}
	if call.Kind == history.Refund && event.Details.Amount != call.Amount {
		return false
	}
	if event.Event == "LINES_UNAVAILABLE" && len(call.MissingLines) == 0 {
		return false
	}
	childID := keyOfEvent(event).childID
	// A customer's cancel of one child of an all-or-nothing order takes the others with it.
	cancelsAll := o.AllOrNothing && event.Actor == "customer:"+o.CustomerID
	return cancelsAll || call.Subject == o.OrderID || call.Subject == childID || slices.Contains(call.Bundle, childID)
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
		if i := m.childAt(keyOfEvent(event).childID); i >= 0 {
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

// skipOutsideEvents returns the version that follows any next events that none of this run's apps caused.
func (m *model) skipOutsideEvents(version int) int {
	for version < len(m.Events) && !strings.Contains(m.Events[version].Actor, m.tag) {
		version++
	}
	return version
}

// allows tells whether the lifecycle allows a call at a version.
func (m *model) allows(call *history.Call, version int) bool {
	role, _, _ := strings.Cut(call.Actor, ":")
	from := strings.Fields(cmp.Or(allowedFrom[call.Kind], allowedFrom[role+" "+call.Kind]))
	states := m.states[version]
	if i := m.childAt(call.Subject); i >= 0 && version > 0 {
		states = states[i : i+1]
	}
	isAllowed := func(state string) bool { return slices.Contains(from, state) }
	return len(from) == 0 || slices.ContainsFunc(states, isAllowed)
}

// effect returns the version after the events of one write, which share a timestamp. It goes no further than upTo.
func (m *model) effect(call *history.Call, version, upTo int) (after int, happened bool) {
	first := m.skipOutsideEvents(version)
	if first >= upTo || !causes(call, m.Events[first], m.FinalOrder) || !m.allows(call, first) {
		return version, false
	}
	after = first + 1
	leavesSeveral := call.Kind == "cancel" || call.Kind == "collect" || len(call.Bundle) > 1 || len(call.MissingLines) > 0
	for leavesSeveral {
		next := m.skipOutsideEvents(after)
		if next >= upTo {
			break
		}
		if m.Events[next].At != m.Events[first].At || !causes(call, m.Events[next], m.FinalOrder) {
			break
		}
		after = next + 1
	}
	return after, true
}

// step tells whether a call can take effect at a version, and returns the version after it.
func (m *model) step(version int, call *history.Call) (legal bool, next int) {
	switch {
	case call.Kind == history.Read && call.Outcome == history.Failed: // not found
		return version == 0, version
	case call.Kind == history.Read:
		isReachable := call.Version >= version && call.Version <= m.skipOutsideEvents(version)
		return isReachable && slices.Equal(call.States, m.states[call.Version]), call.Version
	case call.Outcome == history.Unknown:
		// Such a call can always be put last, with no effect. So it is safe to give it an effect wherever one fits.
		next, _ = m.effect(call, version, len(m.Events))
		return true, next
	case call.Outcome == history.Failed:
		// A deadline can refuse a call before its event is logged, so a refusal does not advance the version.
		for later := version; later <= m.skipOutsideEvents(version); later++ {
			legal = legal || !m.allows(call, later)
		}
		return legal, version
	case call.Version == 0: // the reply has no version
		next, legal = m.effect(call, version, len(m.Events))
		return legal, next
	default:
		next, legal = m.effect(call, version, min(call.Version, len(m.Events)))
		return legal && m.skipOutsideEvents(next) >= call.Version, call.Version
	}
}

func (m *model) forPorcupine() porcupine.Model {
	return porcupine.Model{
		Init: func() any { return 0 },
		Step: func(state, input, _ any) (bool, any) { return m.step(state.(int), input.(*history.Call)) },
		DescribeOperation: func(input, _ any) string {
			call := input.(*history.Call)
			return fmt.Sprintf("%s %s %s: %s %s v%d %v",
				call.Kind, call.Subject, call.Node, call.Outcome, call.Code, call.Version, call.States)
		},
		DescribeState: func(state any) string { return fmt.Sprintf("v%d %v", state, m.states[state.(int)]) },
	}
}
