package cell

import (
	"errors"
	"path/filepath"

	"tiffin/cell/disk"
	"tiffin/raftfsm"
	"tiffin/raftfsm/store"
)

// Compacted is the bytes of a node's files.
type Compacted struct {
	Before int64 `json:"bytesBefore"`
	After  int64 `json:"bytesAfter"`
}

// Compact rewrites a stopped node's files without their free pages, and so without whatever was deleted from them.
func Compact(dataDir string, progress Progress) (sizes Compacted, err error) {
	// Copying a damaged record would be harmless, but a damaged tree could lose some.
	progress("Checking", 0, -1)
	if err := raftfsm.ReadFile(filepath.Join(dataDir, stateFile), func(s *raftfsm.State) { s.Hash() }); err != nil {
		return sizes, errors.Join(err, errors.New("compacting needs the sound files of a node that has been stopped"))
	}
	for _, name := range []string{stateFile, logFile} {
		progress("Compacting "+name, 0, -1)
		path := filepath.Join(dataDir, name)
		before, after, err := disk.Compact(path, func(compacted string) error { return store.Replace(path, compacted) })
		if err != nil {
			return sizes, err
		}
		sizes.Before, sizes.After = sizes.Before+before, sizes.After+after
	}
	return sizes, nil
}
