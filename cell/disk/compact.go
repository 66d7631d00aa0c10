package disk

import (
	"errors"
	"fmt"
	"os"
	"syscall"
	"time"

	bolt "go.etcd.io/bbolt"
)

// CompactingSuffix ends the name of the copy that compacting makes.
const CompactingSuffix = ".compacting"

// Compact copies a bbolt file's records to a new file beside it. It then calls replace to put the new file
// in place, while the old one is still locked. It returns the sizes of both.
func Compact(path string, replace func(compacted string) error) (before, after int64, err error) {
	const bytesPerTransaction = 16 << 20
	old, err := os.Stat(path)
	if err != nil {
		return 0, 0, err
	}
	source, err := bolt.Open(path, 0o600, &bolt.Options{ReadOnly: true, Timeout: time.Second})
	if err != nil {
		return 0, 0, fmt.Errorf("opening %s: %w", path, err)
	}
	defer source.Close()
	compacted := path + CompactingSuffix
	_ = os.Remove(compacted) // a run that was cut short may have left it
	defer os.Remove(compacted)
	target, err := bolt.Open(compacted, 0o600, nil)
	if err != nil {
		return 0, 0, err
	}
	owner := old.Sys().(*syscall.Stat_t)
	err = guarded(func() error { return bolt.Compact(target, source, bytesPerTransaction) })
	err = errors.Join(err, target.Close(), os.Chown(compacted, int(owner.Uid), int(owner.Gid)))
	if err != nil {
		return 0, 0, fmt.Errorf("compacting %s: %w", path, err)
	}
	fresh, err := os.Stat(compacted)
	if err != nil {
		return 0, 0, err
	}
	return old.Size(), fresh.Size(), replace(compacted)
}

// CheckLog checks a log that no node has open, as a node would when it starts.
func CheckLog(path string) error {
	log, err := OpenLog(LogOptions{Path: path, ReadOnly: true})
	if err != nil {
		return err
	}
	return log.Close()
}

// Protect gives a compacted log the note against which its next opening checks it.
func Protect(path string) error {
	log, err := OpenLog(LogOptions{Path: path})
	if err != nil {
		return err
	}
	return log.Close()
}
