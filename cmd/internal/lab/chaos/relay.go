package chaos

import (
	"fmt"
	"net/http"
	"time"

	"tiffin/cmd/internal/lab/chaos/check"
	"tiffin/cmd/internal/lab/consumers"
	"tiffin/httpd/api"
	"tiffin/raftfsm/order"
)

// relayTimeout is how long consumers may lag once the orders have ended. Their retries have backed off by then.
const relayTimeout = 45 * time.Second

// subscribe adds two webhooks for the city and one for a kitchen. It adds none to an attached city, whose nodes
// might not be able to reach them.
func (r *run) subscribe(kitchenID string) error {
	if r.rig == nil {
		return nil
	}
	city := "/cities/" + r.config.City.ID
	r.evidence.Consumers = []check.Consumer{
		{Name: city + "/webhooks/orders", Kind: check.Audited},
		{Name: city + "/webhooks/push", Kind: check.Notified},
		{Name: "/restaurants/" + kitchenID + "/webhooks/till", Kind: check.Kitchen, RestaurantID: kitchenID},
	}
	operator := r.router.As(order.Operator, r.evidence.Tag)
	for _, consumer := range r.evidence.Consumers {
		body := api.WebhookBody{URL: r.rig.WebhookURL(consumer.Name), Secret: r.rig.Endpoints.Secret}
		if consumer.Kind == check.Notified {
			body.Events = []string{order.EventNotification.String()}
		}
		if err := operator.Do(http.MethodPut, consumer.Name, "", body, nil); err != nil {
			return fmt.Errorf("add the webhook %s: %w", consumer.Name, err)
		}
	}
	r.evidence.Consumers = append(r.evidence.Consumers, check.Consumer{Name: "Kafka", Kind: check.Everything})
	return nil
}

func (r *run) gatherFeed(began time.Time) (err error) {
	e := &r.evidence
	since := began.Add(-5 * time.Minute).UTC().Format(time.RFC3339)
	e.Feed, err = consumers.Pull(r.router.As(order.Operator, e.Tag), "/cities/"+r.config.City.ID+"/feed", since)
	return err
}

// gatherDeliveries waits for each consumer to have as much as the feed, if that could be read.
func (r *run) gatherDeliveries() error {
	e := &r.evidence
	deadline := time.Now().Add(relayTimeout)
	for {
		if err := r.readConsumers(); err != nil {
			return err
		}
		if !e.Has(check.Feed) || check.ConsumersHaveCaughtUp(e) || time.Now().After(deadline) {
			return nil
		}
		time.Sleep(5 * pollInterval)
	}
}

func (r *run) readConsumers() error {
	for i := range r.evidence.Consumers {
		consumer := &r.evidence.Consumers[i]
		if consumer.Kind != check.Everything {
			consumer.Received = r.rig.Endpoints.At(consumer.Name)
			continue
		}
		received, err := r.rig.Kafka.Received()
		if err != nil {
			return err
		}
		consumer.Received = received
	}
	return nil
}
