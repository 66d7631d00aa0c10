package repair

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/raft"
	bolterrors "go.etcd.io/bbolt/errors"

	"tiffin/cell/datadir"
	"tiffin/cell/disk"
	"tiffin/cell/snapshots"
	"tiffin/configs"
	"tiffin/raftfsm"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/state"
)

// Survivor says how much a stopped node knows, so that an operator can choose the best one to recover from.
type Survivor struct {
	StateOf   logtime.Time `json:"stateOf"` // the time of the last entry in its log
	Term      uint64       `json:"term"`
	LastIndex uint64       `json:"lastIndex"`
	// Tail is how many entries its state file lacked. The last few may never have been committed.
	Tail uint64 `json:"tail"`
}

// Recover makes a stopped node a cell of one, with all that its log has, unless confirm returns an error.
// The node's old files are kept.
func Recover(config configs.Node, progress Progress, confirm func(Survivor) error) (*NewCell, error) {
	// Holding the log open keeps the node from starting meanwhile.
	logs, err := disk.OpenLog(disk.LogOptions{Path: filepath.Join(config.DataDir, datadir.LogFile), ReadOnly: true})
	if errors.Is(err, bolterrors.ErrTimeout) {
		err = fmt.Errorf("%s is in use by another process", config.DataDir)
	}
	if err != nil {
		return nil, fmt.Errorf("%w; recovering needs the files of a node that has been stopped", err)
	}
	defer logs.Close()

	return inStaging(config, func(staging string) (*NewCell, error) {
		stagedState := filepath.Join(staging, datadir.StateFile)
		if err := copyFile(stagedState, filepath.Join(config.DataDir, datadir.StateFile), progress); err != nil {
			return nil, err
		}
		survivor, err := applyTail(config, stagedState, logs, progress)
		if err != nil {
			return nil, err
		}
		if err := confirm(survivor); err != nil {
			return nil, err
		}
		const fromBackup = false
		made, err := makeCellOfOne(context.Background(), config, staging, fromBackup, progress)
		if err != nil {
			return nil, err
		}
		if err := carryOverErasures(logs, staging); err != nil {
			return nil, err
		}
		made.OldFiles, err = os.MkdirTemp(config.DataDir, datadir.BeforePrefix+time.Now().UTC().Format("20060102-150405")+"-")
		if err != nil {
			return nil, err
		}
		if err := moveOut(config.DataDir, made.OldFiles); err != nil {
			return nil, err
		}
		return made, moveIn(staging, config.DataDir)
	})
}

func copyFile(to, from string, progress Progress) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	size, _ := source.Seek(0, io.SeekEnd)
	target, err := createNew(to)
	if err != nil {
		return err
	}
	const pieceBytes = 16 << 20
	for done := int64(0); done < size && err == nil; done += pieceBytes {
		_, err = io.Copy(target, io.NewSectionReader(source, done, pieceBytes))
		progress("Copying", min(done+pieceBytes, size), size)
	}
	return errors.Join(err, target.Close())
}

// applyTail applies to a state file the entries of the log that it lacks, whether or not they were committed.
func applyTail(config configs.Node, statePath string, logs *disk.Log, progress Progress) (survivor Survivor, err error) {
	var halted error
	fsm, err := raftfsm.Open(raftfsm.Options{
		Path:   statePath,
		Log:    slog.New(slog.DiscardHandler),
		OnHalt: func(cause error) { halted = cause },
	})
	if err != nil {
		return survivor, err
	}
	defer func() { err = errors.Join(err, fsm.Close()) }()
	markers, err := snapshots.Open(config.DataDir, hclog.NewNullLogger())
	if err != nil {
		return survivor, err
	}
	if err := markers.Verify(fsm); err != nil {
		return survivor, err
	}

	var applied uint64
	fsm.View(func(s *state.View) { applied = s.Applied() })
	first, _ := logs.FirstIndex()
	survivor.LastIndex, _ = logs.LastIndex()
	survivor.Term, _ = logs.GetUint64(disk.TermKey)
	// The entries before the log's first are covered by the snapshot, which has been verified.
	for index := max(applied+1, first); index <= survivor.LastIndex && halted == nil; index++ {
		entry := new(raft.Log)
		if err := logs.GetLog(index, entry); err != nil {
			return survivor, err
		}
		fsm.Apply(entry)
		survivor.Tail++
		progress("Applying the log", int64(index-applied), int64(survivor.LastIndex-applied))
	}

	var city state.City
	fsm.View(func(s *state.View) {
		survivor.StateOf = s.Now()
		city = s.City()
	})
	if city.ID == "" {
		return survivor, fmt.Errorf("%s holds no city yet", config.DataDir)
	}
	return survivor, errors.Join(halted, datadir.CheckCity(city, config), fsm.Flush())
}
