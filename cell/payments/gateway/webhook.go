package gateway

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/stripe/stripe-go/v85"
	"github.com/stripe/stripe-go/v85/webhook"

	"tiffin/raftfsm/order"
)

// event is only as much of a webhook as every API version has in common.
type event[Object any] struct {
	Type stripe.EventType `json:"type"`
	Data struct {
		Object Object `json:"object"`
	} `json:"data"`
}

// eventObject is an intent, a charge, a refund or a dispute. A charge inherits its intent's metadata.
type eventObject struct {
	ID       string            `json:"id"`
	IntentID string            `json:"payment_intent"`
	Currency string            `json:"currency"`
	Metadata map[string]string `json:"metadata"`
}

// ReadWebhook checks a webhook's raw body against its Stripe-Signature header, and says
// which order it is about. The notice is zero for an event that does not concern this city. A dispute,
// or a refund made in the dashboard, names only its intent: orderID is then empty, and OrderOf finds it.
func (g *Gateway) ReadWebhook(body []byte, signatureHeader string) (orderID string, notice order.Notice, err error) {
	if g.config.WebhookSecret == "" {
		return "", notice, errors.New("webhooks are refused, because payments.webhook_secret is not set")
	}
	if err := webhook.ValidatePayload(body, signatureHeader, g.config.WebhookSecret); err != nil {
		return "", notice, fmt.Errorf("check the webhook's signature: %w", err)
	}
	// The type comes first, as other kinds of object may use the same names differently.
	var envelope event[struct{}]
	if json.Unmarshal(body, &envelope) != nil {
		return "", notice, errors.New("the webhook's body is not an event")
	}
	if !isAboutIntent(envelope.Type) && !isAboutMoneyBack(envelope.Type) {
		return "", notice, nil
	}
	var whole event[eventObject]
	if json.Unmarshal(body, &whole) != nil {
		return "", notice, fmt.Errorf("the webhook's object does not suit the event %s", envelope.Type)
	}
	object := whole.Data.Object
	orderID = object.Metadata[orderField]
	if orderID == "" && object.IntentID == "" || object.Currency != g.unit.code {
		return "", notice, nil
	}
	notice = order.Notice{
		IntentID:     object.IntentID,
		AuthoriseKey: object.Metadata[authoriseField],
		OfHold:       envelope.Type == stripe.EventTypePaymentIntentAmountCapturableUpdated,
	}
	if isAboutIntent(envelope.Type) {
		notice.IntentID = object.ID
	}
	return orderID, notice, nil
}

func isAboutIntent(kind stripe.EventType) bool {
	return kind == stripe.EventTypePaymentIntentAmountCapturableUpdated ||
		kind == stripe.EventTypePaymentIntentPaymentFailed || kind == stripe.EventTypePaymentIntentCanceled
}

func isAboutMoneyBack(kind stripe.EventType) bool {
	return kind == stripe.EventTypeChargeRefunded ||
		strings.HasPrefix(string(kind), "refund.") || strings.HasPrefix(string(kind), "charge.dispute.")
}

// OrderOf asks the provider which order an intent was made for. It returns "" if it was made for none.
func (g *Gateway) OrderOf(ctx context.Context, intentID string) (string, error) {
	intent, err := g.fetch(ctx, intentID)
	switch {
	case isMissing(err):
		return "", nil
	case err != nil:
		return "", fmt.Errorf("read payment %s: %w", intentID, g.redact(ctx, err))
	default:
		return intent.Metadata[orderField], nil
	}
}
