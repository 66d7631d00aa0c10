// Package faults lets a tester break a node from outside, by writing a file that its
// config names. Without that setting there is no Injector, and nothing here runs.
package faults

import (
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/go-json-experiment/json"

	"tiffin/raftfsm"
)

// The crash points that the cell adds to the state machine's.
const (
	AfterCommit       raftfsm.Point = "after-commit"        // a write is applied, and nobody has been told
	AfterProviderCall raftfsm.Point = "after-provider-call" // the provider has acted, and the log does not know
)

var points = []raftfsm.Point{
	raftfsm.BeforeFlush, raftfsm.AfterFlush, raftfsm.BeforeRestore, raftfsm.BeforeSwap, AfterCommit, AfterProviderCall,
}

// What can be wrong with the disk.
const (
	DiskFull  = "full"
	DiskStuck = "stuck"
)

// Crashed starts the last line that a node prints when it crashes where it was told to.
const Crashed = "crashed on purpose at "

const rereadAfter = 20 * time.Millisecond

// Settings is the file's content, as JSON. No file means no faults.
type Settings struct {
	ClockSkewSeconds int64         `json:"clockSkewSeconds,omitzero"`
	CrashAt          raftfsm.Point `json:"crashAt,omitempty"`
	Disk             string        `json:"disk,omitempty"`
	// DiskBytes is the size that the node assumes for data_dir's disk, when it asks how much room is left.
	DiskBytes int64 `json:"diskBytes,omitzero"`
	// Diverge has the node's next apply write one stray record, each time that it changes to a number other than 0.
	Diverge int `json:"diverge,omitzero"`
}

// Injector follows one file. A nil Injector injects nothing.
type Injector struct {
	path string
	log  *slog.Logger

	mu          sync.Mutex
	settings    Settings
	readAt      time.Time
	lastWarning string       // the last error that was logged
	diverged    atomic.Int64 // the last value of Diverge that has been acted on
}

// New returns nil if path is empty.
func New(path string, log *slog.Logger) *Injector {
	if path == "" {
		return nil
	}
	log.Warn("this node takes faults from a file, which has no place in production", "file", path)
	i := &Injector{path: path, log: log}
	i.diverged.Store(int64(i.current().Diverge)) // otherwise a node would diverge again at each start
	return i
}

func (i *Injector) current() Settings {
	if i == nil {
		return Settings{}
	}
	i.mu.Lock()
	defer i.mu.Unlock()
	if time.Since(i.readAt) >= rereadAfter {
		i.readAt = time.Now()
		if settings, err := read(i.path); err == nil {
			i.settings = settings
			i.lastWarning = ""
		} else if err.Error() != i.lastWarning {
			i.lastWarning = err.Error()
			i.log.Warn("the faults stay as they were", "file", i.path, "error", err)
		}
	}
	return i.settings
}

func read(path string) (settings Settings, err error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return settings, nil
	}
	if err == nil {
		err = json.Unmarshal(text, &settings, json.RejectUnknownMembers(true))
	}
	switch {
	case err != nil:
	case settings.CrashAt != "" && !slices.Contains(points, settings.CrashAt):
		err = fmt.Errorf("crashAt: must be one of %q", points)
	case settings.Disk != "" && settings.Disk != DiskFull && settings.Disk != DiskStuck:
		err = fmt.Errorf("disk: must be %q or %q", DiskFull, DiskStuck)
	}
	return settings, err
}

// Reach ends the process on the spot, as SIGKILL would, if this is the point to crash at.
func (i *Injector) Reach(point raftfsm.Point) {
	if i.current().CrashAt == point {
		fmt.Fprintln(os.Stderr, Crashed+string(point))
		os.Exit(1)
	}
}

// BeforeWrite waits while the disk is stuck, and fails while it is full.
func (i *Injector) BeforeWrite() error {
	for i.current().Disk == DiskStuck {
		time.Sleep(rereadAfter)
	}
	if i.current().Disk == DiskFull {
		return syscall.ENOSPC
	}
	return nil
}

// ClockSkew is what to add to the machine's wall clock.
func (i *Injector) ClockSkew() time.Duration {
	return time.Duration(i.current().ClockSkewSeconds) * time.Second
}

// DiskBytes is the size to assume for data_dir's disk, or 0 for its real size.
func (i *Injector) DiskBytes() int64 { return i.current().DiskBytes }

// Diverges tells whether this replica is to write what the others do not. It is true once for each change of Diverge.
func (i *Injector) Diverges() bool {
	wanted := int64(i.current().Diverge)
	previous := i.diverged.Swap(wanted)
	return wanted != 0 && wanted != previous
}
