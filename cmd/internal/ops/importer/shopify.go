package importer

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
)

// shopifyExport is Shopify's product file, under its older titles or its newer. The rows of a product share a handle.
// The first describes the product, and each of the others adds a variant, a picture, or both.
var shopifyExport = export{
	name:  "Shopify",
	marks: [][]string{{"handle", "urlhandle"}, {"title"}},
	titles: map[string][]string{
		"handle":       {"handle", "urlhandle"},
		"sku":          {"variantsku", "sku"},
		"name":         {"title"},
		"description":  {"body", "bodyhtml", "description"},
		"type":         {"type", "customproducttype"},
		"categories":   {"productcategory", "standardizedproducttype"},
		"price":        {"variantprice", "price"},
		"grams":        {"variantgrams", "weightvalue"},
		"imageUrl":     {"imagesrc", "productimageurl", "imagesource"},
		"variantImage": {"variantimage", "variantimageurl"},
		"published":    {"published", "publishedononlinestore"},
		"status":       {"status"},
		"giftCard":     {"giftcard"},
		"taxable":      {"varianttaxable", "chargetax"},
		"tracker":      {"variantinventorytracker", "inventorytracker"},
		"stock":        {"variantinventoryqty", "inventoryquantity"},
		"stockPolicy":  {"variantinventorypolicy", "continuesellingwhenoutofstock"},
	},
	series:  map[string]*regexp.Regexp{"option": regexp.MustCompile(`(?i)^Option ?(\d) ?Value$`)},
	convert: convertShopify,
}

func convertShopify(t *table, _ ReadOptions) error {
	products := map[string]*row{}
	for _, r := range t.rows {
		if r.has("name") && r.has("handle") && products[r.text("handle")] == nil {
			products[r.text("handle")] = r
		}
	}
	var variants []*row
	for _, r := range t.rows {
		product := cmp.Or(products[r.text("handle")], r)
		isVariant := r.has("price") || r.has("sku") || optionValues(r) != "" || r == product && r.has("name")
		if !isVariant && r.cause == "" {
			continue
		}
		// The picture in a later row is the product's next, and not that row's variant's.
		r.replace("imageUrl", product.text("imageUrl"))
		r.inherit(product, productFields...)
		r.inherit(product, "type", "categories", "published", "status", "giftCard")
		variants = append(variants, r)
	}
	for _, r := range variants {
		describeShopifyVariant(r)
		leaveOutShopify(r)
	}
	t.rows = variants
	return nil
}

func describeShopifyVariant(r *row) {
	key := r.text("handle")
	if values := optionValues(r); values != "" && fold(values) != "defaulttitle" {
		r.replace("variation", values)
		key = slugOf(key) + "-" + digest(r.label("variation"))
	}
	r.replace("key", key)
	r.replace("section", cmp.Or(r.text("section"), r.text("type"), lastLevel(r.text("categories"))))
	r.replace("imageUrl", cmp.Or(r.text("variantImage"), r.text("imageUrl")))
	// Shopify marks a code as text with an apostrophe, so that a spreadsheet keeps its zeros.
	r.replace("sku", strings.TrimPrefix(r.text("sku"), "'"))
	if r.has("grams") {
		r.cells["grams"] = cell{text: r.text("grams"), unit: "g"}
	}
}

func leaveOutShopify(r *row) {
	stock, err := strconv.ParseFloat(strings.TrimPrefix(r.text("stock"), "'"), 64)
	noStock := err == nil && stock <= 0
	policy := fold(r.text("stockPolicy"))
	sellsWithoutStock := !r.has("tracker") || policy == "continue" || policy == "true"
	switch status := fold(r.text("status")); {
	case status != "" && status != "active":
		r.leaveOut("its status is " + status)
	case r.isNo("published"):
		r.leaveOut("it is not published")
	case r.isYes("giftCard"):
		r.leaveOut("it is a gift card")
	case noStock && !sellsWithoutStock:
		r.leaveOut("it is out of stock")
	}
}
