package main

import (
	"slices"

	"tiffin/httpd/api"
	"tiffin/httpd/view"
	"tiffin/raftfsm/audit"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/ledger"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/rules"
)

// enum is a named set of strings.
type enum struct {
	name, about string
	values      []string
}

var (
	childStates   = &enum{"ChildState", "Where a child stands. It has ended once it is DELIVERED, REJECTED, CANCELLED or FAILED_DELIVERY.", namesOf(order.State.String)}
	orderStatuses = &enum{"OrderStatus", "Where an order stands, as worked out from its children.", namesOf(order.Status.String)}
	endings       = &enum{"Ending", "Whose doing a child's end was, which decides who pays.", namesOf(order.Ending.String)}
	flags         = &enum{"Flag", "Something that support should look at.", order.Flags}
	eventNames    = &enum{
		"EventName", "What happened. PAYMENT_UPDATED stands for an event about money that the caller may not see. A later release may add names.",
		append(namesOf(order.EventKind.String), "PAYMENT_UPDATED"),
	}
	messageTypes  = &enum{"MessageType", "An event's name in the style of Standard Webhooks. A later release may add types.", slices.DeleteFunc(namesOf(view.EventType), func(name string) bool { return name == "order." })}
	newsKinds     = &enum{"NewsKind", "A change that means something to a customer.", namesOf(order.NewsKind.String)}
	choiceReasons = &enum{"ChoiceReason", "How a courier came to be chosen.", namesOf(order.Reason.String)}
	providerCalls = &enum{"ProviderCall", "What the payment provider has been asked to do.", namesOf(order.CallKind.String)}
	books         = &enum{"Book", "A kind of account in the ledger.", namesOf(ledger.Book.String)}
	purposes      = &enum{"Purpose", "What a posting to a restaurant or courier is for.", namesOf(ledger.Purpose.String)}
	entryKinds    = &enum{"EntryKind", "Why an entry was made.", namesOf(ledger.Kind.String)}

	restaurantKinds = &enum{"RestaurantKind", "Both kinds take orders in the same way.", []string{catalog.KindRestaurant, catalog.KindWarehouse}}
	capturePolicies = &enum{"CapturePolicy", "When a card is charged.", []string{rules.CaptureOnAccept, rules.CaptureOnDelivery}}
	stopKinds       = &enum{"StopKind", "What a courier does at a stop.", []string{api.StopPickup, api.StopDropoff}}
	invariants      = &enum{"Invariant", "What an audit checks.", []string{audit.Splits, audit.Histories, audit.Kitchens, audit.Payments, audit.Ledger, audit.Deadlines, audit.Couriers}}

	forcedStates    = &enum{"ForcedState", "A state that support can put a child in.", slices.DeleteFunc(namesOf(order.State.String), cannotBeForced)}
	faults          = &enum{"Fault", "Who answers for a forced ending.", []string{"platform", "restaurant", "customer", "courier"}}
	refundExtents   = &enum{"RefundExtent", "How much of what was owed a cancel gives back.", []string{"FULL", "PARTIAL", "NONE"}}
	courierStatuses = &enum{"CourierStatus", "An open offer counts first, then a job, then whether the courier is reporting positions.", []string{"OFFLINE", "AVAILABLE", "OFFERED", "DELIVERING"}}
	paymentActions  = &enum{"PaymentActionType", "`authenticate` is 3-D Secure.", []string{"authenticate"}}
	nodeRoles       = &enum{"NodeRole", "A `joining` node is catching up, and a `stuck` one's disk does not answer.", []string{"leader", "follower", "candidate", "shutdown", "joining", "stuck", "down"}}
	awaited         = &enum{"Awaited", "What an order can wait for.", []string{
		"start", "provider", "authentication", "acceptance", "food", "courier", "pickup", "delivery", "refund", "debt", "repayment",
	}}
)

func cannotBeForced(state string) bool {
	_, err := order.ParseForcing(state, "")
	return err != nil
}

// namesOf reads a table of names through its String method. The tables are private, so their end shows as an index out of range.
func namesOf[Number ~uint8](name func(Number) string) (names []string) {
	defer func() { _ = recover() }()
	for number := range ^Number(0) {
		if text := name(number); text != "" {
			names = append(names, text)
		}
	}
	return names
}

func textsOf[Text ~string](values []Text) []string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = string(value)
	}
	return texts
}
