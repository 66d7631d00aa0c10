package nemesis

import (
	"context"
	"net"
	"net/http"
	"time"

	"tiffin/cmd/internal/lab/consumers"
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
	webhooks, webhooksLink, err := listenBehindLink(open)
	if err != nil {
		return err
	}
	c.webhooks = webhooksLink
	c.Endpoints = consumers.NewEndpoints()
	go http.Serve(webhooks, c.Endpoints) //nolint:errcheck // it ends with its listener

	broker, brokerLink, err := listenBehindLink(open)
	if err != nil {
		return err
	}
	c.kafka = brokerLink
	c.Kafka, err = consumers.StartKafka(broker, brokerLink.listener.Addr())
	if err != nil {
		return err
	}
	context.AfterFunc(open, c.Kafka.Close)
	return nil
}

// listenBehindLink opens a listener, and a link that leads to it. Both close when open ends.
func listenBehindLink(open context.Context) (net.Listener, *link, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, nil, err
	}
	context.AfterFunc(open, func() { _ = listener.Close() })
	front, err := newLink(open, listener.Addr().String(), splitAsRead(unclassified))
	return listener, front, err
}

// progressPause is long enough for the relay to log its progress. A leader that is killed any sooner
// would take a wrong cursor with it, and its successor would send the events after all.
const progressPause = 300 * time.Millisecond

func impairKafka(how condition) func(*episode) (string, error) {
	return func(e *episode) (string, error) {
		err := impair(func(_ *link, c *condition) { *c = how }, e.kafka)
		time.Sleep(progressPause)
		return "the broker", err
	}
}

func impairWebhooks(how condition) func(*episode) (string, error) {
	return func(e *episode) (string, error) {
		return "every endpoint", impair(func(_ *link, c *condition) { *c = how }, e.webhooks)
	}
}
