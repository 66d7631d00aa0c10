package view

import (
	"encoding/hex"

	"tiffin/httpd/api"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/state"
)

// Quote shows a quote as its customer sees it.
func (v Viewer) Quote(quote *order.Quote) api.Quote {
	plan := &quote.Plan
	host := Viewer{Actor: order.Actor{Role: order.Customer, ID: quote.CustomerID}}
	shown := api.Quote{
		QuoteID:   quote.ID.String(),
		ExpiresAt: quote.ExpiresAt,
		PlanHash:  hex.EncodeToString(plan.Hash[:]),
		Currency:  v.State.City().Currency,
		Coupon:    plan.Coupon,
		Sums:      plan.Sums(),
		Schedule:  schedule(quote),
		Party:     host.quotedParty(quote),
	}
	for i := range plan.Parts {
		shown.Children = append(shown.Children, v.part(&plan.Parts[i], i+1))
	}
	return shown
}

func schedule(quote *order.Quote) api.Schedule {
	return api.Schedule{DeliverAt: quote.DeliverAt, StartsAt: quote.StartAt}
}

func address(to *order.Address) *api.Address {
	return &api.Address{
		Point:        api.At(to.Location.Lat, to.Location.Lng),
		Text:         to.Text,
		Name:         to.Name,
		Phone:        to.Phone,
		Instructions: to.Instructions,
	}
}

func (v Viewer) fullOrder(o *order.Order) api.Order {
	id, quote := o.ID().String(), o.Quote
	shown := api.Order{
		OrderID: id, Status: o.Status().String(), Version: o.Version, PlacedAt: o.PlacedAt,
		QuoteID: id, ExpiresAt: quote.ExpiresAt, PlanHash: hex.EncodeToString(quote.Plan.Hash[:]),
		Currency: v.State.City().Currency, AllOrNothing: quote.AllOrNothing, Schedule: schedule(quote),
	}
	seesAll := v.Actor.Role == order.Customer || v.Actor.IsStaff()
	seesAddress := seesAll
	for _, seq := range o.Visible(v.Actor, order.ChildID{}) {
		shown.Children = append(shown.Children, v.Child(o, seq))
		shown.Sums = shown.Plus(o.Part(seq).Sums)
		if v.Actor.Role == order.Courier && o.Child(seq).Holder() == v.Actor.ID {
			seesAddress = true
		}
	}
	if seesAddress && !o.AddressErased {
		shown.Address = address(&quote.Address)
	}
	if seesAll {
		shown.CustomerID = v.member(quote.Members()[0]).CustomerID
		shown.Coupon = quote.Plan.Coupon
		shown.Party = v.party(o)
		shown.Payment = v.payment(o, func(payer int) bool { return v.seesMoneyOf(o, payer) })
	}
	if v.Actor.IsStaff() {
		for _, wait := range o.WaitingFor(v.Now) {
			shown.WaitingFor = append(shown.WaitingFor, api.Wait{For: wait.For, DueAt: wait.Due, Until: wait.Until, Stuck: wait.Stuck})
			if wait.Seq != 0 {
				shown.WaitingFor[len(shown.WaitingFor)-1].ChildID = o.ChildID(wait.Seq).String()
			}
		}
	}
	return shown
}

func (v Viewer) fullChild(o *order.Order, seq int) api.Child {
	child := o.Child(seq)
	shown := api.Child{
		ChildID: o.ChildID(seq).String(), OrderID: o.ID().String(), State: child.State.String(), Version: child.Version,
		Reason: orNull(child.Reason), CourierID: orNull(child.CourierID), Refunded: child.Refunded, ReadyAt: child.ReadyAt,
		Ending: child.Ending.String(), Flags: child.Flags, UnavailableLines: child.Unavailable,
		ETA: ETA(o.Arrival(seq, v.State.RulesOf(o), v.Now)), Part: v.part(o.Part(seq), seq), Handover: v.handover(child),
	}
	shown.Ticket = o.Ticket(seq)
	shown.Cash = cashFor(o, seq)
	for _, reduced := range child.Reduced {
		shown.AvailableQuantities = append(shown.AvailableQuantities, api.ReducedLine{
			Line: reduced.Available.Line, Quantity: reduced.Available.Quantity, Discount: reduced.Discount, Tax: reduced.Tax,
		})
	}
	if child.State == order.PendingAccept {
		shown.AcceptBy = child.Alarms.Deadline
	}
	if why := child.Choice; why != nil && v.Actor.IsStaff() {
		shown.CourierChoice = &api.CourierChoice{
			At: why.At, Reason: why.Reason.String(), TravelSeconds: why.TravelSeconds, BundleSize: why.Bundle,
			Compared: why.Compared, RunnerUp: why.RunnerUp, Margin: why.Margin,
		}
	}
	return shown
}

func (v Viewer) handover(child *order.Child) api.Handover {
	knowsCode := v.Actor.Role == order.Customer || v.Actor.IsStaff()
	if !knowsCode && v.Actor.Role != order.Courier {
		return api.Handover{}
	}
	shown := api.Handover{NeedsCode: child.NeedsCode(), Cause: child.Cause.String()}
	if child.CourierIsAtDoor() {
		shown.DoorWaitUntil = child.DoorWaitUntil
	}
	if child.NeedsCode() && knowsCode {
		shown.HandoverCode = child.HandoverCode
	}
	return shown
}

// ETA shows an estimated arrival. It is empty if none is expected.
func ETA(arrival order.Arrival) api.ETA {
	if !arrival.Expected {
		return api.ETA{}
	}
	return api.ETA{ETAMinutes: &arrival.Minutes, ETARangeMinutes: &[2]int{arrival.Earliest, arrival.Latest}}
}

// NoAction is the action to give Acted for a step that is not in the lifecycle, such as adding a note.
const NoAction order.Action = 0

// Acted is the reply to an action. That of a cancellation also says what is refunded.
func Acted(action order.Action, acted *state.Acted) api.Acted {
	shown := api.Acted{OrderID: acted.ID.Order.String(), Status: acted.Status.String(), Version: acted.Version}
	if acted.ID.Seq != 0 {
		shown.ChildID = acted.ID.String()
		shown.State = acted.State.String()
	}
	if action == order.Cancel {
		shown.Refund = "PARTIAL"
		shown.Amount = &acted.Waived
		if acted.Owed == 0 {
			shown.Refund = "FULL"
		} else if acted.Waived == 0 {
			shown.Refund = "NONE"
		}
	}
	return shown
}

// IDs formats children's ids.
func IDs(children []order.ChildID) []string {
	ids := make([]string, len(children))
	for i, id := range children {
		ids[i] = id.String()
	}
	return ids
}

func orNull[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}
