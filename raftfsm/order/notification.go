package order

import (
	"cmp"
	"slices"

	"tiffin/raftfsm/logtime"
)

// NewsKind is a kind of change that customers are notified of. The numbers are stored: only append.
type NewsKind uint8

// The kinds of news.
const (
	NewsAccepted NewsKind = iota + 1
	NewsDelayed
	NewsOnTheWay
	NewsNearby
	NewsDelivered
	NewsRejected
	NewsCancelled
	NewsFailedDelivery
	NewsPaymentFailed
	NewsItemsUnavailable
	NewsRefunded
	NewsActionRequired
	NewsPaymentDue
	NewsRefundFailed
	NewsAtDoor
	NewsDebtPaid
	NewsDebtPaymentFailed
	NewsCashRefund
)

var newsNames = []string{
	"", "accepted", "delayed", "on_the_way", "nearby", "delivered", "rejected", "cancelled", "failed_delivery", "payment_failed",
	"items_unavailable", "refunded", "action_required", "payment_due", "refund_failed", "at_door",
	"debt_paid", "debt_payment_failed", "cash_refund",
}

func (k NewsKind) String() string { return newsNames[k] }

// newsByImportance is the order of the news within one notification.
var newsByImportance = []NewsKind{
	NewsAtDoor, NewsActionRequired, NewsPaymentFailed, NewsFailedDelivery, NewsRejected, NewsCancelled, NewsItemsUnavailable,
	NewsDebtPaid, NewsDebtPaymentFailed, NewsCashRefund,
	NewsPaymentDue, NewsRefundFailed, NewsRefunded, NewsDelivered, NewsNearby, NewsOnTheWay, NewsDelayed, NewsAccepted,
}

// isStage tells whether the kind is a stage of a child's progress. A later stage replaces news of an earlier one.
func (k NewsKind) isStage() bool { return k <= NewsPaymentFailed }

// News is one item of a notification: one kind of change to some children or, if Seqs is empty, to a payment.
type News struct {
	Kind    NewsKind `msg:"1"`
	Seqs    []int    `msg:"2"`
	Amount  int64    `msg:"3,omitempty"` // refunded with it, or at stake
	Minutes int      `msg:"4,omitempty"` // until the last of them is at the door
	Payer   int      `msg:"5,omitempty"` // the one member of a group whom it concerns

	WaitUntil logtime.Time `msg:"6,omitempty"` // when a courier at the door may give up
}

// Notification is the news that gathered over NotifySeconds, for all of an order's customers or for its event's Payer.
type Notification struct {
	Number int    `msg:"1"` // among the order's
	After  int    `msg:"2"` // the seq of the order's last event before it
	News   []News `msg:"3"`
}

// PendingNotifications is the news that an order's customers have not been sent yet.
// It is stored, so that a new leader sends the same notifications.
type PendingNotifications struct {
	News     []News       `msg:"1"` // each of one child at most
	DueAt    logtime.Time `msg:"2,omitempty"`
	NearbyAt logtime.Time `msg:"3,omitempty"` // when the next child on its way will be near
}

// dropStageOf forgets the news of a child's progress, which later news has made outdated.
func (p *PendingNotifications) dropStageOf(seq int) {
	outdated := func(news News) bool { return news.Kind.isStage() && news.Seqs[0] == seq }
	p.News = slices.DeleteFunc(slices.Clone(p.News), outdated)
}

// gatherNews adds what the change means for the customers to the pending news, and turns that into notifications
// once it has waited for NotifySeconds. An order that has ended expects no more news, so it does not wait.
func (c *Change) gatherNews() {
	pending := &c.Order.PendingNotifications
	pending.NearbyAt = 0
	for i := range c.Events {
		if event := &c.Events[i]; event.Kind == EventCourierAtDoor {
			c.announceDoor(event.Subject.Seq)
		}
	}
	for id, child := range c.Order.All {
		if stage := c.stageOf(id.Seq); stage > child.Stage {
			child.Stage = stage
			pending.dropStageOf(id.Seq)
			pending.News = append(pending.News, News{Kind: stage, Seqs: []int{id.Seq}})
		}
		if child.Stage == NewsOnTheWay && c.Rules.NearbyMinutes > 0 {
			at := c.nearbyAt(child)
			pending.NearbyAt = min(cmp.Or(pending.NearbyAt, at), at)
		}
	}
	for i := range c.Events {
		if news := c.Order.newsOf(&c.Events[i]); news.Kind != 0 {
			pending.News = append(slices.Clip(pending.News), news)
		}
	}
	if len(pending.News) == 0 {
		return
	}
	if pending.DueAt == 0 {
		pending.DueAt = c.Now.Plus(c.Rules.NotifySeconds)
	}
	if pending.DueAt <= c.Now || c.Order.Ended() {
		c.notify(c.mergeNews(pending.News))
		pending.News = nil
		pending.DueAt = 0
	}
}

func (c *Change) nearbyAt(child *Child) logtime.Time {
	return child.CollectedAt.Plus(child.Ride.Seconds - 60*c.Rules.NearbyMinutes)
}

