package cell

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tiffin/cell/backup"
	"tiffin/cell/repair"
)

func silently(string, int64, int64) {}

// filesIn has the hash of each file, and zero for a directory.
func filesIn(t *testing.T, dir string) map[string][sha256.Size]byte {
	t.Helper()
	files := map[string][sha256.Size]byte{}
	must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == dir {
			return err
		}
		files[path] = [sha256.Size]byte{}
		if entry.IsDir() {
			return nil
		}
		content, err := os.ReadFile(path)
		files[path] = sha256.Sum256(content)
		return err
	}))
	return files
}

func (m *member) backUp(t *testing.T) []byte {
	t.Helper()
	reader, err := m.StartBackup()
	must(t, err)
	made, err := io.ReadAll(reader)
	must(t, errors.Join(err, reader.Close()))
	return made
}

func TestARestoreThatIsRefusedLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	c := startCell(t, 1)
	c.addCouriers(3)
	only := c.members[0]
	intact := only.backUp(t)
	c.stop(only)
	before := filesIn(t, only.config.DataDir)
	_, err := repair.Restore(t.Context(), only.config, bytes.NewReader(intact), silently)
	wantFailure(t, "Restore", err, "is not empty")
	if !maps.Equal(filesIn(t, only.config.DataDir), before) {
		t.Error("the node's files changed")
	}

	only.config.DataDir = t.TempDir()
	renamed, renumbered := only.config, only.config
	renamed.City.ID = "goa"
	renumbered.City.Number = 8
	_, err = repair.Restore(t.Context(), renamed, bytes.NewReader(intact), silently)
	wantFailure(t, "Restore in another city", err, "it is of the city pune")
	_, err = repair.Restore(t.Context(), renumbered, bytes.NewReader(intact), silently)
	wantFailure(t, "Restore under another number", err, "it is of the city pune")
	flipped := func(at int) []byte { return slices.Concat(intact[:at], []byte{^intact[at]}, intact[at+1:]) }
	middle, last := len(intact)/2, len(intact)-1
	for _, damaged := range [][]byte{nil, intact[:middle], intact[:last], flipped(middle), flipped(last)} {
		_, err = repair.Restore(t.Context(), only.config, bytes.NewReader(damaged), silently)
		wantFailure(t, "Restore of a damaged backup", err, "the backup cannot be used")
		if left := filesIn(t, only.config.DataDir); len(left) > 0 {
			t.Fatalf("left behind: %v", slices.Collect(maps.Keys(left)))
		}
	}

	_, err = repair.Restore(t.Context(), only.config, bytes.NewReader(intact), silently)
	must(t, err)
	c.start(only)
	c.addCouriers(1)
	c.checkReplicas()
}

func TestRecoverNeedsAStoppedNodeAndAgreement(t *testing.T) {
	t.Parallel()
	c := startCell(t, 3, withoutFlushes)
	c.addCouriers(3)
	c.checkReplicas()
	survivor := c.members[0]
	notAgreed := errors.New("not agreed")
	var told repair.Survivor
	decline := func(s repair.Survivor) error {
		told = s
		return notAgreed
	}
	_, err := repair.Recover(survivor.config, silently, decline)
	wantFailure(t, "Recover of a running node", err, "has been stopped")
	c.addCouriers(1)
	c.checkReplicas()

	c.crash(c.members...)
	before := filesIn(t, survivor.config.DataDir)
	if _, err := repair.Recover(survivor.config, silently, decline); !errors.Is(err, notAgreed) || told.Tail == 0 || told.StateOf == 0 {
		t.Errorf("Recover = %v, having told of %+v", err, told)
	}
	if !maps.Equal(filesIn(t, survivor.config.DataDir), before) {
		t.Error("the node's files changed")
	}

	_, err = repair.Recover(survivor.config, silently, func(repair.Survivor) error { return nil })
	must(t, err)
	c.start(survivor)
	c.wantVoters("n1")
	c.checkReplicas()
}

func TestCompactShrinksTheFilesAndKeepsTheState(t *testing.T) {
	t.Parallel()
	c := startCell(t, 1)
	only := c.members[0]
	for range 5 { // each flush leaves pages free
		c.addCouriers(4)
		must(t, only.replica.Flush())
	}
	_, err := repair.Compact(only.config.DataDir, silently)
	wantFailure(t, "Compact of a running node", err, "has been stopped")
	c.stop(only)

	before, _, err := repair.AuditDirectory(only.config.DataDir)
	must(t, err)
	names := slices.Sorted(maps.Keys(filesIn(t, only.config.DataDir)))
	sizes, err := repair.Compact(only.config.DataDir, silently)
	must(t, err)
	after, _, err := repair.AuditDirectory(only.config.DataDir)
	must(t, err)
	if sizes.After >= sizes.Before || after.Hash != before.Hash {
		t.Errorf("the sizes are %+v, and the hash went from %s to %s", sizes, before.Hash, after.Hash)
	}
	if left := slices.Sorted(maps.Keys(filesIn(t, only.config.DataDir))); !slices.Equal(left, names) {
		t.Errorf("the files are %v, want %v", left, names)
	}
	c.start(only)
	c.addCouriers(1)
	c.checkReplicas()
}

func TestWritesGoOnWhileABackupsReaderStalls(t *testing.T) {
	t.Parallel()
	c := startCell(t, 1)
	only := c.members[0]
	c.addCouriers(3)
	stalled, err := only.StartBackup()
	must(t, err)
	defer stalled.Close()
	head := make([]byte, 1)
	_, err = io.ReadFull(stalled, head)
	must(t, err)

	c.addCouriers(3)
	must(t, only.replica.Flush())
	eventually(t, "the backup has let go of the state", func() bool { return !only.backups.isBusy.Load() })
	couriers := 0
	whole := io.MultiReader(bytes.NewReader(head), stalled)
	acceptAny := func(backup.Manifest) error { return nil }
	must(t, backup.Read(whole, acceptAny, func(key string, _ []byte) error {
		if strings.HasPrefix(key, "couriers/") {
			couriers++
		}
		return nil
	}))
	if couriers != 3 {
		t.Errorf("the backup has %d couriers, want the 3 from before it", couriers)
	}
}
