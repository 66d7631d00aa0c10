package gateway

import (
	"cmp"
	"context"
	"errors"

	"github.com/stripe/stripe-go/v85"

	"tiffin/raftfsm/order"
)

const (
	// customerSuffix derives the key under which a saved card's owner is created.
	customerSuffix = ":customer"

	refusedAbandoned = "abandoned"
	refusedLapsed    = "hold_lapsed"
)

// authorise places a hold, or finds the one that an earlier attempt placed.
func (g *Gateway) authorise(ctx context.Context, r Request) (order.CallResult, error) {
	// Sending stops well before the call is given up. Otherwise the search could miss an intent that the last attempt made.
	unwanted := r.AbandonedFor > searchLag/2
	if r.Intent.ID != "" || unwanted || r.keyMayHaveExpired() {
		intent, err := g.findIntent(ctx, r)
		switch {
		case err != nil:
			return order.CallResult{}, err
		case intent != nil:
			return g.concludeAuthorisation(r, intent)
		case unwanted && r.AbandonedFor <= searchLag:
			return order.CallResult{}, errors.New("no intent is to be seen, but the provider's search may be behind")
		case unwanted:
			return order.CallResult{Refusal: refusedAbandoned, Intent: order.Intent{Hold: order.HoldClosed}}, nil
		}
	}
	params, err := g.authoriseParams(ctx, r)
	if err != nil {
		return order.CallResult{}, err
	}
	intent, err := g.provider.V1PaymentIntents.Create(ctx, params)
	switch refused, final := asRefusal(err); {
	case final && refused.intent == nil:
		return order.CallResult{Refusal: refused.code, Intent: order.Intent{Hold: order.HoldClosed}}, nil
	case final && isDeclined(refused.intent):
		return order.CallResult{Refusal: refused.code, Intent: g.intentOf(refused.intent)}, nil
	case final:
		intent, err = g.fetch(ctx, refused.intent.ID)
	case isKeySpent(err):
		createErr := err
		intent, err = g.findIntent(ctx, r)
		if intent == nil {
			err = cmp.Or(err, createErr)
		}
	case err == nil && isReplay(intent.LastResponse.Header):
		intent, err = g.fetch(ctx, intent.ID)
	}
	if err != nil {
		return order.CallResult{}, err
	}
	return g.concludeAuthorisation(r, intent)
}

func (g *Gateway) authoriseParams(ctx context.Context, r Request) (*stripe.PaymentIntentCreateParams, error) {
	amount, err := g.unit.toStripe(r.Amount)
	if err != nil {
		return nil, err
	}
	params := &stripe.PaymentIntentCreateParams{
		Params:             withKey(r.Key),
		Amount:             &amount,
		Currency:           new(g.unit.code),
		PaymentMethod:      new(r.Card.MethodID),
		PaymentMethodTypes: []*string{new("card")},
		CaptureMethod:      stripe.String(stripe.PaymentIntentCaptureMethodManual),
		Confirm:            new(true),
		Expand:             withCharge(),
		Metadata:           r.metadata(authoriseField),
	}
	if !g.capturesWhole() {
		params.PaymentMethodOptions = &stripe.PaymentIntentCreatePaymentMethodOptionsParams{
			Card: &stripe.PaymentIntentCreatePaymentMethodOptionsCardParams{RequestMulticapture: new("if_available")},
		}
	}
	if r.OffSession {
		params.OffSession = new(true)
	}
	// Stripe saves a card only while its holder is present.
	owner := r.Card.OwnerID
	save := r.SaveCard && !r.OffSession
	if save && owner == "" {
		owner, err = g.createOwner(ctx, r)
		if err != nil {
			return nil, err
		}
	}
	if owner != "" {
		params.Customer = &owner
		if save {
			params.SetupFutureUsage = stripe.String(stripe.PaymentIntentSetupFutureUsageOffSession)
		}
	}
	return params, nil
}

// createOwner creates the provider's customer for a card that is to be saved. If the provider has stored a 5xx under
// the key, every retry would get the same, so it returns no id: an unsaved card is better than a lost order.
func (g *Gateway) createOwner(ctx context.Context, r Request) (string, error) {
	customer, err := g.provider.V1Customers.Create(ctx, &stripe.CustomerCreateParams{
		Params:   withKey(r.Key + customerSuffix),
		Metadata: r.metadata(authoriseField),
	})
	switch {
	case isReplayedFault(err):
		return "", nil
	case err != nil:
		return "", err
	default:
		return customer.ID, nil
	}
}

func (g *Gateway) concludeAuthorisation(r Request, intent *stripe.PaymentIntent) (order.CallResult, error) {
	result := g.describeHold(r, intent)
	switch {
	case result.Intent.ID == "" || result.Intent.Hold == order.HoldNotAsked:
		return order.CallResult{}, unsettled(intent)
	case intent.Status == stripe.PaymentIntentStatusCanceled:
		result.Refusal = refusedLapsed
	}
	return result, nil
}

// describeHold says how an authorisation stands.
func (g *Gateway) describeHold(r Request, intent *stripe.PaymentIntent) order.CallResult {
	result := order.CallResult{Intent: g.intentOf(intent)}
	needsAction := intent.Status == stripe.PaymentIntentStatusRequiresAction
	switch {
	case needsAction && r.OffSession:
		result.Refusal = string(stripe.ErrorCodeAuthenticationRequired)
	case needsAction:
		result.Intent.ClientSecret = intent.ClientSecret
	case isDeclined(intent):
		result.Refusal = declineCode(intent)
		if r.Intent.Hold == order.HoldNeedsAction {
			// Whatever went wrong, the customer has the client secret and could confirm it again.
			result.Intent.Hold = order.HoldNeedsAction
		}
	case r.SaveCard && result.Intent.Authorised > 0 && intent.Customer != nil && intent.PaymentMethod != nil:
		card := chargedCard(intent)
		result.Saved = &order.Card{
			MethodID: intent.PaymentMethod.ID,
			OwnerID:  intent.Customer.ID,
			Brand:    string(card.Brand),
			Last4:    card.Last4,
			ExpMonth: card.ExpMonth,
			ExpYear:  card.ExpYear,
		}
	}
	return result
}