func (c *Change) stageOf(seq int) NewsKind {
	switch child := c.Order.Child(seq); {
	case child.Ending == unpaid:
		return NewsPaymentFailed
	case child.State == Delivered:
		return NewsDelivered
	case child.State == Rejected:
		return NewsRejected
	case child.State == Cancelled:
		return NewsCancelled
	case child.State == FailedDelivery:
		return NewsFailedDelivery
	case child.State == Collected && c.Rules.NearbyMinutes > 0 && c.nearbyAt(child) <= c.Now:
		return NewsNearby
	case child.State == Collected:
		return NewsOnTheWay
	case !child.InKitchen():
		return 0
	case slices.Contains(child.Flags, flagKitchenLate) || slices.Contains(child.Flags, flagNoCourier) || c.isPutOff(seq):
		return NewsDelayed
	default:
		return NewsAccepted
	}
}

// isPutOff tells whether a kitchen has just said that it needs much longer.
func (c *Change) isPutOff(seq int) bool {
	const muchSeconds = 600
	if c.Before == nil || !c.Before.Child(seq).InKitchen() {
		return false
	}
	expected := max(c.Before.Child(seq).ReadyAt, c.Now)
	return c.Order.Child(seq).ReadyAt >= expected.Plus(muchSeconds)
}

func (o *Order) newsOf(event *Event) News {
	switch event.Kind {
	case EventCourierAtDoor:
		return News{Kind: NewsAtDoor, Seqs: []int{event.Subject.Seq}, WaitUntil: event.WaitUntil}
	case EventLinesUnavailable:
		return News{Kind: NewsItemsUnavailable, Seqs: []int{event.Subject.Seq}}
	case EventRefunded:
		kind := NewsRefunded
		if o.IsCash() && of(Collected, Delivered).has(o.Child(event.Subject.Seq).State) {
			kind = NewsCashRefund // it is too late to come off what is paid at the door
		}
		return News{Kind: kind, Seqs: []int{event.Subject.Seq}, Amount: event.Amount, Payer: event.Payer}
	case EventPaymentActionRequired, EventDebtActionRequired:
		return News{Kind: NewsActionRequired, Payer: event.Payer}
	case EventDebtRecorded:
		return News{Kind: NewsPaymentDue, Payer: event.Payer}
	case EventDebtPaid:
		return News{Kind: NewsDebtPaid, Payer: event.Payer}
	case EventDebtPaymentFailed:
		return News{Kind: NewsDebtPaymentFailed, Payer: event.Payer}
	case EventPaymentRefundFailed:
		return News{Kind: NewsRefundFailed, Payer: event.Payer}
	default:
		return News{}
	}
}

// mergeNews leaves one piece of news for each payer and kind, and folds each refund into the news that caused it.
func (c *Change) mergeNews(pending []News) (merged []News) {
	outdated := func(news News) bool { return len(news.Seqs) == 0 && c.amountAtStake(news) == 0 }
	pending = slices.DeleteFunc(slices.Clone(pending), outdated)
	slices.SortStableFunc(pending, func(a, b News) int {
		return cmp.Or(cmp.Compare(a.Payer, b.Payer), slices.Index(newsByImportance, a.Kind)-slices.Index(newsByImportance, b.Kind))
	})
	for _, news := range pending {
		i := slices.IndexFunc(merged, func(earlier News) bool {
			causesIt := news.Kind == NewsRefunded && slices.Contains(earlier.Seqs, news.Seqs[0])
			return earlier.Payer == news.Payer && (earlier.Kind == news.Kind || causesIt)
		})
		if i < 0 {
			i = len(merged)
			merged = append(merged, News{Kind: news.Kind, Payer: news.Payer})
		}
		into := &merged[i]
		into.Seqs = append(into.Seqs, news.Seqs...)
		slices.Sort(into.Seqs)
		into.Seqs = slices.Compact(into.Seqs)
		into.Amount += news.Amount
		into.WaitUntil = max(into.WaitUntil, news.WaitUntil)
		if len(news.Seqs) == 0 {
			into.Amount = c.amountAtStake(news)
		} else if news.Kind < NewsDelivered {
			into.Minutes = max(into.Minutes, c.Order.Arrival(news.Seqs[0], c.Rules, c.Now).Minutes)
		}
	}
	return merged
}

// amountAtStake is the current amount that news about a payment refers to. If it is 0, the news is outdated.
func (c *Change) amountAtStake(news News) (amount int64) {
	for i := range c.Order.Payments {
		p := &c.Order.Payments[i]
		switch {
		case p.Payer != news.Payer:
		case news.Kind == NewsDebtPaymentFailed && p.DebtStatus == DebtPending:
			return 0 // they are already trying another card
		case news.Kind == NewsPaymentDue || news.Kind == NewsDebtPaymentFailed:
			amount += p.Standing.Debt
		case news.Kind == NewsRefundFailed:
			amount += p.Standing.RefundDue
		case news.Kind == NewsDebtPaid && p.DebtStatus == DebtPaid:
			amount = min(p.Due, p.Intent.Captured)
		case news.Kind == NewsActionRequired && p.Intent.Hold == HoldNeedsAction:
			amount += c.Order.OwedOn(p)
		}
	}
	return amount
}

// notify adds one notification for each payer in the news, which must be sorted by payer.
func (c *Change) notify(news []News) {
	for len(news) > 0 {
		payer, count := news[0].Payer, 1
		for count < len(news) && news[count].Payer == payer {
			count++
		}
		c.Notifications = append(c.Notifications, Event{
			Subject: c.Order.ChildID(0),
			Kind:    EventNotification,
			At:      c.Now,
			Status:  c.Order.Status(),
			Payer:   payer,
			Notification: &Notification{
				Number: len(c.Order.Notified) + len(c.Notifications) + 1,
				After:  c.Order.Version,
				News:   news[:count],
			},
		})
		news = news[count:]
	}
}
