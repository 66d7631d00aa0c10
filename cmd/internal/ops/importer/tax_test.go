package importer

import (
	"strings"
	"testing"

	"tiffin/httpd/api"
	"tiffin/httpd/serve"
	"tiffin/raftfsm/catalog"
)

func TestATaxRateIsReadExactly(t *testing.T) {
	for cells, want := range map[string]string{
		`"tax":"7.375%"`:             "73750",
		`"tax":"7,375 %"`:            "73750",
		`"tax":"7,375"`:              "73750",
		`"tax":7.375`:                "73750",
		`"tax":"14.9751%"`:           "149751",
		`"tax":"0.375%"`:             "3750",
		`"tax":"20"`:                 "200000",
		`"taxBasisPoints":500`:       "50000",
		`"taxPartsPerMillion":73750`: "73750",
		`"taxBasisPoints":500,"taxPartsPerMillion":50000`: "50000",

		`"tax":"0.07375"`:                                 `tax: "0.07375" could be 0.07375% or 7.375%`,
		`"tax":"7.37501%"`:                                "more than 4 decimals",
		`"tax":"100.0001%"`:                               "more than 100%",
		`"tax":"5%","taxPartsPerMillion":50000`:           "tax: give it or taxPartsPerMillion, not both",
		`"taxPartsPerMillion":1000100`:                    "taxPartsPerMillion: must be from 0 to 1000000",
		`"taxBasisPoints":737,"taxPartsPerMillion":73750`: "taxPartsPerMillion: 73750 is not the same rate",
	} {
		prices := newPricing("USD", "")
		rows, err := prices.readItemObjects([]byte(`[{"id":"pie","name":"Pie","price":"4.00",`+cells+`}]`), menuSchema())
		must(t, err)
		item := prices.itemOf(rows[0])
		checkEach(rows, []catalog.Item{item})
		if cause := rows[0].cause; cause == "" {
			wantPrinted(t, item.TaxRate(), want)
		} else if !strings.Contains(cause, want) || !strings.Contains(want, " ") {
			t.Errorf("%s: got %q, want %q", cells, cause, want)
		}
	}
}

func TestAMenuWithAFineRateIsImportedAgainUnchanged(t *testing.T) {
	t.Parallel()
	operator := start(t, square("west", 1, "USD", 10))
	must(t, operator.PutRestaurant("west.deli", api.RestaurantBody{Name: "Deli", Point: api.At(50.5, 10.5)}))
	file := saved(t, "dish;price;tax rate\nPie;4,00;7,375%\nTea;2,00;6%\n")
	report, err := Menu(operator, MenuOptions{Path: file, Restaurant: "west.deli"})
	must(t, err)
	wantNotes(t, report.Bad)
	menu, err := operator.Menu("west.deli", 1)
	must(t, err)
	wantPrinted(t, []int64{menu.Items[0].TaxPartsPerMillion, menu.Items[1].TaxBasisPoints}, "[73750 600]")
	for _, path := range []string{file, saved(t, string(serve.Encode(menu)))} {
		again, err := Menu(operator, MenuOptions{Path: path, Restaurant: "west.deli", DryRun: true})
		must(t, err)
		wantNotes(t, again.Bad)
		wantPrinted(t, again.Changed, "false")
	}
}
