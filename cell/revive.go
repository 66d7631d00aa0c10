package cell

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/hashicorp/raft"

	"tiffin/cell/backup"
	"tiffin/cell/disk"
	"tiffin/configs"
	"tiffin/raftfsm"
	"tiffin/raftfsm/audit"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/store"
)

// Restoring and recovering both make a new cell of one, in a directory beside the node's files, and move it into place last.
const stagingDir = "staging"

// Progress is told of a step, and of how much of it is done.
type Progress func(step string, done, total int64)

// Revived is a new cell of one.
type Revived struct {
	StateOf    logtime.Time `json:"stateOf"`
	Orders     int          `json:"orders"`
	LiveOrders int          `json:"liveOrders"`
	OldFiles   string       `json:"oldFiles,omitempty"`
}

// Restore fills an empty data_dir from a backup, once all of that has been checked.
func Restore(config configs.Node, from io.Reader, progress Progress) (*Revived, error) {
	entries, err := os.ReadDir(config.DataDir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if i := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return e.Name() != stagingDir && e.Name() != "lost+found" }); i >= 0 {
		return nil, fmt.Errorf("%s is not empty (it has %s), and a restore overwrites nothing; stop the node and move its files away first", config.DataDir, entries[i].Name())
	}
	return inStaging(config, func(staging string) (*Revived, error) {
		err := backup.Unpack(from, filepath.Join(staging, stateFile), func(m backup.Manifest) error {
			if theirs, ours := describe(raftfsm.City{ID: m.City, Number: m.CityNumber, Currency: m.Currency}), describe(cityOf(config)); theirs != ours {
				return fmt.Errorf("it is of the city %s, and this node of %s", theirs, ours)
			}
			return nil
		}, func(done, total int64) { progress("Unpacking", done, total) })
		if err != nil {
			return nil, fmt.Errorf("the backup cannot be used: %w", err)
		}
		revived, err := revive(config, staging, true, progress)
		if err == nil {
			err = moveFiles(staging, config.DataDir, stateFile, "snapshots", logFile)
		}
		return revived, err
	})
}

func inStaging(config configs.Node, work func(staging string) (*Revived, error)) (*Revived, error) {
	staging := filepath.Join(config.DataDir, stagingDir)
	if err := errors.Join(os.RemoveAll(staging), os.MkdirAll(staging, 0o700)); err != nil {
		return nil, err
	}
	revived, err := work(staging)
	return revived, errors.Join(err, os.RemoveAll(staging))
}

// moveFiles is given the log last or first, since a node does not start on files without one.
func moveFiles(from, to string, names ...string) error {
	for _, name := range names {
		if err := store.Replace(filepath.Join(to, name), filepath.Join(from, name)); err != nil {
			return err
		}
	}
	return nil
}

// revive examines the state file in dir, and gives it the log and the snapshot of a cell of one.
func revive(config configs.Node, dir string, fromBackup bool, progress Progress) (revived *Revived, err error) {
	progress("Examining", 0, -1)
	report, err := AuditFile(filepath.Join(dir, stateFile))
	if err == nil && report.Violations > 0 {
		err = describeViolation(report)
	}
	if err != nil {
		return nil, err
	}
	fsm, err := raftfsm.Open(raftfsm.Options{Path: filepath.Join(dir, stateFile), Log: slog.New(slog.DiscardHandler)})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, fsm.Close()) }()
	revived = &Revived{Orders: report.Orders, LiveOrders: report.LiveOrders}
	fsm.View(func(s *raftfsm.State) { revived.StateOf = s.Now() })
	if err := fsm.Revive(rand.Text(), logtime.Of(time.Now()), fromBackup); err != nil {
		return nil, err
	}
	return revived, found(config, []configs.Member{config.Self()}, dir, fsm)
}

// Found fills a new data_dir with a copy of a closed state file. Members that are all given the same one start as a cell.
func Found(config configs.Node, statePath string) error {
	state, err := os.Open(statePath)
	if err != nil {
		return err
	}
	defer state.Close()
	if err := os.MkdirAll(config.DataDir, 0o700); err != nil {
		return err
	}
	copied, err := os.OpenFile(filepath.Join(config.DataDir, stateFile), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, state)
	if err = errors.Join(err, copied.Sync(), copied.Close()); err != nil {
		return err
	}
	fsm, err := raftfsm.Open(raftfsm.Options{Path: copied.Name(), Log: slog.New(slog.DiscardHandler)})
	if err != nil {
		return err
	}
	return errors.Join(found(config, config.Members, config.DataDir, fsm), fsm.Close())
}

func describeViolation(report audit.Report) error {
	return fmt.Errorf("the state breaks %d invariants, the first being %s: %s", report.Violations, report.Listed[0].Invariant, report.Listed[0].Detail)
}

// found has the log go on from the state's last entry, or the state machine would skip the new ones.
func found(config configs.Node, members []configs.Member, dir string, fsm *raftfsm.FSM) error {
	const term = 2 // Raft's first is for bootstrapping
	var applied uint64
	fsm.View(func(s *raftfsm.State) { applied = s.Applied() })
	snapshots, err := openSnapshots(dir, fsm, raftLogger(slog.New(slog.DiscardHandler)))
	if err != nil {
		return err
	}
	_, encoder := raft.NewInmemTransport("")
	sink, err := snapshots.Create(raft.SnapshotVersionMax, applied, term, membership(members), applied, encoder)
	if err != nil {
		return err
	}
	marker, _ := fsm.Snapshot() // which cannot fail
	if err := errors.Join(marker.Persist(sink), sink.Close()); err != nil {
		return err
	}
	logs, err := disk.OpenLog(disk.LogOptions{Path: filepath.Join(dir, logFile), BeforeWrite: func() error { return nil }})
	if err != nil {
		return err
	}
	return errors.Join(logs.SetUint64(disk.TermKey, term), claimLog(logs, config), snapshots.alignLog(logs), logs.Close())
}
