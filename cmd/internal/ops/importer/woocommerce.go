package importer

import (
	"cmp"
	"html"
	"regexp"
	"slices"
	"strings"
	"time"

	"tiffin/raftfsm/catalog"
)

// wooCommerceExport is WooCommerce's product file. A "variable" product has no price, and its variations name it as their parent.
var wooCommerceExport = export{
	name:  "WooCommerce",
	marks: [][]string{{"regularprice"}, {"type", "published", "categories", "instock"}},
	titles: map[string][]string{
		"key":              {"id"},
		"sku":              {"sku"},
		"type":             {"type"},
		"parent":           {"parent"},
		"price":            {"regularprice", "price"}, // a file with both must say which it means
		"salePrice":        {"saleprice"},
		"saleStarts":       {"datesalepricestarts"},
		"saleEnds":         {"datesalepriceends"},
		"shortDescription": {"shortdescription"},
		"categories":       {"categories"},
		"images":           {"images"},
		"published":        {"published"},
		"visibility":       {"visibilityincatalog", "visibilityincatalogue"},
		"inStock":          {"instock"},
		"taxStatus":        {"taxstatus"},
	},
	series: map[string]*regexp.Regexp{
		"attribute": regexp.MustCompile(`(?i)^Attribute (\d+) name$`),
		"option":    regexp.MustCompile(`(?i)^Attribute (\d+) value`),
	},
	convert: convertWooCommerce,
}

var (
	// WooCommerce puts an apostrophe before whatever a spreadsheet might take for a formula.
	formulaGuard = regexp.MustCompile(`^'([-=+@])`)
	escapedLines = strings.NewReplacer(`\\n`, `\n`, `\n`, "\n")
)

func convertWooCommerce(t *table, options ReadOptions) error {
	parents := map[string]*row{}
	var products []*row
	for _, r := range t.rows {
		describeWooProduct(r)
		leaveOutWoo(r)
		if !hasWooType(r, "variable") || r.cause != "" {
			products = append(products, r)
			continue
		}
		parents["id:"+r.text("key")] = r
		if r.has("sku") {
			parents[r.text("sku")] = r
		}
	}
	for _, r := range products {
		if parent := parents[r.text("parent")]; parent != nil {
			describeWooVariation(r, parent)
		} else if hasWooType(r, "variation") {
			r.notice("its product %.40q is not in the file, so it has only what its own row says", r.text("parent"))
		}
		if r.has("key") {
			r.replace("key", "product-"+r.text("key"))
		}
		if !r.has("price") && r.has("salePrice") {
			r.fail("price: is required beside a sale price")
		} else if !r.has("price") {
			r.leaveOut("it has no price")
		}
		if r.leftOut == "" && r.has("salePrice") && !isSaleOn(r, options.Now) {
			r.replace("salePrice", "")
		}
	}
	t.rows = products
	return nil
}

// hasWooType looks in a list such as "simple, virtual".
func hasWooType(r *row, wanted string) bool {
	return slices.Contains(splitAtAny(strings.ToLower(r.text("type")), ","), wanted)
}

func describeWooProduct(r *row) {
	for field, c := range r.cells {
		c.text = formulaGuard.ReplaceAllString(c.text, "$1")
		r.cells[field] = c
	}
	r.replace("key", strings.TrimSuffix(r.text("key"), ".0")) // as some programs save a whole number
	r.replace("name", html.UnescapeString(r.text("name")))
	r.replace("section", cmp.Or(r.text("section"), html.UnescapeString(firstCategory(r.text("categories")))))
	r.replace("description", escapedLines.Replace(cmp.Or(r.text("shortDescription"), r.text("description"))))
	r.replace("tags", html.UnescapeString(strings.ReplaceAll(r.text("tags"), `\,`, " ")))
	if images := splitEscaped(r.text("images"), ","); len(images) > 0 && !r.has("imageUrl") {
		r.replace("imageUrl", images[0])
	}
	if status := fold(r.text("taxStatus")); status == "none" || status == "shipping" {
		r.replace("taxable", "no")
	}
	for _, attribute := range r.cellsOf("attribute") {
		if field := wooLabelField(attribute.text); field != "" {
			r.set(field, cell{text: r.seriesText("option", attribute.label)})
		}
	}
}

// wooLabelField says which field an attribute gives, since shops keep allergens and diets as attributes.
func wooLabelField(attribute string) string {
	switch name := fold(attribute); {
	case strings.HasPrefix(name, "allergen"):
		return "allergens"
	case strings.HasPrefix(name, "diet"):
		return "diets"
	default:
		return ""
	}
}

func leaveOutWoo(r *row) {
	switch published := r.text("published"); {
	case published == "-1" || published == "2" || r.isNo("published"): // a draft, pending, or private
		r.leaveOut("it is not published")
	case fold(r.text("visibility")) == "hidden":
		r.leaveOut("it is hidden")
	case fold(r.text("inStock")) != "backorder" && r.isNo("inStock"):
		r.leaveOut("it is out of stock")
	case hasWooType(r, "external"):
		r.leaveOut("it is sold on another site")
	case hasWooType(r, "grouped"):
		r.leaveOut("it is only a group of other products")
	case hasWooType(r, "downloadable") && hasWooType(r, "virtual"):
		r.leaveOut("a download cannot be delivered")
	}
}

// describeWooVariation names a variation by its attributes, since its own name lacks them if there are more than two.
func describeWooVariation(r, parent *row) {
	var values []string
	for _, attribute := range r.cellsOf("attribute") {
		if value := r.seriesText("option", attribute.label); value != "" {
			values = append(values, html.UnescapeString(strings.ReplaceAll(value, `\,`, ",")))
		} else if group := anyValueGroup(parent, attribute.text); len(group.Choices) > 0 {
			r.groups = append(r.groups, group)
		}
	}
	if len(values) > 0 {
		r.replace("name", parent.text("name"))
		r.replace("variation", strings.Join(values, " / "))
	}
	r.inherit(parent, productFields...)
	r.inherit(parent, "grams", "taxable")
	r.leaveOut(parent.leftOut)
}

// anyValueGroup lets the customer choose, for a variation that has one price for any value of an attribute.
func anyValueGroup(parent *row, name string) catalog.OptionGroup {
	group := catalog.OptionGroup{ID: slugOf(name), Name: oneLine(name), Min: 1, Max: 1}
	for _, attribute := range parent.cellsOf("attribute") {
		if attribute.text != name || wooLabelField(name) != "" {
			continue
		}
		for _, value := range splitEscaped(html.UnescapeString(parent.seriesText("option", attribute.label)), ",") {
			group.Choices = append(group.Choices, catalog.Choice{ID: slugOf(value), Name: oneLine(value)})
		}
	}
	return group
}

// isSaleOn compares whole days, since a sale runs from the start of its first to the end of its last.
func isSaleOn(r *row, now time.Time) bool {
	today := now.Format(time.DateOnly)
	return cmp.Or(dayIn(r, "saleStarts"), today) <= today && today <= cmp.Or(dayIn(r, "saleEnds"), today)
}

func dayIn(r *row, field string) string {
	text := r.text(field)
	day := text[:min(len(text), len(time.DateOnly))]
	if _, err := time.Parse(time.DateOnly, day); err != nil && day != "" {
		r.fail("%s: must be a date such as 2030-12-31, not %.40q", field, text)
	}
	return day
}
