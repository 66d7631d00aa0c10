package fsmtest

import (
	"encoding/binary"
	"slices"
	"testing"

	"tiffin/raftfsm"
	"tiffin/raftfsm/audit"
	"tiffin/raftfsm/ledger"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/state"
	"tiffin/raftfsm/store"
)

func numberKey(n uint64) string { return string(binary.BigEndian.AppendUint64(nil, n)) }

func TestTheAuditFindsEachKindOfBrokenState(t *testing.T) {
	for name, test := range map[string]struct {
		invariant string
		spoil     func(records *store.Store, live, ended *order.Order)
	}{
		"nothing": {"", func(*store.Store, *order.Order, *order.Order) {}},
		"a missing child": {audit.Splits, func(_ *store.Store, _, ended *order.Order) {
			ended.Children = ended.Children[:1]
		}},
		"a changed line": {audit.Splits, func(_ *store.Store, live, _ *order.Order) {
			live.Part(1).Lines[0].Quantity++
		}},
		"a missing event": {audit.Histories, func(records *store.Store, live, _ *order.Order) {
			records.Delete(store.Events, numberKey(live.Events[1]))
		}},
		"a change without an event": {audit.Histories, func(_ *store.Store, live, _ *order.Order) {
			live.Child(1).State = order.Ready
		}},
		"an unpaid order": {audit.Kitchens, func(_ *store.Store, live, _ *order.Order) {
			live.Payments[0].Intent.Authorised = 0
		}},
		"a hold left open": {audit.Payments, func(_ *store.Store, _, ended *order.Order) {
			ended.Payments[0].Intent.Hold = order.HoldOpen
		}},
		"too large refunds": {audit.Payments, func(_ *store.Store, _, ended *order.Order) {
			ended.Child(1).Refunded++
		}},
		"no deadline": {audit.Deadlines, func(_ *store.Store, live, _ *order.Order) {
			live.Child(1).Alarms.Deadline = 0
		}},
		"a second offer": {audit.Couriers, func(_ *store.Store, live, _ *order.Order) {
			live.Child(1).OfferedTo = "blr.meena"
		}},
		"an unposted capture": {audit.Ledger, func(_ *store.Store, live, _ *order.Order) {
			live.Payments[0].Intent.Captured--
		}},
		"a lopsided entry": {audit.Ledger, func(records *store.Store, live, _ *order.Order) {
			entry := store.Get[ledger.Entry](records, store.Ledger, numberKey(live.Entries[0]))
			entry.Debit(ledger.Bank, "", 0, 1)
			records.Put(store.Ledger, numberKey(live.Entries[0]), entry)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScript(t, onDisk(t))
			for _, line := range []string{
				"place A cafe/chai", "provider A", "accept A-1", "provider A", "offer kiran:A-1",
				"place B cafe/chai dosa/masala", "provider B", "cancel B", "provider B",
			} {
				must(t, s.run(line).Err)
			}
			must(t, s.Flush())
			must(t, s.Close())
			records, err := store.Open(s.path)
			must(t, err)
			liveKey := numberKey(uint64(s.ids["A"]))
			endedKey := numberKey(uint64(s.ids["B"]))
			live := store.Get[order.Order](records, store.LiveOrders, liveKey)
			ended := store.Get[order.Order](records, store.EndedOrders, endedKey)
			test.spoil(records, live, ended)
			records.Put(store.LiveOrders, liveKey, live)
			records.Put(store.EndedOrders, endedKey, ended)
			records.Freeze()
			must(t, records.Flush())
			must(t, records.Close())

			var report audit.Report
			must(t, raftfsm.ReadFile(s.path, func(v *state.View) { report = audit.Examine(v) }))
			found := slices.ContainsFunc(report.Listed, func(v audit.Violation) bool { return v.Invariant == test.invariant })
			asExpected := found
			if test.invariant == "" {
				asExpected = report.Violations == 0
			}
			if report.Orders != 2 || report.LiveOrders != 1 || !asExpected {
				t.Errorf("got %+v", report)
			}
		})
	}
}

func (n *node) mustPassAudit() {
	n.t.Helper()
	if report := audit.Examine(n.state()); report.Violations > 0 {
		n.t.Fatalf("the audit found %+v", report.Listed)
	}
}
