package repair

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"tiffin/cell/backup"
	"tiffin/cell/datadir"
	"tiffin/configs"
	"tiffin/raftfsm/state"
)

// Restore fills an empty data_dir from a backup, once all of the backup has been checked. The node is then a cell of one.
func Restore(config configs.Node, from io.Reader, progress Progress) (*NewCell, error) {
	if err := checkEmpty(config.DataDir); err != nil {
		return nil, err
	}
	checkCity := func(manifest backup.Manifest) error {
		theirs := datadir.Describe(state.City{ID: manifest.City, Number: manifest.CityNumber, Currency: manifest.Currency})
		ours := datadir.Describe(datadir.CityOf(config))
		if theirs != ours {
			return fmt.Errorf("it is of the city %s, and this node of %s", theirs, ours)
		}
		return nil
	}
	showUnpacking := func(done, total int64) { progress("Unpacking", done, total) }

	return inStaging(config, func(staging string) (*NewCell, error) {
		if err := backup.Unpack(from, filepath.Join(staging, datadir.StateFile), checkCity, showUnpacking); err != nil {
			return nil, fmt.Errorf("the backup cannot be used: %w", err)
		}
		const fromBackup = true
		made, err := makeCellOfOne(config, staging, fromBackup, progress)
		if err != nil {
			return made, err
		}
		return made, moveIn(staging, config.DataDir)
	})
}

func checkEmpty(dataDir string) error {
	entries, err := os.ReadDir(dataDir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, entry := range entries {
		if name := entry.Name(); name != datadir.StagingDir && name != "lost+found" {
			return fmt.Errorf("%s is not empty (it has %s), and a restore overwrites nothing; "+
				"stop the node and move its files away first", dataDir, name)
		}
	}
	return nil
}
