package order

import (
	"cmp"
	"slices"

	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/refusal"
)

//msgp:ignore Step

// Step is an action with what its actor said about it.
type Step struct {
	Actor  Actor
	Action Action
	Reason string

	ReadyAt     logtime.Time // with Accept or Revise: when the kitchen expects to be done
	Unavailable []int        // with Accept: the lines that the kitchen does not have
	Available   []Available  // with Accept: how much it has of others
	// MenuOf goes with Available, and finds the menu that a child was ordered from.
	MenuOf func(restaurantID string, version int) *catalog.Menu

	Cause       Cause       // with Undeliverable
	Code        string      // with Deliver: the hand-over code
	Whereabouts Whereabouts // with either of those

	as Role // the role in whose name support takes the step
}

func (s Step) role() Role { return cmp.Or(s.as, s.Actor.Role) }

// Act takes a person's step on the children that id stands for. It returns those it moved.
func (c *Change) Act(id ChildID, step Step) ([]int, error) {
	// A deadline that has passed counts even if its timer has not fired yet.
	c.Expire()
	if step.Action == Cancel {
		return c.cancel(id, step)
	}
	seq, err := c.onlyChild(id, step.Actor)
	if err != nil {
		return nil, err
	}
	step.Action, err = c.weighReport(seq, step)
	if err != nil {
		return nil, err
	}
	moved := c.move(seq, step)
	if !moved {
		return nil, c.refuseAction(seq, step.Action)
	}
	// Collecting a child that was never marked READY takes two rows of the lifecycle.
	if step.Action == Collect && c.Order.Child(seq).State == Ready {
		c.move(seq, step)
	}
	if step.Action == Revise {
		c.releaseCourierIfLongWait(seq)
	}
	if len(step.Unavailable)+len(step.Available) > 0 {
		err = c.refundShortages(seq, step)
	}
	if c.Order.Child(seq).State == Delivered {
		c.unflagIfEnded(seq, step.Actor)
	}
	c.failTogether()
	return []int{seq}, err
}

// onlyChild returns the seq of the one child that an id stands for, and refuses an id that stands for several.
func (c *Change) onlyChild(id ChildID, actor Actor) (int, error) {
	switch seqs := c.Order.Visible(actor, id); len(seqs) {
	case 0:
		return 0, NotFound(id)
	case 1:
		return seqs[0], nil
	default:
		return 0, refusal.New(refusal.InvalidRequest,
			"id: order %s has several children; name one, such as %s", id, c.Order.ChildID(seqs[0]))
	}
}

// NotFound is the refusal both for an order that does not exist and for somebody else's, so that the two look alike.
func NotFound(id ChildID) error {
	return refusal.New(refusal.NotFound, "id: there is no order %s", id)
}

func (c *Change) cancel(id ChildID, step Step) ([]int, error) {
	seqs := c.Order.Visible(step.Actor, id)
	if len(seqs) == 0 {
		return nil, NotFound(id)
	}
	if step.Actor.Role == Customer && step.Actor.ID != c.Order.Quote.CustomerID {
		return nil, refusal.New(refusal.Forbidden, "id: only the group's host may cancel")
	}
	// A customer cancels an all-or-nothing order as a whole. Otherwise they could cancel
	// one child and have the others fail, fully refunded.
	if c.Order.Quote.AllOrNothing && step.role() == Customer && c.Order.Child(seqs[0]).State.Live() {
		seqs = c.Order.Visible(step.Actor, ChildID{Order: id.Order})
	}
	var moved []int
	for _, seq := range seqs {
		allowed := c.move(seq, step)
		if allowed {
			moved = append(moved, seq)
		}
	}
	if len(moved) == 0 {
		return nil, c.refuseAction(seqs[0], Cancel)
	}
	c.failTogether()
	return moved, c.checkRemainder()
}

// refuseAction explains why the lifecycle does not allow an action on a child.
func (c *Change) refuseAction(seq int, action Action) error {
	id, child := c.Order.ChildID(seq), c.Order.Child(seq)
	deciding := action == Accept || action == Reject
	switch {
	case deciding && child.Ending == unanswered:
		return refusal.New(refusal.WindowClosed, "id: the time to accept %s has run out", id)
	case deciding && child.State != Created:
		return refusal.New(refusal.AlreadyDecided, "id: %s is already %s", id, child.State)
	default:
		return refusal.New(refusal.WrongState, "id: %s is %s, which does not allow %s", id, child.State, action)
	}
}

