package cell

import (
	"errors"
	"io"
	"os"

	"tiffin/cell/backup"
	"tiffin/raftfsm/refusal"
)

// StartBackup returns the bytes of a backup as they are made. They go by way of a file, since
// the state's would grow for as long as a slow reader held it. A node makes one at a time.
func (n *Node) StartBackup() (io.ReadCloser, error) {
	if !n.backingUp.CompareAndSwap(false, true) {
		return nil, refusal.Overload("this node is making another backup")
	}
	file, err := os.CreateTemp(n.config.DataDir, "backup-*")
	if err != nil {
		n.backingUp.Store(false)
		return nil, refusal.New(refusal.Unavailable, "this node cannot write a backup: %v", errors.Unwrap(err))
	}
	_ = os.Remove(file.Name()) // at once, so that no crash leaves it behind
	s := &spool{file: file, grown: newSignal(), done: make(chan struct{})}
	n.readers.Go(func() {
		defer close(s.done)
		defer n.backingUp.Store(false)
		if s.failure = backup.Write(s, n.fsm); s.failure != nil {
			n.log.Warn("a backup was not finished", "cause", s.failure)
		}
	})
	return s, nil
}

// spool is a file that is read while it is written. Closing it stops the writer.
type spool struct {
	file    *os.File
	read    int64
	grown   signal
	done    chan struct{}
	failure error // once done
}

func (s *spool) Write(data []byte) (int, error) {
	defer s.grown.notify()
	return s.file.Write(data)
}

func (s *spool) Read(into []byte) (int, error) {
	for finished := false; ; {
		n, err := s.file.ReadAt(into, s.read)
		if s.read += int64(n); n > 0 {
			return n, nil
		} else if finished || !errors.Is(err, io.EOF) {
			return 0, err
		}
		select {
		case <-s.grown:
		case <-s.done:
			if finished = true; s.failure != nil {
				return 0, s.failure
			}
		}
	}
}

func (s *spool) Close() error { return s.file.Close() }
