package configs

import (
	"fmt"
	"time"
)

const durationForm = `a duration with a unit, in quotes, such as "250ms" or "30s"`

// Duration is a time.Duration that is written as text, such as "250ms".
type Duration time.Duration

// MarshalText implements encoding.TextMarshaler.
func (d Duration) MarshalText() ([]byte, error) {
	return []byte(time.Duration(d).String()), nil
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(text []byte) error {
	parsed, err := time.ParseDuration(string(text))
	if err != nil {
		return fmt.Errorf("%q is not %s", text, durationForm)
	}
	*d = Duration(parsed)
	return nil
}

func (f *file) checkDuration(key string, d Duration, least time.Duration) {
	if time.Duration(d) < least {
		f.refuse(key, "must be at least %v, not %v", least, time.Duration(d))
	}
}