// failTogether cancels what is left of an all-or-nothing order once a child has
// ended through the restaurant's or the platform's fault.
func (c *Change) failTogether() {
	failed := func(child Child) bool {
		return child.failedByKitchen() || child.Ending == byPlatform || child.Ending == lostWithCourier
	}
	if !c.Order.Quote.AllOrNothing || !slices.ContainsFunc(c.Order.Children, failed) {
		return
	}
	for id := range c.Order.All {
		// A restaurant that failed one child is to blame for its others too. Otherwise
		// it could cook one child, reject another, and be paid for the first.
		if c.Order.wasFailedBy(c.Order.Part(id.Seq).RestaurantID) {
			c.move(id.Seq, Step{Action: cancelWithOwnSibling})
		} else {
			c.move(id.Seq, Step{Action: cancelWithSibling})
		}
	}
}

func (c *Change) moveAll(action Action) {
	for i := range c.Order.Children {
		c.move(i+1, Step{Action: action})
	}
}

// move applies the row of the lifecycle that matches a step. If no row does, it changes nothing and returns false.
func (c *Change) move(seq int, step Step) bool {
	child := c.Order.Child(seq)
	from := child.State
	row := findTransition(step.Action, step.role(), from)
	if row == nil {
		return false
	}
	if step.Action == Undeliverable && inKitchen.has(from) && (!child.CourierArrived || from == Ready) {
		c.flag(seq, flagNoFoodDisputed)
	}
	if row.to != 0 {
		c.enter(seq, row.to, step)
	} else if step.Action == Revise {
		c.setStatedReadyAt(seq, step.ReadyAt)
		c.setKitchenAlarms(seq)
	}
	c.recordStep(seq, row, step)
	if step.Action == giveUpOnCourier {
		c.flagCourier(seq, flagFailedDelivery)
	}
	// A reason from support, or from a courier who gives a job back, is kept from the customer as a note for staff.
	if row.by == Support || row.ending == notEnded {
		c.note(step.Reason)
		step.Reason = ""
	}
	if row.event == EventCourierReleased {
		c.unassign(child)
	}
	if row.ending != notEnded {
		child.Ending = row.ending
		child.Reason = cmp.Or(step.Reason, row.reason)
		child.Passes = nil
		c.settleEnding(seq, from)
		if c.Order.Ended() {
			c.Order.EndedAt = c.Now
		}
	}
	return true
}

// recordStep adds the event of a step that a child has just taken.
func (c *Change) recordStep(seq int, row *transition, step Step) {
	event := Event{Kind: row.event, Actor: step.Actor}
	if step.Reason != "" && (row.by == Customer || row.by == Courier) {
		event.Code = row.reason // stands in for their own words, which may be personal
	}
	if step.ReadyAt != 0 {
		event.ReadyAt = c.Order.Child(seq).ReadyAt
	}
	c.record(event, seq)
}

// enter puts a child in a state, with the times and alarms that belong to it.
func (c *Change) enter(seq int, state State, step Step) {
	child := c.Order.Child(seq)
	child.State = state
	switch state {
	case PendingAccept:
		child.Paid = true
	case Accepted:
		child.AcceptedAt = c.Now
		child.ReadyAt = c.Now.Plus(child.Forecast.PrepSeconds)
		c.setStatedReadyAt(seq, step.ReadyAt)
	case Ready:
		child.ReadyAt = c.Now
	case Collected:
		child.CollectedAt = c.Now
	default:
	}
	c.setAlarms(seq)
}

// setStatedReadyAt records when a kitchen says that a child will be ready, or nothing if stated is 0.
// The time is capped, because it postpones the alarm that marks the kitchen as late.
func (c *Change) setStatedReadyAt(seq int, stated logtime.Time) {
	if stated == 0 {
		return
	}
	latest := c.Order.twiceUsualPrepAt(seq).Plus(leewaySeconds)
	child := c.Order.Child(seq)
	child.ReadyAt = min(max(stated, c.Now), latest)
	child.ReadyStated = true
	child.PlannedPickup = 0
}
