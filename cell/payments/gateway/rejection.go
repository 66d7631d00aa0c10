package gateway

import (
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/stripe/stripe-go/v85"
)

const (
	// RefusedMissing is the refusal of a payment method that the account does not have.
	RefusedMissing = string(stripe.ErrorCodeResourceMissing)
	// refusedUnusable stands in where Stripe refuses a payment method without giving a code.
	refusedUnusable = "payment_method_unusable"
)

// RejectedError is the provider calling a request invalid, for a reason that only the operator can put right.
// It is no answer to the call, which must be repeated.
type RejectedError struct {
	Reason string
	// KeySpent says that the provider has stored the rejection under the call's idempotency key. No money
	// has moved under that key and none will, so the call can succeed only under another.
	KeySpent bool
}

func (e *RejectedError) Error() string { return e.Reason }

// isRejection tells whether an error says more than that the provider is busy or broken.
func isRejection(reply *stripe.Error) bool {
	isOurs := reply.HTTPStatusCode < http.StatusInternalServerError
	return isOurs && reply.Type == stripe.ErrorTypeInvalidRequest && !willPass(reply)
}

func willPass(reply *stripe.Error) bool {
	if reply.LastResponse != nil && reply.LastResponse.Header.Get("Stripe-Should-Retry") == "true" {
		return true
	}
	busyStatuses := []int{http.StatusConflict, http.StatusTooManyRequests}
	busyCodes := []stripe.ErrorCode{stripe.ErrorCodeRateLimit, stripe.ErrorCodeLockTimeout, stripe.ErrorCodeIdempotencyKeyInUse}
	return slices.Contains(busyStatuses, reply.HTTPStatusCode) || slices.Contains(busyCodes, reply.Code)
}

// customersCodes are the invalid requests that a customer can cause at an account that is in good order.
var customersCodes = []stripe.ErrorCode{
	stripe.ErrorCodeAmountTooLarge,
	stripe.ErrorCodeAuthenticationRequired,
	stripe.ErrorCodeCardDeclineRateLimitExceeded,
	stripe.ErrorCodeChargeExceedsSourceLimit,
	stripe.ErrorCodeCustomerMaxPaymentMethods,
	stripe.ErrorCodeInvalidCardType,
	stripe.ErrorCodePaymentIntentAuthenticationFailure,
	stripe.ErrorCodePaymentIntentIncompatiblePaymentMethod,
	stripe.ErrorCodePaymentIntentPaymentAttemptExpired,
	stripe.ErrorCodePaymentIntentPaymentAttemptFailed,
	stripe.ErrorCodePaymentMethodCurrencyMismatch,
	stripe.ErrorCodePaymentMethodCustomerDecline,
	stripe.ErrorCodePaymentMethodInvalidParameter,
	stripe.ErrorCodePaymentMethodInvalidParameterTestmode,
	stripe.ErrorCodePaymentMethodProviderDecline,
	stripe.ErrorCodePaymentMethodUnexpectedState,
	stripe.ErrorCodePaymentMethodUnsupportedType,
}

// blamesCustomer tells whether an authorisation failed on what the customer gave, so that no repeat could succeed.
func blamesCustomer(reply *stripe.Error) bool {
	switch {
	case reply.Type == stripe.ErrorTypeCard:
		return true
	case reply.Param == "payment_method" || reply.Param == "customer":
		return true
	case reply.Code == "" && reply.Param == "":
		// A payment method that has been used up, or detached from its owner, may be refused in words alone.
		return strings.Contains(reply.Msg, "PaymentMethod")
	default:
		return slices.Contains(customersCodes, reply.Code)
	}
}

// wasRejected tells whether an intent is only what a rejected request has left behind.
func wasRejected(intent *stripe.PaymentIntent) bool {
	if intent.Status == stripe.PaymentIntentStatusRequiresConfirmation {
		return true
	}
	cause := intent.LastPaymentError
	return isDeclined(intent) && (cause == nil || cause.Type == stripe.ErrorTypeInvalidRequest && !blamesCustomer(cause))
}

// isOtherRequest tells whether the key was first used with other parameters. The request has then done nothing.
func isOtherRequest(err error) bool {
	reply, ok := errors.AsType[*stripe.Error](err)
	return ok && reply.Type == stripe.ErrorTypeIdempotency && !willPass(reply)
}
