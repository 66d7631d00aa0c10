package rules

import "testing"

func TestAPatchThatNamesALaterRuleIsKnownByItsNamesAlone(t *testing.T) {
	for patch, want := range map[string]bool{
		`{}`:                         false,
		`{"deliveryFee": 1}`:         false,
		`{"doorWaitSeconds": 300}`:   true,
		`{"door_wait_seconds": 1}`:   true,
		`{"handoverCode": false}`:    true,
		`{"cashLimit": 0}`:           true,
		`{"MAXCOURIERCASH": 1}`:      true,
		`{"maxUnpaidOrders": 5}`:     true,
		`{"handoverSeconds": 10000}`: false,
	} {
		if got := SetsLaterRule([]byte(patch)); got != want {
			t.Errorf("%s: got %v", patch, got)
		}
	}
}
