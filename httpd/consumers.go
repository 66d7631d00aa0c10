package httpd

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strings"

	"tiffin/cell/relay"
	"tiffin/httpd/api"
	"tiffin/httpd/view"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/state"
)

func init() {
	handle(api.ListWebhooks, listWebhooks)
	handle(api.PutWebhook, putWebhook)
	handle(api.GetWebhook, getConsumer)
	handle(api.RemoveWebhook, removeConsumer)
	handle(api.ReplayWebhook, replayConsumer)
	handle(api.ListWebhookAttempts, listAttempts)
	handle(api.ListRestaurantWebhooks, listWebhooks)
	handle(api.PutRestaurantWebhook, putWebhook)
	handle(api.GetRestaurantWebhook, getConsumer)
	handle(api.RemoveRestaurantWebhook, removeConsumer)
	handle(api.ReplayRestaurantWebhook, replayConsumer)
	handle(api.ListRestaurantWebhookAttempts, listAttempts)
	handle(api.GetKafka, getConsumer)
	handle(api.RemoveKafka, removeConsumer)
	handle(api.ReplayKafka, replayConsumer)
	handle(api.ListKafkaAttempts, listAttempts)
}

// consumerID returns the webhook that the path names. On a path without a name, that is the id of Kafka.
func (c *call) consumerID() (state.ConsumerID, error) {
	owner, err := c.feedOwner()
	return state.ConsumerID{RestaurantID: owner, Name: c.param("name")}, err
}

// consumer looks up the consumer that the path names.
func (c *call) consumer(v view.Viewer) (*state.Consumer, error) {
	id, err := c.consumerID()
	if err != nil {
		return nil, err
	}
	consumer := v.State.Consumer(id)
	if consumer == nil {
		return nil, state.NoConsumer(id)
	}
	return consumer, nil
}

func (c *call) showConsumer(v view.Viewer) (api.Consumer, error) {
	consumer, err := c.consumer(v)
	if err != nil {
		return api.Consumer{}, err
	}
	return v.Consumer(consumer), nil
}

// changeConsumer submits a command, and returns the consumer as it is afterwards.
func (c *call) changeConsumer(cmd command.Command) (api.Consumer, error) {
	if _, err := c.submit(cmd); err != nil {
		return api.Consumer{}, err
	}
	return readLocal(c, c.showConsumer)
}

func getConsumer(c *call, _ api.None) (api.Consumer, error) {
	return readLatest(c, c.showConsumer)
}

func listWebhooks(c *call, _ api.None) (api.Webhooks, error) {
	owner, err := c.feedOwner()
	if err != nil {
		return api.Webhooks{}, err
	}
	return readLatest(c, func(v view.Viewer) (api.Webhooks, error) {
		var list api.Webhooks
		for _, webhook := range v.State.Webhooks(owner) {
			list.Webhooks = append(list.Webhooks, v.Consumer(webhook))
		}
		return list, checkFeedOwner(v, owner)
	})
}

func putWebhook(c *call, body api.WebhookBody) (api.Consumer, error) {
	id, err := c.consumerID()
	if err != nil {
		return api.Consumer{}, err
	}
	endpoint, err := c.endpointOf(&body)
	if err != nil {
		return api.Consumer{}, err
	}
	return c.changeConsumer(&command.PutWebhook{ID: id, Endpoint: endpoint, OverlapSeconds: body.OverlapSeconds})
}

func (c *call) endpointOf(body *api.WebhookBody) (state.Endpoint, error) {
	url := strings.TrimSpace(body.URL)
	if err := relay.CheckURL(url, c.config.Webhooks); err != nil {
		return state.Endpoint{}, err
	}
	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(strings.TrimSpace(body.Secret), "whsec_"))
	if err != nil {
		return state.Endpoint{}, refusal.New(refusal.InvalidRequest,
			"secret: must be whsec_ and then base64; make one with: echo whsec_$(openssl rand -base64 32)")
	}
	kinds, err := parseEventKinds(body.Events)
	return state.Endpoint{URL: url, Key: key, Kinds: kinds}, err
}

// parseEventKinds accepts each event by its name or by its message type, and returns the kinds sorted and without repeats.
func parseEventKinds(names []string) ([]uint8, error) {
	var kinds []uint8
	for _, name := range names {
		afterLastDot := name[strings.LastIndex(name, ".")+1:]
		kind, known := order.ParseEventKind(strings.ToUpper(afterLastDot))
		if !known {
			return nil, refusal.New(refusal.InvalidRequest,
				"events: there is no event %.40q; list each by its name or type, such as NOTIFICATION or order.delivered", name)
		}
		kinds = append(kinds, uint8(kind))
	}
	slices.Sort(kinds)
	return slices.Compact(kinds), nil
}

func removeConsumer(c *call, _ api.None) (api.None, error) {
	id, err := c.consumerID()
	if err != nil {
		return api.None{}, err
	}
	if id == state.Kafka && len(c.config.Kafka.Brokers) > 0 {
		return api.None{}, refusal.New(refusal.WrongState,
			"path: the leader would publish everything again; first take [kafka] out of every node's file")
	}
	_, err = c.submit(&command.RemoveConsumer{ID: id})
	return api.None{}, err
}

func replayConsumer(c *call, body api.Replay) (api.Consumer, error) {
	id, err := c.consumerID()
	if err != nil {
		return api.Consumer{}, err
	}
	hasCursor, hasTime := body.Cursor != "", body.Since != 0
	position, err := c.feedPosition(body.Cursor)
	if hasCursor == hasTime || hasCursor && err != nil {
		return api.Consumer{}, refusal.New(refusal.InvalidRequest,
			`cursor: give either cursor, which is a message's id, a nextCursor or "0" for the start, or else since, which is a time`)
	}
	return c.changeConsumer(&command.Rewind{ID: id, Position: position, Since: body.Since})
}

func listAttempts(c *call, _ api.None) (api.Attempts, error) {
	limit, limitErr := c.limit()
	onlyFailed, failedErr := c.queryBool("failed")
	if err := cmp.Or(limitErr, failedErr); err != nil {
		return api.Attempts{}, err
	}
	return readLatest(c, func(v view.Viewer) (api.Attempts, error) {
		consumer, err := c.consumer(v)
		if err != nil {
			return api.Attempts{}, err
		}
		return v.Attempts(v.State.Attempts(consumer.ID, onlyFailed, limit)), nil
	})
}
