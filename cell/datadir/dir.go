// Package datadir knows the files in a node's data_dir: their names, the room that they take, and whose they are.
//
// Start with [Dir]. owner.go marks a directory with its city, member and cell, so that no other node starts on it.
package datadir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"tiffin/cell/faults"
)

// The names in a data_dir.
const (
	LogFile      = "raft.db"
	StateFile    = "state.db"
	SnapshotsDir = "snapshots"

	// These two are state files that have been set aside for inspection.
	DamagedFile = StateFile + ".damaged"
	ForkedFile  = StateFile + ".forked"

	// StagingDir is where a restore or a recovery builds new files, before it moves them into place.
	StagingDir = "staging"
	// CheckDir is where a running node restores its backup, to check it.
	CheckDir = "backup-check"
)

// ErrRestart marks a failure after which a node has given up its state file. The next start replaces it unaided.
var ErrRestart = errors.New("this node starts again, to take the state of a peer")

// Dir is a node's data_dir.
type Dir struct {
	Path   string
	Faults *faults.Injector // may pretend that the disk is smaller; nil in production
}

// File is the path of a name in the directory.
func (d Dir) File(name string) string { return filepath.Join(d.Path, name) }

// Space returns the free bytes and the size of the directory's file system, or zeros if they are unknown.
func (d Dir) Space() (free, size int64) {
	if pretended := d.Faults.DiskBytes(); pretended != 0 {
		free = pretended
		entries, _ := os.ReadDir(d.Path)
		for _, entry := range entries {
			free -= d.BytesOnDisk(entry.Name())
		}
		return max(free, 0), pretended
	}
	var disk syscall.Statfs_t
	if syscall.Statfs(d.Path, &disk) != nil {
		return 0, 0
	}
	blockBytes := int64(disk.Bsize) //nolint:unconvert // the type differs by system
	return int64(disk.Bavail) * blockBytes, int64(disk.Blocks) * blockBytes
}

// BytesOnDisk is what deleting a file would free. bbolt's files have holes, so this is not their size.
func (d Dir) BytesOnDisk(name string) int64 {
	const blockBytes = 512
	var file syscall.Stat_t
	if syscall.Stat(d.File(name), &file) != nil {
		return 0
	}
	return file.Blocks * blockBytes
}

// CheckFiles fails if a file was deleted under a running node, whose writes would then last only as long as its process.
func (d Dir) CheckFiles() error {
	for _, name := range []string{LogFile, StateFile, SnapshotsDir} {
		if _, err := os.Stat(d.File(name)); errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%s was deleted while the node ran", d.File(name))
		}
	}
	return nil
}

// SetDamagedStateAside renames the state file, so that the next start replaces it.
// It returns the cause with what has been done about it.
func (d Dir) SetDamagedStateAside(cause error) error {
	aside := d.File(DamagedFile)
	if err := os.Rename(d.File(StateFile), aside); err != nil {
		return errors.Join(cause, err)
	}
	return fmt.Errorf("%w; it is now %s, and a start rebuilds it from the log or a peer", cause, aside)
}
