package importer

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"tiffin/raftfsm/catalog"
)

// rowsOfSheet reads another sheet of a table's workbook. It gives no rows if there is no such sheet.
func (t *table) rowsOfSheet(name string, s *schema) ([]*row, error) {
	sh := sheetNamed(t.sheets, name)
	if sh == nil || len(sh.rows) == 0 {
		return nil, nil
	}
	other, err := sh.table(s)
	if err != nil {
		return nil, err
	}
	for _, r := range other.rows {
		r.place = fmt.Sprintf("sheet %q, %s", sh.name, r.place)
	}
	return other.rows, nil
}

type cloverGroup struct {
	catalog.OptionGroup
	fault string // it matters only if an item that is for sale has the group
}

// forItem returns a copy. Clover's group has no maximum unless it gives one.
func (g *cloverGroup) forItem() catalog.OptionGroup {
	group := g.OptionGroup
	group.Choices = slices.Clone(g.Choices)
	group.Max = min(cmp.Or(g.Max, int64(len(g.Choices))), catalog.MaxChoices)
	return group
}

// readCloverModifiers reads a sheet with a row for each modifier, where only a group's first row need name the group.
func readCloverModifiers(t *table, prices *pricing) (map[string]*cloverGroup, error) {
	rows, err := t.rowsOfSheet("Modifier Groups", &schema{required: []string{"group", "modifier", "price"}, titles: map[string][]string{
		"group":    {"modifiergroupname", "modifiergroup"},
		"modifier": {"modifiername"},
		"price":    {"modifierprice"},
		"min":      {"requiredquantity"},
		"max":      {"maxquantity"},
	}})
	groups := map[string]*cloverGroup{}
	group := &cloverGroup{}
	for _, r := range rows {
		if name := r.text("group"); name != "" {
			group = cmp.Or(groups[name], &cloverGroup{OptionGroup: catalog.OptionGroup{ID: slugOf(name), Name: oneLine(name)}})
			groups[name] = group
		}
		group.Min = cmp.Or(group.Min, r.whole("min"))
		group.Max = cmp.Or(group.Max, r.whole("max"))
		if r.has("modifier") {
			price, err := prices.minorUnits(cmp.Or(r.cells["price"], cell{text: "0"}))
			r.check("price", err)
			choice := catalog.Choice{ID: slugOf(r.label("modifier")), Name: r.label("modifier"), Price: price}
			if !slices.Contains(group.Choices, choice) {
				group.Choices = append(group.Choices, choice)
			}
		}
		if r.cause != "" {
			group.fault = cmp.Or(group.fault, r.place+": "+r.cause)
		}
	}
	return groups, err
}

type cloverTax struct {
	rate      int64 // in parts per million
	isDefault bool
}

func readCloverTaxes(t *table) (map[string]cloverTax, error) {
	rows, err := t.rowsOfSheet("Tax Rates", &schema{required: []string{"name", "rate"}, titles: map[string][]string{
		"name":    {"taxname", "taxratename"},
		"rate":    {"taxrate"},
		"amount":  {"taxamount"},
		"default": nil,
	}})
	taxes := map[string]cloverTax{}
	for _, r := range rows {
		// Clover's template keeps 9% as 0.09, and not every program that fills it in keeps the format that shows it.
		if fraction, err := strconv.ParseFloat(r.text("rate"), 64); err == nil && fraction > 0 && fraction < 1 {
			r.replace("rate", decimalOf(fraction*100)+"%")
			t.notice("the rate %v of the tax %.40q is read as %s", fraction, r.text("name"), r.text("rate"))
		}
		if amount, err := r.cells["amount"].scaled(3, "$"); err != nil || amount > 0 {
			t.notice("the tax %.40q is left out, since it is a fixed amount", r.text("name"))
		}
		rate, err := partsPerMillion(r.cells["rate"])
		r.check("rate", err)
		taxes[r.text("name")] = cloverTax{rate: rate, isDefault: r.isYes("default")}
		if r.cause != "" {
			return nil, fmt.Errorf("%s: %s", r.place, r.cause)
		}
	}
	return taxes, err
}

// readCloverCategories returns each item's first category, by the item's name.
func readCloverCategories(t *table) map[string]string {
	categories := map[string]string{}
	add := func(item, category string) { categories[oneLine(item)] = cmp.Or(categories[oneLine(item)], category) }

	// The newer sheet has a row for each item, where only a category's first row names the category.
	rows, err := t.rowsOfSheet("Categories", &schema{required: []string{"category", "item"}, titles: map[string][]string{
		"category": {"categoryname"},
		"item":     {"itemsortorder", "itemsincategory", "itemname", "items"},
	}})
	var category string
	for _, r := range rows {
		category = cmp.Or(r.text("category"), category)
		add(r.text("item"), category)
	}
	if err == nil {
		return categories
	}

	// The older has a column for each category, with its items below it.
	byColumn := sheetNamed(t.sheets, "Categories").rows
	titles := byColumn[0].cells
	if fold(titles[0]) != "categoryname" {
		t.notice("the sheet \"Categories\" is not read, since it is not laid out as Clover's is")
		return categories
	}
	for column := 1; column < len(titles); column++ {
		for _, r := range byColumn[1:] {
			if column < len(r.cells) {
				add(r.cells[column], titles[column])
			}
		}
	}
	return categories
}
