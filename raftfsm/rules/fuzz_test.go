package rules

import (
	"errors"
	"reflect"
	"testing"

	"github.com/go-json-experiment/json"

	"tiffin/raftfsm/refusal"
)

func FuzzPatched(f *testing.F) {
	f.Add(`{"deliveryFee":2500,"cancelRefundPercent":{"READY":10},"holidays":["2030-12-25"]}`)
	f.Add(`{"keep_apart":[["raw","cooked"]],"SLOT_SECONDS":900,"suggestWaiting":false}`)
	f.Add(`{"maxChildren":null}`)
	f.Add(`{"courierMetersPerMinute":0}`)
	f.Fuzz(func(t *testing.T, patch string) {
		current := Default()
		next, err := current.Patched([]byte(patch))
		if !reflect.DeepEqual(current, Default()) {
			t.Fatal("the patch changed the rules of orders under way")
		}
		if err != nil {
			if refused, ok := errors.AsType[*refusal.Error](err); !ok || refused.Detail == "" {
				t.Fatalf("%v is not a refusal with a cause", err)
			}
			return
		}
		fee, pay := next.FeeFor(next.DeliveryFee, 100_000, next.SurgeMaxPercent), next.PayFor(100_000, next.SurgeMaxPercent)
		if next.TravelSeconds(100_000) <= 0 || fee < 0 || pay < 0 {
			t.Errorf("a long trip makes no sense under %+v", next)
		}
		shown, _ := json.Marshal(next)
		again, err := Default().Patched(shown)
		if shownAgain, _ := json.Marshal(again); err != nil || string(shownAgain) != string(shown) {
			t.Errorf("%s came back as %s, %v", shown, shownAgain, err)
		}
	})
}
