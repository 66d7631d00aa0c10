package configs

import (
	"log/slog"
	"strings"
)

// Log says what a node or router writes to standard error.
type Log struct {
	Level  string `toml:"level"`  // debug, info, warn or error
	Format string `toml:"format"` // text or json
}

// Threshold returns Level as a slog level. Loading has already checked that it is one.
func (l Log) Threshold() (level slog.Level) {
	_ = level.UnmarshalText([]byte(l.Level))
	return level
}

func (l *Log) complete(f *file) {
	if new(slog.Level).UnmarshalText([]byte(l.Level)) != nil {
		f.refuse("log.level", `must be "debug", "info", "warn" or "error", not %q`, l.Level)
	}
	l.Format = strings.ToLower(l.Format)
	if l.Format != "text" && l.Format != "json" {
		f.refuse("log.format", `must be "text" or "json", not %q`, l.Format)
	}
}
