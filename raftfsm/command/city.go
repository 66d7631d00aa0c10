package command

import (
	"errors"
	"fmt"

	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/rules"
	"tiffin/raftfsm/state"
)

// Outage is the silence in the log beyond which open windows are extended. While any
// window is open, a working leader logs a Tick far more often than this.
const Outage = 10 * logtime.Second

// Lead is each leader's first command. The very first founds the city. Later ones make up for an outage,
// which is no restaurant's or courier's fault. That also keeps a new leader's wrong clock from ending orders.
type Lead struct {
	City       state.City  `msg:"1"`
	FirstRules rules.Rules `msg:"2"`
	Terms      order.Terms `msg:"3"` // of the provider, as this leader is configured
	Origin     string      `msg:"4"` // random
}

var _ = register[Lead](1)

func (*Lead) check() error { return nil }

func (c *Lead) apply(t *txn) error {
	t.SetTerms(c.Terms)
	switch {
	case t.City().ID == "":
		t.FoundCity(c.City, c.Origin)
		t.outcome.RulesVersion = t.AddRules(&c.FirstRules)
	case t.Version() == state.Version1:
		t.applyInterruptionInVersion1()
	default:
		t.recordInterruption()
	}
	return nil
}

// recordInterruption records the outage or revival that a new leader has ended, if there was one.
func (t *txn) recordInterruption() {
	_, windowsOpen := t.NextTick()
	revival := t.Revival()
	ended := &state.Interruption{
		Began:      t.previous,
		Ended:      t.Now(),
		IsOutage:   t.Now()-t.previous > Outage && windowsOpen,
		IsRevival:  revival.NeverLed,
		FromBackup: revival.NeverLed && revival.FromBackup,
	}
	if ended.IsOutage || ended.IsRevival {
		t.AddInterruption(ended)
	}
}

// PatchRules lays a JSON object over the rules. Orders under way keep the old ones.
type PatchRules struct {
	Patch []byte `msg:"1"`
}

var _ = register[PatchRules](3)

func (c *PatchRules) check() error {
	_, err := rules.Default().Patched(c.Patch)
	return err
}

func (c *PatchRules) checkKnown() error {
	if _, err := rules.Default().Merged(c.Patch); err != nil {
		return errors.New("it sets a rule that this release does not know")
	}
	return nil
}

func (c *PatchRules) needsVersion2() bool { return rules.SetsLaterRule(c.Patch) }

func (c *PatchRules) apply(t *txn) error {
	next, err := t.Rules().Merged(c.Patch)
	if err != nil {
		return err
	}
	if err := next.CheckTogether(); err != nil {
		return err
	}
	t.outcome.RulesVersion = t.AddRules(&next)
	return nil
}

// Checkpoint has every replica take a copy of its state, all at the same entry, so that they can be compared.
type Checkpoint struct {
	HashOnly bool `msg:"1,omitempty"` // the copy is to be compared, and not audited
}

var _ = register[Checkpoint](21)

func (*Checkpoint) check() error { return nil }

func (c *Checkpoint) apply(t *txn) error {
	t.outcome.Checkpoint = t.AddCheckpoint(c.HashOnly)
	return nil
}

// ResumePayments ends the pause after a restore or recovery.
// The leader's payment worker watches for that, and finds the calls by itself.
type ResumePayments struct {
	LastID order.ID `msg:"1,omitempty"` // the highest that the provider has seen
}

var _ = register[ResumePayments](38)

func (*ResumePayments) check() error { return nil }

func (c *ResumePayments) apply(t *txn) error {
	t.ResumePayments(c.LastID)
	return nil
}

// RaiseVersion moves the cell to a later version. An earlier one changes nothing.
type RaiseVersion struct {
	To int `msg:"1"`
}

var _ = register[RaiseVersion](41)

func (c *RaiseVersion) check() error { return c.checkKnown() }

func (c *RaiseVersion) checkKnown() error {
	if c.To > state.LatestVersion {
		return fmt.Errorf("it raises the cell to version %d, and this release knows up to %d", c.To, state.LatestVersion)
	}
	return nil
}

func (c *RaiseVersion) apply(t *txn) error {
	t.RaiseVersion(c.To)
	return nil
}
