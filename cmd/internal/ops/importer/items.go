package importer

import (
	"errors"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"tiffin/raftfsm/catalog"
)

func menuSchema() *schema {
	return &schema{required: []string{"name", "price"}, exports: exports, titles: map[string][]string{
		"id":                 {"itemid", "productid", "sku"},
		"name":               {"item", "itemname", "product", "productname", "dish", "dishname", "title"},
		"price":              {"itemprice", "productprice", "unitprice"},
		"currency":           nil,
		"section":            {"category", "menusection"},
		"description":        {"itemdescription", "productdescription"},
		"tax":                {"taxrate", "taxpercent", "vat", "vatrate", "gst"},
		"taxBasisPoints":     nil,
		"taxPartsPerMillion": nil,
		"grams":              {"weight"},
		"tags":               {"tag"},
		"options":            {"optiongroups"},
		"variation":          {"variationname"},
		"forSale":            nil,
		"imageUrl":           pictureTitles,
		"allergens":          {"allergen", "allergeninformation", "metaallergens"},
		"diets":              {"diet", "dietary", "dietarypreferences", "suitablefor", "metadiets"},
	}}
}

// readItemObjects reads a menu in JSON. It also notes the unit of the prices, if the document shows that.
func (p *pricing) readItemObjects(text []byte, s *schema) ([]*row, error) {
	var menu struct {
		MenuVersion int              `json:"menuVersion"`
		Currency    string           `json:"currency"`
		Items       []jsontext.Value `json:"items"`
	}
	var into any = &menu
	if jsontext.Value(text).Kind() == '[' {
		into = &menu.Items
	}
	err := decodeDocument(text, into)
	switch {
	case err != nil:
		return nil, err
	case menu.Items == nil:
		return nil, errors.New(`a menu in JSON is a list of items, or an object with "items"`)
	case len(menu.Items) > maxRows:
		return nil, errTooManyRows
	case menu.MenuVersion > 0 && p.stated == "":
		p.stated = minorPrices // a menu with a version came from Tiffin, which uses minor units
	}
	rows := make([]*row, len(menu.Items))
	for i, object := range menu.Items {
		rows[i] = newRow("item", i+1)
		rows[i].setMembers(object, s)
	}
	return rows, p.checkCurrency(menu.Currency)
}

// itemOf reads a row, and marks it if it is bad. The item has an id only if the row gives one.
func (p *pricing) itemOf(r *row) catalog.Item {
	item := catalog.Item{
		ID:          r.text("id"),
		Name:        r.fullName(),
		Section:     r.label("section"),
		Description: r.text("description"),
		Grams:       r.whole("grams", "grams", "g"),
		Tags:        tagsOf(r),
		ImageURL:    pictureOf(r),
		Diets:       dietsOf(r),
	}
	item = withTax(item, r)
	item.Price = p.priceOf(r)
	r.check("currency", p.checkCurrency(r.text("currency")))
	var err error
	item.Allergens, err = allergensOf(r.cells["allergens"])
	r.check("allergens", err)
	groups, err := p.optionGroups(r.cells["options"])
	r.check("options", err)
	item.Options = slices.Concat(r.groups, groups)
	tellApart(item.Options)
	return item
}

// tagsOf reads a row's tags. Tags given as text are put in lower case, since the rule keepApart tells "Hot" from "hot".
func tagsOf(r *row) []string {
	c := r.cells["tags"]
	if c.kind != '[' {
		return splitAtAny(strings.ToLower(r.text("tags")), ",;|\n")
	}
	var tags []string
	if json.Unmarshal([]byte(c.text), &tags) != nil {
		r.fail("tags: must be a list of strings")
	}
	return tags
}
