// Package rules holds a city's business rules. They are replicated data, never local config.
package rules

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"tiffin/raftfsm/money"
	"tiffin/raftfsm/refusal"
)

//go:generate go tool msgp -io=false -tests=false -o codec_gen.go

// The capture policies.
const (
	CaptureOnAccept   = "on_accept"
	CaptureOnDelivery = "on_delivery"
)

// Rules is one version of a city's rules. docs/api.md explains each.
type Rules struct {
	QuoteSeconds           int64         `json:"quoteSeconds" msg:"1"`
	PaymentWindowSeconds   int64         `json:"paymentWindowSeconds" msg:"2"`
	AcceptWindowSeconds    int64         `json:"acceptWindowSeconds" msg:"3"`
	OfferSeconds           int64         `json:"offerSeconds" msg:"4"`
	DeliveryTimeoutSeconds int64         `json:"deliveryTimeoutSeconds" msg:"5"`
	DeliveryFee            int64         `json:"deliveryFee" msg:"6"`
	PricesIncludeTax       bool          `json:"pricesIncludeTax" msg:"7"`
	Capture                string        `json:"capture" msg:"8"`
	CancelRefundPercent    RefundPercent `json:"cancelRefundPercent" msg:"9"`
	MaxChildren            int64         `json:"maxChildren" msg:"10"`
	MaxItemsPerChild       int64         `json:"maxItemsPerChild" msg:"11"`
	MaxGramsPerChild       int64         `json:"maxGramsPerChild" msg:"12"`
	KeepApart              [][]string    `json:"keepApart" msg:"13"`
	CourierMetersPerMinute int64         `json:"courierMetersPerMinute" msg:"14"`
	HandoverSeconds        int64         `json:"handoverSeconds" msg:"15"`
	DispatchRadiusMeters   int64         `json:"dispatchRadiusMeters" msg:"16"`
	CourierPay             int64         `json:"courierPay" msg:"17"`
	CourierPayPerKm        int64         `json:"courierPayPerKm" msg:"18"`
	CommissionBasisPoints  int64         `json:"commissionBasisPoints" msg:"19"`
	CourierSearchSeconds   int64         `json:"courierSearchSeconds" msg:"20"`
	PickupGraceSeconds     int64         `json:"pickupGraceSeconds" msg:"21"`
	PickupTimeoutSeconds   int64         `json:"pickupTimeoutSeconds" msg:"22"`
}

// RefundPercent is what a customer who cancels gets back, by the child's state.
type RefundPercent struct {
	Accepted  int64 `json:"ACCEPTED" msg:"1"`
	Cooking   int64 `json:"COOKING" msg:"2"`
	Ready     int64 `json:"READY" msg:"3"`
	Collected int64 `json:"COLLECTED" msg:"4"`
}

// Default is what a city starts with.
func Default() Rules {
	return Rules{
		QuoteSeconds:           600,
		PaymentWindowSeconds:   300,
		AcceptWindowSeconds:    300,
		OfferSeconds:           30,
		DeliveryTimeoutSeconds: 5400,
		Capture:                CaptureOnAccept,
		CancelRefundPercent:    RefundPercent{Accepted: 100, Cooking: 50, Ready: 50},
		MaxChildren:            5,
		MaxItemsPerChild:       30,
		MaxGramsPerChild:       15000,
		KeepApart:              [][]string{{"hot", "frozen"}},
		CourierMetersPerMinute: 300,
		HandoverSeconds:        120,
		DispatchRadiusMeters:   15000,
		CourierSearchSeconds:   600,
		PickupGraceSeconds:     600,
		PickupTimeoutSeconds:   3600,
	}
}

// Patched is Merged, and refuses values that are out of range. No limit depends on
// another rule, so a patch that suits the defaults suits any rules.
func (r Rules) Patched(patch []byte) (Rules, error) {
	r, err := r.Merged(patch)
	if err != nil {
		return r, err
	}
	return r, r.check()
}

