package order

import (
	"cmp"
	"slices"

	"tiffin/raftfsm/logtime"
)

// NewsKind is a change that means something to a customer. The numbers are stored: only append.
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
)

var newsNames = []string{
	"", "accepted", "delayed", "on_the_way", "nearby", "delivered", "rejected", "cancelled", "failed_delivery", "payment_failed",
	"items_unavailable", "refunded", "action_required", "payment_due", "refund_failed",
}

func (k NewsKind) String() string { return newsNames[k] }

// byWeight is the sequence of the news in one notification.
var byWeight = []NewsKind{
	NewsActionRequired, NewsPaymentFailed, NewsFailedDelivery, NewsRejected, NewsCancelled, NewsItemsUnavailable, NewsPaymentDue, NewsRefundFailed,
	NewsRefunded, NewsDelivered, NewsNearby, NewsOnTheWay, NewsDelayed, NewsAccepted,
}

// isStage tells the kinds through which a child rises, each outdating those before it.
func (k NewsKind) isStage() bool { return k <= NewsPaymentFailed }

// News is one kind of change to some children or, with none, to a payment.
type News struct {
	Kind    NewsKind `msg:"1"`
	Seqs    []int    `msg:"2"`
	Amount  int64    `msg:"3,omitempty"` // refunded with it, or at stake
	Minutes int      `msg:"4,omitempty"` // until the last of them is at the door
	Payer   int      `msg:"5,omitempty"` // the one member of a group whom it concerns
}

// Notification is the news of one window, for all of an order's customers or for its event's Payer.
type Notification struct {
	Number int    `msg:"1"` // among the order's
	After  int    `msg:"2"` // the seq of the order's last event before it
	News   []News `msg:"3"`
}

// Untold is what an order's customers have yet to hear. It is state, so that a new leader says the same.
type Untold struct {
	News     []News       `msg:"1"` // each of one child at most
	DueAt    logtime.Time `msg:"2,omitempty"`
	NearbyAt logtime.Time `msg:"3,omitempty"` // when the next child on its way will be near
}

// gatherNews notes what the change means to the customers, and tells them once the window is over.
// An order that has ended has nothing to wait for.
func (c *Change) gatherNews() {
	untold := &c.Order.Untold
	untold.NearbyAt = 0
	for id, child := range c.Order.All {
		if stage := c.stageOf(id.Seq); stage > child.Stage {
			child.Stage = stage
			outdated := func(news News) bool { return news.Kind.isStage() && news.Seqs[0] == id.Seq }
			untold.News = append(slices.DeleteFunc(slices.Clone(untold.News), outdated), News{Kind: stage, Seqs: []int{id.Seq}})
		}
		if at := c.nearbyAt(child); child.Stage == NewsOnTheWay && c.Rules.NearbyMinutes > 0 {
			untold.NearbyAt = min(cmp.Or(untold.NearbyAt, at), at)
		}
	}
	for i := range c.Events {
		if news := newsOf(&c.Events[i]); news.Kind != 0 {
			untold.News = append(slices.Clip(untold.News), news)
		}
	}
	if len(untold.News) == 0 {
		return
	}
	if untold.DueAt = cmp.Or(untold.DueAt, c.Now.Plus(c.Rules.NotifySeconds)); untold.DueAt <= c.Now || c.Order.Ended() {
		c.notify(c.merged(untold.News))
		untold.News, untold.DueAt = nil, 0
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
	return c.Before != nil && c.Before.Child(seq).InKitchen() && c.Order.Child(seq).ReadyAt >= max(c.Before.Child(seq).ReadyAt, c.Now).Plus(muchSeconds)
}

func newsOf(event *Event) News {
	switch event.Kind {
	case EventLinesUnavailable:
		return News{Kind: NewsItemsUnavailable, Seqs: []int{event.Subject.Seq}}
	case EventRefunded:
		return News{Kind: NewsRefunded, Seqs: []int{event.Subject.Seq}, Amount: event.Amount, Payer: event.Payer}
	case EventPaymentActionRequired:
		return News{Kind: NewsActionRequired, Payer: event.Payer}
	case EventDebtRecorded:
		return News{Kind: NewsPaymentDue, Payer: event.Payer}
	case EventPaymentRefundFailed:
		return News{Kind: NewsRefundFailed, Payer: event.Payer}
	default:
		return News{}
	}
}

// merged has one piece of news for each payer and kind, and each refund told with its cause.
func (c *Change) merged(untold []News) (merged []News) {
	untold = slices.DeleteFunc(slices.Clone(untold), func(news News) bool { return len(news.Seqs) == 0 && c.atStake(news) == 0 })
	slices.SortStableFunc(untold, func(a, b News) int {
		return cmp.Or(cmp.Compare(a.Payer, b.Payer), slices.Index(byWeight, a.Kind)-slices.Index(byWeight, b.Kind))
	})
	for _, news := range untold {
		i := slices.IndexFunc(merged, func(earlier News) bool {
			causesIt := news.Kind == NewsRefunded && slices.Contains(earlier.Seqs, news.Seqs[0])
			return earlier.Payer == news.Payer && (earlier.Kind == news.Kind || causesIt)
		})
		if i < 0 {
			i, merged = len(merged), append(merged, News{Kind: news.Kind, Payer: news.Payer})
		}
		into := &merged[i]
		into.Seqs, into.Amount = slices.Compact(slices.Sorted(slices.Values(append(into.Seqs, news.Seqs...)))), into.Amount+news.Amount
		if len(news.Seqs) == 0 {
			into.Amount = c.atStake(news)
		} else if news.Kind < NewsDelivered {
			into.Minutes = max(into.Minutes, c.Order.Arrival(news.Seqs[0], c.Rules, c.Now).Minutes)
		}
	}
	return merged
}

// atStake is the amount of news about a payment, as that stands now. At 0 the news is outdated.
func (c *Change) atStake(news News) int64 {
	p := &c.Order.Payments[slices.IndexFunc(c.Order.Payments, func(p Payment) bool { return p.Payer == news.Payer })]
	switch {
	case news.Kind == NewsPaymentDue:
		return p.Standing.Debt
	case news.Kind == NewsRefundFailed:
		return p.Standing.RefundDue
	case p.Intent.Hold == HoldNeedsAction:
		return c.Order.OwedBy(p.Payer)
	default:
		return 0
	}
}

// notify takes news in order of payer.
func (c *Change) notify(news []News) {
	for len(news) > 0 {
		payer, count := news[0].Payer, 1
		for count < len(news) && news[count].Payer == payer {
			count++
		}
		notification := &Notification{Number: len(c.Order.Notified) + len(c.Notifications) + 1, After: c.Order.Version, News: news[:count]}
		c.Notifications = append(c.Notifications, Event{
			Subject: c.Order.ChildID(0), Kind: EventNotification, At: c.Now, Status: c.Order.Status(), Payer: payer, Notification: notification,
		})
		news = news[count:]
	}
}
