package consensus

import (
	"context"
	"io"
	"log/slog"
	"sync"
	"time"

	"github.com/hashicorp/go-hclog"
)

// NewLibraryLog returns a logger for hashicorp/raft, which passes its warnings and errors on to log.
func NewLibraryLog(log *slog.Logger) hclog.Logger {
	logger := hclog.NewInterceptLogger(&hclog.LoggerOptions{Output: io.Discard, Level: hclog.Off})
	logger.RegisterSink(&librarySink{log: log, lastLogged: map[string]time.Time{}})
	return logger
}

type librarySink struct {
	log        *slog.Logger
	mu         sync.Mutex
	lastLogged map[string]time.Time // by message
}

// Accept drops repeats, since Raft reports a dead peer several times a second.
func (s *librarySink) Accept(_ string, level hclog.Level, message string, args ...any) {
	const quietFor = 10 * time.Second
	if level < hclog.Warn {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Since(s.lastLogged[message]) >= quietFor {
		s.lastLogged[message] = time.Now()
		s.log.Log(context.Background(), slog.LevelWarn, "raft: "+message, args...)
	}
}
