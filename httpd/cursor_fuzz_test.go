package httpd

import (
	"encoding/base64"
	"errors"
	"testing"
)

func FuzzListPlace(f *testing.F) {
	for _, text := range []string{"1893456000000 true false 25 blr.dosa", "-1 true true 0 blr.a", "1 t f 0x10 a b", ""} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		// Few mutations of a cursor are still base64, so the text is tried inside one too.
		for _, cursor := range []string{text, base64.RawURLEncoding.EncodeToString([]byte(text))} {
			place, err := parseListPlace(cursor)
			switch {
			case err != nil && !errors.Is(err, errBadCursor):
				t.Errorf("%q is refused with %v", cursor, err)
			case err == nil && cursor != "" && (place.String() != cursor || place.At <= 0 || place.At.Clock().Year() > 9999):
				t.Errorf("%q is read as %#v", cursor, place)
			}
		}
	})
}
