package importer

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"
)

// schema knows the titles under which people keep each field. It serves for one file.
type schema struct {
	required []string
	titles   map[string][]string // each field's other titles
	exports  []*export           // the systems whose files have titles of their own

	mapped  map[string]string // the title that the user has given for a field
	found   map[string]bool   // the fields that a column gives
	ignored map[string]bool   // the titles that are not read
}

// column is what a title means. If it has neither a field nor a series, it is not read.
type column struct {
	field string
	unit  string // as in "Price (£)"

	series string // for one of several like columns, such as "Price Main St" and "Price Airport"
	label  string // what tells it from the others
}

// remarks stand in a title's brackets, and are not units.
var remarks = regexp.MustCompile(`(?i)^(each|required|optional|gross|brutto|ttc|in[ck]l?\.? (vat|tax|gst|mwst)\.?)$`)

// mapColumns takes the titles that the user has given.
func (s *schema) mapColumns(titles map[string]string) error {
	fields := slices.Collect(maps.Keys(s.titles))
	for _, e := range s.exports {
		fields = slices.AppendSeq(fields, maps.Keys(e.titles))
	}
	s.mapped = map[string]string{}
	for _, given := range slices.Sorted(maps.Keys(titles)) {
		at := slices.IndexFunc(fields, func(field string) bool { return fold(field) == fold(given) })
		if at < 0 {
			known := strings.Join(slices.Sorted(maps.Keys(s.titles)), ", ")
			return fmt.Errorf("--map takes FIELD=TITLE, and %.40q is not one of the fields %s", given, known)
		}
		title := oneLine(norm.NFC.String(titles[given]))
		if other := s.fieldMappedTo(title); other != "" {
			return fmt.Errorf("--map gives the column %.40q to both %s and %s", title, other, fields[at])
		}
		s.mapped[fields[at]] = title
	}
	return nil
}

func (s *schema) fieldMappedTo(title string) string {
	for field, mapped := range s.mapped {
		if mapped != "" && strings.EqualFold(mapped, title) {
			return field
		}
	}
	return ""
}

func (s *schema) checkMappedColumns() error {
	for _, field := range slices.Sorted(maps.Keys(s.mapped)) {
		if s.mapped[field] != "" && !s.found[field] {
			return fmt.Errorf("--map names the column %.40q for %s, and the file has none", s.mapped[field], field)
		}
	}
	return nil
}

// columnOf says what a title means. The export is nil for a file that is not one.
func (s *schema) columnOf(title string, e *export) column {
	title = oneLine(norm.NFC.String(title))
	name, unit := splitTitle(title)
	if field := s.fieldMappedTo(title); field != "" {
		return column{field: field, unit: unit}
	}
	field := s.fieldOf(name, e)
	if _, elsewhere := s.mapped[field]; elsewhere {
		return column{}
	}
	if field == "" && e != nil {
		return e.seriesOf(title)
	}
	return column{field: field, unit: unit}
}

// fieldOf prefers an export's titles. The usual ones still serve for columns that a shop has added to it.
func (s *schema) fieldOf(name string, e *export) string {
	var exported map[string][]string
	if e != nil {
		exported = e.titles
	}
	for field, titles := range exported {
		if slices.Contains(titles, name) {
			return field
		}
	}
	for field, titles := range s.titles {
		if exported[field] == nil && (name == fold(field) || slices.Contains(titles, name)) {
			return field
		}
	}
	return ""
}

// splitTitle makes "price" and "£" of "Price (£)" or "Price £".
func splitTitle(title string) (name, unit string) {
	name, unit, _ = strings.Cut(strings.NewReplacer("[", "(", "]", ")").Replace(width.Fold.String(title)), "(")
	unit = remarks.ReplaceAllString(strings.Trim(unit, ")* "), "")
	signs := strings.Map(keeping(func(r rune) bool { return r == '%' || unicode.Is(unicode.Sc, r) }), title)
	return fold(name), cmp.Or(unit, signs)
}

// record remembers a column of the file. The report lists those that are not read, so that a misspelt title is noticed.
func (s *schema) record(title string, c column) {
	if s.found == nil {
		s.found = map[string]bool{}
		s.ignored = map[string]bool{}
	}
	if c.field != "" {
		s.found[c.field] = true
	} else if c.series == "" && title != "" {
		s.ignored[title] = true
	}
}

func (s *schema) ignoredTitles() []string { return slices.Sorted(maps.Keys(s.ignored)) }

// fold makes "Opening Hours" and "opening_hours" the same title.
func fold(title string) string {
	return strings.Map(keeping(func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }), strings.ToLower(title))
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func keeping(wanted func(rune) bool) func(rune) rune {
	return func(r rune) rune {
		if wanted(r) {
			return r
		}
		return -1
	}
}
