package order

// State is where a child stands. The numbers are stored: only append.
type State uint8

// The states.
const (
	Created State = iota + 1
	PendingAccept
	Accepted
	Cooking
	Ready
	Collected
	Delivered
	Rejected
	Cancelled
	FailedDelivery
)

var stateNames = []string{
	"", "CREATED", "PENDING_ACCEPT", "ACCEPTED", "COOKING", "READY", "COLLECTED",
	"DELIVERED", "REJECTED", "CANCELLED", "FAILED_DELIVERY",
}

func (s State) String() string { return stateNames[s] }

// Live tells whether the child has yet to end.
func (s State) Live() bool { return live.has(s) }

// Action is what moves a child. The numbers are stored: only append.
type Action uint8

// The actions that people take.
const (
	Accept Action = iota + 1
	Reject
	Cook
	MarkReady
	Collect
	Deliver
	Release
	Undeliverable
	Cancel
	Revise
)

// The actions that the cell takes. No command carries them.
const (
	pay Action = iota + 128
	declinePayment
	timeOut
	cancelWithSibling
	takeJobAway
	giveUpOnKitchen
	cancelWithOwnSibling
	takeBack
	giveUpOnCourier
	cancelAfterRestore
	supersede
	turnAway
	cancelWithoutRestaurant

	// A courier's Undeliverable may be taken as one of these. See weighFailure.
	reportRefusal
	reportAccident
	reportUnproven
)

var actionNames = []string{
	"", "accept", "reject", "cook", "ready", "collect", "deliver", "release", "undeliverable", "cancel", "ready-time",
}

// String is the name of an action that people take, as it appears in its route.
func (a Action) String() string { return actionNames[a] }

// TakesReason tells whether whoever takes the action may say why.
func (a Action) TakesReason() bool {
	return a == Reject || a == Release || a == Undeliverable || a == Cancel
}

// Ending says who or what ended a child, which decides who pays (see settlementFor).
// The numbers are stored: only append.
type Ending uint8

// The endings.
const (
	notEnded        Ending = iota
	fulfilled              // delivered
	unpaid                 // the card was declined, or not authorised in time
	refused                // rejected by the restaurant
	unanswered             // the accept window ran out
	byCustomer             // the customer cancelled, did not come to the door, or refused the food
	byRestaurant           // the restaurant backed out, had no food, or failed a sibling
	byPlatform             // no courier came, support cancelled, or a sibling failed that was not this restaurant's fault
	lostWithCourier        // collected and never delivered
)

var endingNames = []string{"", "delivered", "unpaid", "rejected", "unanswered", "customer", "restaurant", "platform", "lost"}

func (e Ending) String() string { return endingNames[e] }

var (
	undecided   = of(Created, PendingAccept)
	inKitchen   = of(Accepted, Cooking, Ready)
	uncollected = undecided | inKitchen
	live        = uncollected | of(Collected)
)

// transition is one row of the lifecycle.
type transition struct {
	action Action
	by     Role
	from   states
	to     State // 0: the state stays
	event  EventKind
	ending Ending
	reason string // unless the actor gives one
}

// lifecycle is every way in which a child can move. An operator acts as support or,
// where support has no row, as the restaurant.
var lifecycle = []transition{
	{pay, System, of(Created), PendingAccept, EventPaid, notEnded, ""},
	{declinePayment, System, of(Created), Cancelled, EventCancelled, unpaid, "payment_declined"},
	{timeOut, System, of(Created), Cancelled, EventCancelled, unpaid, "payment_timeout"},
	{supersede, System, of(Created), Cancelled, EventCancelled, unpaid, ReasonSuperseded},
	{turnAway, System, of(Created), Cancelled, EventCancelled, unpaid, ReasonOverShare},

	{Accept, Restaurant, of(PendingAccept), Accepted, EventAccepted, notEnded, ""},
	{Reject, Restaurant, of(PendingAccept), Rejected, EventRejected, refused, "rejected"},
	{timeOut, System, of(PendingAccept), Rejected, EventRejected, unanswered, "timeout"},

	{Cook, Restaurant, of(Accepted), Cooking, EventCooking, notEnded, ""},
	{Revise, Restaurant, of(Accepted, Cooking), 0, EventReadyTimeRevised, notEnded, ""},
	{MarkReady, Restaurant, of(Accepted, Cooking), Ready, EventReady, notEnded, ""},

	// Collecting implies READY, so from the first row a child goes on to the second.
	{Collect, Courier, of(Accepted, Cooking), Ready, EventReady, notEnded, ""},
	{Collect, Courier, of(Ready), Collected, EventCollected, notEnded, ""},
	{Release, Courier, inKitchen, 0, EventCourierReleased, notEnded, ""},
	{Undeliverable, Courier, inKitchen, Cancelled, EventCancelled, byRestaurant, "no_food"},
	{takeJobAway, System, inKitchen, 0, EventCourierReleased, notEnded, ""},
	{takeBack, Support, inKitchen, 0, EventCourierReleased, notEnded, ""},
	{giveUpOnKitchen, System, inKitchen, Cancelled, EventCancelled, byRestaurant, "no_food"},
	{timeOut, System, inKitchen, Cancelled, EventCancelled, byPlatform, "no_courier"},

	{Deliver, Courier, of(Collected), Delivered, EventDelivered, fulfilled, ""},
	{Undeliverable, Courier, of(Collected), FailedDelivery, EventFailedDelivery, byCustomer, "nobody_at_door"},
	{reportRefusal, Courier, of(Collected), FailedDelivery, EventFailedDelivery, byCustomer, "refused_at_door"},
	{reportAccident, Courier, of(Collected), FailedDelivery, EventFailedDelivery, lostWithCourier, "accident"},
	{reportUnproven, Courier, of(Collected), FailedDelivery, EventFailedDelivery, lostWithCourier, "not_handed_over"},
	{timeOut, System, of(Collected), FailedDelivery, EventFailedDelivery, lostWithCourier, "timeout"},
	{giveUpOnCourier, Support, of(Collected), FailedDelivery, EventFailedDelivery, lostWithCourier, "lost"},

	{Cancel, Customer, live, Cancelled, EventCancelled, byCustomer, "customer_cancelled"},
	{Cancel, Restaurant, of(PendingAccept) | inKitchen, Cancelled, EventCancelled, byRestaurant, "restaurant_cancelled"},
	{Cancel, Support, live, Cancelled, EventCancelled, byPlatform, "support_cancelled"},
	{cancelAfterRestore, System, live, Cancelled, EventCancelled, byPlatform, "ended_before_restore"},
	{cancelWithoutRestaurant, System, of(Created), Cancelled, EventCancelled, byPlatform, ReasonRestaurantGone},
	{cancelWithSibling, System, uncollected, Cancelled, EventCancelled, byPlatform, "sibling_failed"},
	{cancelWithOwnSibling, System, uncollected, Cancelled, EventCancelled, byRestaurant, "sibling_failed"},
}

// findTransition returns the row that lets a role take an action from a state, or nil.
func findTransition(action Action, role Role, from State) *transition {
	if role == Operator {
		if row := findTransition(action, Support, from); row != nil {
			return row
		}
		role = Restaurant
	}
	for i := range lifecycle {
		if row := &lifecycle[i]; row.action == action && row.by == role && row.from.has(from) {
			return row
		}
	}
	return nil
}

// states is a set of states.
type states uint16

func of(members ...State) states {
	var set states
	for _, state := range members {
		set |= 1 << state
	}
	return set
}

func (s states) has(state State) bool { return s&(1<<state) != 0 }
