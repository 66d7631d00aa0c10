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
	return &schema{required: []string{"name", "price"}, titles: map[string][]string{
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

// itemsOf returns an item for every row, and marks the rows that are bad.
func (p *pricing) itemsOf(rows []*row) []catalog.Item {
	nameCounts := map[string]int{}
	for _, r := range rows {
		nameCounts[slugOf(r.label("name"))]++
	}
	items, owners := make([]catalog.Item, len(rows)), map[string]*row{}
	for i, r := range rows {
		item := p.itemOf(r)
		if item.ID == "" {
			if i == len(rows)-1 && slices.Contains([]string{"total", "grandtotal", "sum"}, fold(item.Name)) {
				r.fail("name: this looks like the sum of the rows above; remove it, or give it an id if it is for sale")
			}
			item.ID = slugOf(item.Name)
			if nameCounts[item.ID] > 1 {
				item.ID = slugOf(item.Section + " " + item.Name)
			}
		}
		if err := catalog.CheckItems([]catalog.Item{item}); err != nil {
			r.fail("%s", strings.TrimPrefix(causeOf(err), "items[0]."))
		}
		if owner, taken := owners[item.ID]; taken {
			r.fail("id: %q is also that of %s; give each its own name, section or id", item.ID, owner.place)
		} else {
			owners[item.ID] = r
		}
		items[i] = item
	}
	return items
}

func (p *pricing) itemOf(r *row) catalog.Item {
	item := catalog.Item{
		ID:          r.text("id"),
		Name:        r.label("name"),
		Section:     r.label("section"),
		Description: r.text("description"),
		Grams:       r.whole("grams", "grams", "g"),
		Tags:        tagsOf(r),
	}
	item = withTax(item, r)
	var err error
	item.Price, err = p.minorUnits(r.cells["price"])
	r.check("price", err)
	r.check("currency", p.checkCurrency(r.text("currency")))
	item.Options, err = p.optionGroups(r.cells["options"])
	r.check("options", err)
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
