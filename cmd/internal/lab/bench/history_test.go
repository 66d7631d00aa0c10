package bench

import (
	"path/filepath"
	"testing"

	"tiffin/cell/repair"
	"tiffin/raftfsm"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/state"
)

func TestAHistoryIsDeliveredSoundAndSmall(t *testing.T) {
	const orders = 4000
	r := &rig{Options: &Options{Restaurants: 20, MenuBytes: 4000, Histories: []int{100, orders}}}
	b := newHistoryBuilder(r, filepath.Join(t.TempDir(), "state.db"))
	for _, size := range r.Histories {
		if err := b.growTo(t.Context(), size); err != nil {
			t.Fatal(err)
		}
	}
	if report, err := repair.AuditFile(b.path); err != nil || report.Violations > 0 || report.Orders != orders {
		t.Fatalf("the audit gave %+v and %v", report, err)
	}
	err := raftfsm.ReadFile(b.path, func(s *state.View) {
		for _, o := range s.Orders(0, orders) {
			isPaid := o.Payments[0].Intent.Captured == o.Quote.Plan.Sums().Total
			if o.Status() != order.StatusDelivered || len(o.Children) != 2 || len(o.Notified) == 0 || !isPaid {
				t.Errorf("an order ended as %+v", o)
				return
			}
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	err = addTableSizes(b.path, orders, func(name string, bytes float64) {
		t.Log(name, bytes)
		if bytes >= 4096 {
			t.Errorf("%s: %.0f", name, bytes)
		}
	})
	if err != nil {
		t.Fatal(err)
	}
}
