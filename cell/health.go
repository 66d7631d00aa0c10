package cell

import (
	"context"
	"fmt"
	"os"
	"sync"
	"syscall"
	"time"

	"tiffin/configs"
	"tiffin/raftfsm"
	"tiffin/raftfsm/refusal"
)

const (
	reportInterval = 250 * time.Millisecond
	// reportTimeout is within a router's attempt.
	reportTimeout = 700 * time.Millisecond
)

// Report is how a node is, in its own words.
type Report struct {
	ID, Release string
	Status
	Members       []Member
	Catching      bool // it started empty, and has yet to catch up
	HasBelonged   bool // its log has a cell's entries, whether or not it has applied them
	KnownCommands int

	DiskFreeBytes, DiskBytes uint64
	StateBytes               int64
	CertificateExpiresAt     time.Time
}

// Health is a member with its report, or with why it gave none.
type Health struct {
	Member
	Report  Report
	Failure string
}

func (h *Health) isSound() bool { return h.Failure == "" && !h.Report.Catching && !h.Report.DiskStuck }

// FailuresTolerable is how many more members may fail. Below 0 there is no majority.
func FailuresTolerable(healths []Health) int {
	voters, sound := 0, 0
	for i := range healths {
		if healths[i].Voter {
			if voters++; healths[i].isSound() {
				sound++
			}
		}
	}
	return sound - voters/2 - 1
}

// Report needs no leader.
func (n *Node) Report() Report {
	report := Report{
		ID: n.config.ID, Release: configs.Release(), Status: n.Status(), Members: n.readRoster(), Catching: n.consensus.newcomer.catching.Load(),
		HasBelonged: n.hasBelonged(), KnownCommands: raftfsm.KnownCommands(), CertificateExpiresAt: n.Identity().ExpiresAt(),
	}
	var disk syscall.Statfs_t
	if syscall.Statfs(n.config.DataDir, &disk) == nil {
		report.DiskFreeBytes, report.DiskBytes = disk.Bavail*uint64(disk.Bsize), disk.Blocks*uint64(disk.Bsize)
	}
	if file, err := os.Stat(n.file(stateFile)); err == nil {
		report.StateBytes = file.Size()
	}
	return report
}

// hasBelonged looks past the first entry, which a node writes by itself.
func (n *Node) hasBelonged() bool { return n.consensus.LastIndex() > 1 }

func (n *Node) askHealth(ctx context.Context, member Member) Health {
	if member.ID == n.config.ID {
		return Health{Member: member, Report: n.Report()}
	}
	ctx, cancel := context.WithTimeout(ctx, reportTimeout)
	defer cancel()
	report, peer := new(Report), n.peers.link(member.Member)
	err := peer.call(ctx, "Report", true, report)
	if err != nil && ctx.Err() == nil { // its connection may merely have been old
		report = new(Report)
		err = peer.call(ctx, "Report", true, report)
	}
	if err != nil {
		return Health{Member: member, Failure: err.Error()}
	}
	return Health{Member: member, Report: *report}
}

// Healths asks every member how it is.
func (n *Node) Healths(ctx context.Context) []Health {
	members := n.Members()
	healths := make([]Health, len(members))
	var asking sync.WaitGroup
	for i, member := range members {
		asking.Go(func() { healths[i] = n.askHealth(ctx, member) })
	}
	asking.Wait()
	return healths
}

// followReportsOf keeps a peer's last report, and ends this node if that is a leader's who has removed it.
func (n *Node) followReportsOf(ctx context.Context, peer *peerLink) {
	defer n.reports.Delete(peer.id)
	every(ctx, reportInterval, func() {
		// Before asking, or a report from before this node was added could pass for a later one.
		term, hasBelonged := n.consensus.CurrentTerm(), n.hasBelonged()
		asking, cancel := context.WithTimeout(ctx, peerTimeout)
		defer cancel()
		report := new(Report)
		if peer.call(asking, "Report", true, report) != nil {
			return
		}
		n.reports.Store(peer.id, report)
		if _, listed := findMember(report.Members, n.config.ID); !listed && report.Role == "leader" && report.Term >= term && hasBelonged {
			n.fail(fmt.Errorf("%s has been removed from its cell; stop it for good, or empty %s and add it again", n.config.ID, n.config.DataDir))
		}
	})
}

// checkAllKnow refuses a command that is newer than some member's release, which it would stop.
// One that has not been heard is taken to know only the first release's.
func (n *Node) checkAllKnow(commandNumber int) error {
	if commandNumber <= raftfsm.FirstReleaseCommands {
		return nil
	}
	for _, member := range n.others() {
		if report, heard := n.reports.Load(member.ID); !heard || report.(*Report).KnownCommands < commandNumber {
			return refusal.New(refusal.WrongState, "path: this waits until every node has been upgraded, and %s has not been, or has not been heard", member.ID)
		}
	}
	return nil
}
