package replay

import (
	"strings"
	"testing"

	"tiffin/cmd/internal/lab/replay/mdrp"
	"tiffin/cmd/internal/lab/sandbox"
)

func TestTheBooksAreCheckedOrderByOrder(t *testing.T) {
	meals := []*meal{
		{Order: &mdrp.Order{Place: mdrp.Place{Name: "soup"}}, orderID: "1", total: 700, delivered: true},
		{Order: &mdrp.Order{Place: mdrp.Place{Name: "pie"}}, orderID: "2", total: 700},
	}
	soup := sandbox.Payment{OrderID: "1", Authorised: 700, Captured: 700}
	pie := sandbox.Payment{OrderID: "2", Authorised: 700, Captured: 700}
	for name, c := range map[string]struct {
		payments  []sandbox.Payment
		openHolds int
		fault     string
	}{
		"refunded": {[]sandbox.Payment{soup, {OrderID: "2", Authorised: 700, Captured: 700, Refunded: 700}}, 0, ""},
		"voided":   {[]sandbox.Payment{soup, {OrderID: "2", Authorised: 700, Voided: true}}, 0, ""},
		"the wrong payer": {[]sandbox.Payment{pie},
			0, "order soup owes 700 and has paid 0; order pie owes 0 and has paid 700"},
		"charged twice": {[]sandbox.Payment{soup, soup}, 0, "order soup owes 700 and has paid 1400"},
		"a hold left":   {[]sandbox.Payment{soup, {OrderID: "2", Authorised: 700}}, 1, "order pie still has a hold of 700"},
		"a stray payment": {[]sandbox.Payment{soup, {ID: "pi_9", OrderID: "9", Authorised: 5, Captured: 5}},
			0, "payment pi_9 is for no order of the day"},
	} {
		accounts, err := audit(meals, sandbox.Books{Payments: c.payments})
		if (err == nil) != (c.fault == "") || err != nil && !strings.HasSuffix(err.Error(), c.fault) {
			t.Errorf("%s: got %v, want %q", name, err, c.fault)
		}
		if accounts.DeliveredCost != 700 || accounts.OpenHolds != c.openHolds {
			t.Errorf("%s: got %+v", name, accounts)
		}
	}
}
