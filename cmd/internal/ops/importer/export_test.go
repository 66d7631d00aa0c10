package importer

import (
	"strings"
	"testing"
	"time"
)

const squareFile = `Token,Item Name,Variation Name,SKU,Description,Categories,Reporting Category,Square Online Item Visibility,` +
	`Weight (lb),Price,Archived,Sellable,Enabled Pier,Price Pier,Enabled Mall,Price Mall,Modifier Set - Milk,` +
	`Tax - State (6.5%),Tax - City (2.375%)
T1,Latte,Regular,,<p>Two shots</p>,"Drinks > Hot, Offers",Drinks,visible,0.5,4.00,N,,Y,,Y,4,Y,Y,Y
T2,Latte,Large,,,"Drinks > Hot, Offers",Drinks,visible,,5.00,N,,Y,,N,6.00,Y,Y,N
T3,Bagel,Regular,BG,,,Bakes,visible,,2.00,N,Y,N,,Y,2.50,N,N,N
T4,Bagel,Regular,BG,,,Bakes,visible,,3.00,N,Y,Y,,Y,,N,N,N
T5,Eggnog,Regular,,,,,visible,,6.00,Y,,Y,,Y,,N,N,N
T6,Flour,Regular,,,,,visible,,9.00,N,N,Y,,Y,,N,N,N
T7,Staff meal,Regular,,,,,hidden,,1.00,N,,Y,,Y,,N,N,N
T8,Catering,Regular,,,,,visible,,variable,N,,Y,,Y,,N,N,N
T9,Pretzel,Regular,,,,,visible,,2.00,N,,N,,N,,N,N,N
`

func TestSquare(t *testing.T) {
	items, findings := read(t, squareFile, ReadOptions{})
	wantNotes(t, findings.Bad)
	wantItems(t, items, "T1: Latte (Regular), Hot, 400", "T2: Latte (Large), Hot, 500", "T3: Bagel, Bakes, 250", "T4: Bagel, Bakes, 300")
	wantPrinted(t, []any{items[0].Grams, items[0].TaxRate(), items[1].TaxRate(), items[1].Description}, "[227 88750 65000 Two shots]")
	wantNotes(t, findings.LeftOut, "line 6: it is archived", "line 7: it is not sellable", "line 8: it is hidden online",
		"line 9: its price is variable", "line 10: it is not enabled at Pier or Mall")
	wantNotes(t, findings.Notices, `the file: the modifier set "Milk" is left out`)

	twoPrices := strings.Replace(squareFile, "N,6.00", "Y,6.00", 1)
	_, findings = read(t, twoPrices, ReadOptions{})
	wantNotes(t, findings.Bad, `line 3: price: is "5.00" at Pier and "6.00" at Mall; choose one with --location`)
	items, _ = read(t, twoPrices, ReadOptions{Location: "mall"})
	wantPrinted(t, items[1].Price, "600")
}

func TestASquareShopWithNoOnlineStoreStillHasAMenu(t *testing.T) {
	items, _ := read(t, "Token,Item Name,Square Online Item Visibility,Price\nT1,Tea,unavailable,2\n", ReadOptions{})
	wantItems(t, items, "T1: Tea, , 200")
}

func TestAHandMadeFileWithSquaresTitlesHasNoLocations(t *testing.T) {
	items, _ := read(t, "Item Name,Variation Name,Price,Price per kg\nTea,Tin,5,50\n", ReadOptions{})
	wantItems(t, items, "tea-tin: Tea (Tin), , 500")
}

