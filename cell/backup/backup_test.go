package backup

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"log/slog"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/raft"
	"github.com/klauspost/compress/zstd"

	"tiffin/raftfsm"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/rules"
	"tiffin/raftfsm/state"
)

const oneRecord = `{"tiffinBackup":1,"records":1}` + "\n"

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// smallBackup also returns the hash of its state.
func smallBackup(t testing.TB) (made []byte, hash [sha256.Size]byte) {
	fsm, err := raftfsm.Open(raftfsm.Options{Path: filepath.Join(t.TempDir(), "state.db"), Log: slog.New(slog.DiscardHandler)})
	must(t, err)
	defer func() { must(t, fsm.Close()) }()
	for i, cmd := range []command.Command{
		&command.Lead{City: state.City{ID: "pune", Number: 7, Currency: "INR"}, FirstRules: rules.Default()},
		&command.RaiseVersion{To: state.LatestVersion},
		&command.PutCourier{ID: "pune.ravi", Name: "Ravi"},
	} {
		must(t, fsm.Flush()) // so that some records are in the file, and some are not
		encoded, err := raftfsm.Encode(raftfsm.Request{Command: cmd})
		must(t, err)
		fsm.Apply(&raft.Log{Index: uint64(i + 1), Data: raftfsm.Pack(1_893_456_000_000, [][]byte{encoded})})
	}
	var to bytes.Buffer
	_, err = Write(&to, fsm)
	must(t, err)
	fsm.View(func(s *state.View) { hash = s.Hash() })
	return to.Bytes(), hash
}

func read(file []byte) (manifest Manifest, records int64, err error) {
	keepManifest := func(m Manifest) error {
		manifest = m
		return nil
	}
	countRecord := func(string, []byte) error {
		records++
		return nil
	}
	err = Read(bytes.NewReader(file), keepManifest, countRecord)
	return manifest, records, err
}

// withChecksum makes a file with any content and a correct checksum.
func withChecksum(t testing.TB, content []byte) []byte {
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedFastest))
	must(t, err)
	compressed := encoder.EncodeAll(content, nil)
	sum := sha256.Sum256(compressed)
	return slices.Concat(compressed, trailerHead, sum[:])
}

func TestABackupUnpacksToTheSameState(t *testing.T) {
	sound, want := smallBackup(t)
	path := filepath.Join(t.TempDir(), "state.db")
	var manifest Manifest
	keepManifest := func(m Manifest) error {
		manifest = m
		return nil
	}
	must(t, Unpack(bytes.NewReader(sound), path, keepManifest, func(int64, int64) {}))
	must(t, raftfsm.ReadFile(path, func(s *state.View) {
		if !HasMagic(sound) || s.Hash() != want || manifest.City != "pune" || manifest.At != s.Now() {
			t.Errorf("the hash is %x, want %x, with the manifest %+v", s.Hash(), want, manifest)
		}
	}))
}

func TestEveryFlippedByteAndEveryTruncationIsDetected(t *testing.T) {
	sound, _ := smallBackup(t)
	damaged := map[string][]byte{
		"a byte too many":    append(slices.Clone(sound), 0),
		"two backups in one": slices.Concat(sound, sound),
	}
	for at := range sound {
		damaged[fmt.Sprint("cut at ", at)] = sound[:at]
		damaged[fmt.Sprint("flipped at ", at)] = slices.Concat(sound[:at], []byte{sound[at] ^ 1<<(at%8)}, sound[at+1:])
	}
	for name, file := range damaged {
		if _, _, err := read(file); err == nil {
			t.Errorf("%s: it was believed", name)
		}
	}
}

func TestADamagedLengthAsksForLittleMemory(t *testing.T) {
	for name, file := range map[string][]byte{
		"a key's":    withChecksum(t, []byte(oneRecord+"\xdb\x7f\xff\xff\xff")),
		"a value's":  withChecksum(t, []byte(oneRecord+"\xa1k\xc6\x7f\xff\xff\xff")),
		"a window's": slices.Concat(zstdMagic, []byte{0, 19 << 3, 8, 0, 0, '{'}, make([]byte, 2*trailerBytes)),
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, _, err := read(file)
		runtime.ReadMemStats(&after)
		asked := after.TotalAlloc - before.TotalAlloc
		if !strings.Contains(fmt.Sprint(err), "it is damaged") || asked > maxRecordBytes {
			t.Errorf("%s: got %v, after asking for %d bytes", name, err, asked)
		}
	}
}

// The input is read as a file, and also as the content of one, since no mutated file would get past the checksum.
func FuzzRead(f *testing.F) {
	sound, _ := smallBackup(f)
	f.Add(sound)
	for _, content := range []string{
		"",
		oneRecord,
		oneRecord + "\xa1k\xc4\x01v",
		oneRecord + "\xa1k\xc4\x01vv",
		`{"tiffinBackup":2}` + "\n",
		`{"tiffinBackup":1,"records":-1}` + "\n",
	} {
		f.Add([]byte(content))
	}
	f.Fuzz(func(t *testing.T, input []byte) {
		for _, file := range [][]byte{input, withChecksum(t, input)} {
			manifest, records, err := read(file)
			if err != nil {
				continue
			}
			body := len(file) - trailerBytes
			sum := sha256.Sum256(file[:body])
			if !bytes.HasSuffix(file, sum[:]) || manifest.Format != format || records != manifest.Records {
				t.Errorf("it believed %d records under %+v", records, manifest)
			}
		}
	})
}
