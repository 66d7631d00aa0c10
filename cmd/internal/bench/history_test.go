package bench

import (
	"path/filepath"
	"testing"

	"tiffin/cell"
	"tiffin/raftfsm"
	"tiffin/raftfsm/order"
)

func TestAHistoryIsDeliveredSoundAndSmall(t *testing.T) {
	const orders = 4000
	r := &rig{Options: &Options{Restaurants: 20, MenuBytes: 4000, Histories: []int{100, orders}}}
	p := newPast(r, filepath.Join(t.TempDir(), "state.db"))
	for _, size := range r.Histories {
		if err := p.growTo(t.Context(), size); err != nil {
			t.Fatal(err)
		}
	}
	if report, err := cell.AuditFile(p.path); err != nil || report.Violations > 0 || report.Orders != orders {
		t.Fatalf("the audit gave %+v and %v", report, err)
	}
	err := raftfsm.ReadFile(p.path, func(s *raftfsm.State) {
		for _, o := range s.Orders(0, orders) {
			if o.Status() != order.StatusDelivered || len(o.Children) != 2 || len(o.Notified) == 0 || o.Payments[0].Intent.Captured != o.Quote.Plan.Sums().Total {
				t.Errorf("an order ended as %+v", o)
				return
			}
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	err = weigh(p.path, orders, func(name string, bytes float64) {
		if t.Log(name, bytes); bytes >= 4096 {
			t.Errorf("%s: %.0f", name, bytes)
		}
	})
	if err != nil {
		t.Fatal(err)
	}
}
