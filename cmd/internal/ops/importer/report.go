package importer

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
)

// Note says something about one row.
type Note struct {
	Where string `json:"where"` // such as "line 7", "feature 7" or "item 7"
	Name  string `json:"name"`
	Cause string `json:"cause"`
}

// Counts counts the rows by what was done with them or, in a dry run, would have been.
type Counts struct {
	Created   int `json:"created"`
	Updated   int `json:"updated"`
	Unchanged int `json:"unchanged"`
}

// CityCounts counts the rows that lie in one city.
type CityCounts struct {
	Rows int `json:"rows"`
	Counts
	Bad int `json:"bad"`
}

// Loaded is the restaurant that a row became.
type Loaded struct {
	Where string `json:"where"`
	ID    string `json:"id"`
}

// RestaurantReport is the outcome of loading restaurants.
type RestaurantReport struct {
	DryRun bool `json:"dryRun"`
	Rows   int  `json:"rows"`
	Counts
	Skipped        int                   `json:"skipped"` // rows of other cities than the one asked for
	Cities         map[string]CityCounts `json:"cities"`
	Restaurants    []Loaded              `json:"restaurants"`
	Closed         []Note                `json:"closed"` // loaded as closed, because their hours were not understood
	Outside        []Note                `json:"outside"`
	Notices        []Note                `json:"notices"`
	Bad            []Note                `json:"bad"`
	IgnoredColumns []string              `json:"ignoredColumns"`
}

// MenuReport is the outcome of loading a menu.
type MenuReport struct {
	DryRun      bool   `json:"dryRun"`
	Restaurant  string `json:"restaurantId"`
	Currency    string `json:"currency"`
	Items       int    `json:"items"`
	MenuVersion int    `json:"menuVersion"`
	Changed     bool   `json:"changed"`
	Findings
}

// Findings is what there is to say about a menu's file.
type Findings struct {
	Export         string   `json:"export,omitempty"` // the system that wrote the file, such as "Square"
	LeftOut        []Note   `json:"leftOut"`          // rows that are not for sale
	Notices        []Note   `json:"notices"`          // what is loaded otherwise than the file has it
	Bad            []Note   `json:"bad"`
	IgnoredColumns []string `json:"ignoredColumns"`
}

func (r *row) noticeNotes() []Note {
	var notes []Note
	for _, notice := range r.notices {
		notes = append(notes, r.note(notice))
	}
	return notes
}

func badRows(rows []*row) []Note {
	var bad []Note
	for _, r := range rows {
		if r.cause != "" {
			bad = append(bad, r.note(r.cause))
		}
	}
	return bad
}

func (c *Counts) add(result outcome) {
	switch result {
	case created:
		c.Created++
	case updated:
		c.Updated++
	case unchanged:
		c.Unchanged++
	}
}

func (r *RestaurantReport) count(entries []*entry) {
	r.Cities = map[string]CityCounts{}
	for _, e := range entries {
		city := r.Cities[e.city]
		city.Rows++
		city.add(e.outcome)
		if e.cause != "" {
			city.Bad++
		}
		r.Cities[e.city] = city
		if e.outcome == notLoaded {
			continue
		}
		r.add(e.outcome)
		r.Restaurants = append(r.Restaurants, Loaded{Where: e.place, ID: e.id})
		r.Notices = append(r.Notices, e.noticeNotes()...)
		if e.whyClosed != "" {
			r.Closed = append(r.Closed, e.note(e.whyClosed))
		}
	}
}

// Print writes the report for a person to read.
func (r *RestaurantReport) Print(w io.Writer) error {
	printNotes(w, "Outside every city", r.Outside)
	printNotes(w, "Closed, since their hours are not understood", r.Closed)
	printNotes(w, "Notices", r.Notices)
	printNotes(w, "Bad rows", r.Bad)
	printIgnored(w, r.IgnoredColumns)
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "city\trows\tcreated\tupdated\tunchanged\tbad")
	for _, id := range slices.Sorted(maps.Keys(r.Cities)) {
		c := r.Cities[id]
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%d\t%d\n", id, c.Rows, c.Created, c.Updated, c.Unchanged, c.Bad)
	}
	fmt.Fprintf(table, "\nRows: %d. Created %d, updated %d, unchanged %d, bad %d, outside %d, skipped %d.\n",
		r.Rows, r.Created, r.Updated, r.Unchanged, len(r.Bad), len(r.Outside), r.Skipped)
	if r.DryRun {
		fmt.Fprintln(table, "This was a dry run, so nothing changed.")
	} else if r.Created+r.Updated == 0 {
		fmt.Fprintln(table, "Nothing changed.")
	}
	return table.Flush()
}

// Print writes the report for a person to read.
func (r *MenuReport) Print(w io.Writer) error {
	if r.Export != "" {
		fmt.Fprintf(w, "Read as an export from %s.\n\n", r.Export)
	}
	printNotes(w, "Left out", r.LeftOut)
	printNotes(w, "Notices", r.Notices)
	printNotes(w, "Bad rows", r.Bad)
	printIgnored(w, r.IgnoredColumns)
	verdict := fmt.Sprintf("Published as version %d.", r.MenuVersion)
	switch {
	case len(r.Bad) > 0:
		verdict = "Nothing was published."
	case !r.Changed:
		verdict = fmt.Sprintf("Nothing changed: this is version %d.", r.MenuVersion)
	case r.DryRun:
		verdict = fmt.Sprintf("This was a dry run; it would be version %d.", r.MenuVersion)
	}
	_, err := fmt.Fprintf(w, "Items for %s: %d, in %s. %s\n", r.Restaurant, r.Items, r.Currency, verdict)
	return err
}

func printNotes(w io.Writer, heading string, notes []Note) {
	if len(notes) == 0 {
		return
	}
	fmt.Fprintf(w, "%s:\n", heading)
	for _, note := range notes {
		if note.Name != "" {
			note.Where += fmt.Sprintf(" %q", note.Name)
		}
		fmt.Fprintf(w, "  %s: %s\n", note.Where, note.Cause)
	}
	fmt.Fprintln(w)
}

func printIgnored(w io.Writer, titles []string) {
	if len(titles) > 0 {
		fmt.Fprintf(w, "Columns not read: %.500s\n\n", strings.Join(titles, ", "))
	}
}
