package cell

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/hashicorp/raft"
	bolterrors "go.etcd.io/bbolt/errors"

	"tiffin/cell/disk"
	"tiffin/configs"
	"tiffin/raftfsm"
	"tiffin/raftfsm/logtime"
)

// Survivor is what a stopped node knows.
type Survivor struct {
	StateOf   logtime.Time `json:"stateOf"` // the time of the last entry in its log
	Term      uint64       `json:"term"`
	LastIndex uint64       `json:"lastIndex"`
	// Tail is the entries that its state file lacked. The last few may never have been committed.
	Tail uint64 `json:"tail"`
}

// Recover makes a stopped node a cell of one, with all that its log has, if agree says so. Its old files are kept.
func Recover(config configs.Node, progress Progress, agree func(Survivor) error) (*Revived, error) {
	// Holding the log keeps the node from starting meanwhile.
	logs, err := disk.OpenLog(disk.LogOptions{Path: filepath.Join(config.DataDir, logFile), ReadOnly: true})
	if errors.Is(err, bolterrors.ErrTimeout) {
		err = fmt.Errorf("%s is in use by another process", config.DataDir)
	}
	if err != nil {
		return nil, fmt.Errorf("%w; recovering needs the files of a node that has been stopped", err)
	}
	defer logs.Close()
	return inStaging(config, func(staging string) (*Revived, error) {
		if err := copyFile(filepath.Join(staging, stateFile), filepath.Join(config.DataDir, stateFile), progress); err != nil {
			return nil, err
		}
		survivor, err := applyTail(config, staging, logs, progress)
		if err == nil {
			err = agree(survivor)
		}
		if err != nil {
			return nil, err
		}
		revived, err := revive(config, staging, false, progress)
		if err != nil {
			return nil, err
		}
		if revived.OldFiles, err = os.MkdirTemp(config.DataDir, "before-"+time.Now().UTC().Format("20060102-150405")+"-"); err != nil {
			return nil, err
		}
		if err := moveFiles(config.DataDir, revived.OldFiles, logFile, "snapshots", stateFile); err != nil {
			return nil, err
		}
		return revived, moveFiles(staging, config.DataDir, stateFile, "snapshots", logFile)
	})
}

func copyFile(to, from string, progress Progress) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	size, _ := source.Seek(0, io.SeekEnd)
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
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

func applyTail(config configs.Node, staging string, logs *disk.Log, progress Progress) (survivor Survivor, err error) {
	quiet := slog.New(slog.DiscardHandler)
	var halted error
	fsm, err := raftfsm.Open(raftfsm.Options{Path: filepath.Join(staging, stateFile), Log: quiet, OnHalt: func(cause error) { halted = cause }})
	if err != nil {
		return survivor, err
	}
	defer func() { err = errors.Join(err, fsm.Close()) }()
	snapshots, err := openSnapshots(config.DataDir, fsm, raftLogger(quiet))
	if err == nil {
		err = snapshots.vouch()
	}
	if err != nil {
		return survivor, err
	}
	var applied uint64
	fsm.View(func(s *raftfsm.State) { applied = s.Applied() })
	first, _ := logs.FirstIndex()
	survivor.LastIndex, _ = logs.LastIndex()
	survivor.Term, _ = logs.GetUint64(disk.TermKey)
	// What the log lacks before its start is covered by the snapshot, which has been vouched for.
	for index := max(applied+1, first); index <= survivor.LastIndex && halted == nil; index++ {
		entry := new(raft.Log)
		if err := logs.GetLog(index, entry); err != nil {
			return survivor, err
		}
		fsm.Apply(entry)
		survivor.Tail++
		progress("Applying the log", int64(index-applied), int64(survivor.LastIndex-applied))
	}
	var city raftfsm.City
	if fsm.View(func(s *raftfsm.State) { survivor.StateOf, city = s.Now(), s.City() }); city.ID == "" {
		return survivor, fmt.Errorf("%s holds no city yet", config.DataDir)
	}
	return survivor, errors.Join(halted, checkCity(describe(city), config), fsm.Flush())
}
