package logtime

import (
	"strings"
	"testing"
)

func TestTextIsUTCOfFixedWidth(t *testing.T) {
	for text, want := range map[string]string{
		"2030-01-31T18:30:00Z":           "2030-01-31T18:30:00.000Z",
		"2030-02-01T00:00:00+05:30":      "2030-01-31T18:30:00.000Z",
		"2030-01-31T18:30:00.123999999Z": "2030-01-31T18:30:00.123Z",
		"9999-12-31T23:59:59Z":           "9999-12-31T23:59:59.000Z",
	} {
		var at Time
		err := at.UnmarshalText([]byte(text))
		if got, _ := at.MarshalText(); err != nil || string(got) != want {
			t.Errorf("%s: got %s, %v; want %s", text, got, err, want)
		}
	}
}

func TestRefusedText(t *testing.T) {
	for text, want := range map[string]string{
		"":                          "RFC 3339",
		"2030-01-31":                "RFC 3339",
		"2030-01-31T18:30:00":       "RFC 3339",
		"1970-01-01T00:00:00Z":      "between the years",
		"0001-01-01T00:00:00Z":      "between the years",
		"9999-12-31T23:59:59-01:00": "between the years",
	} {
		if err := new(Time).UnmarshalText([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestPlusCountsSeconds(t *testing.T) {
	if got := Of(Time(1500).Plus(2).Clock()); got != 3500 {
		t.Errorf("got %d, want 3500", got)
	}
}
