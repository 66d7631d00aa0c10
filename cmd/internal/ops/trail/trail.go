// Package trail shows who changed what in a city.
package trail

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"

	"github.com/go-json-experiment/json"

	"tiffin/cmd/internal/ops/client"
	"tiffin/httpd/api"
)

// Trail is some of a city's trail, newest first.
type Trail struct {
	api.Activity
}

// Fetch reads the newest entries that match the API's filters, up to a limit.
func Fetch(operator *client.Caller, city string, filters url.Values, limit int) (*Trail, error) {
	trail := &Trail{Activity: api.Activity{NextCursor: new("")}}
	query := maps.Clone(filters)
	for trail.NextCursor != nil && len(trail.Entries) < limit {
		query.Set("cursor", *trail.NextCursor)
		query.Set("limit", strconv.Itoa(limit-len(trail.Entries)))
		var page api.Activity
		if err := operator.Do(http.MethodGet, client.CityPath(city, "activity?"+query.Encode()), "", nil, &page); err != nil {
			return nil, err
		}
		trail.Entries = append(trail.Entries, page.Entries...)
		trail.NextCursor = page.NextCursor
	}
	return trail, nil
}

// Print writes a line for each entry.
func (t *Trail) Print(out io.Writer) error {
	if len(t.Entries) == 0 {
		_, err := fmt.Fprintln(out, "No change was found.")
		return err
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "at\tactor\taction\tsubject\tchange")
	for i := range t.Entries {
		entry := &t.Entries[i]
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n",
			entry.At.Clock().Format(time.RFC3339), printable(entry.Actor), entry.Action, printable(entry.Subject), printable(changeOf(entry)))
	}
	if t.NextCursor != nil {
		fmt.Fprintln(table, "\nThere may be older changes. To see them, raise --limit.")
	}
	return table.Flush()
}

func changeOf(entry *api.ActivityEntry) string {
	both := map[string]any{}
	maps.Copy(both, entry.Before)
	maps.Copy(both, entry.After)
	var changes []string
	for _, name := range slices.Sorted(maps.Keys(both)) {
		change := textOf(entry.After[name])
		if before, existed := entry.Before[name]; existed {
			change = textOf(before) + " → " + change
		}
		changes = append(changes, name+" "+change)
	}
	return strings.Join(changes, ", ")
}

func textOf(value any) string {
	if value == nil {
		return "none"
	}
	text, _ := json.Marshal(value, json.Deterministic(true)) // it has just been decoded from JSON
	return string(text)
}

// printable keeps somebody's text from breaking the table, from turning the rest of its line round, or from passing for another entry.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}
