package importer

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// export is the format in which a till or a web shop writes its catalogue.
type export struct {
	name string
	// marks tell its header from any other, which must have a title from each list.
	marks  [][]string
	titles map[string][]string       // by field. "key" is the system's own id
	series map[string]*regexp.Regexp // the titles of like columns; each captures a label
	// convert leaves one row for each thing that can be bought, with the fields of an ordinary menu.
	convert func(*table, ReadOptions) error
}

var exports = []*export{&squareExport, &cloverExport, &shopifyExport, &wooCommerceExport}

// recognise returns the export that has these titles, or nil.
func recognise(known []*export, titles []string) *export {
	present := map[string]bool{}
	for _, title := range titles {
		name, _ := splitTitle(title)
		present[name] = true
	}
	lacksAll := func(marks []string) bool {
		return !slices.ContainsFunc(marks, func(mark string) bool { return present[mark] })
	}
	for _, e := range known {
		if !slices.ContainsFunc(e.marks, lacksAll) {
			return e
		}
	}
	return nil
}

func (e *export) seriesOf(title string) column {
	for series, pattern := range e.series {
		if parts := pattern.FindStringSubmatch(strings.ReplaceAll(title, "_", " ")); parts != nil {
			return column{series: series, label: parts[1]}
		}
	}
	return column{}
}

// productFields are those that a variation takes from its product, in every export.
var productFields = []string{
	"name", "section", "description", "tags", "options", "imageUrl", "allergens", "diets", "forSale",
	"tax", "taxBasisPoints", "taxPartsPerMillion",
}

// The API's limits.
const (
	maxDescription = 2000
	maxTags        = 20
	maxTagLength   = 50
)

var gramsPer = map[string]float64{"g": 1, "grams": 1, "kg": 1000, "oz": 28.349523125, "lb": 453.59237, "lbs": 453.59237}

// fitExported adapts what another system allows and a menu does not, so that an export needs no editing.
func fitExported(r *row) {
	description := textOfHTML(r.text("description"))
	if utf8.RuneCountInString(description) > maxDescription {
		description = string([]rune(description)[:maxDescription-1]) + "…"
		r.notice("its description is cut to %d characters", maxDescription)
	}
	r.replace("description", description)

	tags := splitAtAny(r.text("tags"), ",;|\n")
	kept := slices.DeleteFunc(slices.Clone(tags), func(tag string) bool { return utf8.RuneCountInString(tag) > maxTagLength })
	kept = kept[:min(len(kept), maxTags)]
	if len(kept) < len(tags) {
		r.notice("it keeps %d of its %d tags, since an item may have %d of up to %d characters", len(kept), len(tags), maxTags, maxTagLength)
	}
	r.replace("tags", strings.Join(kept, ","))

	// The rest of the list would say that the item is free of whatever the unknown word means.
	if _, err := allergensOf(r.cells["allergens"]); err != nil {
		r.notice("it makes no statement about allergens, since %v", err)
		r.replace("allergens", "")
	}
	convertWeight(r)
}

func convertWeight(r *row) {
	weight := r.cells["grams"]
	if weight.text == "" {
		return
	}
	amount, err := strconv.ParseFloat(strings.Replace(weight.text, ",", ".", 1), 64)
	factor, known := gramsPer[strings.ToLower(weight.unit)]
	if err != nil || !known || amount < 0 || math.IsNaN(amount) || math.IsInf(amount, 0) {
		r.notice("its weight is left out, since %.20q is not a number under a title that says g, kg, oz or lb", weight.text)
		r.replace("grams", "")
		return
	}
	r.replace("grams", decimalOf(math.Round(amount*factor)))
}

// splitEscaped splits a list in which a backslash keeps a mark from separating, as in `Tea, Salt\, pepper`.
func splitEscaped(list, mark string) []string {
	const standIn = "\x00" // no cell holds it
	parts := splitAtAny(strings.ReplaceAll(list, `\`+mark, standIn), mark)
	for i, part := range parts {
		parts[i] = strings.ReplaceAll(part, standIn, mark)
	}
	return parts
}

// firstCategory makes "Cakes" of "Bakery > Cakes, Gifts".
func firstCategory(list string) string {
	categories := splitEscaped(list, ",")
	if len(categories) == 0 {
		return ""
	}
	return lastLevel(categories[0])
}

func lastLevel(category string) string {
	levels := splitEscaped(category, ">")
	if len(levels) == 0 {
		return ""
	}
	return levels[len(levels)-1]
}

// optionValues names a variation by its options, as in "Large / Oat milk".
func optionValues(r *row) string {
	options := r.cellsOf("option")
	slices.SortFunc(options, func(a, b seriesCell) int { return strings.Compare(a.label, b.label) })
	var values []string
	for _, c := range options {
		values = append(values, c.text)
	}
	return strings.Join(values, " / ")
}
