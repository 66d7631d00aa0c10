package demo

import (
	"testing"
	"time"
)

func TestAVisitorHoldsAPartUntilTheyLeaveOrFallSilent(t *testing.T) {
	now := time.Now()
	v := newVisitors()
	v.now = func() time.Time { return now }
	v.arrive("blr.dosa")
	v.arrive("blr.kiran")
	v.arrive("blr.meena")
	v.leave("blr.meena")
	if !v.has("blr.dosa") || v.has("blr.meena") || v.has("blr.other") {
		t.Errorf("at first, got %v", v.all())
	}
	now = now.Add(stayFor - time.Second)
	v.arrive("blr.kiran")
	now = now.Add(time.Second)
	if v.has("blr.dosa") || !v.has("blr.kiran") {
		t.Errorf("later, got %v", v.all())
	}
}
