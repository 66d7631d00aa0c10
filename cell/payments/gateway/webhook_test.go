package gateway

import (
	"fmt"
	"testing"
	"time"

	"github.com/stripe/stripe-go/v85/webhook"

	"tiffin/configs"
	"tiffin/raftfsm/order"
)

const (
	webhookSecret = "whsec_test"
	ourIntent     = `{"id":"pi_1","currency":"inr","metadata":{"order_id":"7","authorise_key":"k"}}`
)

func eventOf(kind, object string) []byte {
	return fmt.Appendf(nil, `{"object":"event","api_version":"2020-08-27","type":%q,"data":{"object":%s}}`, kind, object)
}

func sign(body []byte, secret string, age time.Duration) string {
	payload := &webhook.UnsignedPayload{Payload: body, Secret: secret, Timestamp: time.Now().Add(-age)}
	return webhook.GenerateTestSignedPayload(payload).Header
}

func TestWhatAWebhookSays(t *testing.T) {
	g := open(t, Options{Config: configs.Payments{WebhookSecret: webhookSecret}})
	const (
		charge = `{"id":"ch_1","payment_intent":"pi_1","currency":"inr","metadata":{"order_id":"7","authorise_key":"k"}}`
		refund = `{"id":"re_1","payment_intent":"pi_1","currency":"inr","metadata":{"order_id":"7"}}`
	)
	for _, c := range []struct {
		kind, object, orderID string
		notice                order.Notice
	}{
		{"payment_intent.amount_capturable_updated", ourIntent, "7", order.Notice{IntentID: "pi_1", AuthoriseKey: "k", OfHold: true}},
		{"payment_intent.payment_failed", ourIntent, "7", order.Notice{IntentID: "pi_1", AuthoriseKey: "k"}},
		{"payment_intent.canceled", ourIntent, "7", order.Notice{IntentID: "pi_1", AuthoriseKey: "k"}},
		{"charge.refunded", charge, "7", order.Notice{IntentID: "pi_1", AuthoriseKey: "k"}},
		{"refund.failed", refund, "7", order.Notice{IntentID: "pi_1"}},
		{"charge.dispute.closed", `{"id":"dp_1","payment_intent":"pi_1","currency":"inr","metadata":{}}`, "", order.Notice{IntentID: "pi_1"}},
		{kind: "payment_intent.created", object: ourIntent},
		{kind: "payment_intent.canceled", object: `{"id":"pi_1","currency":"usd","metadata":{"order_id":"7"}}`},
		{kind: "refund.updated", object: `{"id":"re_1","currency":"inr","payment_intent":null,"metadata":null}`},
		{kind: "something.new", object: `{"id":7,"metadata":[]}`},
	} {
		body := eventOf(c.kind, c.object)
		orderID, notice, err := g.ReadWebhook(body, sign(body, webhookSecret, time.Minute))
		if err != nil || orderID != c.orderID || notice != c.notice {
			t.Errorf("%s of %s gave %q, %+v, %v", c.kind, c.object, orderID, notice, err)
		}
	}
}

func TestWebhooksThatAreRefused(t *testing.T) {
	body, garbage := eventOf("payment_intent.canceled", ourIntent), []byte("<html>")
	for name, c := range map[string]struct {
		secret    string
		body      []byte
		signature string
	}{
		"no secret configured": {"", body, sign(body, "", 0)},
		"unsigned":             {webhookSecret, body, ""},
		"another secret":       {webhookSecret, body, sign(body, "whsec_other", 0)},
		"another body":         {webhookSecret, body, sign(garbage, webhookSecret, 0)},
		"old":                  {webhookSecret, body, sign(body, webhookSecret, 6*time.Minute)},
		"not an event":         {webhookSecret, garbage, sign(garbage, webhookSecret, 0)},
	} {
		g := open(t, Options{Config: configs.Payments{WebhookSecret: c.secret}})
		if orderID, _, err := g.ReadWebhook(c.body, c.signature); err == nil || orderID != "" {
			t.Errorf("%s: got %q, %v", name, orderID, err)
		}
	}
}
