package sandbox

// card is how a payment method departs from a card that simply works.
type card struct {
	declined            bool
	needsAuthentication bool
	multicapture        bool
	slow                bool
	refusesCapture      bool
	losesReplies        bool
}

var cards = map[string]card{
	"pm_card_visa":                   {},
	"pm_card_chargeDeclined":         {declined: true},
	"pm_card_authenticationRequired": {needsAuthentication: true},
	"pm_sandbox_multicapture":        {multicapture: true},
	"pm_sandbox_slow":                {slow: true},
	"pm_sandbox_capture_fails":       {refusesCapture: true},
	"pm_sandbox_lost_reply":          {losesReplies: true},
}

var (
	cardDeclined = apiError{
		Type: "card_error", Code: "card_declined", DeclineCode: "generic_decline",
		Message: "Your card was declined.",
	}
	authenticationRequired = apiError{
		Type: "card_error", Code: "authentication_required", DeclineCode: "authentication_required",
		Message: "This payment needs the customer to authenticate.",
	}
)
