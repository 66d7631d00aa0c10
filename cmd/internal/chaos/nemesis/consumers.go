package nemesis

import (
	"context"
	"net"
	"net/http"

	"tiffin/cmd/internal/consumers"
)

// Consumers is a Kafka broker and a server for webhooks, each behind a link.
type Consumers struct {
	Kafka     *consumers.Kafka
	Endpoints *consumers.Endpoints

	kafka, webhooks *link
}

// WebhookURL is where the nodes reach a path of Endpoints.
func (c *Consumers) WebhookURL(path string) string { return "http://" + c.webhooks.address() + path }

// start serves until open ends.
func (c *Consumers) start(open context.Context) error {
	behind := func(front **link) (net.Listener, error) {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err == nil {
			context.AfterFunc(open, func() { _ = listener.Close() })
			*front, err = newLink(open, listener.Addr().String())
		}
		return listener, err
	}
	listener, err := behind(&c.webhooks)
	if err != nil {
		return err
	}
	c.Endpoints = consumers.NewEndpoints()
	go http.Serve(listener, c.Endpoints) //nolint:errcheck // it ends with its listener

	brokers, err := behind(&c.kafka)
	if err != nil {
		return err
	}
	if c.Kafka, err = consumers.StartKafka(brokers, c.kafka.listener.Addr()); err == nil {
		context.AfterFunc(open, c.Kafka.Close)
	}
	return err
}

func spoilKafka(how condition) func(*episode) (string, error) {
	return func(e *episode) (string, error) {
		return "the broker", spoil(func(_ *link, c *condition) { *c = how }, e.kafka)
	}
}

func spoilWebhooks(how condition) func(*episode) (string, error) {
	return func(e *episode) (string, error) {
		return "every endpoint", spoil(func(_ *link, c *condition) { *c = how }, e.webhooks)
	}
}
