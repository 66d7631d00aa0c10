package trail

import (
	"strings"
	"testing"

	"tiffin/httpd/api"
)

func TestSomebodysTextCannotDisguiseAnEntry(t *testing.T) {
	trail := Trail{Activity: api.Activity{Entries: []api.ActivityEntry{{
		Actor:   "support:a\nb",
		Action:  "restaurant.put",
		Subject: "blr.dosa",
		Before:  map[string]any{"name": "दोसा"},
		After:   map[string]any{"name": "c\u202ed"},
	}}}}
	var printed strings.Builder
	if err := trail.Print(&printed); err != nil {
		t.Fatal(err)
	}
	const want = "support:a\ufffdb  restaurant.put  blr.dosa  name \"दोसा\" → \"c\ufffdd\"\n"
	if !strings.HasSuffix(printed.String(), want) {
		t.Errorf("it printed %q", &printed)
	}
}
