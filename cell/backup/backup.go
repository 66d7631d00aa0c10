// Package backup is the format of a backup. It is a Zstandard file, which ends in a skippable frame with
// the SHA-256 of all before it. Inside are a line of JSON, and then each record's key and value as MessagePack.
package backup

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/klauspost/compress/zstd"
	"github.com/tinylib/msgp/msgp"

	"tiffin/raftfsm"
	"tiffin/raftfsm/logtime"
)

const (
	format = 1
	// These keep a damaged length from causing a huge allocation.
	maxRecordBytes = 64 << 20
	maxWindowBytes = 16 << 20
)

var (
	zstdMagic = []byte{0x28, 0xB5, 0x2F, 0xFD}
	// trailerHead starts the trailer: a skippable frame that holds the 32 bytes of the checksum.
	trailerHead  = []byte{0x50, 0x2A, 0x4D, 0x18, sha256.Size, 0, 0, 0}
	trailerBytes = len(trailerHead) + sha256.Size
)

// ErrDamaged marks a file whose bytes are to blame.
var ErrDamaged = errors.New("it is damaged, cut short or no backup")

// Manifest is a backup's first line.
type Manifest struct {
	Format     int          `json:"tiffinBackup"`
	City       string       `json:"city"`
	CityNumber int          `json:"cityNumber"`
	Currency   string       `json:"currency"`
	At         logtime.Time `json:"at"` // of the last change that it has
	Records    int64        `json:"records"`
}

// HasMagic tells whether a file's first bytes are those of a backup.
func HasMagic(head []byte) bool { return bytes.HasPrefix(head, zstdMagic) }

// Write makes a backup of a running state, and says what it holds.
func Write(to io.Writer, fsm *raftfsm.FSM) (contents raftfsm.Contents, err error) {
	sum := sha256.New()
	compressed, err := zstd.NewWriter(io.MultiWriter(to, sum),
		zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedFastest))
	if err != nil {
		return contents, err
	}
	records := msgp.NewWriter(compressed)
	writeManifest := func(c raftfsm.Contents) error {
		contents = c
		manifest := Manifest{
			Format:     format,
			City:       c.City.ID,
			CityNumber: c.City.Number,
			Currency:   c.City.Currency,
			At:         c.At,
			Records:    c.Records,
		}
		line, _ := json.Marshal(manifest) // plain fields cannot fail
		_, err := compressed.Write(append(line, '\n'))
		return errors.Join(err, compressed.Flush())
	}
	writeRecord := func(key string, value []byte) error {
		return errors.Join(records.WriteString(key), records.WriteBytes(value))
	}
	err = fsm.Dump(writeManifest, writeRecord)
	err = errors.Join(err, records.Flush(), compressed.Close())
	if err != nil {
		return contents, err
	}
	_, err = to.Write(sum.Sum(bytes.Clone(trailerHead)))
	return contents, err
}

// Read passes on a backup's manifest and records. The checksum comes last,
// so they can be trusted only once Read has returned nil.
func Read(from io.Reader, begin func(Manifest) error, each func(key string, value []byte) error) error {
	body := &bodyReader{from: bufio.NewReaderSize(from, 64<<10), sum: sha256.New()}
	compressed, err := zstd.NewReader(body, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindowBytes))
	if err != nil {
		return err
	}
	defer compressed.Close()
	plain := bufio.NewReader(compressed)
	manifest, err := readManifest(plain)
	if err == nil {
		err = begin(manifest)
	}
	if err != nil {
		return err
	}
	records := msgp.NewReader(plain)
	records.SetMaxElements(maxRecordBytes)
	records.SetMaxStringLength(maxRecordBytes)
	for range manifest.Records {
		key, keyErr := records.ReadString()
		value, valueErr := records.ReadBytes(nil)
		if keyErr != nil || valueErr != nil {
			return damaged(cmp.Or(keyErr, valueErr))
		}
		if err := each(key, value); err != nil {
			return err
		}
	}
	if _, err := records.R.ReadByte(); !errors.Is(err, io.EOF) {
		return damaged(cmp.Or(err, errors.New("it goes on after its last record")))
	}
	return body.check()
}

func readManifest(plain *bufio.Reader) (manifest Manifest, err error) {
	line, err := plain.ReadSlice('\n')
	if err != nil {
		return manifest, damaged(err)
	}
	if json.Unmarshal(line, &manifest) != nil || manifest.Format == 0 || manifest.Records < 0 {
		return manifest, errors.New("it is not a backup of Tiffin's")
	}
	if manifest.Format != format {
		return manifest, fmt.Errorf("its format is %d, and this release reads %d", manifest.Format, format)
	}
	return manifest, nil
}

func damaged(cause error) error {
	return fmt.Errorf("%w: %w", ErrDamaged, cause)
}

// bodyReader reads and hashes all of a file but its trailer.
type bodyReader struct {
	from *bufio.Reader
	sum  hash.Hash
}

func (r *bodyReader) Read(into []byte) (int, error) {
	if ahead, err := r.from.Peek(trailerBytes + 1); len(ahead) <= trailerBytes {
		return 0, err
	}
	n, err := r.from.Read(into[:min(len(into), r.from.Buffered()-trailerBytes)])
	r.sum.Write(into[:n])
	return n, err
}

func (r *bodyReader) check() error {
	if trailer, _ := r.from.Peek(trailerBytes + 1); !bytes.Equal(trailer, r.sum.Sum(bytes.Clone(trailerHead))) {
		return damaged(errors.New("its checksum is wrong"))
	}
	return nil
}

// Unpack makes a new state file from a backup. progress is called for each record.
func Unpack(from io.Reader, statePath string, begin func(Manifest) error, progress func(done, total int64)) error {
	var done, total int64
	return raftfsm.Load(statePath, func(put func(string, []byte) error) error {
		return Read(from, func(manifest Manifest) error {
			total = manifest.Records
			return begin(manifest)
		}, func(key string, value []byte) error {
			done++
			progress(done, total)
			return put(key, value)
		})
	})
}
