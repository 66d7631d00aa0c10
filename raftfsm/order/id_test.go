package order

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	"tiffin/raftfsm/logtime"
)

func TestNextID(t *testing.T) {
	for _, c := range []struct {
		name string
		last ID
		now  logtime.Time
		want ID
	}{
		{"a new millisecond", 0, idEpoch + 1, 1<<22 | 7},
		{"time stands still", 1<<22 | 7, idEpoch + 1, 1<<22 | 1<<12 | 7},
		{"the sequence runs over", 1<<22 | 1023<<12 | 7, idEpoch + 1, 2<<22 | 7},
		{"before the epoch", 0, 5, 1<<12 | 7},
	} {
		if got := NextID(c.last, c.now, 7); got != c.want {
			t.Errorf("%s: got %d, want %d", c.name, got, c.want)
		}
	}
}

func TestIDsGrowAndKeepTheirCity(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		city, last := rapid.IntRange(1, 4095).Draw(t, "city"), ID(0)
		for _, now := range rapid.SliceOfN(rapid.Int64Range(0, int64(idEpoch)+1<<40), 1, 20).Draw(t, "times") {
			id := NextID(last, logtime.Time(now), city)
			parsed, err := ParseID(id.String())
			if id <= last || id > math.MaxInt64 || id.CityNumber() != city || err != nil || parsed.Order != id {
				t.Fatalf("%d follows %d, and parses as %v, %v", id, last, parsed, err)
			}
			last = id
		}
	})
}

func TestAnIDHasOneSpelling(t *testing.T) {
	for text, want := range map[string]ChildID{"12": {12, 0}, "12-3": {12, 3}, "18446744073709551615-20": {math.MaxUint64, 20}} {
		if got, err := ParseID(text); err != nil || got != want {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "0", "012", "+12", "-1", "12-", "12-0", "12-03", "12-256", "12-1-1", " 12", "18446744073709551616"} {
		if got, err := ParseID(text); err == nil {
			t.Errorf("%q was read as %v", text, got)
		}
	}
}
