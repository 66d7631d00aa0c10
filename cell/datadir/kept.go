package datadir

import (
	"os"
	"slices"
	"strings"

	"tiffin/cell/disk"
)

// BeforePrefix starts the name of a directory in which a recovery has kept the old files.
const BeforePrefix = "before-"

// KeptFiles names the copies of a state or a log that Tiffin has left in the directory, and that a running node does not need.
func (d Dir) KeptFiles() (names []string, err error) {
	entries, err := os.ReadDir(d.Path)
	kept := []string{DamagedFile, ForkedFile, StagingDir, StateFile + disk.CompactingSuffix, LogFile + disk.CompactingSuffix}
	for _, entry := range entries {
		if slices.Contains(kept, entry.Name()) || entry.IsDir() && strings.HasPrefix(entry.Name(), BeforePrefix) {
			names = append(names, entry.Name())
		}
	}
	return names, err
}
