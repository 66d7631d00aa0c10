package importer

import (
	"maps"
	"slices"
	"strings"
	"unicode"
)

// schema knows the titles under which people keep each field.
type schema struct {
	required []string
	titles   map[string][]string // each field's other titles
	ignored  map[string]bool
}

// column is what a title means. Its field is "" if the column is not read.
type column struct {
	field string
	unit  string // as in "Price (£)"
}

func (s *schema) columnOf(title string) column {
	name, unit, _ := strings.Cut(strings.NewReplacer("[", "(", "]", ")").Replace(title), "(")
	name = fold(name)
	for field, titles := range s.titles {
		if name == fold(field) || slices.Contains(titles, name) {
			signs := strings.Map(keeping(func(r rune) bool { return r == '%' || unicode.Is(unicode.Sc, r) }), title)
			unit = strings.Trim(unit, ") ")
			if unit == "" {
				unit = signs
			}
			return column{field: field, unit: unit}
		}
	}
	return column{}
}

// ignore remembers a title for the report, where a misspelt one can be noticed.
func (s *schema) ignore(title string) {
	if s.ignored == nil {
		s.ignored = map[string]bool{}
	}
	if title != "" {
		s.ignored[title] = true
	}
}

func (s *schema) ignoredTitles() []string { return slices.Sorted(maps.Keys(s.ignored)) }

// fold makes "Opening Hours" and "opening_hours" the same title.
func fold(title string) string {
	return strings.Map(keeping(func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }), strings.ToLower(title))
}

func keeping(wanted func(rune) bool) func(rune) rune {
	return func(r rune) rune {
		if wanted(r) {
			return r
		}
		return -1
	}
}
