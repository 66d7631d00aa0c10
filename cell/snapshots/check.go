package snapshots

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc64"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"

	"tiffin/cell/datadir"
)

// CheckFiles verifies the checksum of each snapshot in a data_dir, and that there is one if the log needs it.
// It reads Raft's files itself, since opening a store would write to the directory.
func CheckFiles(dataDir string, needed bool) error {
	metas, err := fs.Glob(os.DirFS(dataDir), datadir.SnapshotsDir+"/*[0-9]/meta.json")
	if err == nil && needed && len(metas) == 0 {
		err = fmt.Errorf("%s has no snapshot, and its log needs one", dataDir)
	}
	for _, name := range metas {
		dir := filepath.Join(dataDir, filepath.Dir(name))
		if damage := checkSnapshot(dir); damage != nil {
			err = fmt.Errorf("%s is damaged: %w", dir, damage)
		}
	}
	return err
}

func checkSnapshot(dir string) error {
	var meta struct{ CRC []byte }
	text, readErr := os.ReadFile(filepath.Join(dir, "meta.json"))
	parseErr := json.Unmarshal(text, &meta)
	if err := errors.Join(readErr, parseErr); err != nil {
		return err
	}
	state, err := os.Open(filepath.Join(dir, "state.bin"))
	if err != nil {
		return err
	}
	defer state.Close()
	sum := crc64.New(crc64.MakeTable(crc64.ECMA))
	if _, err := io.Copy(sum, state); err != nil {
		return err
	}
	if !bytes.Equal(sum.Sum(nil), meta.CRC) {
		return errors.New("its checksum is wrong")
	}
	return nil
}
