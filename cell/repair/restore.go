package repair

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	bolterrors "go.etcd.io/bbolt/errors"

	"tiffin/cell/backup"
	"tiffin/cell/datadir"
	"tiffin/cell/disk"
	"tiffin/configs"
	"tiffin/raftfsm"
	"tiffin/raftfsm/state"
)

// Restore fills an empty data_dir from a backup file, once all of that has been checked. The node is then a cell of one.
func Restore(ctx context.Context, config configs.Node, from io.Reader, progress Progress) (*NewCell, error) {
	if err := clearIfUnused(config.DataDir); err != nil {
		return nil, err
	}
	checkManifest := func(manifest backup.Manifest) error {
		return checkCity(state.City{ID: manifest.City, Number: manifest.CityNumber, Currency: manifest.Currency}, config)
	}
	showUnpacking := func(done, total int64) { progress("Unpacking", done, total) }

	return inStaging(config, func(staging string) (*NewCell, error) {
		if err := backup.Unpack(from, filepath.Join(staging, datadir.StateFile), checkManifest, showUnpacking); err != nil {
			return nil, fmt.Errorf("the backup cannot be used: %w", err)
		}
		const fromBackup = true
		made, err := makeCellOfOne(ctx, config, staging, fromBackup, progress)
		if err != nil {
			return made, err
		}
		return made, moveNewCellIn(ctx, config, staging, made, progress)
	})
}

func checkCity(backedUp state.City, config configs.Node) error {
	theirs := datadir.Describe(backedUp)
	ours := datadir.Describe(datadir.CityOf(config))
	if theirs != ours {
		return fmt.Errorf("it is of the city %s, and this node of %s", theirs, ours)
	}
	return nil
}

// clearIfUnused refuses a data_dir that has anything worth keeping. It removes the files of a node that only ever
// waited empty, as one does when its supervisor starts it on a new disk.
func clearIfUnused(dataDir string) error {
	entries, err := os.ReadDir(dataDir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	var removable []string
	if isUnused, err := hasUnusedFiles(dataDir); err != nil {
		return err
	} else if isUnused {
		removable = []string{datadir.LogFile, datadir.StateFile, datadir.SnapshotsDir}
	}
	for _, entry := range entries {
		name := entry.Name()
		if name != datadir.StagingDir && name != "lost+found" && !slices.Contains(removable, name) {
			return fmt.Errorf("%s is not empty (it has %s), and a restore overwrites nothing; "+
				"stop the node and move its files away first", dataDir, name)
		}
	}
	for _, name := range removable {
		if err := os.RemoveAll(filepath.Join(dataDir, name)); err != nil {
			return err
		}
	}
	return nil
}

// hasUnusedFiles is true only if both the log and the state can be read, and have nothing in them.
func hasUnusedFiles(dataDir string) (bool, error) {
	logs, err := disk.OpenLog(disk.LogOptions{Path: filepath.Join(dataDir, datadir.LogFile), ReadOnly: true})
	if errors.Is(err, bolterrors.ErrTimeout) {
		return false, fmt.Errorf("%s is not empty, and its node is running; stop the node first", dataDir)
	}
	if err != nil {
		return false, nil // Files that cannot be read count as used.
	}
	defer logs.Close()
	lastIndex, logErr := logs.LastIndex()
	var applied uint64
	stateErr := raftfsm.ReadFile(filepath.Join(dataDir, datadir.StateFile), func(s *state.View) { applied = s.Applied() })
	return logErr == nil && stateErr == nil && lastIndex == 0 && applied == 0, nil
}
