package importer

import (
	"cmp"
	"slices"
	"strings"

	"tiffin/raftfsm/catalog"
)

// cloverExport is the sheet "Items" of Clover's inventory. It refers by name to what the workbook's other sheets define.
var cloverExport = export{
	name:  "Clover",
	marks: [][]string{{"name"}, {"cloverid", "nonrevenueitem", "modifiergroups"}},
	titles: map[string][]string{
		"key":            {"cloverid"},
		"sku":            {"sku"},
		"priceType":      {"pricetype"},
		"hidden":         {"hidden"},
		"nonRevenue":     {"nonrevenueitem"},
		"categories":     {"categories"},
		"modifierGroups": {"modifiergroups"},
		"taxRates":       {"taxrates"},
		"defaultTax":     {"defaulttaxrates"},
	},
	convert: convertClover,
}

func convertClover(t *table, options ReadOptions) error {
	prices := newPricing(options.Currency, options.Prices)
	groups, err := readCloverModifiers(t, prices)
	if err != nil {
		return err
	}
	taxes, err := readCloverTaxes(t)
	if err != nil {
		return err
	}
	categories := readCloverCategories(t)
	t.rows = joinCloverRows(t.rows)
	for _, r := range t.rows {
		listed, _, _ := strings.Cut(r.text("categories"), "\n")
		r.replace("section", cmp.Or(r.text("section"), listed, categories[r.label("name")]))
		leaveOutClover(r)
		if r.leftOut != "" {
			continue
		}
		addCloverModifiers(t, r, groups)
		addCloverTaxes(r, taxes)
		if prices.same(r.text("price"), "0") && isPricedByOptionalChoice(r.groups) {
			r.leaveOut("it could be had for nothing, since its price is 0 and none of its modifiers is required")
		}
	}
	return nil
}

// joinCloverRows adds to each item the rows below it that only continue its lists.
func joinCloverRows(rows []*row) []*row {
	var items []*row
	for _, r := range rows {
		if items == nil || r.has("name") || r.has("price") || r.cause != "" {
			items = append(items, r)
			continue
		}
		item := items[len(items)-1]
		for _, list := range []string{"categories", "modifierGroups", "taxRates"} {
			item.replace(list, item.text(list)+"\n"+r.text(list))
		}
	}
	return items
}

func leaveOutClover(r *row) {
	switch priceType := fold(r.text("priceType")); {
	case r.isYes("hidden"):
		r.leaveOut("it is hidden")
	case r.isYes("nonRevenue"):
		r.leaveOut("it is a non-revenue item")
	case priceType == "variable":
		r.leaveOut("its price is variable")
	case priceType == "perunit":
		r.leaveOut("it is priced by measure, not by the piece")
	case priceType != "" && priceType != "fixed":
		r.fail("priceType: must be Fixed, Variable or Per Unit, not %.40q", r.text("priceType"))
	}
}

// namesIn splits a list of names, except where a defined name has a comma in it.
func namesIn[T any](list string, defined map[string]T) []string {
	var names []string
	for _, line := range splitAtAny(list, "\n") {
		if _, whole := defined[line]; whole {
			names = appendNew(names, line)
		} else {
			names = appendNew(names, splitAtAny(line, ",|")...)
		}
	}
	return names
}

func addCloverModifiers(t *table, r *row, groups map[string]*cloverGroup) {
	for _, name := range namesIn(r.text("modifierGroups"), groups) {
		switch group := groups[name]; {
		case group == nil:
			t.notice("the modifier group %.60q is left out, since no sheet \"Modifier Groups\" gives its choices", name)
		case group.fault != "":
			r.fail("%s", group.fault)
		case len(group.Choices) > 0:
			r.groups = append(r.groups, group.forItem())
		}
	}
}

func isPricedByOptionalChoice(groups []catalog.OptionGroup) bool {
	var priced bool
	for _, group := range groups {
		if slices.ContainsFunc(group.Choices, func(c catalog.Choice) bool { return c.Price > 0 }) {
			if group.Min > 0 {
				return false
			}
			priced = true
		}
	}
	return priced
}

// addCloverTaxes adds up an item's taxes. Without the sheet that defines them, the item has no rate.
func addCloverTaxes(r *row, taxes map[string]cloverTax) {
	if len(taxes) == 0 {
		return
	}
	names := namesIn(r.text("taxRates"), taxes)
	isDefault := func(name string) bool { return fold(name) == "default" }
	takesDefaults := r.isYes("defaultTax") || slices.ContainsFunc(names, isDefault)
	for _, name := range names {
		if _, defined := taxes[name]; !defined && !isDefault(name) && !strings.HasPrefix(fold(name), "notax") {
			r.fail("taxRates: the sheet \"Tax Rates\" has no %.40q", name)
		}
	}
	var total int64
	for name, tax := range taxes {
		if slices.Contains(names, name) || takesDefaults && tax.isDefault {
			total += tax.rate
		}
	}
	setTax(r, total)
}
