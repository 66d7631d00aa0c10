package attention

import (
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"tiffin/cell/peer"
	"tiffin/httpd/api"
)

const (
	lowDiskPercent        = 20
	almostFullDiskPercent = 5
	mostClockSkew         = 5 * time.Second
	// mostLagEntries is far more than a healthy follower is ever behind.
	mostLagEntries    = 1000
	certificateNotice = 21 * 24 * time.Hour
	forkNotice        = 24 * time.Hour
)

// AddCell looks at a cell's members. It reads only what the first release reports too, so that tiffin status
// can call it for a node that lists no concerns itself.
func (l *List) AddCell(cell *api.Cell, now time.Time) {
	isNew := looksNew(cell)
	objection := foundingObjection(cell)
	switch {
	case isNew && objection != "":
		l.add(foundingRefused, "", "no node that answers has any data, and they will not found a new city: %s", objection)
		l.add(noLeader, "", "it has no leader, so it takes no orders")
	case isNew:
		l.add(noLeader, "", "it has no leader, and no node that answers has any data yet; "+
			"a new cell waits for all its nodes before its first election")
	case cell.Leader == "":
		l.add(noLeader, "", "it has no leader, so it takes no orders, and its figures may be stale")
	case cell.FailuresTolerable < 1 && len(cell.Members) > 1: // A cell of one never has a node to spare.
		l.add(noNodeToSpare, "", "it stops if it loses one more node")
	}
	if count := len(cell.Members); count > 0 && count%2 == 0 {
		l.add(evenMembers, "", "it has %d members, and can lose no more than with one fewer", count)
	}
	if cell.PaymentsPaused {
		l.add(paymentsPaused, "", "payments are paused until tiffin reconcile --adopt has run")
	}
	if cell.OrdersPaused {
		l.add(cityPaused, "", "an operator has paused its orders")
	}
	if count := cell.Backlog.OrdersSetAside; count > 0 {
		l.add(ordersSetAside, "", "orders that Tiffin failed on have been set aside: %d", count)
	}
	if !isNew {
		l.addUpgrade(cell)
	}
	for i := range cell.Members {
		node := &cell.Members[i]
		if node.Failure != "" {
			l.add(nodeDown, node.ID, "%s is down: %s", node.ID, node.Failure)
			continue
		}
		l.addReplica(node, isNew, now)
		l.addHost(node, now)
	}
}

// AddSilence lists a city of which no node answers.
func (l *List) AddSilence() { l.add(noLeader, "", "no node answers") }

// looksNew tells whether the cell has yet to hold its first election, as far as the nodes that answer know.
func looksNew(cell *api.Cell) bool {
	// A node writes the first entry of its log, which lists the members, by itself.
	hasHistory := func(node api.Node) bool { return node.AppliedIndex > 1 }
	return cell.Leader == "" && !slices.ContainsFunc(cell.Members, hasHistory)
}

// foundingObjection returns the reason why empty nodes wait, without the advice that follows it.
func foundingObjection(cell *api.Cell) string {
	for i := range cell.Members {
		if reason, _, _ := strings.Cut(cell.Members[i].FoundingObjection, ". "); reason != "" {
			return reason
		}
	}
	return ""
}

func (l *List) addUpgrade(cell *api.Cell) {
	upgraded := 0
	releases := map[string]bool{}
	for i := range cell.Members {
		node := &cell.Members[i]
		if node.LatestCellVersion > cell.CellVersion {
			upgraded++
		}
		if node.Failure == "" {
			releases[node.Release] = true
		}
	}
	switch {
	case upgraded > 0 && upgraded == len(cell.Members):
		l.add(upgradeUnfinished, "",
			"all its nodes have been upgraded, so it leaves version %d for good once their states have been compared", cell.CellVersion)
	case upgraded > 0:
		l.add(upgradeUnfinished, "", "%d of its %d nodes have been upgraded; it can go back until all have", upgraded, len(cell.Members))
	case len(releases) > 1:
		l.add(upgradeUnfinished, "", "its nodes run %d different releases, which tiffin members shows", len(releases))
	}
}

func (l *List) addReplica(node *api.Node, isNewCell bool, now time.Time) {
	switch {
	case node.Role == "stuck":
		l.add(diskStuck, node.ID, "%s is waiting for its disk", node.ID)
	case node.Role == "joining" && !isNewCell:
		l.add(nodeJoining, node.ID, "%s is catching up, and has no vote yet", node.ID)
	case node.LagEntries > mostLagEntries:
		l.add(nodeLagging, node.ID, "%s is %d entries of the log behind", node.ID, node.LagEntries)
	}
	if node.Fork == string(peer.NoMajority) {
		l.add(noMajority, "", "%s differs from a peer with no majority, so no order is taken and no money moves", node.ID)
	}
	if now.Sub(node.LastForkAt) < forkNotice {
		l.add(replicaForked, node.ID, "%s differed from the majority at %s, and was refilled; its old state was kept as state.db.forked",
			node.ID, node.LastForkAt.Format(time.RFC3339))
	}
	if node.ProviderError != "" {
		l.add(providerRejects, "", "the payment provider rejects %s's requests; at %s, %s",
			node.ID, node.ProviderErrorAt.Format(time.RFC3339), node.ProviderError)
	}
}

func (l *List) addHost(node *api.Node, now time.Time) {
	l.addDisk(node)
	skew := time.Duration(node.ClockSkewSeconds * float64(time.Second))
	if skew.Abs() > mostClockSkew {
		l.add(clockWrong, node.ID, "%s's clock is %s the cell's", node.ID, describeSkew(skew))
	}
	if expiresSoon(node.CertificateExpiresAt, now) {
		l.add(certificateExpiring, node.ID, "%s's certificate ends on %s", node.ID, node.CertificateExpiresAt.Format(time.DateOnly))
	}
}

func describeSkew(skew time.Duration) string {
	amount := skew.Abs().Round(time.Second).String()
	if skew < 0 {
		return amount + " behind"
	}
	return amount + " ahead of"
}

func (l *List) addDisk(node *api.Node) {
	if node.DiskBytes == 0 { // it could not be measured
		return
	}
	free, percent := humanize.IBytes(node.DiskFreeBytes), 100*node.DiskFreeBytes/node.DiskBytes
	switch {
	case percent < almostFullDiskPercent:
		l.add(diskAlmostFull, node.ID, "%s's disk is almost full, with %s (%d%%) free", node.ID, free, percent)
	case percent < lowDiskPercent:
		l.add(diskLow, node.ID, "%s's disk is low, with %s (%d%%) free", node.ID, free, percent)
	case node.DiskFreeBytes < uint64(node.StateBytes):
		l.add(diskLow, node.ID, "%s's disk has %s free, which is too little for the copy of its state that a repair makes", node.ID, free)
	}
}

func expiresSoon(at, now time.Time) bool { return !at.IsZero() && at.Sub(now) < certificateNotice }
