package account

import (
	"slices"
	"strings"

	"tiffin/cmd/internal/lab/chaos/history"
)

const never = history.Never

// span is the time within which something happened, on the run's clock.
type span struct{ earliest, latest history.Moment }

// request is all the attempts that an app made under one key.
type request struct {
	// Call is the attempt that was done or, if none was, one whose outcome is unknown.
	*history.Call
	span
}

func (r *request) done() bool { return r.Outcome == history.Done }

type purchaseKey struct{ actor, reference string }

// callIndex is the run's history, arranged for look-up. It leaves out writes that certainly had no effect.
type callIndex struct {
	*history.Log
	placements map[purchaseKey]*request
	firstAsked map[purchaseKey]history.Moment // for a quote or an order
	writes     map[string][]*request          // by order, without its placement
	reads      map[string][]*history.Call     // by order: those that were answered
	positions  map[string][]*history.Call     // by courier
	wrongCodes map[string][]*history.Call     // by child: every attempt, since a refusal too uses up a try
	disputes   map[string]*history.Dispute    // by order
}

func newCallIndex(log *history.Log) *callIndex {
	r := &callIndex{
		Log:        log,
		placements: map[purchaseKey]*request{},
		firstAsked: map[purchaseKey]history.Moment{},
		writes:     map[string][]*request{},
		reads:      map[string][]*history.Call{},
		positions:  map[string][]*history.Call{},
		wrongCodes: map[string][]*history.Call{},
		disputes:   map[string]*history.Dispute{},
	}
	for i, dispute := range log.Disputes {
		r.disputes[dispute.OrderID] = &log.Disputes[i]
	}
	requests := map[int64]*request{}
	for i := range log.Calls {
		call := &log.Calls[i]
		key := purchaseKey{call.Actor, call.Reference()}
		if _, seen := r.firstAsked[key]; !seen && call.Purchase != nil {
			r.firstAsked[key] = call.Start
		}
		if call.GivenCode == history.WrongCode {
			r.wrongCodes[call.Subject] = append(r.wrongCodes[call.Subject], call)
		}
		switch {
		case call.Kind == history.Position:
			_, courierID := splitActor(call.Actor)
			r.positions[courierID] = append(r.positions[courierID], call)
		case call.Outcome == history.Failed:
		case call.Kind == history.Read:
			r.reads[call.Subject] = append(r.reads[call.Subject], call)
		case call.Kind == history.Place || eventsOf[call.Kind] != nil:
			if requests[call.Op] == nil {
				requests[call.Op] = &request{Call: call, span: span{earliest: call.Start, latest: never}}
				r.add(requests[call.Op])
			}
			if call.Outcome == history.Done {
				requests[call.Op].Call = call
				requests[call.Op].latest = call.End
			}
		}
	}
	return r
}

func (r *callIndex) add(request *request) {
	if request.Kind == history.Place {
		r.placements[purchaseKey{request.Actor, request.Reference()}] = request
		return
	}
	for _, id := range append([]string{request.Subject}, request.Bundle...) {
		orderID, _, _ := strings.Cut(id, "-")
		if !slices.Contains(r.writes[orderID], request) {
			r.writes[orderID] = append(r.writes[orderID], request)
		}
	}
}

func (r *callIndex) placementOf(facts *Facts) *request {
	return r.placements[purchaseKey{"customer:" + facts.CustomerID, facts.Reference}]
}

// pricingOf is the span within which an order was priced.
func (r *callIndex) pricingOf(facts *Facts) span {
	placement := r.placementOf(facts)
	if placement == nil {
		return span{latest: never}
	}
	return span{earliest: r.firstAsked[purchaseKey{placement.Actor, facts.Reference}], latest: placement.latest}
}

func (r *callIndex) purchaseOf(facts *Facts) *history.Purchase {
	placement := r.placementOf(facts)
	if placement == nil {
		return nil
	}
	return placement.Purchase
}

// narrow shortens the span in which an event happened. The event came after the start of each read that did not
// show it, and before the end of each read that did.
func (r *callIndex) narrow(known span, orderID string, seq int) span {
	for _, read := range r.reads[orderID] {
		if read.Version < seq {
			known.earliest = max(known.earliest, read.Start)
		} else {
			known.latest = min(known.latest, read.End)
		}
	}
	return known
}

func splitActor(actor string) (role, id string) {
	role, id, _ = strings.Cut(actor, ":")
	return role, id
}
