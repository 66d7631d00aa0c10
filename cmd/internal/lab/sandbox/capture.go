package sandbox

import (
	"maps"
	"net/http"
)

// capture takes money from a hold. A final one releases the rest.
type capture struct {
	intentID    string
	amount      int64
	amountGiven bool
	final       bool
	expand      bool
	metadata    map[string]string
}

func parseCapture(r *http.Request, f *form) operation {
	c := capture{intentID: r.PathValue("id"), final: f.flag("final_capture", true), metadata: f.metadata()}
	c.amount, c.amountGiven = f.amount("amount_to_capture", 0)
	c.expand = f.expands(latestCharge)
	return c
}

func (c capture) apply(r records) (reply, error) {
	return r.change(c.intentID, noSuchIntent("intent", c.intentID).reply(http.StatusNotFound), c.decide)
}

func (c capture) decide(in *intent) reply {
	amount := in.capturable()
	if c.amountGiven {
		amount = c.amount
	}
	releasesRemainder := c.final && in.Captured > 0
	switch {
	case in.Status != statusHeld:
		return unexpectedState(in, "capture")
	case !c.final && !in.Multicapture:
		return badRequest("", "final_capture", "This PaymentIntent does not support multicapture.")
	case amount == 0 && !releasesRemainder:
		return badRequest("amount_too_small", "amount_to_capture", "To capture nothing, cancel the PaymentIntent.")
	case amount > in.capturable():
		return badRequest("amount_too_large", "amount_to_capture", "The amount is more than is left to capture.")
	case amount%stepOf(in.Currency) != 0:
		return notAMultipleOfStep("amount_to_capture", in.Currency)
	case amount != 0 && isBelowMinimum(amount, in.Currency):
		return belowMinimum("amount_to_capture", in.Currency)
	case cards[in.Method].refusesCapture:
		return cardDeclined.about(in).reply(http.StatusPaymentRequired)
	}
	in.Captured += amount
	if c.final || in.Captured == in.Authorised {
		in.Status = statusCaptured
	}
	maps.Copy(in.Metadata, c.metadata)
	return success(in.object(c.expand))
}
