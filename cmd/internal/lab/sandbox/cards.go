package sandbox

import "net/http"

// card is how a payment method departs from a card that simply works.
type card struct {
	declined               bool
	needsAuthentication    bool
	multicapture           bool
	slow                   bool
	refusesCapture         bool
	losesReplies           bool
	repliesWithServerError bool
	refundStatus           string // of a new refund; succeeded if empty
}

var cards = map[string]card{
	"pm_card_visa":                   {},
	"pm_card_chargeDeclined":         {declined: true},
	"pm_card_authenticationRequired": {needsAuthentication: true},
	"pm_sandbox_multicapture":        {multicapture: true},
	"pm_sandbox_slow":                {slow: true},
	"pm_sandbox_capture_fails":       {refusesCapture: true},
	"pm_sandbox_lost_reply":          {losesReplies: true},
	"pm_sandbox_server_error":        {repliesWithServerError: true},
	"pm_sandbox_refund_pending":      {refundStatus: refundPending},
	"pm_sandbox_refund_fails":        {refundStatus: refundFailed},
}

// withReplyFaults turns the answer to a write that has taken effect into a server error, or drops it, if the card
// calls for that.
func (c card) withReplyFaults(answer reply) reply {
	if c.repliesWithServerError {
		answer = apiError{Type: "api_error", Message: "Something went wrong, and the call may have taken effect."}.
			reply(http.StatusInternalServerError)
	}
	answer.dropped = c.losesReplies
	return answer
}

var (
	authenticationFailed = apiError{
		Type: "invalid_request_error", Code: "payment_intent_authentication_failure",
		Message: "The customer did not pass 3-D Secure.",
	}
	cardDeclined = apiError{
		Type: "card_error", Code: "card_declined", DeclineCode: "generic_decline",
		Message: "Your card was declined.",
	}
	authenticationRequired = apiError{
		Type: "card_error", Code: "authentication_required", DeclineCode: "authentication_required",
		Message: "This payment needs the customer to authenticate.",
	}
)
