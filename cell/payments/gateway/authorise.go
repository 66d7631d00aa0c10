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

	refusedLapsed = "hold_lapsed"
)

// abandoned is the result of an authorisation that held nothing, and whose order has ended.
var abandoned = order.CallResult{Refusal: "abandoned", Intent: order.Intent{Hold: order.HoldClosed}}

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
			return abandoned, nil
		}
	}
	params, err := g.authoriseParams(ctx, r)
	if err != nil {
		return order.CallResult{}, err
	}
	intent, err := g.create(ctx, params)
	refused, isRefused := asRefusal(err)
	switch {
	case isRefused && refused.PaymentIntent != nil && mayHoldMoney(refused.PaymentIntent):
		intent, err = g.fetch(ctx, refused.PaymentIntent.ID)
	case isRefused && blamesCustomer(refused):
		return g.decline(refused), nil
	case isRefused && isStoredError(err) && r.AbandonedFor > 0:
		// Nothing was held, and nothing is wanted any more, so there is no call for a new key.
		return abandoned, nil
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

// create sends an authorisation. Its key may first have been used by a node that differed on asking for multicapture,
// before an upgrade or a change of config. The provider then does nothing, and only that first request gets its answer.
func (g *Gateway) create(ctx context.Context, params *stripe.PaymentIntentCreateParams) (*stripe.PaymentIntent, error) {
	send := func(multicapture bool) (*stripe.PaymentIntent, error) {
		sent := *params
		if multicapture {
			sent.PaymentMethodOptions = &stripe.PaymentIntentCreatePaymentMethodOptionsParams{
				Card: &stripe.PaymentIntentCreatePaymentMethodOptionsCardParams{RequestMulticapture: new("if_available")},
			}
		}
		return g.provider.V1PaymentIntents.Create(ctx, &sent)
	}
	intent, err := send(g.config.Multicapture)
	if isOtherRequest(err) {
		return send(!g.config.Multicapture)
	}
	return intent, err
}

func mayHoldMoney(intent *stripe.PaymentIntent) bool {
	return !isDeclined(intent) && !wasRejected(intent)
}

func (g *Gateway) decline(refused *stripe.Error) order.CallResult {
	result := order.CallResult{Refusal: codeOf(refused), Intent: order.Intent{Hold: order.HoldClosed}}
	if result.Refusal == string(stripe.ErrorTypeInvalidRequest) {
		result.Refusal = refusedUnusable
	}
	if refused.PaymentIntent != nil {
		result.Intent = g.intentOf(refused.PaymentIntent)
	}
	return result
}

func (g *Gateway) authoriseParams(ctx context.Context, r Request) (*stripe.PaymentIntentCreateParams, error) {
	amount, err := g.unit.toStripe(r.Amount)
	if err != nil {
		return nil, err
	}
	params := &stripe.PaymentIntentCreateParams{
		Params:             withKey(r.IdempotencyKey()),
		Amount:             &amount,
		Currency:           new(g.unit.code),
		PaymentMethod:      new(r.Card.MethodID),
		PaymentMethodTypes: []*string{new("card")},
		CaptureMethod:      stripe.String(stripe.PaymentIntentCaptureMethodManual),
		Confirm:            new(true),
		Expand:             withCharge(),
		Metadata:           r.metadata(authoriseField),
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

// createOwner creates the provider's customer for a card that is to be saved. If the provider has stored an error under
// the key, every retry would get the same, so it returns no id: an unsaved card is better than a lost order.
func (g *Gateway) createOwner(ctx context.Context, r Request) (string, error) {
	customer, err := g.provider.V1Customers.Create(ctx, &stripe.CustomerCreateParams{
		Params:   withKey(r.Key + customerSuffix),
		Metadata: r.metadata(authoriseField),
	})
	switch {
	case isStoredError(err):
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
