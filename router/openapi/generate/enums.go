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

// enums has the sets of strings that a field can name with the tag enum. Wherever the state machine has a table of the
// values, they are read from it, so a new state or event needs no change here.
var enums = map[string]*schema{
	"ChildState": newEnum(namesOf(order.State.String),
		"The state of a child. A child has ended once it is DELIVERED, REJECTED, CANCELLED or FAILED_DELIVERY."),
	"OrderStatus": newEnum(namesOf(order.Status.String),
		"The status of an order, which is worked out from the states of its children."),
	"Ending": newEnum(namesOf(order.Ending.String),
		"Who caused a child to end as it did. This decides who pays."),
	"Cause": newEnum(namesOf(order.Cause.String),
		"Why a courier could not hand a child over."),
	"Flag": newEnum(order.Flags,
		"Something that support should look at."),
	"EventName": newEnum(append(namesOf(order.EventKind.String), "PAYMENT_UPDATED"),
		"What happened. PAYMENT_UPDATED replaces an event about money that the caller may not see. A later release may add names."),
	"MessageType": newEnum(slices.DeleteFunc(namesOf(view.EventType), func(name string) bool { return name == "order." }),
		"An event's name in the style of Standard Webhooks. A later release may add types."),
	"NewsKind": newEnum(namesOf(order.NewsKind.String),
		"A kind of change that a customer is notified of."),
	"ChoiceReason": newEnum(namesOf(order.Reason.String),
		"How a courier was chosen."),
	"OfferAnswer": newEnum([]string{api.OfferOpen, api.OfferAccepted, api.OfferDeclined, api.OfferLapsed, api.OfferWithdrawn},
		"What became of an offer. It has `lapsed` if the courier did not answer in time, and is `withdrawn` if Tiffin took it back."),
	"ProviderCall": newEnum(namesOf(order.CallKind.String),
		"What the payment provider has been asked to do."),
	"DebtPaymentStatus": newEnum(namesOf(order.DebtStatus.String),
		"How a try at paying a debt by card stands."),
	"Book": newEnum(namesOf(ledger.Book.String),
		"A kind of account in the ledger."),
	"Purpose": newEnum(namesOf(ledger.Purpose.String),
		"What a posting to a restaurant or courier is for."),
	"EntryKind": newEnum(namesOf(ledger.Kind.String),
		"Why a ledger entry was made."),
	"RestaurantKind": newEnum([]string{catalog.KindRestaurant, catalog.KindWarehouse},
		"Whether this is a restaurant or a warehouse. Both take orders in the same way."),
	"CapturePolicy": newEnum([]string{rules.CaptureOnAccept, rules.CaptureOnDelivery},
		"When a card is charged."),
	"StopKind": newEnum([]string{api.StopPickup, api.StopDropoff},
		"What a courier does at a stop."),
	"Invariant": newEnum(
		[]string{audit.Splits, audit.Histories, audit.Kitchens, audit.Payments, audit.Ledger, audit.Deadlines, audit.Couriers},
		"One of the things that an audit checks."),
	"ForcedState": newEnum(slices.DeleteFunc(namesOf(order.State.String), cannotBeForced),
		"A state that support can put a child in."),
	"Fault": newEnum([]string{"platform", "restaurant", "customer", "courier"},
		"Who is responsible for a forced ending."),
	"RefundExtent": newEnum([]string{"FULL", "PARTIAL", "NONE"},
		"How much of what the customer owed is given back by a cancellation."),
	"CourierStatus": newEnum([]string{"OFFLINE", "AVAILABLE", "OFFERED", "DELIVERING"},
		"A courier who has an open offer is OFFERED, and otherwise one who has a job is DELIVERING. "+
			"Any other courier is AVAILABLE while they report positions, and OFFLINE when they do not."),
	"PaymentActionType": newEnum([]string{"authenticate"},
		"What the customer must do. `authenticate` means 3-D Secure."),
	"NodeRole": newEnum([]string{"leader", "follower", "candidate", "shutdown", "joining", "stuck", "down"},
		"A node's role in Raft, or why it has none. A `joining` node is catching up, and a `stuck` node's disk does not respond."),
	"Awaited": newEnum(
		[]string{"start", "provider", "authentication", "acceptance", "food", "courier", "pickup", "delivery", "refund", "debt", "repayment"},
		"Something that an order can wait for."),
	"ProblemCode": newEnum(api.ProblemCodes(),
		"The reason for a refusal, as a name that never changes."),
}

// enum makes a component of one of enums, and returns a reference to it.
func (g *generator) enum(name string) *schema {
	if enums[name] == nil {
		g.fail("there is no enum %s", name)
	}
	g.schemas[name] = enums[name]
	return refer(name)
}

func newEnum[Text ~string](values []Text, description string) *schema {
	enum := stringEnum(values)
	enum.Description = description
	return enum
}

func stringEnum[Text ~string](values []Text) *schema {
	enum := &schema{Type: "string"}
	for _, value := range values {
		enum.Enum = append(enum.Enum, string(value))
	}
	return enum
}

func cannotBeForced(state string) bool {
	_, err := order.ParseForcing(state, "")
	return err != nil
}

// namesOf reads a table of names through its String method. The tables are private, so the only sign that one has ended
// is the panic of an index out of range.
func namesOf[Number ~uint8](name func(Number) string) (names []string) {
	defer func() { _ = recover() }()
	for number := range ^Number(0) {
		if text := name(number); text != "" {
			names = append(names, text)
		}
	}
	return names
}
