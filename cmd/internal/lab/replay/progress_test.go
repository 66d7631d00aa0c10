package replay

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestProgressInALogIsAFewPlainLines(t *testing.T) {
	for last, want := range map[int][]string{
		100: {"0", "25", "50", "75", "100"},
		60:  {"0", "25", "50", "60"},
	} {
		var log strings.Builder
		bar := newProgress(&log, 100)
		for range last {
			bar.add(1)
		}
		bar.close()
		var got []string
		for _, match := range regexp.MustCompile(`(?m)^Delivered +(\d+)%`).FindAllStringSubmatch(log.String(), -1) {
			got = append(got, match[1])
		}
		if !slices.Equal(got, want) || strings.ContainsAny(log.String(), "\r\x1b") {
			t.Errorf("got %q, want the percentages %v", log.String(), want)
		}
	}
}
