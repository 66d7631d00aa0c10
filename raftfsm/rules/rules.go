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

// Rules is a city's business rules.
//
// Each change makes a new version of them. docs/rules.md has each rule's default and range.
type Rules struct {
	// How long a quote is valid.
	QuoteSeconds int64 `json:"quoteSeconds" msg:"1"`
	// How long an order may wait for its card to be authorised before it is cancelled.
	PaymentWindowSeconds int64 `json:"paymentWindowSeconds" msg:"2"`
	// How long a kitchen has to accept or reject a child.
	AcceptWindowSeconds int64 `json:"acceptWindowSeconds" msg:"3"`
	// How long a courier has to answer an offer.
	OfferSeconds int64 `json:"offerSeconds" msg:"4"`
	// How long after collection an undelivered child becomes FAILED_DELIVERY.
	DeliveryTimeoutSeconds int64 `json:"deliveryTimeoutSeconds" msg:"5"`
	// The fixed part of the delivery fee.
	DeliveryFee int64 `json:"deliveryFee" msg:"6"`
	// True if the prices on menus already include tax.
	PricesIncludeTax    bool          `json:"pricesIncludeTax" msg:"7"`
	Capture             string        `json:"capture" msg:"8" enum:"CapturePolicy"`
	CancelRefundPercent RefundPercent `json:"cancelRefundPercent" msg:"9"`
	// The most children into which an order may be split.
	MaxChildren int64 `json:"maxChildren" msg:"10"`
	// The most items in one child.
	MaxItemsPerChild int64 `json:"maxItemsPerChild" msg:"11"`
	// The greatest weight of one child.
	MaxGramsPerChild int64 `json:"maxGramsPerChild" msg:"12"`
	// Pairs of item tags that are never put in the same child.
	KeepApart [][]string `json:"keepApart" msg:"13" jsonschema:"maxItems=32"`
	// A courier's speed along a straight line.
	CourierMetersPerMinute int64 `json:"courierMetersPerMinute" msg:"14"`
	// The time that a courier spends at the counter, and again at the door.
	HandoverSeconds int64 `json:"handoverSeconds" msg:"15"`
	// The furthest that a courier is sent to a pickup.
	DispatchRadiusMeters int64 `json:"dispatchRadiusMeters" msg:"16"`
	// The fixed part of a courier's pay for each child.
	CourierPay int64 `json:"courierPay" msg:"17"`
	// What each kilometre adds to a courier's pay.
	CourierPayPerKm int64 `json:"courierPayPerKm" msg:"18"`
	// The platform's share of a sale, without tax or the restaurant's own coupon, in hundredths of a per cent: 100 is 1%.
	CommissionBasisPoints int64 `json:"commissionBasisPoints" msg:"19"`
	// How long after the food is due a child without a courier gets the flag `no_courier`.
	CourierSearchSeconds int64 `json:"courierSearchSeconds" msg:"20"`
	// How late a courier may be for a pickup before they lose the job.
	PickupGraceSeconds int64 `json:"pickupGraceSeconds" msg:"21"`
	// How long food may wait to be collected before its child is cancelled.
	PickupTimeoutSeconds int64 `json:"pickupTimeoutSeconds" msg:"22"`

	// What each kilometre adds to the delivery fee.
	DeliveryFeePerKm int64 `json:"deliveryFeePerKm" msg:"23"`
	// The least that the items of an order may cost.
	MinimumOrder int64 `json:"minimumOrder" msg:"24"`
	// The dates that `PH` stands for in opening hours, such as `2030-12-25`.
	Holidays []string `json:"holidays" msg:"25" jsonschema:"maxItems=500"`
	// How long before closing time a restaurant stops taking orders.
	LastOrderSeconds int64 `json:"lastOrderSeconds" msg:"26"`
	// A kitchen is busy when it has more than this many children to cook, unless it has its own limit.
	BusyAboveOrders int64 `json:"busyAboveOrders" msg:"27"`
	// How much longer a busy kitchen is expected to take.
	BusyExtraSeconds int64 `json:"busyExtraSeconds" msg:"28"`
	// A kitchen is paused when it leaves this many children in a row unanswered. With 0 it never is.
	PauseAfterTimeouts int64 `json:"pauseAfterTimeouts" msg:"29"`
	// How long such a pause lasts.
	AutoPauseSeconds int64 `json:"autoPauseSeconds" msg:"30"`
	// The most by which surge pricing may raise the fee. With 0 there is no surge pricing.
	SurgeMaxPercent int64 `json:"surgeMaxPercent" msg:"31"`
	// How slowly surge pricing follows a change in demand.
	SurgeSmoothingSeconds int64 `json:"surgeSmoothingSeconds" msg:"32"`
	// The length of a delivery slot. It must divide a day evenly.
	SlotSeconds int64 `json:"slotSeconds" msg:"33"`
	// How far ahead an order may be scheduled.
	ScheduleAheadSeconds int64 `json:"scheduleAheadSeconds" msg:"34"`
	// How long a group stays open.
	GroupSeconds int64 `json:"groupSeconds" msg:"35"`
	// How many scheduled orders a customer may have waiting, and how many groups they may host.
	MaxPlansPerCustomer int64 `json:"maxPlansPerCustomer" msg:"36"`

	// How many children a courier carries at once, unless they have their own `capacity`.
	MaxBundle int64 `json:"maxBundle" msg:"37"`
	// Straight-line travel times are rounded up to a multiple of this.
	TravelStepSeconds int64 `json:"travelStepSeconds" msg:"38"`
	// True if idle couriers are told where to wait.
	SuggestWaiting bool `json:"suggestWaiting" msg:"39"`

	// How long news about an order is gathered into one notification.
	NotifySeconds int64 `json:"notifySeconds" msg:"40"`
	// A customer is notified when their food is this many minutes away. With 0 they are not.
	NearbyMinutes int64 `json:"nearbyMinutes" msg:"41"`

	// How long a courier waits at the door before a customer who does not come pays for the food.
	DoorWaitSeconds int64 `json:"doorWaitSeconds" msg:"42,omitempty"`
	// True if a courier needs a code from the customer to report a delivery.
	HandoverCode bool `json:"handoverCode" msg:"43,omitempty"`
	// The largest total that may be paid in cash at the door. With 0 no cash is taken.
	CashLimit int64 `json:"cashLimit" msg:"44,omitempty"`
	// The most cash that a courier may hold and still get cash orders. With 0 it is five times `cashLimit`.
	MaxCourierCash int64 `json:"maxCourierCash" msg:"45,omitempty"`
	// How many orders a customer may have that are not paid for yet.
	MaxUnpaidOrders int64 `json:"maxUnpaidOrders" msg:"46,omitempty"`
}

