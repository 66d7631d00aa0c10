package cell

import (
	"context"
	"io"
	"log/slog"
	"sync"
	"time"

	"github.com/hashicorp/go-hclog"
)

// raftLogger passes Raft's warnings and errors on to log.
func raftLogger(log *slog.Logger) hclog.Logger {
	logger := hclog.NewInterceptLogger(&hclog.LoggerOptions{Output: io.Discard, Level: hclog.Off})
	logger.RegisterSink(&raftSink{log: log, lastSaid: map[string]time.Time{}})
	return logger
}

type raftSink struct {
	log      *slog.Logger
	mu       sync.Mutex
	lastSaid map[string]time.Time
}

// Accept drops repeats: Raft reports a dead peer several times a second.
func (s *raftSink) Accept(_ string, level hclog.Level, message string, args ...any) {
	const quietFor = 10 * time.Second
	if level < hclog.Warn {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Since(s.lastSaid[message]) >= quietFor {
		s.lastSaid[message] = time.Now()
		s.log.Log(context.Background(), slog.LevelWarn, "raft: "+message, args...)
	}
}
