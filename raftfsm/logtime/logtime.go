// Package logtime is the time that the Raft log carries. It never moves backwards,
// and it is the only time that the state machine knows.
package logtime

import (
	"errors"
	"time"
)

// Time counts milliseconds since 1970. The zero value means "none".
type Time int64

// Second is one second of log time.
const Second Time = 1000

// Of converts a clock reading.
func Of(t time.Time) Time { return Time(t.UnixMilli()) }

// Clock converts to a clock reading in UTC.
func (t Time) Clock() time.Time { return time.UnixMilli(int64(t)).UTC() }

// Plus is the time some seconds later.
func (t Time) Plus(seconds int64) Time { return t + Time(seconds)*Second }

// String is the time in RFC 3339.
func (t Time) String() string { return t.Clock().Format("2006-01-02T15:04:05.000Z") }

// MarshalText writes RFC 3339 with a fixed width, so that times sort as text.
func (t Time) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// UnmarshalText reads RFC 3339.
func (t *Time) UnmarshalText(text []byte) error {
	parsed, err := time.Parse(time.RFC3339, string(text))
	if err != nil {
		return errors.New("must be an RFC 3339 time such as 2030-01-31T18:30:00Z")
	}
	*t = Of(parsed)
	if *t <= 0 || parsed.UTC().Year() > 9999 {
		return errors.New("must lie between the years 1970 and 9999")
	}
	return nil
}
