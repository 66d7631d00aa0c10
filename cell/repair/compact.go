package repair

import (
	"errors"
	"path/filepath"

	"tiffin/cell/datadir"
	"tiffin/cell/disk"
	"tiffin/raftfsm"
	"tiffin/raftfsm/state"
	"tiffin/raftfsm/store"
)

// Compacted is the total size of a node's files, before and after [Compact].
type Compacted struct {
	Before int64 `json:"bytesBefore"`
	After  int64 `json:"bytesAfter"`
}

// Compact rewrites a stopped node's files without their free pages, and so without whatever was deleted from them.
func Compact(dataDir string, progress Progress) (sizes Compacted, err error) {
	// Copying a damaged record would be harmless, but a damaged tree could lose some.
	progress("Checking", 0, -1)
	if err := raftfsm.ReadFile(filepath.Join(dataDir, datadir.StateFile), func(s *state.View) { s.Hash() }); err != nil {
		return sizes, errors.Join(err, errors.New("compacting needs the sound files of a node that has been stopped"))
	}
	if err := disk.CheckLog(filepath.Join(dataDir, datadir.LogFile)); err != nil {
		return sizes, err
	}
	for _, name := range []string{datadir.StateFile, datadir.LogFile} {
		progress("Compacting "+name, 0, -1)
		path := filepath.Join(dataDir, name)
		before, after, err := disk.Compact(path, func(compacted string) error {
			if name == datadir.LogFile {
				if err := disk.Protect(compacted); err != nil {
					return err
				}
			}
			return store.Replace(path, compacted)
		})
		if err != nil {
			return sizes, err
		}
		sizes.Before += before
		sizes.After += after
	}
	return sizes, nil
}
