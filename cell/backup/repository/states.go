package repository

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"strings"
	"time"

	"tiffin/cell/backup"
	"tiffin/raftfsm"
	"tiffin/raftfsm/logtime"
)

// stampLayout sorts as time does, and has no character that a file system or S3 minds.
const stampLayout = "20060102T150405.000Z"

func stamp(at logtime.Time) string { return at.Clock().Format(stampLayout) }

// parseStamp returns nonsense for nonsense. Its callers make the name again, and compare.
func parseStamp(text string) logtime.Time {
	at, _ := time.Parse(stampLayout, text)
	return logtime.Of(at)
}

// FullState names a whole state in the store.
type FullState struct {
	History string
	Position
}

// Name is the state's name in the store.
func (s FullState) Name() string {
	return fmt.Sprintf("states/%s-%015d-%s%s", stamp(s.At), s.Index, s.History, suffix)
}

func parseFullState(name string) (full FullState, ok bool) {
	var at string
	_, err := fmt.Sscanf(strings.TrimSuffix(path.Base(name), suffix), "%20s-%d-%s", &at, &full.Index, &full.History)
	full.At = parseStamp(at)
	return full, err == nil && full.Name() == name
}

// SaveState adds a running state to a history. It goes through a file in spoolDir,
// because the state's own file would grow for as long as a slow store held it.
func (r *Repository) SaveState(ctx context.Context, history string, fsm *raftfsm.FSM, spoolDir string) (full FullState, err error) {
	spool, err := os.CreateTemp(spoolDir, "backup-*")
	if err != nil {
		return full, err
	}
	defer spool.Close()
	_ = os.Remove(spool.Name()) // The name goes at once, so that no crash leaves the file behind.
	stopWatching := context.AfterFunc(ctx, func() { spool.Close() })
	defer stopWatching()

	var contents raftfsm.Contents
	err = r.encrypt(spool, func(plain io.Writer) (err error) {
		contents, err = backup.Write(plain, fsm)
		return err
	})
	if err != nil {
		return full, fmt.Errorf("writing a full state in %s: %w", spoolDir, err)
	}
	size, err := spool.Seek(0, io.SeekCurrent)
	if err != nil {
		return full, err
	}
	// A restored state's history begins at its restore, however old its last change is.
	full = FullState{History: history, Position: Position{Index: contents.Applied, At: max(contents.At, contents.RevivedAt)}}
	const slowestBytesPerSecond = 100 << 10
	ctx, cancel := context.WithTimeout(ctx, smallTimeout+time.Duration(size/slowestBytesPerSecond)*time.Second)
	defer cancel()
	return full, r.store.Put(ctx, full.Name(), io.NewSectionReader(spool, 0, size), size)
}

// unpackState makes a new state file. Its error has ErrDamaged if another state might do better.
func (r *Repository) unpackState(ctx context.Context, full FullState, statePath string, progress Progress) error {
	body, err := r.store.Open(ctx, full.Name())
	if err != nil {
		return err
	}
	defer body.Close()
	download := &download{from: body}
	plain, err := r.decrypt(full.Name(), download)
	if err == nil {
		anyCity := func(backup.Manifest) error { return nil }
		err = backup.Unpack(plain, statePath, anyCity, func(done, total int64) { progress("Unpacking", done, total) })
	}
	switch {
	case download.failure != nil:
		return fmt.Errorf("reading %s: %w", full.Name(), download.failure)
	case errors.Is(err, backup.ErrDamaged):
		return fmt.Errorf("%s %w", full.Name(), ErrDamaged)
	default:
		return err
	}
}

// download remembers a failure of the store, which must not be taken for damage to the object.
type download struct {
	from    io.Reader
	failure error
}

func (d *download) Read(into []byte) (int, error) {
	n, err := d.from.Read(into)
	if err != nil && !errors.Is(err, io.EOF) {
		d.failure = err
	}
	return n, err
}
