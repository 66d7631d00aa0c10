package repair

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/raft"

	"tiffin/cell/datadir"
	"tiffin/cell/disk"
	"tiffin/cell/peer"
	"tiffin/cell/snapshots"
	"tiffin/configs"
	"tiffin/raftfsm"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/state"
	"tiffin/raftfsm/store"
)

// Restoring and recovering both make a new cell of one in a staging directory, and move it into place last.

// Progress is told of a step, and of how much of it is done. The total is -1 if it is unknown.
type Progress func(step string, done, total int64)

// NewCell describes the cell of one that [Restore] or [Recover] has made.
type NewCell struct {
	StateOf    logtime.Time `json:"stateOf"`
	Orders     int          `json:"orders"`
	LiveOrders int          `json:"liveOrders"`
	OldFiles   string       `json:"oldFiles,omitempty"`
	Warnings   []string     `json:"warnings,omitempty"`
	// ErasuresRepeated counts the erasures that came after the state, and have been made in it again.
	ErasuresRepeated int `json:"erasuresRepeated,omitzero"`

	faults []string // of the backup store
}

func (c *NewCell) noteFaults(faults []string) {
	c.faults = append(c.faults, faults...)
	c.Warnings = append(c.Warnings, faults...)
}

// inStaging calls work with an empty staging directory, which it removes afterwards.
func inStaging(config configs.Node, work func(staging string) (*NewCell, error)) (*NewCell, error) {
	staging := filepath.Join(config.DataDir, datadir.StagingDir)
	if err := errors.Join(os.RemoveAll(staging), os.MkdirAll(staging, 0o700)); err != nil {
		return nil, err
	}
	made, err := work(staging)
	return made, errors.Join(err, os.RemoveAll(staging))
}

// moveIn moves the log last, and moveOut moves it first. A node does not start on files
// without a log, so it cannot start on what a crash has left half moved.
func moveIn(from, dataDir string) error {
	return moveFiles(from, dataDir, datadir.StateFile, datadir.SnapshotsDir, datadir.LogFile)
}

func moveOut(dataDir, to string) error {
	return moveFiles(dataDir, to, datadir.LogFile, datadir.SnapshotsDir, datadir.StateFile)
}

func moveFiles(from, to string, names ...string) error {
	for _, name := range names {
		if err := store.Replace(filepath.Join(to, name), filepath.Join(from, name)); err != nil {
			return err
		}
	}
	return nil
}

// makeCellOfOne audits the state file in dir, gives it a new origin, and adds the log and the snapshot of a cell of one.
func makeCellOfOne(ctx context.Context, config configs.Node, dir string, fromBackup bool, progress Progress) (made *NewCell, err error) {
	progress("Examining", 0, -1)
	statePath := filepath.Join(dir, datadir.StateFile)
	report, err := AuditFile(statePath)
	if err != nil {
		return nil, err
	}
	if report.Violations > 0 {
		first := report.Listed[0]
		return nil, fmt.Errorf("the state breaks %d invariants, the first being %s: %s",
			report.Violations, first.Invariant, first.Detail)
	}
	fsm, err := raftfsm.Open(raftfsm.Options{Path: statePath, Log: slog.New(slog.DiscardHandler)})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, fsm.Close()) }()
	made = &NewCell{Orders: report.Orders, LiveOrders: report.LiveOrders}
	fsm.View(func(s *state.View) { made.StateOf = s.Now() })
	if err := fsm.Revive(rand.Text(), logtime.Of(time.Now()), fromBackup); err != nil {
		return nil, err
	}
	if err := eraseAgain(ctx, config, fsm, fromBackup, made); err != nil {
		return nil, err
	}
	return made, writeRaftFiles(config, []configs.Member{config.Self()}, dir, fsm)
}

// Seed fills a new data_dir with a copy of a closed state file. Members that are all given the same file start as a cell.
func Seed(config configs.Node, statePath string) error {
	source, err := os.Open(statePath)
	if err != nil {
		return err
	}
	defer source.Close()
	if err := os.MkdirAll(config.DataDir, 0o700); err != nil {
		return err
	}
	copied, err := createNew(filepath.Join(config.DataDir, datadir.StateFile))
	if err != nil {
		return err
	}
	_, copyErr := io.Copy(copied, source)
	if err := errors.Join(copyErr, copied.Sync(), copied.Close()); err != nil {
		return err
	}
	fsm, err := raftfsm.Open(raftfsm.Options{Path: copied.Name(), Log: slog.New(slog.DiscardHandler)})
	if err != nil {
		return err
	}
	return errors.Join(writeRaftFiles(config, config.Members, config.DataDir, fsm), fsm.Close())
}

// createNew fails if the file exists.
func createNew(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
}

// writeRaftFiles makes a snapshot and a log that go on from the state's last entry.
// If the log began at 1, the state machine would skip its entries.
func writeRaftFiles(config configs.Node, members []configs.Member, dir string, fsm *raftfsm.FSM) error {
	const term = 2 // Raft's first term is for bootstrapping.
	var applied uint64
	fsm.View(func(s *state.View) { applied = s.Applied() })
	markers, err := snapshots.Open(dir, hclog.NewNullLogger())
	if err != nil {
		return err
	}
	_, addressEncoder := raft.NewInmemTransport("")
	sink, err := markers.Create(raft.SnapshotVersionMax, applied, term, peer.Configuration(members), applied, addressEncoder)
	if err != nil {
		return err
	}
	marker, _ := fsm.Snapshot() // This cannot fail.
	if err := errors.Join(marker.Persist(sink), sink.Close()); err != nil {
		return err
	}
	logs, err := disk.OpenLog(disk.LogOptions{
		Path:        filepath.Join(dir, datadir.LogFile),
		BeforeWrite: func() error { return nil },
	})
	if err != nil {
		return err
	}
	return errors.Join(
		logs.SetUint64(disk.TermKey, term),
		datadir.Claim(logs, config),
		markers.AlignLog(logs),
		logs.Close(),
	)
}
