package cell

import (
	"errors"
	"io"
	"log/slog"
	"os"
	"sync"
	"sync/atomic"

	"tiffin/cell/backup"
	"tiffin/cell/internal/wait"
	"tiffin/cell/replica"
	"tiffin/raftfsm/refusal"
)

// StartBackup returns the bytes of a backup as they are made. A node makes one at a time.
func (n *Node) StartBackup() (io.ReadCloser, error) { return n.backups.start() }

// backups writes each backup to a temporary file, from which the caller reads it. If the caller read
// straight from the state, the state's file would grow for as long as a slow caller held it.
type backups struct {
	replica *replica.Replica
	dataDir string
	writers *sync.WaitGroup
	log     *slog.Logger
	isBusy  atomic.Bool
}

func (b *backups) start() (io.ReadCloser, error) {
	wasBusy := b.isBusy.Swap(true)
	if wasBusy {
		return nil, refusal.Overload("this node is making another backup")
	}
	file, err := os.CreateTemp(b.dataDir, "backup-*")
	if err != nil {
		b.isBusy.Store(false)
		return nil, refusal.New(refusal.Unavailable, "this node cannot write a backup: %v", errors.Unwrap(err))
	}
	_ = os.Remove(file.Name()) // The name goes at once, so that no crash leaves the file behind.
	s := &spool{file: file, grown: wait.NewSignal(), done: make(chan struct{})}
	b.writers.Go(func() {
		defer close(s.done)
		defer b.isBusy.Store(false)
		_, s.failure = backup.Write(s, b.replica.FSM)
		if s.failure != nil {
			b.log.Warn("a backup was not finished", "cause", s.failure)
		}
	})
	return s, nil
}

// spool is a file that is read while it is written. Closing it stops the writer.
type spool struct {
	file    *os.File
	offset  int64 // of the reader
	grown   wait.Signal
	done    chan struct{} // closed when the writer has ended
	failure error         // set before done is closed
}

func (s *spool) Write(data []byte) (int, error) {
	defer s.grown.Notify()
	return s.file.Write(data)
}

// Read waits at the end of the file, until there is more or the writer has ended.
func (s *spool) Read(into []byte) (int, error) {
	isComplete := false
	for {
		n, err := s.file.ReadAt(into, s.offset)
		s.offset += int64(n)
		if n > 0 {
			return n, nil
		}
		if isComplete || !errors.Is(err, io.EOF) {
			return 0, err
		}
		select {
		case <-s.grown:
		case <-s.done:
			if s.failure != nil {
				return 0, s.failure
			}
			isComplete = true
		}
	}
}

func (s *spool) Close() error { return s.file.Close() }
