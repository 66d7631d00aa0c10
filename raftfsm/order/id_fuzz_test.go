package order

import (
	"math"
	"testing"
)

func FuzzParseID(f *testing.F) {
	for _, text := range []string{"4097", "4097-2", "04097", "4097-0", "1-256", "18446744073709551616", "-1"} {
		f.Add(text, uint64(math.MaxUint64), uint8(len(text)))
	}
	f.Fuzz(func(t *testing.T, text string, number uint64, seq uint8) {
		if id, err := ParseID(text); err == nil && (id.Order == 0 || id.String() != text) || err != nil && id != (ChildID{}) {
			t.Errorf("%q gives %v, %v", text, id, err)
		}
		want := ChildID{Order: ID(max(number, 1)), Seq: int(seq)}
		if got, err := ParseID(want.String()); got != want || err != nil {
			t.Errorf("%v came back as %v, %v", want, got, err)
		}
	})
}
