package hours

import (
	"encoding/json"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"
)

func parse(t testing.TB, text string) *Hours {
	t.Helper()
	h, err := Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return h
}

func TestWhatPeopleTypeMeansTheSame(t *testing.T) {
	for typed, tidy := range map[string]string{
		" ":                            "24/7",
		"00:00-24:00":                  "24/7",
		" mo – FR 9:00 - 17:00 ; ":     "Mo-Fr 09:00-17:00",
		"Monday-Fri:\u00a009:00-17:00": "Mo-Fr 09:00-17:00",
		"Fr, Sa10:00-02:00":            "Fr-Sa 10:00-26:00",
		"17:30-00:00":                  "17:30-24:00",
		"24/7;ph,su CLOSED":            "24/7; Su,PH off",
		"January-Apr: Tu 17:00-22:00":  "Jan 01-Apr 30 Tu 17:00-22:00",
	} {
		if !reflect.DeepEqual(parse(t, typed), parse(t, tidy)) {
			t.Errorf("%q differs from %q", typed, tidy)
		}
	}
}

func TestRefusalsQuoteThePartAndNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"Mo off; Tu 18:00+; We off":      `"Tu 18:00+": an open end`,
		"10:00-sunset":                   "follow the sun",
		"24/7; week 42 off":              `"week 42 off": week numbers`,
		"Sa[1] 10:00-12:00":              "nth weekdays",
		`10:00-12:00 "or; later"`:        "comments",
		"24/7; SH off":                   "school holidays",
		"24/7; easter off":               "Easter",
		"2027 Dec 24 off":                `"2027": years`,
		"Mo 10:00-12:00 || Tu off":       "fallback",
		"Ma 10:00-12:00":                 `"Ma" is not understood`,
		"10.00-12.00":                    `"." is not understood`,
		"10:60-12:00":                    `"10:60" is not a time`,
		"10:0-12:00":                     `"10:0" is not a time`,
		"Mo 10-12":                       `"10" stands in place of times`,
		"Mo-Fr":                          "ends without times",
		"Mo 10:00":                       "ends without a closing time",
		"Mo 10:00-12:00,":                "ends without times",
		"Mo 10:00-12:00 Tu 10:00-12:00":  `"Tu" stands in place of ";"`,
		"PH Mo 10:00-12:00":              `"Mo" stands in place of times`,
		"Mo-PH off":                      "in place of a weekday",
		"00:00-00:00":                    "equal ends",
		"Mo-Mo off":                      "equal ends",
		"Jan-Jan off":                    "equal ends",
		"Jan 2-Jan 2 off":                "equal ends",
		"24:00-26:00":                    "start before 24:00",
		"18:00-48:01":                    "end by 48:00",
		"Feb 30 off":                     "February has no day 30",
		"Dec 0 off":                      "December has no day 0",
		"Dec 24-2 off":                   "must name both months",
		"Dec 24-Jan off":                 "in place of a day of the month",
		"Dec-24 off":                     "in place of a month",
		"Mo-Fr 11:00-14:00; 17:00-22:00": `"17:00-22:00": only the first rule`,
		";":                              "no rule",
		strings.Repeat("Mo off;", 143):   "at most 1000 bytes, not 1001",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestRealHoursAreUnderstood(t *testing.T) {
	file, err := os.ReadFile("../../../shared/data/restaurants/copenhagen.geojson")
	if err != nil {
		t.Skipf("Copenhagen's restaurants are not beside the repository: %v", err)
	}
	var places struct {
		Features []struct {
			Properties struct {
				Hours string `json:"opening_hours"`
			}
		}
	}
	if err := json.Unmarshal(file, &places); err != nil {
		t.Fatal(err)
	}
	var accepted, refused int
	for _, place := range places.Features {
		if _, err := Parse(place.Properties.Hours); err != nil {
			refused++
			t.Log(err)
		} else if place.Properties.Hours != "" {
			accepted++
		}
	}
	if accepted < 510 || accepted+refused != 556 {
		t.Errorf("accepted %d and refused %d, want at least 510 of 556", accepted, refused)
	}
}

func FuzzParse(f *testing.F) {
	for _, text := range []string{"", "Fr-Mo,PH 9:00-14:00,18:00–02:00", "24/7; Dec 24-Jan 2 off, Nov: Su 10:00-26:00", `18:00+ "late"`} {
		f.Add(text, uint32(1_800_000_000))
	}
	zone := copenhagen(f)
	f.Fuzz(func(t *testing.T, text string, seconds uint32) {
		h, err := Parse(text)
		if err != nil {
			return
		}
		at := time.Unix(int64(seconds), 0).In(zone)
		open := h.Open(at, christmas)
		next, found := h.NextChange(at, christmas)
		if found && (!next.After(at) || h.Open(next, christmas) == open || h.Open(next.Add(-1), christmas) != open) {
			t.Errorf("%q after %v: nothing changes at %v", text, at, next)
		}
	})
}
