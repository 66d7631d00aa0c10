// Package rules holds a city's business rules. They are replicated data, never local config.
package rules

import (
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"tiffin/raftfsm/money"
	"tiffin/raftfsm/refusal"
)

//go:generate go tool msgp -io=false -tests=false -o codec_gen.go

const day = 24 * 3600

// LargestBundle is the most children that any courier carries at a time.
const LargestBundle = 8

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

	DeliveryFeePerKm      int64    `json:"deliveryFeePerKm" msg:"23"`
	MinimumOrder          int64    `json:"minimumOrder" msg:"24"`
	Holidays              []string `json:"holidays" msg:"25"`
	LastOrderSeconds      int64    `json:"lastOrderSeconds" msg:"26"`
	BusyAboveOrders       int64    `json:"busyAboveOrders" msg:"27"`
	BusyExtraSeconds      int64    `json:"busyExtraSeconds" msg:"28"`
	PauseAfterTimeouts    int64    `json:"pauseAfterTimeouts" msg:"29"`
	AutoPauseSeconds      int64    `json:"autoPauseSeconds" msg:"30"`
	SurgeMaxPercent       int64    `json:"surgeMaxPercent" msg:"31"`
	SurgeSmoothingSeconds int64    `json:"surgeSmoothingSeconds" msg:"32"`
	SlotSeconds           int64    `json:"slotSeconds" msg:"33"`
	ScheduleAheadSeconds  int64    `json:"scheduleAheadSeconds" msg:"34"`
	GroupSeconds          int64    `json:"groupSeconds" msg:"35"`
	MaxPlansPerCustomer   int64    `json:"maxPlansPerCustomer" msg:"36"`

	MaxBundle         int64 `json:"maxBundle" msg:"37"`
	TravelStepSeconds int64 `json:"travelStepSeconds" msg:"38"`
	SuggestWaiting    bool  `json:"suggestWaiting" msg:"39"`

	NotifySeconds int64 `json:"notifySeconds" msg:"40"`
	NearbyMinutes int64 `json:"nearbyMinutes" msg:"41"`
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
		BusyAboveOrders:        15,
		BusyExtraSeconds:       600,
		PauseAfterTimeouts:     5,
		AutoPauseSeconds:       900,
		SurgeSmoothingSeconds:  120,
		SlotSeconds:            1800,
		ScheduleAheadSeconds:   30 * day,
		GroupSeconds:           4 * 3600,
		MaxPlansPerCustomer:    100,
		MaxBundle:              4,
		TravelStepSeconds:      1,
		SuggestWaiting:         true,
		NotifySeconds:          3,
		NearbyMinutes:          10,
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
	r.KeepApart, r.Holidays = slices.Clone(r.KeepApart), slices.Clone(r.Holidays)
	if err := json.Unmarshal(patch, &r, json.RejectUnknownMembers(true), json.MatchCaseInsensitiveNames(true), refuseNull); err != nil {
		return r, refusal.OfJSON(err)
	}
	return r, nil
}

func (r Rules) check() error {
	const week = 7 * day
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
	c.Range("maxBundle", r.MaxBundle, 1, LargestBundle)
	c.Range("travelStepSeconds", r.TravelStepSeconds, 1, 600)
	c.Range("notifySeconds", r.NotifySeconds, 0, 300)
	c.Range("nearbyMinutes", r.NearbyMinutes, 0, 120)
	r.checkMarketplace(&c)
	return c.Err()
}

func (r Rules) checkMarketplace(c *refusal.Checker) {
	c.Range("deliveryFeePerKm", r.DeliveryFeePerKm, 0, 1_000_000_000)
	c.Range("minimumOrder", r.MinimumOrder, 0, money.Max)
	c.Each("holidays", len(r.Holidays), 500, func(i int) {
		if _, err := time.Parse(time.DateOnly, r.Holidays[i]); err != nil {
			c.Fail("", "must be a date such as 2030-12-25, not %.40q", r.Holidays[i])
		}
	})
	c.Range("lastOrderSeconds", r.LastOrderSeconds, 0, day)
	c.Range("busyAboveOrders", r.BusyAboveOrders, 1, 1000)
	c.Range("busyExtraSeconds", r.BusyExtraSeconds, 1, day)
	c.Range("pauseAfterTimeouts", r.PauseAfterTimeouts, 0, 1000)
	c.Range("autoPauseSeconds", r.AutoPauseSeconds, 1, 7*day)
	c.Range("surgeMaxPercent", r.SurgeMaxPercent, 0, 500)
	c.Range("surgeSmoothingSeconds", r.SurgeSmoothingSeconds, 1, 3600)
	if r.SlotSeconds < 300 || day%r.SlotSeconds != 0 {
		c.Fail("slotSeconds", "must be at least 300 and divide a day, not %d", r.SlotSeconds)
	}
	c.Range("scheduleAheadSeconds", r.ScheduleAheadSeconds, 0, 366*day)
	c.Range("groupSeconds", r.GroupSeconds, 1, 7*day)
	c.Range("maxPlansPerCustomer", r.MaxPlansPerCustomer, 1, 1_000_000)
}

// TravelSeconds is the city's speed model: the time to cover a straight line, rounded up to a step.
func (r *Rules) TravelSeconds(meters int64) int64 {
	perStep := r.CourierMetersPerMinute * r.TravelStepSeconds
	return (meters*60 + perStep - 1) / perStep * r.TravelStepSeconds
}

// PayFor is what a courier gets, besides the tip, for carrying a child over a distance.
func (r *Rules) PayFor(meters, surgePercent int64) int64 {
	return surged(r.CourierPay+r.CourierPayPerKm*meters/1000, surgePercent)
}

// FeeFor is an order's delivery fee, given its children's distances added up.
func (r *Rules) FeeFor(meters, surgePercent int64) int64 {
	return surged(r.DeliveryFee+r.DeliveryFeePerKm*meters/1000, surgePercent)
}

func surged(amount, percent int64) int64 { return amount + amount*percent/100 }
