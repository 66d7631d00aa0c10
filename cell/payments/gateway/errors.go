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

// asRefusal returns the provider's no to the substance of a request, and false if err is anything else.
// A refusal need not be final: that depends on its cause, and on how the payment stands.
func asRefusal(err error) (*stripe.Error, bool) {
	reply, ok := errors.AsType[*stripe.Error](err)
	if !ok || !isRefusal(reply) {
		return nil, false
	}
	return reply, true
}

func isRefusal(reply *stripe.Error) bool {
	// Other types say nothing about the money. After an idempotency_error, for
	// one, the key's first request may well have moved it.
	if reply.Type != stripe.ErrorTypeCard && reply.Type != stripe.ErrorTypeInvalidRequest || willPass(reply) {
		return false
	}
	if reply.Param == "payment_method" || reply.Param == "customer" {
		return slices.Contains([]int{http.StatusBadRequest, http.StatusPaymentRequired, http.StatusNotFound}, reply.HTTPStatusCode)
	}
	switch reply.Code {
	case stripe.ErrorCodeAccountInvalid, stripe.ErrorCodeAPIKeyExpired, stripe.ErrorCodeLivemodeMismatch,
		stripe.ErrorCodeParameterUnknown, stripe.ErrorCodeResourceMissing, stripe.ErrorCodeSecretKeyRequired,
		stripe.ErrorCodeTestmodeChargesOnly, stripe.ErrorCodeTLSVersionUnsupported:
		// These are about the key or the account, so reading the payment would explain nothing.
		return false
	default:
		return reply.HTTPStatusCode == http.StatusBadRequest || reply.HTTPStatusCode == http.StatusPaymentRequired
	}
}

func codeOf(reply *stripe.Error) string { return cmp.Or(string(reply.Code), string(reply.Type)) }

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

// isStoredError tells whether the provider has stored err under the key, and will give it to every repeat.
func isStoredError(err error) bool {
	reply, ok := errors.AsType[*stripe.Error](err)
	return ok && reply.LastResponse != nil && isReplay(reply.LastResponse.Header)
}

// redact makes an error safe to log. The SDK's errors can quote keys and whole
// intents, so only their text gets out.
func (g *Gateway) redact(ctx context.Context, err error) error {
	if ended := ctx.Err(); ended != nil {
		return ended
	}
	text := err.Error()
	reply, isReply := errors.AsType[*stripe.Error](err)
	if isReply {
		text = fmt.Sprintf("the provider answered %d %s: %s", reply.HTTPStatusCode, codeOf(reply), reply.Msg)
	}
	const redacted = "[redacted]"
	text = strings.ReplaceAll(text, g.config.SecretKey, redacted)
	text = secrets.ReplaceAllString(text, redacted)
	if isReply && isRejection(reply) {
		return &RejectedError{Reason: text, KeySpent: isStoredError(err)}
	}
	return errors.New(text)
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