const shopifyFile = `Handle,Title,Body (HTML),Type,Published,Option1 Value,Option2 Value,Variant SKU,Variant Grams,` +
	`Variant Inventory Tracker,Variant Inventory Qty,Variant Inventory Policy,Variant Price,Variant Compare At Price,Variant Taxable,` +
	`Image Src,Variant Image,Status,Allergen information (product.metafields.shopify.allergen-information)
fudge,Fudge,<p>Soft &amp; sweet</p><ul><li>Boxed</li></ul>,Sweets,TRUE,Small,Vanilla,'007,113.4,,0,deny,4.50,6.00,TRUE,` +
	`https://example.com/1.jpg,,active,milk; soy
fudge,,,,,Large,Vanilla,F-L,226.8,shopify,0,continue,8.00,,FALSE,https://example.com/2.jpg,,,
fudge,,,,,Large,Mint,F-M,226.8,shopify,0.0,deny,8.00,,TRUE,,,,
fudge,,,,,,,,,,,,,,,https://example.com/3.jpg,,,
chutney,Chutney,,Jars,true,Default Title,,,0,shopify,5,deny,3.00,,true,c.jpg,,active,mustard; mango
toffee,Toffee,,Sweets,TRUE,Small,,,,,,,2.00,,,,,draft,
toffee,,,,,Large,,,,,,,4.00,,,,,,
nougat,Nougat,,Sweets,FALSE,Default Title,,,,,,,2.00,,,,,active,
`

func TestShopify(t *testing.T) {
	newerTitles := strings.NewReplacer("Handle", "URL handle", "Body (HTML)", "Description", "Variant Grams", "Weight value (grams)",
		"Variant Inventory Qty", "Inventory quantity", "Variant Inventory Policy", "Continue selling when out of stock",
		"Variant Taxable", "Charge tax", "Image Src", "Product image URL", "Variant Image", "Variant image URL", "Variant ", "",
		"Published", "Published on online store")
	for _, file := range []string{shopifyFile, newerTitles.Replace(shopifyFile)} {
		items, findings := read(t, file, ReadOptions{Tax: "5%"})
		wantNotes(t, findings.Bad)
		wantItems(t, items,
			"007: Fudge (Small / Vanilla), Sweets, 450", "F-L: Fudge (Large / Vanilla), Sweets, 800", "chutney: Chutney, Jars, 300")
		large := items[1]
		wantPrinted(t, []any{large.Description, large.Grams, large.ImageURL, *large.Allergens, large.TaxRate(), items[0].TaxRate()},
			"[Soft & sweet\nBoxed 227 https://example.com/1.jpg [milk soy] 0 50000]")
		wantNotes(t, findings.LeftOut,
			"line 4: it is out of stock", "line 7: its status is draft", "line 8: its status is draft", "line 9: it is not published")
		wantNotes(t, findings.Notices, `line 6: it makes no statement about allergens, since "mango"`, "line 6: its picture is left out")
		wantPrinted(t, items[2].Allergens == nil, "true")
	}
}

const wooCommerceFile = `ID,Type,SKU,Name,Published,Visibility in catalog,Description,Date sale price starts,Date sale price ends,` +
	`In stock?,Weight (kg),Sale price,Regular price,Categories,Images,Parent,` +
	`Attribute 1 name,Attribute 1 value(s),Attribute 2 name,Attribute 2 value(s)
11,variation,,Pie - Small,1,visible,,,,1,,,"6,50",,,id:10,Size,Small,Crust,
10,variable,,Pie,1,visible,Hot\nand fresh,,,1,.4,,,"Food > Pies &amp; tarts, New",` +
	`"https://example.com/1.jpg, https://example.com/2.jpg",,Size,"Small, Large",Crust,"Short, Puff"
12,variation,,Pie - Large,0,visible,,,,1,,,9,,,id:10,Size,Large,Crust,
13,simple,SOUP,Soup,1,visible,,2030-06-01 0:00:00,2030-06-15 23:59:59,backorder,,3,4,Soups,,,Allergens,"Celery, Milk"
14,simple,STEW,Stew,1,visible,,2030-06-16 0:00:00,,1,,5,7,Soups
15,variable,BUN,Bun,'-1,visible,,,,1,,,,,,,Size,Small
16,variation,,Bun - Small,1,visible,,,,1,,,2,,,BUN,Size,Small
17,simple,,Broth,1,visible,,,,0,,,3
18,simple,,Secret,1,hidden,,,,1,,,3
19,grouped,,Hamper,1,visible,,,,1
`

