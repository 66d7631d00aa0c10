package check

import (
	"fmt"
	"slices"
	"strings"

	"tiffin/cmd/internal/lab/consumers"
	"tiffin/httpd/api"
)

// The kinds of consumer, by what they should be sent.
const (
	Everything = "everything"
	Audited    = "audit events"
	Notified   = "notifications"
	Kitchen    = "a kitchen's events"
)

// Consumer is all that one system was sent.
type Consumer struct {
	Name         string               `json:"name"`
	Kind         string               `json:"kind"`
	RestaurantID string               `json:"restaurantId,omitempty"`
	Received     []consumers.Received `json:"received"`
}

// ConsumersHaveCaughtUp tells whether each consumer has been sent all that it should have been.
func ConsumersHaveCaughtUp(evidence *Evidence) bool {
	var result Result
	c := newChecker(evidence)
	feed := c.feedByOrder()
	for i := range c.Consumers {
		c.compareWithFeed(&result, &c.Consumers[i], feed)
	}
	return result.Violations == 0
}

// feedByOrder groups the feed by order, and leaves out orders that are not this run's.
func (c *checker) feedByOrder() map[string][]consumers.Received {
	feed := map[string][]consumers.Received{}
	for _, message := range c.Feed {
		if c.orders[message.OrderID] != nil {
			feed[message.OrderID] = append(feed[message.OrderID], message)
		}
	}
	return feed
}

// feed compares the audit events in the feed with each order's history.
func (c *checker) feed(r *Result) string {
	feed := c.feedByOrder()
	for _, o := range c.Final.Orders {
		hasNoSeq := func(message consumers.Received) bool { return message.Seq == 0 }
		audited := slices.DeleteFunc(slices.Clone(feed[o.OrderID]), hasNoSeq)
		same := func(message consumers.Received, event api.AuditEvent) bool {
			return message.Seq == event.Seq && message.Event == event.Event
		}
		r.require(slices.EqualFunc(audited, o.Events, same),
			"the feed has %d events of %s, which are not the %d of its history", len(audited), o.OrderID, len(o.Events))
	}
	return fmt.Sprintf("%d events", len(c.Feed))
}

// relay compares what each consumer was sent with the feed.
func (c *checker) relay(r *Result) string {
	feed := c.feedByOrder()
	repeats := 0
	for i := range c.Consumers {
		repeats += c.compareWithFeed(r, &c.Consumers[i], feed)
	}
	return fmt.Sprintf("%d consumers, %d repeats", len(c.Consumers), repeats)
}

func (c *checker) compareWithFeed(r *Result, consumer *Consumer, feed map[string][]consumers.Received) (repeats int) {
	digests := map[string]string{}
	firstSeen := map[string][]string{}
	for _, message := range consumer.Received {
		if digest, seen := digests[message.ID]; seen {
			repeats++
			r.require(digest == message.Digest, "%s was sent two different messages as %s", consumer.Name, message.ID)
		} else {
			digests[message.ID] = message.Digest
			firstSeen[message.OrderID] = append(firstSeen[message.OrderID], message.ID)
		}
	}
	for _, o := range c.Final.Orders {
		due := consumer.expectedIDs(feed[o.OrderID], o.Events)
		r.require(slices.Equal(firstSeen[o.OrderID], due),
			"of %s, %s first saw %v, and the feed has %v", o.OrderID, consumer.Name, firstSeen[o.OrderID], due)
	}
	return repeats
}

// expectedIDs returns the ids of those of an order's messages that the consumer should have been sent.
func (consumer *Consumer) expectedIDs(messages []consumers.Received, history []api.AuditEvent) (ids []string) {
	paid := map[string]bool{}
	for _, message := range messages {
		due := false
		switch consumer.Kind {
		case Everything:
			due = true
		case Audited:
			due = message.Seq != 0
		case Notified:
			due = message.Event == "NOTIFICATION"
		case Kitchen:
			if message.RestaurantID == consumer.RestaurantID && message.Seq > 0 && message.Seq <= len(history) {
				child := keyOfEvent(history[message.Seq-1]).childID
				paid[child] = paid[child] || message.Event == "PAID"
				due = paid[child] && message.Event != "REFUNDED" && !isAboutDoor(message.Event)
			}
		}
		if due {
			ids = append(ids, message.ID)
		}
	}
	return ids
}

var endingNews = []string{"delivered", "rejected", "cancelled", "failed_delivery", "payment_failed"}

func (c *checker) notifiedOnce(r *Result) string {
	count := 0
	sent := map[string]bool{}
	for _, message := range c.Feed {
		count += min(len(message.News), 1)
		for _, news := range message.News {
			kind, _, _ := strings.Cut(news, " ")
			r.require(!sent[news] || kind == "refunded" || kind == "cash_refund" || kind == "at_door", "the customer was told %s twice", news)
			sent[news] = true
		}
	}
	return fmt.Sprintf("%d notifications", count)
}

func (c *checker) notifiedOfEndings(r *Result) string {
	ends := map[string][]string{}
	for _, message := range c.Feed {
		for _, news := range message.News {
			kind, child, _ := strings.Cut(news, " ")
			if slices.Contains(endingNews, kind) {
				ends[child] = append(ends[child], kind)
			}
		}
	}
	for _, o := range c.Final.Orders {
		for _, child := range o.Children {
			want := strings.ToLower(child.State)
			if child.Ending == "unpaid" {
				want = "payment_failed"
			}
			r.require(child.Ending == "" || slices.Equal(ends[child.ChildID], []string{want}),
				"%s ended as %s, and its customer was told %v", child.ChildID, child.State, ends[child.ChildID])
		}
	}
	return ""
}
