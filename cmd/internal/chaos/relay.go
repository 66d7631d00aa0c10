package chaos

import (
	"fmt"
	"net/http"
	"time"

	"tiffin/cmd/internal/chaos/check"
	"tiffin/cmd/internal/consumers"
	"tiffin/httpd/api"
	"tiffin/raftfsm/order"
)

// relayTimeout is how long consumers may lag once the orders have ended. Their retries have backed off by then.
const relayTimeout = 45 * time.Second

// subscribe adds two webhooks of the city's and one of a kitchen's. An attached city's nodes might not reach them.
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
	for _, consumer := range r.evidence.Consumers {
		body := api.WebhookBody{URL: r.rig.WebhookURL(consumer.Name), Secret: r.rig.Endpoints.Secret}
		if consumer.Kind == check.Notified {
			body.Events = []string{order.EventNotification.String()}
		}
		if err := r.router.As(order.Operator, r.evidence.Tag).Do(http.MethodPut, consumer.Name, "", body, nil); err != nil {
			return fmt.Errorf("add the webhook %s: %w", consumer.Name, err)
		}
	}
	r.evidence.Consumers = append(r.evidence.Consumers, check.Consumer{Name: "Kafka", Kind: check.Everything})
	return nil
}

// gatherEvents pulls the feed, and waits for each consumer to have as much.
func (r *run) gatherEvents(began time.Time) (err error) {
	e := &r.evidence
	since := began.Add(-5 * time.Minute).UTC().Format(time.RFC3339)
	if e.Feed, err = consumers.Pull(r.router.As(order.Operator, e.Tag), "/cities/"+r.config.City.ID+"/feed", since); err != nil {
		return fmt.Errorf("pull the feed: %w", err)
	}
	for deadline := time.Now().Add(relayTimeout); ; time.Sleep(5 * pollInterval) {
		for i := range e.Consumers {
			if consumer := &e.Consumers[i]; consumer.Kind != check.Everything {
				consumer.Received = r.rig.Endpoints.At(consumer.Name)
			} else if consumer.Received, err = r.rig.Kafka.Received(); err != nil {
				return err
			}
		}
		if check.ConsumersHaveCaughtUp(e) || time.Now().After(deadline) {
			return nil
		}
	}
}
