package httpd

import (
	"encoding/base64"
	"net/http"
	"slices"
	"strings"

	"tiffin/cell/relay"
	"tiffin/httpd/api"
	"tiffin/httpd/serve"
	"tiffin/httpd/view"
	"tiffin/raftfsm"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

// consumerID is Kafka on a route without a name.
func (c *call) consumerID() (raftfsm.ConsumerID, error) {
	owner, err := c.feedOwner()
	return raftfsm.ConsumerID{RestaurantID: owner, Name: c.param("name")}, err
}

func (c *call) ofConsumer(read func(view.Viewer, *raftfsm.Consumer) any) reading {
	return func(v view.Viewer) (any, error) {
		id, err := c.consumerID()
		if err != nil {
			return nil, err
		}
		consumer := v.State.Consumer(id)
		if consumer == nil {
			return nil, raftfsm.NoConsumer(id)
		}
		return read(v, consumer), nil
	}
}

func showConsumer(v view.Viewer, consumer *raftfsm.Consumer) any { return v.Consumer(consumer) }

func getConsumer(c *call) (any, error) { return c.readLatest(c.ofConsumer(showConsumer)) }

func listWebhooks(c *call) (any, error) {
	owner, err := c.feedOwner()
	if err != nil {
		return nil, err
	}
	return c.readLatest(func(v view.Viewer) (any, error) {
		var list api.Webhooks
		for _, webhook := range v.State.Webhooks(owner) {
			list.Webhooks = append(list.Webhooks, v.Consumer(webhook))
		}
		return list, checkOwner(v, owner)
	})
}

func putWebhook(c *call) (any, error) {
	id, err := c.consumerID()
	if err != nil {
		return nil, err
	}
	var body api.WebhookBody
	if err := c.decode(&body); err != nil {
		return nil, err
	}
	command := &raftfsm.PutWebhook{ID: id, OverlapSeconds: body.OverlapSeconds}
	if command.Endpoint, err = c.endpointOf(&body); err != nil {
		return nil, err
	}
	return c.changeConsumer(command)
}

func (c *call) changeConsumer(command raftfsm.Command) (any, error) {
	if _, err := c.submit(command); err != nil {
		return nil, err
	}
	return c.look(c.ofConsumer(showConsumer))
}

func (c *call) endpointOf(body *api.WebhookBody) (endpoint raftfsm.Endpoint, err error) {
	endpoint.URL = strings.TrimSpace(body.URL)
	if err := relay.CheckURL(endpoint.URL, c.config.Webhooks); err != nil {
		return endpoint, err
	}
	if endpoint.Key, err = base64.StdEncoding.DecodeString(strings.TrimPrefix(strings.TrimSpace(body.Secret), "whsec_")); err != nil {
		return endpoint, refusal.New(refusal.InvalidRequest, "secret: must be whsec_ and then base64; make one with: echo whsec_$(openssl rand -base64 32)")
	}
	for _, name := range body.Events {
		// A message's type will do as well as its event.
		kind, known := order.ParseEventKind(strings.ToUpper(name[strings.LastIndex(name, ".")+1:]))
		if !known {
			return endpoint, refusal.New(refusal.InvalidRequest, "events: there is no event %.40q; list each by its name or type, such as NOTIFICATION or order.delivered", name)
		}
		endpoint.Kinds = append(endpoint.Kinds, uint8(kind))
	}
	endpoint.Kinds = slices.Compact(slices.Sorted(slices.Values(endpoint.Kinds)))
	return endpoint, nil
}

func removeConsumer(c *call) (any, error) {
	id, err := c.consumerID()
	if err == nil {
		err = c.decode(&struct{}{})
	}
	if err == nil && id == raftfsm.Kafka && len(c.config.Kafka.Brokers) > 0 {
		err = refusal.New(refusal.WrongState, "path: the leader would publish everything again; first take [kafka] out of every node's file")
	}
	if err == nil {
		_, err = c.submit(&raftfsm.RemoveConsumer{ID: id})
	}
	c.http.SetStatusCode(http.StatusNoContent)
	return nil, err
}

func replayConsumer(c *call) (any, error) {
	id, err := c.consumerID()
	if err != nil {
		return nil, err
	}
	var body api.Replay
	if err := c.decode(&body); err != nil {
		return nil, err
	}
	position, err := c.feedPosition(body.Cursor)
	if (body.Cursor == "") == (body.Since == 0) || body.Cursor != "" && err != nil {
		return nil, refusal.New(refusal.InvalidRequest, `cursor: give either cursor, which is a message's id, a nextCursor or "0" for the start, or else since, which is a time`)
	}
	return c.changeConsumer(&raftfsm.Rewind{ID: id, Position: position, Since: body.Since})
}

func listAttempts(c *call) (any, error) {
	limit, err := serve.Limit(c.http, raftfsm.AttemptsKept, raftfsm.AttemptsKept)
	if err != nil {
		return nil, err
	}
	failed, err := c.truth("failed")
	if err != nil {
		return nil, err
	}
	return c.readLatest(c.ofConsumer(func(v view.Viewer, consumer *raftfsm.Consumer) any {
		return v.Attempts(v.State.Attempts(consumer.ID, failed, limit))
	}))
}