func TestWooCommerce(t *testing.T) {
	options := ReadOptions{Now: time.Date(2030, 6, 15, 12, 0, 0, 0, time.UTC)}
	items, findings := read(t, wooCommerceFile, options)
	wantNotes(t, findings.Bad)
	wantItems(t, items, "product-11: Pie (Small), Pies & tarts, 650", "SOUP: Soup, Soups, 300", "STEW: Stew, Soups, 700")
	pie := items[0]
	wantPrinted(t, []any{pie.Description, pie.Grams, pie.ImageURL, pie.Options, *items[1].Allergens},
		"[Hot\nand fresh 400 https://example.com/1.jpg [{crust Crust 1 1 [{short Short 0} {puff Puff 0}]}] [celery milk]]")
	wantNotes(t, findings.LeftOut, "line 4: it is not published", "line 8: it is not published", "line 9: it is out of stock",
		"line 10: it is hidden", "line 11: it is only a group")
	wantNotes(t, findings.Notices, "the file: items for which it gives no tax rate", "line 5: it sells at its sale price of 3, not at 4")

	_, findings = read(t, strings.Replace(wooCommerceFile, "2030-06-16 0:00:00", "6/7/30", 1), options)
	wantNotes(t, findings.Bad, "line 6: saleStarts: must be a date")
}

func TestClover(t *testing.T) {
	const items = `Clover ID,Name,Price,Price Type,SKU,Hidden?,Default tax rates?,Non-revenue item?,Modifier Groups,Tax Rates
C1,Burrito,9.5,Fixed,,No,Yes,No,Filling,
,,,,,,,,"Salsa, extras",
C2,Beer,5,Fixed,,No,No,No,,State
,,,,,,,,,Liquor
C3,Water,1,Fixed,,No,No,No,,
C4,Old taco,3,Fixed,,Yes,Yes,No,,
C5,Custom,,Variable,,No,Yes,No,,
C6,Gift card,25,Fixed,,No,No,Yes,,
C7,Sides,0,Fixed,,No,Yes,No,"Salsa, extras",
`
	const modifiers = `Modifier Group Name,Pop up Automatically?,Modifier,Price,Required Quantity,Max Quantity
Filling,Yes,Beans,,1,1
,,Steak,2.25,,
"Salsa, extras",No,,,,
,,Verde,0,,
,,Guacamole,1.5,,
`
	const taxes = "Name,Tax Rate,Default\nState,0.0625,Yes\nLiquor,10%,No\n"
	for _, categories := range []string{
		"Category ID,Category Name,Subcategory Name,Item Sort Order\nK1,Food,,Burrito\nK2,Drinks,,\n,,,Beer\n,,,Water\n",
		"Category Name,Food,Drinks\nItems in Category,Burrito,Beer\n,,Water\n",
	} {
		book := workbookOf(t, "Instructions", "Fill in each sheet\n", "Items", items, "Modifier Groups", modifiers,
			"Categories", categories, "Tax Rates", taxes)
		menu, findings := read(t, bytesOf(t, book), ReadOptions{})
		wantNotes(t, findings.Bad)
		wantItems(t, menu, "C1: Burrito, Food, 950", "C2: Beer, Drinks, 500", "C3: Water, Drinks, 100")
		wantPrinted(t, menu[0].Options, "[{filling Filling 1 1 [{beans Beans 0} {steak Steak 225}]}"+
			" {salsa-extras Salsa, extras 0 2 [{verde Verde 0} {guacamole Guacamole 150}]}]")
		wantPrinted(t, []int64{menu[0].TaxRate(), menu[1].TaxRate(), menu[2].TaxRate()}, "[62500 162500 0]")
		wantNotes(t, findings.LeftOut,
			"row 7: it is hidden", "row 8: its price is variable", "row 9: it is a non-revenue item", "row 10: it could be had for nothing")
	}

	menu, findings := read(t, items, ReadOptions{})
	wantPrinted(t, menu[0].Price, "950")
	wantNotes(t, findings.Notices[:1], `the file: the modifier group "Filling" is left out`)
}
