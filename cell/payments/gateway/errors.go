package gateway

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/stripe/stripe-go/v85"
)

// secrets matches API keys, signing secrets and client secrets, even ones quoted only in part.
var secrets = regexp.MustCompile(`[sr]k_(live|test)_[\w*]*|whsec_\w+|_secret_\w+`)

// refusal is the provider's final no to one request.
type refusal struct {
	code   string
	intent *stripe.PaymentIntent // nil unless the reply carried it
}

// asRefusal returns the refusal that err stands for, and false if err is not certain to be final.
func asRefusal(err error) (refusal, bool) {
	reply, ok := errors.AsType[*stripe.Error](err)
	if !ok || !isFinal(reply) {
		return refusal{}, false
	}
	return refusal{code: cmp.Or(string(reply.Code), string(reply.Type)), intent: reply.PaymentIntent}, true
}

func isFinal(reply *stripe.Error) bool {
	// Other types say nothing about the money. After an idempotency_error, for
	// one, the key's first request may well have moved it.
	if reply.Type != stripe.ErrorTypeCard && reply.Type != stripe.ErrorTypeInvalidRequest {
		return false
	}
	if reply.LastResponse != nil && reply.LastResponse.Header.Get("Stripe-Should-Retry") == "true" {
		return false
	}
	switch reply.Code {
	case stripe.ErrorCodeRateLimit, stripe.ErrorCodeLockTimeout, stripe.ErrorCodeIdempotencyKeyInUse:
		return false
	case stripe.ErrorCodeAccountInvalid, stripe.ErrorCodeAPIKeyExpired, stripe.ErrorCodeLivemodeMismatch,
		stripe.ErrorCodeParameterUnknown, stripe.ErrorCodeSecretKeyRequired,
		stripe.ErrorCodeTestmodeChargesOnly, stripe.ErrorCodeTLSVersionUnsupported:
		// The operator can put these right, and they must not cost an order.
		return false
	case stripe.ErrorCodeResourceMissing:
		// A missing intent means that the API key belongs to another account, and the hold still
		// stands in the first account. Only a missing card, or its owner, is final.
		if reply.Param != "payment_method" && reply.Param != "customer" {
			return false
		}
		if reply.HTTPStatusCode == http.StatusNotFound {
			return true
		}
	}
	return reply.HTTPStatusCode == http.StatusBadRequest || reply.HTTPStatusCode == http.StatusPaymentRequired
}

// unsettled is the error for an intent whose status decides nothing yet.
func unsettled(intent *stripe.PaymentIntent) error {
	return fmt.Errorf("payment intent %q has the status %q", intent.ID, intent.Status)
}

// isKeySpent tells whether err leaves the outcome unknown, and would only come again
// under the same idempotency key. Only a look-up can then settle the call.
func isKeySpent(err error) bool {
	reply, ok := errors.AsType[*stripe.Error](err)
	return ok && (reply.HTTPStatusCode >= http.StatusInternalServerError || reply.Type == stripe.ErrorTypeIdempotency)
}

// isReplayedFault tells whether err is a 5xx that the provider has stored under the key.
func isReplayedFault(err error) bool {
	reply, ok := errors.AsType[*stripe.Error](err)
	return ok && reply.HTTPStatusCode >= http.StatusInternalServerError && isReplay(reply.LastResponse.Header)
}

// redact makes an error safe to log. The SDK's errors can quote keys and whole
// intents, so only their text gets out.
func (g *Gateway) redact(ctx context.Context, err error) error {
	if ended := ctx.Err(); ended != nil {
		return ended
	}
	text := err.Error()
	if reply, ok := errors.AsType[*stripe.Error](err); ok {
		text = fmt.Sprintf("the provider answered %d %s: %s",
			reply.HTTPStatusCode, cmp.Or(string(reply.Code), string(reply.Type)), reply.Msg)
	}
	const redacted = "[redacted]"
	text = strings.ReplaceAll(text, g.config.SecretKey, redacted)
	return errors.New(secrets.ReplaceAllString(text, redacted))
}

// isDenied tells whether the provider will not serve a read at all.
func isDenied(err error) bool {
	reply, ok := errors.AsType[*stripe.Error](err)
	return ok && reply.Code != stripe.ErrorCodeRateLimit &&
		slices.Contains([]int{http.StatusBadRequest, http.StatusForbidden, http.StatusNotFound}, reply.HTTPStatusCode)
}

func isMissing(err error) bool {
	reply, ok := errors.AsType[*stripe.Error](err)
	return ok && reply.Code == stripe.ErrorCodeResourceMissing
}
