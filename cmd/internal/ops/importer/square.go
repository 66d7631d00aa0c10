package importer

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// squareExport is Square's item library. It has a row for each variation, and columns for each location and tax.
var squareExport = export{
	name:  "Square",
	marks: [][]string{{"itemname"}, {"token", "variationname"}},
	titles: map[string][]string{
		"key":               {"token"},
		"sku":               {"sku"},
		"name":              {"itemname"},
		"customerName":      {"customerfacingname"},
		"categories":        {"categories"},
		"reportingCategory": {"reportingcategory"},
		"salePrice":         {"onlinesaleprice"},
		"archived":          {"archived"},
		"sellable":          {"sellable"},
		"visibility":        {"squareonlineitemvisibility", "visibility"},
		"type":              {"itemtype"},
		"unit":              {"unitandprecision"},
	},
	series: map[string]*regexp.Regexp{
		"option":    regexp.MustCompile(`(?i)^Option Value (\d+)$`),
		"enabled":   regexp.MustCompile(`(?i)^Enabled (.+)$`),
		"price":     regexp.MustCompile(`(?i)^Price (.+)$`),
		"tax":       regexp.MustCompile(`(?i)^Tax\b.*\(\s*([\d.,]+\s*%)\s*\)$`),
		"modifiers": regexp.MustCompile(`(?i)^Modifier Set - (.+)$`),
	},
	convert: convertSquare,
}

var (
	// Square adds its token to a category whose name another has too.
	categoryToken      = regexp.MustCompile(` \([A-Z0-9]{24}\)$`)
	squareServiceTypes = []string{"digital", "donation", "event", "membership", "service"}
)

func convertSquare(t *table, options ReadOptions) error {
	locations, err := squareLocations(t, options.Location)
	if err != nil {
		return err
	}
	// A shop that does not sell through Square Online has no visible item, and that says nothing about its menu.
	sellsOnline := slices.ContainsFunc(t.rows, func(r *row) bool { return fold(r.text("visibility")) == "visible" })
	prices := newPricing(options.Currency, options.Prices)
	for _, variations := range squareItems(t.rows) {
		for _, r := range variations {
			r.inherit(variations[0], productFields...)
			r.inherit(variations[0], "customerName", "categories", "reportingCategory", "archived", "visibility", "type")
		}
		for _, r := range variations {
			if len(variations) == 1 && fold(r.text("variation")) == "regular" {
				r.replace("variation", "")
			}
			r.replace("name", cmp.Or(r.text("customerName"), r.text("name")))
			section := cmp.Or(firstCategory(r.text("categories")), r.text("section"), lastLevel(r.text("reportingCategory")))
			r.replace("section", categoryToken.ReplaceAllString(section, ""))
			leaveOutSquare(r, sellsOnline)
			if r.leftOut == "" {
				priceAtLocations(r, locations, prices)
				readSquareTaxes(r)
				noticeSquareModifiers(t, r)
			}
		}
	}
	return nil
}

// squareItems groups the rows by item. Two items may have one name, so a variation that comes again starts another.
func squareItems(rows []*row) [][]*row {
	var items [][]*row
	var name string
	var seen map[string]bool
	for _, r := range rows {
		variation := cmp.Or(r.text("variation"), optionValues(r))
		r.replace("variation", variation)
		if items == nil || r.text("name") != name || seen[variation] {
			items = append(items, nil)
			name = r.text("name")
			seen = map[string]bool{}
		}
		seen[variation] = true
		items[len(items)-1] = append(items[len(items)-1], r)
	}
	return items
}

func leaveOutSquare(r *row, sellsOnline bool) {
	switch visibility := fold(r.text("visibility")); {
	case r.isYes("archived"):
		r.leaveOut("it is archived")
	case r.isNo("sellable"):
		r.leaveOut("it is not sellable")
	case sellsOnline && (visibility == "hidden" || visibility == "unavailable"):
		r.leaveOut("it is " + visibility + " online")
	case slices.Contains(squareServiceTypes, fold(r.text("type"))):
		r.leaveOut("an item of the type " + r.text("type") + " cannot be delivered")
	case r.has("unit") && !strings.HasPrefix(fold(r.text("unit")), "each"):
		r.leaveOut("it is priced by measure, not by the piece")
	}
}

// squareLocations returns the wanted location, or else all of them. A file that names none has one, called "".
func squareLocations(t *table, wanted string) ([]string, error) {
	// In a file without tokens, which Square did not write, a title such as "Price per kg" names no location.
	hasTokens := slices.ContainsFunc(t.columns, func(c column) bool { return c.field == "key" })
	var locations []string
	for _, c := range t.columns {
		if c.series == "enabled" || c.series == "price" && hasTokens {
			locations = appendNew(locations, c.label)
		}
	}
	at := slices.IndexFunc(locations, func(location string) bool { return strings.EqualFold(location, oneLine(wanted)) })
	switch {
	case at >= 0:
		return locations[at : at+1], nil
	case wanted != "":
		return nil, fmt.Errorf("there is no location %.40q; the file has %q", wanted, locations)
	case locations == nil:
		return []string{""}, nil
	default:
		return locations, nil
	}
}

// priceAtLocations gives a row the price that it has wherever it is sold.
func priceAtLocations(r *row, locations []string, prices *pricing) {
	var price, pricedAt string
	var sold bool
	for _, location := range locations {
		if r.says("Enabled "+location, r.seriesText("enabled", location), noWords) {
			continue
		}
		local := cmp.Or(r.seriesText("price", location), r.text("price"))
		if sold && !prices.same(price, local) {
			r.fail("price: is %.20q at %s and %.20q at %s; choose one with --location", price, pricedAt, local, location)
		}
		price = local
		pricedAt = location
		sold = true
	}
	switch {
	case !sold:
		r.leaveOut("it is not enabled at " + strings.Join(locations, " or "))
	case price == "" || fold(price) == "variable":
		r.leaveOut("its price is variable")
	default:
		r.cells["price"] = cell{text: price, unit: r.cells["price"].unit}
	}
}

// readSquareTaxes adds up the taxes that apply, whose rates are in titles such as "Tax - Sales Tax (8.875%)".
func readSquareTaxes(r *row) {
	taxes := r.cellsOf("tax")
	var total int64
	for _, tax := range taxes {
		if r.says("the tax of "+tax.label, tax.text, yesWords) {
			rate, err := partsPerMillion(cell{text: tax.label})
			r.check("tax", err)
			total += rate
		}
	}
	if len(taxes) > 0 {
		setTax(r, total)
	}
}

func noticeSquareModifiers(t *table, r *row) {
	for _, set := range r.cellsOf("modifiers") {
		if slices.Contains(yesWords, strings.ToLower(set.text)) && !r.has("options") {
			t.notice("the modifier set %q is left out, since Square does not export its choices; an options column can give them", set.label)
		}
	}
}