// RefundPercent is the percentage that a customer who cancels gets back, by the child's state. Before acceptance it is
// always 100.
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
		DoorWaitSeconds:        300,
		MaxUnpaidOrders:        5,
	}
}

// Patched merges a patch as Merged does, and refuses values that are out of range.
// A patch that suits the defaults suits any rules, as long as the result passes CheckTogether.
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
	err := json.Unmarshal(patch, &r, json.RejectUnknownMembers(true), json.MatchCaseInsensitiveNames(true), refuseNull)
	if err != nil {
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
	c.AmountRange("deliveryFee", r.DeliveryFee, 0, money.Max)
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
	c.AmountRange("courierPay", r.CourierPay, 0, money.Max)
	c.AmountRange("courierPayPerKm", r.CourierPayPerKm, 0, 1_000_000_000)
	c.Range("commissionBasisPoints", r.CommissionBasisPoints, 0, 10_000)
	c.Range("courierSearchSeconds", r.CourierSearchSeconds, 1, week)
	c.Range("pickupGraceSeconds", r.PickupGraceSeconds, 1, week)
	c.Range("pickupTimeoutSeconds", r.PickupTimeoutSeconds, 1, week)
	c.Range("maxBundle", r.MaxBundle, 1, LargestBundle)
	c.Range("travelStepSeconds", r.TravelStepSeconds, 1, 600)
	c.Range("notifySeconds", r.NotifySeconds, 0, 300)
	c.Range("nearbyMinutes", r.NearbyMinutes, 0, 120)
	c.Range("doorWaitSeconds", r.DoorWaitSeconds, 1, 3600)
	r.checkCash(&c)
	c.Range("maxUnpaidOrders", r.MaxUnpaidOrders, 1, 1_000_000)
	r.checkMarketplace(&c)
	return c.Err()
}

func (r Rules) checkMarketplace(c *refusal.Checker) {
	c.AmountRange("deliveryFeePerKm", r.DeliveryFeePerKm, 0, 1_000_000_000)
	c.AmountRange("minimumOrder", r.MinimumOrder, 0, money.Max)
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

// FeeFor is a child's delivery fee, given its share of DeliveryFee and its own distance and surge.
func (r *Rules) FeeFor(share, meters, surgePercent int64) int64 {
	return surged(share+r.DeliveryFeePerKm*meters/1000, surgePercent)
}

func surged(amount, percent int64) int64 { return amount + amount*percent/100 }
