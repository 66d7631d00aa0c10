package raftfsm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"reflect"
	"runtime/debug"
	"slices"

	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/store"
)

//msgp:ignore txn

// Outcome is what a command did: enough to give the same reply again to a repeat.
type Outcome struct {
	RulesVersion int                 `msg:"1,omitempty"`
	Restaurant   *catalog.Restaurant `msg:"2,omitempty"`
	MenuVersion  int                 `msg:"3,omitempty"`
	Quote        *order.Quote        `msg:"4,omitempty"`
	PlacedID     order.ID            `msg:"5,omitempty"`
	Acted        *Acted              `msg:"6,omitempty"`
	Jobs         []order.ChildID     `msg:"7"`
	Coupon       *Coupon             `msg:"8,omitempty"`
	Refunded     *Refunded           `msg:"9,omitempty"`
	Adjusted     *Adjusted           `msg:"10,omitempty"`
	Payout       *Payout             `msg:"11,omitempty"`
	Checkpoint   uint64              `msg:"12,omitempty"`
	Membership   *Membership         `msg:"13,omitempty"`
	Access       *catalog.Access     `msg:"14,omitempty"`
	Batch        *Batch              `msg:"15,omitempty"`

	// Placed is the order as it was placed. It is worked out again from PlacedID, not stored twice.
	Placed *order.Order `msg:"-"`
}

// applyEntry fails only if this replica cannot go on.
func (s *State) applyEntry(entry []byte, log *slog.Logger) (results []Result, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			if fault, damaged := cause.(store.Fault); damaged {
				err = fault
			} else {
				err = fmt.Errorf("%v\n%s", cause, debug.Stack())
			}
		}
	}()
	at, requests, err := unpack(entry)
	if err != nil {
		return nil, err
	}
	before := s.meta.Now
	s.meta.Now = max(before, at)
	results = make([]Result, len(requests))
	for i := range requests {
		results[i] = s.applyRequest(&requests[i], before, log)
		if trace := requests[i].envelope.Trace; trace != "" && log.Enabled(context.Background(), slog.LevelDebug) {
			refused, _ := errors.AsType[*refusal.Error](results[i].Err)
			log.Debug("applied", "request", trace, "command", reflect.TypeOf(requests[i].command).Elem().Name(), "refusal", cmp.Or(refused, &refusal.Error{}).Code)
		}
		// A silence is made up for once, and only by the request that ends it.
		before = s.meta.Now
	}
	return results, nil
}

func (s *State) applyRequest(request *decoded, before logtime.Time, log *slog.Logger) Result {
	if result, repeated := s.recall(&request.envelope); repeated {
		return result
	}
	t := &txn{State: s, envelope: &request.envelope, now: s.meta.Now, before: before}
	result := Result{Err: t.stage(request.command, log)}
	if result.Err == nil {
		t.commit()
		result.Outcome = t.outcome
	}
	s.remember(&request.envelope, result)
	return result
}

// txn stages one command. Until commit it only reads the state, so a refusal at any
// point leaves nothing behind.
type txn struct {
	*State
	*envelope
	now    logtime.Time
	before logtime.Time // the time of the previous request

	orders      edits[order.ID, *order.Change]
	fleet       edits[string, *Courier]
	offerEvents []order.Event
	writes      []func()
	outcome     Outcome
}

// stage turns a bug in a command into a refusal. Every replica meets the same bug, so
// they stay in step, where a crash would stop them all again on each replay.
func (t *txn) stage(command Command, log *slog.Logger) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			if fault, damaged := cause.(store.Fault); damaged {
				panic(fault)
			}
			log.Error("a command panicked and was refused", "request", t.Trace, "command", fmt.Sprintf("%T", command), "cause", cause, "stack", string(debug.Stack()))
			err = refusal.New(refusal.Internal, "the request could not be applied, and changed nothing")
		}
	}()
	if err := command.apply(t); err != nil {
		return err
	}
	t.freeCouriers()
	t.followBundles()
	for _, change := range t.orders.inOrder {
		change.Finish()
	}
	return nil
}

// later stages a write.
func (t *txn) later(write func()) { t.writes = append(t.writes, write) }

// edit returns the staged change to an order, or nil if there is no such order.
func (t *txn) edit(id order.ID) *order.Change {
	if change, staged := t.orders.byKey[id]; staged {
		return change
	}
	o := t.Order(id)
	if o == nil {
		return nil
	}
	return t.orders.add(id, order.Edit(o, t.settingOf(o.RulesVersion, t.now)))
}

// editCourier returns the staged copy of a courier, or nil if there is no such courier.
func (t *txn) editCourier(id string) *Courier {
	if courier, staged := t.fleet.byKey[id]; staged {
		return courier
	}
	courier := t.Courier(id)
	if courier == nil {
		return nil
	}
	return t.fleet.add(id, courier.clone())
}

func (t *txn) commit() {
	for _, write := range t.writes {
		write()
	}
	for _, change := range t.orders.inOrder {
		t.putChange(change)
	}
	for i := range t.offerEvents {
		// The order has only just been put, so nobody has read it yet.
		o := t.orders.byKey[t.offerEvents[i].Subject.Order].Order
		o.Offers = append(slices.Clip(o.Offers), t.appendEvent(&t.offerEvents[i], nil))
	}
	for _, courier := range t.fleet.inOrder {
		t.putCourier(courier)
	}
}

// edits keeps staged records in the order in which they were first touched, since the
// order of a map would differ between replicas.
type edits[K comparable, V any] struct {
	byKey   map[K]V
	inOrder []V
}

//msgp:ignore edits

func (e *edits[K, V]) add(key K, value V) V {
	if e.byKey == nil {
		e.byKey = map[K]V{}
	}
	e.byKey[key] = value
	e.inOrder = append(e.inOrder, value)
	return value
}
