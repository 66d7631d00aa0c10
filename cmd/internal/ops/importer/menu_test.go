package importer

import (
	"fmt"
	"strings"
	"testing"

	"tiffin/httpd/api"
	"tiffin/httpd/serve"
)

func TestAMenuIsPublishedOnceAndWhole(t *testing.T) {
	t.Parallel()
	operator := start(t, square("west", 1, "EUR", 10))
	must(t, operator.PutRestaurant("west.deli", api.RestaurantBody{Name: "Deli", Point: api.At(50.5, 10.5)}))
	publish := func(text string, options MenuOptions) *MenuReport {
		t.Helper()
		options.Path, options.Restaurant = saved(t, text), "west.deli"
		report, err := Menu(operator, options)
		must(t, err)
		return report
	}
	const file = `Item Name,Price (€),Category,Description,VAT,Weight,Tags,Options
Pizza,8.95,Mains,"Thin,
crisp",12.5%,400 g,"Hot, veg",Size (1): Small | Large +1.50; Extras (0-1): Egg + €1
Pizza,5,Children
`
	wantPrinted(t, publish(file, MenuOptions{DryRun: true}).Changed, "true")
	report := publish(file+"Soup,1.235\nTea\nBun,2,,,0.25\nPizza,5,Children\nPie,3,,,,,,Size: Big\nTotal,25\n", MenuOptions{})
	wantNotes(t, report.Bad, `line 5: price: "1.235"`, "line 6: price: is required", `line 7: tax: "0.25" could be`,
		`line 8: id: "children-pizza"`, "line 9: options:", "line 10: name: this looks like the sum")
	_, err := operator.Menu("west.deli", 1)
	refused(t, err, "not_found")

	wantPrinted(t, publish(file, MenuOptions{}).Changed, "true")
	menu, err := operator.Menu("west.deli", 1)
	must(t, err)
	wantPrinted(t, menu.Items, "[{mains-pizza Pizza 895 1250 400 [hot veg]"+
		" [{size Size 1 1 [{small Small 0} {large Large 150}]} {extras Extras 0 1 [{egg Egg 100}]}] Mains Thin,\ncrisp 0  <nil> []}"+
		" {children-pizza Pizza 500 0 0 [] [] Children  0  <nil> []}]")
	for _, again := range []*MenuReport{
		publish(file, MenuOptions{}),
		publish(file, MenuOptions{DryRun: true}),
		publish(string(serve.Encode(menu)), MenuOptions{}),
	} {
		wantNotes(t, again.Bad)
		wantPrinted(t, []any{again.Changed, again.MenuVersion}, "[false 1]")
	}

	const whole = `[{"name":"Tea","price":200}]`
	wantNotes(t, publish(whole, MenuOptions{}).Bad, "item 1: price: 200 could be EUR or minor units")
	for _, tea := range []*MenuReport{
		publish(whole, MenuOptions{ReadOptions: ReadOptions{Prices: "minor"}}),
		publish(`[{"name":"Tea","price":2}]`, MenuOptions{ReadOptions: ReadOptions{Prices: "decimal"}}),
		publish(`{"items":[{"name":"Tea","price":"2"}]}`, MenuOptions{}), publish(`[{"name":"Tea","price":2.00}]`, MenuOptions{}),
	} {
		wantNotes(t, tea.Bad)
		wantPrinted(t, tea.MenuVersion, "2")
	}

	var long strings.Builder
	for i := range 5001 {
		fmt.Fprintf(&long, "Dish %d,1\n", i)
	}
	for text, want := range map[string]string{
		"name,price\n" + long.String():  "the limit is 5000",
		`{"currency":"GBP","items":[]}`: `in "GBP"`,
	} {
		_, err := Menu(operator, MenuOptions{Path: saved(t, text), Restaurant: "west.deli", DryRun: true})
		refused(t, err, want)
	}
}

func TestPricesAreExactOrRefused(t *testing.T) {
	t.Parallel()
	for given, want := range map[string]string{
		"EUR 8.95":            "895",
		"EUR 8,95 €":          "895",
		"EUR €.5":             "50",
		"EUR eur 19.9900":     "1999",
		"EUR 1.234,50":        "123450",
		"EUR 1\u00a0234,5":    "123450",
		"EUR 1 234,50":        "123450",
		"JPY 25 000":          "25000",
		"KWD 1.235":           "1235",
		"KWD KD 0,750":        "750",
		"JPY ¥1,200":          "1200",
		"INR Rs. 1,00,000.00": "10000000",
		"DKK kr. 45,-":        "4500",
		"CAD $3":              "300",
		"EUR 8.95E+00":        "895",
		"INR Rs.5":            "500",
	} {
		code, text, _ := strings.Cut(given, " ")
		price, err := newPricing(code, "").minorUnits(cell{text: text})
		wantPrinted(t, []any{given, price, err}, "["+given+" "+want+" <nil>]")
	}
	for given, want := range map[string]string{
		"EUR 1.235":                "three decimals",
		"EUR 1.200":                "three decimals",
		"KWD 1,235":                "three decimals",
		"EUR 0.125":                "more than 2 decimals",
		"JPY 1.5":                  "more than 0 decimals",
		"EUR £3":                   "must be in EUR",
		"EUR -3":                   "negative",
		"EUR 1.2.3":                "not a number",
		"EUR 3-4":                  "not a number",
		"EUR free":                 "not a number",
		"INR 80 120":               "one amount or several",
		"INR 80 120.50":            "one amount or several",
		"INR 80,120,150":           "one amount or several",
		"INR 80/120":               "not a number",
		"INR from 80":              "must be in INR",
		"EUR 1.20.150":             "not a number",
		"EUR 8 95":                 "not a number",
		"EUR 99999999999999999999": "too large",
	} {
		code, text, _ := strings.Cut(given, " ")
		_, err := newPricing(code, "").minorUnits(cell{text: text})
		refused(t, err, want)
	}
}

func TestAChoiceWhosePriceIsWrittenAnotherWayIsNotMadeFree(t *testing.T) {
	for _, choices := range []string{
		"Small -0.50", "Large 1,50", "Large €1", "Large 15 kr.", "XL (2.00)", "Small -1", "Small, Medium +1.00, Large +1.50",
		"Full 80", "Full80", "Full (80)", "Full: 80/-", "Full Rs 80", "Full 80 rupees", "80 Rs full", "Full ८०", "12 inch 80", "Buy 1+1",
		"Serves 2", "Large +",
	} {
		_, err := new(pricing).groupOfText("Size (1): " + choices)
		refused(t, err, "seems to hold a price")
	}
	for _, name := range []string{"12 inch", "7-Up", "2 eggs", "0.5 l", "Large (500 ml)", `Medium 10"`, "6 pieces", "2% milk"} {
		if mayHoldPrice(name) {
			t.Errorf("%q is taken for a price", name)
		}
	}
}
