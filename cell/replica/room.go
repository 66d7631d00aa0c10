package replica

import (
	"errors"
	"fmt"
	"os"

	"github.com/dustin/go-humanize"

	"tiffin/cell/datadir"
)

// makeRoom is called before a peer's state is written beside this node's. Any error ends the node.
func (r *Replica) makeRoom(stateBytes int64) error {
	// The file is written to as soon as it is opened, so it needs a little more.
	err := r.freeSpace(stateBytes + stateBytes/100)
	if err != nil {
		r.options.Fail(err)
	}
	return err
}

// freeSpace deletes the files that a peer's state makes needless, but only if that frees enough. The states
// that were set aside go first. The node's own goes last, since the node must then restart.
func (r *Replica) freeSpace(needed int64) error {
	dir := r.options.Dir
	free, size := dir.Space()
	if free >= needed || size == 0 {
		return nil
	}
	needless := []string{datadir.DamagedFile, datadir.ForkedFile}
	if r.Founded() {
		needless = append(needless, datadir.StateFile)
	}
	room := free
	for _, name := range needless {
		room += dir.BytesOnDisk(name)
	}
	if room < needed {
		return fmt.Errorf("the city's state does not fit in %s: it needs %s, "+
			"and there is room for %s even without this node's own; free %s more, and start the node again",
			dir.Path, bytesText(needed), bytesText(room), bytesText(needed-room))
	}

	for _, name := range needless {
		freed := dir.BytesOnDisk(name)
		if freed == 0 || free >= needed {
			continue
		}
		r.options.Log.Warn("deleting a state file to make room for a peer's",
			"file", dir.File(name), "needed", bytesText(needed), "free", bytesText(free))
		if name == datadir.StateFile {
			return r.deleteOwnState()
		}
		if err := os.Remove(dir.File(name)); err != nil {
			return err
		}
		free += freed
	}
	return nil
}

// deleteOwnState ends the node before it deletes the file, or the missing file would be reported as the cause.
func (r *Replica) deleteOwnState() error {
	dir := r.options.Dir
	cause := fmt.Errorf("there is no room for a second state in %s; %w", dir.Path, datadir.ErrRestart)
	r.options.Fail(cause)
	return errors.Join(cause, os.Remove(dir.File(datadir.StateFile)))
}

func bytesText(bytes int64) string { return humanize.IBytes(uint64(bytes)) }
