package logtime

import "testing"

func FuzzUnmarshalText(f *testing.F) {
	for _, text := range []string{"2030-01-31T18:30:00Z", "1970-01-01T05:30:00.0019+05:30", "9999-12-31T23:59:59-01:00", "today"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var at, again Time
		if at.UnmarshalText([]byte(text)) != nil {
			return
		}
		if err := again.UnmarshalText([]byte(at.String())); err != nil || again != at || at <= 0 {
			t.Errorf("%q is read as %v, and that as %v, %v", text, at, again, err)
		}
	})
}
