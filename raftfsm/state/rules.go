package state

import (
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/rules"
	"tiffin/raftfsm/store"
)

// ruleVersions holds every version of the city's rules, since an order keeps those that it was placed under.
type ruleVersions struct {
	*shared
	all []*rules.Rules // version n is at n-1
}

func (r *ruleVersions) load() {
	for _, value := range r.store.Scan(store.Rules, "") {
		r.all = append(r.all, new(store.Decode[rules.Rules](value).WithLaterDefaults()))
	}
}

// Rules returns the current rules. The city must have been founded.
func (r *ruleVersions) Rules() *rules.Rules { return r.RulesAt(r.RulesVersion()) }

// RulesVersion returns the version of the current rules.
func (r *ruleVersions) RulesVersion() int { return len(r.all) }

// RulesAt returns one version of the rules, counted from 1.
func (r *ruleVersions) RulesAt(version int) *rules.Rules { return r.all[version-1] }

// RulesOf returns the rules that an order was placed under.
func (r *ruleVersions) RulesOf(o *order.Order) *rules.Rules { return r.RulesAt(o.RulesVersion) }

// SettingOf returns all that a change to an order knows besides the order itself.
func (r *ruleVersions) SettingOf(rulesVersion int, now logtime.Time) order.Setting {
	return order.Setting{
		Rules:      r.RulesAt(rulesVersion),
		Terms:      r.meta.Terms,
		Now:        now,
		RevivedAt:  r.meta.Revival.At,
		InVersion1: r.Version() == Version1,

		PaymentsPaused: r.meta.Revival.PaymentsPaused,
	}
}

func (r *ruleVersions) add(next *rules.Rules) {
	r.all = append(r.all, new(next.WithLaterDefaults()))
	if r.Version() == Version1 {
		next = new(next.WithoutLaterDefaults())
	}
	r.store.Put(store.Rules, numberKey(len(r.all)), next)
}

func (r *ruleVersions) undoAdd(version uint64) { r.all = r.all[:version-1] }

// AddRules makes some rules the current ones, and returns their version.
func (t *Txn) AddRules(next *rules.Rules) int {
	t.OnCommit(func() { t.ruleVersions.add(next) })
	return t.RulesVersion() + 1
}
