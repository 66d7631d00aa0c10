package rules

import (
	"reflect"
	"strings"
	"testing"
)

func TestAPatchChangesOnlyWhatItNames(t *testing.T) {
	for patch, change := range map[string]func(*Rules){
		`{}`:                                     func(*Rules) {},
		`{"offerSeconds":1}`:                     func(r *Rules) { r.OfferSeconds = 1 },
		`{"delivery_fee":40}`:                    func(r *Rules) { r.DeliveryFee = 40 },
		`{"capture":"on_delivery"}`:              func(r *Rules) { r.Capture = CaptureOnDelivery },
		`{"cancelRefundPercent":{"COOKING":10}}`: func(r *Rules) { r.CancelRefundPercent.Cooking = 10 },
		`{"keepApart":[]}`:                       func(r *Rules) { r.KeepApart = [][]string{} },
		`{"keepApart":[["raw","cooked"]]}`:       func(r *Rules) { r.KeepApart = [][]string{{"raw", "cooked"}} },
	} {
		before, want := Default(), Default()
		change(&want)
		if got, err := before.Patched([]byte(patch)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", patch, got, err)
		}
		if !reflect.DeepEqual(before, Default()) {
			t.Errorf("%s changed the rules of orders under way to %+v", patch, before)
		}
	}
}

func TestRefusedPatches(t *testing.T) {
	for patch, want := range map[string]string{
		`null`:                                   "body: must not be null",
		`[]`:                                     "body: must be an object",
		`{"surge":2}`:                            "surge: unknown field",
		`{"deliveryFee":null}`:                   "deliveryFee: must not be null",
		`{"deliveryFee":-1}`:                     "deliveryFee: must be from 0 to",
		`{"quoteSeconds":0}`:                     "quoteSeconds: must be from 1 to",
		`{"quoteSeconds":"1"}`:                   "quoteSeconds: must be a whole number",
		`{"maxChildren":0}`:                      "maxChildren: must be from 1 to",
		`{"courierMetersPerMinute":0}`:           "courierMetersPerMinute: must be from 1 to",
		`{"capture":"never"}`:                    "capture: must be on_accept or on_delivery",
		`{"cancelRefundPercent":{"READY":101}}`:  "cancelRefundPercent.READY: must be from 0 to 100",
		`{"cancelRefundPercent":{"READY":null}}`: "cancelRefundPercent.READY: must not be null",
		`{"cancelRefundPercent":{"CREATED":5}}`:  "cancelRefundPercent.CREATED: unknown field",
		`{"keepApart":[["hot"]]}`:                "keepApart[0]: must be a pair of different tags",
		`{"keepApart":[["hot","HOT"]]}`:          "keepApart[0]: must be a pair of different tags",
		`{"keepApart":[["hot",""]]}`:             "keepApart[0][1]: is required",
	} {
		if _, err := Default().Patched([]byte(patch)); err == nil || !strings.HasPrefix(err.Error(), "invalid_request: "+want) {
			t.Errorf("%s: got %v, want %s", patch, err, want)
		}
	}
}

func TestTravelTimeIsRoundedUp(t *testing.T) {
	for meters, want := range map[int64]int64{0: 0, 1: 1, 300: 60, 301: 61} {
		if got := new(Default()).TravelSeconds(meters); got != want {
			t.Errorf("%d m: got %d s, want %d", meters, got, want)
		}
	}
}
