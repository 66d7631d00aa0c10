package objects

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/google/renameio/v2"

	"tiffin/raftfsm/store"
)

const (
	// partialFolder holds files while they are written, where no listing sees them.
	partialFolder = "partial"
	// maxCalls bounds the threads that a hung file system can hold.
	maxCalls = 64
)

// directory keeps each object as a file.
type directory struct {
	root  string
	calls chan struct{}
}

func newDirectory(root, folder string) *directory {
	return &directory{root: filepath.Join(root, folder), calls: make(chan struct{}, maxCalls)}
}

func (d *directory) file(name string) string { return filepath.Join(d.root, filepath.FromSlash(name)) }

// call stops waiting for work when ctx ends. A call to a file system cannot be cancelled, and a network's may hang for good.
func call[T any](ctx context.Context, d *directory, work func() (T, error)) (none T, err error) {
	select {
	case d.calls <- struct{}{}:
	case <-ctx.Done():
		return none, ctx.Err()
	}
	var result T
	done := make(chan error, 1)
	go func() {
		defer func() { <-d.calls }()
		var err error
		result, err = work()
		done <- err
	}()
	select {
	case err := <-done:
		return result, err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}

func (d *directory) Put(ctx context.Context, name string, content io.Reader, _ int64) error {
	_, err := call(ctx, d, func() (int64, error) { return d.write(d.file(name), content) })
	return err
}

func (d *directory) write(file string, content io.Reader) (written int64, err error) {
	if err := errors.Join(makeDurably(d.file(partialFolder)), makeDurably(filepath.Dir(file))); err != nil {
		return 0, err
	}
	d.removeAbandoned()
	pending, err := renameio.NewPendingFile(file, renameio.WithTempDir(d.file(partialFolder)), renameio.WithStaticPermissions(0o640))
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, pending.Cleanup()) }()
	written, err = io.Copy(pending, content)
	if err != nil {
		return written, err
	}
	if err := pending.CloseAtomicallyReplace(); err != nil {
		return written, err
	}
	return written, store.SyncDirOf(file)
}

// makeDurably makes a directory and its parents, so that they outlast a failure of the power.
func makeDurably(dir string) error {
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := makeDurably(filepath.Dir(dir)); err != nil {
		return err
	}
	if err := os.Mkdir(dir, 0o750); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return store.SyncDirOf(dir)
}

// removeAbandoned deletes what a node left when it died in the middle of a write.
func (d *directory) removeAbandoned() {
	entries, _ := os.ReadDir(d.file(partialFolder)) // The next write tries again.
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > time.Hour {
			_ = os.Remove(d.file(path.Join(partialFolder, entry.Name())))
		}
	}
}

func (d *directory) Open(ctx context.Context, name string) (io.ReadCloser, error) {
	file, err := call(ctx, d, func() (*os.File, error) { return os.Open(d.file(name)) })
	if err != nil {
		return nil, err
	}
	reader, writer := io.Pipe()
	stopWatching := context.AfterFunc(ctx, func() { writer.CloseWithError(ctx.Err()) })
	go func() {
		defer file.Close()
		defer stopWatching()
		_, err := io.Copy(writer, file)
		writer.CloseWithError(err)
	}()
	return reader, nil
}

func (d *directory) List(ctx context.Context, folder, after string) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) { d.walk(ctx, folder, after, yield) }
}

// walk returns false once the listing has ended.
func (d *directory) walk(ctx context.Context, folder, after string, yield func(string, error) bool) bool {
	entries, err := call(ctx, d, func() ([]os.DirEntry, error) { return os.ReadDir(d.file(folder)) })
	if errors.Is(err, fs.ErrNotExist) {
		return true
	}
	if err != nil {
		yield("", err)
		return false
	}
	for _, entry := range entries {
		name := path.Join(folder, entry.Name())
		goOn := true
		switch {
		case entry.IsDir() && (name+"/" > after || strings.HasPrefix(after, name+"/")):
			goOn = d.walk(ctx, name, after, yield)
		case !entry.IsDir() && name > after:
			goOn = yield(name, nil)
		}
		if !goOn {
			return false
		}
	}
	return true
}

func (d *directory) Delete(ctx context.Context, name string) error {
	_, err := call(ctx, d, func() (struct{}, error) {
		err := os.Remove(d.file(name))
		_ = os.Remove(filepath.Dir(d.file(name))) // This succeeds only for a folder that is now empty.
		return struct{}{}, err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func (d *directory) SharesDisk(ctx context.Context, local string) (bool, error) {
	return call(ctx, d, func() (bool, error) {
		if err := makeDurably(d.root); err != nil {
			return false, err
		}
		var own, other syscall.Stat_t
		err := errors.Join(syscall.Stat(d.root, &own), syscall.Stat(local, &other))
		return own.Dev == other.Dev, err
	})
}

func (*directory) Close() {}
