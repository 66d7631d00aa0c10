package compare

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"tiffin/cell/datadir"
	"tiffin/cell/internal/wait"
	"tiffin/cell/membership"
	"tiffin/cell/peer"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/state"
)

const (
	// checkInterval is how often a leader asks whether a member has been upgraded or restarted.
	checkInterval = time.Second
	// A state of smallStateBytes takes a second or two to hash.
	smallStateBytes = 256 << 20
	// The leader rests for this many times as long as a comparison took.
	restFactor = 5
	// firstComparisonWait is how long a new leader of a cell without digests holds payments back
	// for its first comparison. If it waited longer, orders would lapse.
	firstComparisonWait = time.Minute
)

// Leader is the leader's share of comparing. It serves one term of leadership.
type Leader struct {
	Comparer *Comparer
	Members  *membership.Manager
	Propose  func(context.Context, command.Command) (command.Outcome, error)
	Dir      datadir.Dir
	Log      *slog.Logger

	firstIsOver atomic.Bool
}

// AwaitAgreement returns once a majority is known to have this node's state as of an entry.
// The leader calls it before each provider call, so that no money moves on one replica's word.
func (l *Leader) AwaitAgreement(ctx context.Context, index uint64) error {
	c := l.Comparer
	if len(c.peers.Voters()) == 1 {
		return nil
	}
	return c.newVerdict.Until(ctx, func() bool {
		if c.forks.HasFork() {
			return false
		}
		// A cell without digests has only the comparison of whole states.
		if c.replica.CellVersion() == state.Version1 {
			return l.FirstComparisonIsOver()
		}
		if c.agreedUpTo.Load() >= index {
			return true
		}
		c.digestWanted.Notify()
		return false
	})
}

// FirstComparisonIsOver tells whether this leader's first comparison of whole states has ended, was not needed, or has taken too long.
func (l *Leader) FirstComparisonIsOver() bool { return l.firstIsOver.Load() }

func (l *Leader) endFirstComparison() {
	l.firstIsOver.Store(true)
	l.Comparer.newVerdict.Notify()
}

// Run makes every replica hash its state whenever one needs that, and raises the cell's version once all agree.
// It returns when ctx ends.
func (l *Leader) Run(ctx context.Context) {
	giveUpWaiting := time.AfterFunc(firstComparisonWait, l.endFirstComparison)
	defer giveUpWaiting.Stop()
	var rest time.Duration
	for wait.Sleep(ctx, rest) {
		rest = checkInterval
		if l.shouldCompareStates(l.Members.Healths(ctx)) {
			began := time.Now()
			l.compareStates(ctx)
			rest += restFactor * time.Since(began)
		}
		l.endFirstComparison()
		if l.Comparer.replica.CellVersion() < state.LatestVersion {
			_ = l.raiseVersion(ctx, isUncompared) // The next round tries again.
		}
	}
}

// isUncompared is false of a cell's only member, which has nobody to differ from.
func isUncompared(h membership.Health) bool {
	return !h.Report.StateCompared && len(h.Report.Members) != 1
}

func (l *Leader) shouldCompareStates(healths []membership.Health) bool {
	running := slices.DeleteFunc(slices.Clone(healths), func(h membership.Health) bool {
		return h.Failure != "" || h.Report.Catching
	})
	isDisputed := slices.ContainsFunc(running, func(h membership.Health) bool { return h.Report.Fork == peer.NoMajority })
	isUpgrade := commonVersion(running) > l.Comparer.replica.CellVersion()
	switch {
	case commonVersion(running) == state.Version1:
		return false // The first release would not act on a comparison.
	case 2*len(running) <= len(healths):
		return false
	case isDisputed:
		return true
	case !isUpgrade && l.Dir.BytesOnDisk(datadir.StateFile) > smallStateBytes:
		return false
	default:
		return slices.ContainsFunc(running, isUncompared)
	}
}

// compareStates returns once this node has its verdict. The others reach theirs by themselves.
//
// JudgeCheckpoints will judge the same checkpoint, which is harmless. The leader cannot just wait for that,
// since it may be held up by a slow audit of an earlier checkpoint, or skip this one.
func (l *Leader) compareStates(ctx context.Context) {
	outcome, err := l.Propose(ctx, &command.Checkpoint{HashOnly: true})
	if err == nil {
		l.Comparer.judgeCheckpoint(ctx, outcome.Checkpoint)
	}
}

// RaiseVersionUncompared raises the cell's version without waiting for a comparison of states.
// That is right only if there is no state yet, or no other member.
func (l *Leader) RaiseVersionUncompared(ctx context.Context) error {
	return l.raiseVersion(ctx, func(membership.Health) bool { return false })
}

// raiseVersion moves the cell to the highest version that all members can follow, unless one of them is not ready.
// No member is added meanwhile.
func (l *Leader) raiseVersion(ctx context.Context, isNotReady func(membership.Health) bool) error {
	return l.Members.Exclusively(ctx, func(healths []membership.Health) error {
		common := commonVersion(healths)
		if common <= l.Comparer.replica.CellVersion() || slices.ContainsFunc(healths, isNotReady) {
			return nil
		}
		if _, err := l.Propose(ctx, &command.RaiseVersion{To: common}); err != nil {
			return fmt.Errorf("raising the cell's version: %w", err)
		}
		l.Log.Info("raised the cell's version, so no member can go back to an earlier release", "cellVersion", common)
		return nil
	})
}

// commonVersion is the highest version that all members can follow.
// One that does not answer counts as version 1, since it may have been rolled back.
func commonVersion(healths []membership.Health) int {
	common := state.LatestVersion
	for i := range healths {
		common = min(common, healths[i].LatestVersion())
	}
	return common
}