// Merged returns the rules with the members of a JSON object laid over them.
// Names may differ in letter case and underscores, as they do in a city's TOML file.
func (r Rules) Merged(patch []byte) (Rules, error) {
	// Decoding reuses a slice's memory, and r's is shared with orders under way.
	r.KeepApart = slices.Clone(r.KeepApart)
	if err := json.Unmarshal(patch, &r, json.RejectUnknownMembers(true), json.MatchCaseInsensitiveNames(true), refuseNull); err != nil {
		return r, refusal.OfJSON(err)
	}
	return r, nil
}

func (r Rules) check() error {
	const week = 7 * 24 * 3600
	var c refusal.Checker
	c.Range("quoteSeconds", r.QuoteSeconds, 1, week)
	c.Range("paymentWindowSeconds", r.PaymentWindowSeconds, 1, week)
	c.Range("acceptWindowSeconds", r.AcceptWindowSeconds, 1, week)
	c.Range("offerSeconds", r.OfferSeconds, 1, week)
	c.Range("deliveryTimeoutSeconds", r.DeliveryTimeoutSeconds, 1, week)
	c.Range("deliveryFee", r.DeliveryFee, 0, money.Max)
	if r.Capture != CaptureOnAccept && r.Capture != CaptureOnDelivery {
		c.Fail("capture", "must be %s or %s", CaptureOnAccept, CaptureOnDelivery)
	}
	c.Range("cancelRefundPercent.ACCEPTED", r.CancelRefundPercent.Accepted, 0, 100)
	c.Range("cancelRefundPercent.COOKING", r.CancelRefundPercent.Cooking, 0, 100)
	c.Range("cancelRefundPercent.READY", r.CancelRefundPercent.Ready, 0, 100)
	c.Range("cancelRefundPercent.COLLECTED", r.CancelRefundPercent.Collected, 0, 100)
	c.Range("maxChildren", r.MaxChildren, 1, 20)
	c.Range("maxItemsPerChild", r.MaxItemsPerChild, 1, 1_000_000)
	c.Range("maxGramsPerChild", r.MaxGramsPerChild, 1, 1_000_000_000)
	c.Each("keepApart", len(r.KeepApart), 32, func(i int) {
		pair := r.KeepApart[i]
		if len(pair) != 2 || strings.EqualFold(pair[0], pair[1]) {
			c.Fail("", "must be a pair of different tags")
		}
		c.Each("", len(pair), 2, func(j int) { c.Name("", pair[j], 50) })
	})
	c.Range("courierMetersPerMinute", r.CourierMetersPerMinute, 1, 1_000_000)
	c.Range("handoverSeconds", r.HandoverSeconds, 0, 3600)
	c.Range("dispatchRadiusMeters", r.DispatchRadiusMeters, 1, 100_000)
	c.Range("courierPay", r.CourierPay, 0, money.Max)
	c.Range("courierPayPerKm", r.CourierPayPerKm, 0, 1_000_000_000)
	c.Range("commissionBasisPoints", r.CommissionBasisPoints, 0, 10_000)
	c.Range("courierSearchSeconds", r.CourierSearchSeconds, 1, week)
	c.Range("pickupGraceSeconds", r.PickupGraceSeconds, 1, week)
	c.Range("pickupTimeoutSeconds", r.PickupTimeoutSeconds, 1, week)
	return c.Err()
}

// TravelSeconds is the city's speed model: the time to cover a straight line, rounded up.
func (r *Rules) TravelSeconds(meters int64) int64 {
	return (meters*60 + r.CourierMetersPerMinute - 1) / r.CourierMetersPerMinute
}

// PayFor is what a courier gets, besides the tip, for carrying a child over a distance.
func (r *Rules) PayFor(meters int64) int64 { return r.CourierPay + r.CourierPayPerKm*meters/1000 }
