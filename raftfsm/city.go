package raftfsm

import (
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/rules"
	"tiffin/raftfsm/store"
)

// Outage is the silence in the log beyond which open windows are extended. While any
// is open, a working leader logs a Tick far more often.
const Outage = 10 * logtime.Second

// City is what never changes about a city.
type City struct {
	ID       string `msg:"1"`
	Number   int    `msg:"2"`
	Currency string `msg:"3"`
}

// City is zero until the first leader has founded it.
func (s *State) City() City { return s.meta.City }

// Origin names this cell among all that the city has had. It is "" until the founding, and changes with each revival.
func (s *State) Origin() string { return s.meta.Origin }

// Rules are the current rules. The city must have been founded.
func (s *State) Rules() *rules.Rules { return s.RulesAt(len(s.rules)) }

// RulesAt is one version of the rules, counted from 1.
func (s *State) RulesAt(version int) *rules.Rules { return s.rules[version-1] }

// RulesOf is the rules that an order was placed under.
func (s *State) RulesOf(o *order.Order) *rules.Rules { return s.RulesAt(o.RulesVersion) }

func (s *State) settingOf(rulesVersion int, now logtime.Time) order.Setting {
	return order.Setting{Rules: s.RulesAt(rulesVersion), Terms: s.meta.Terms, Now: now, RevivedAt: s.meta.Revival.At}
}

func (t *txn) putRules(next *rules.Rules) {
	t.outcome.RulesVersion = len(t.rules) + 1
	t.later(func() {
		t.rules = append(t.rules, next)
		t.store.Put(store.Rules, numberKey(len(t.rules)), next)
	})
}

// Lead is each leader's first command. The very first founds the city. Later ones make
// up for an outage, which is no restaurant's or courier's fault; that also keeps a
// new leader's wrong clock from ending orders.
type Lead struct {
	City       City        `msg:"1"`
	FirstRules rules.Rules `msg:"2"`
	Terms      order.Terms `msg:"3"` // of the provider, as this leader is configured
	Origin     string      `msg:"4"` // random
}

func (*Lead) check() error { return nil }

func (c *Lead) apply(t *txn) error {
	t.later(func() { t.meta.Terms = c.Terms })
	if t.City().ID == "" {
		t.later(func() { t.meta.City, t.meta.Origin = c.City, c.Origin })
		t.putRules(&c.FirstRules)
		return nil
	}
	if silence := t.now - t.before; silence > Outage {
		for due := range t.deadlines.Scan {
			if due.courier == "" {
				t.edit(due.order).Extend(t.before, silence)
			} else if due.at > t.before {
				t.editCourier(due.courier).Offer.ExpiresAt += silence
			}
		}
	}
	t.doubtLiveOrders()
	return nil
}

// PatchRules lays a JSON object over the rules. Orders under way keep the old ones.
type PatchRules struct {
	Patch []byte `msg:"1"`
}

func (c *PatchRules) check() error {
	_, err := rules.Default().Patched(c.Patch)
	return err
}

func (c *PatchRules) readable() bool {
	_, err := rules.Default().Merged(c.Patch)
	return err == nil
}

func (c *PatchRules) apply(t *txn) error {
	next, err := t.Rules().Merged(c.Patch)
	t.putRules(&next)
	return err
}
