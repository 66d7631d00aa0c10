package importer

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"tiffin/raftfsm/catalog"
)

// read reads a menu in dollars, unless the options have a currency.
func read(t *testing.T, file string, options ReadOptions, current ...catalog.Item) ([]catalog.Item, Findings) {
	t.Helper()
	options.Currency = cmp.Or(options.Currency, "USD")
	items, findings, err := ReadMenu([]byte(file), options, current)
	must(t, err)
	return items, findings
}

// wantItems checks each item, written as "id: name, section, price".
func wantItems(t *testing.T, items []catalog.Item, want ...string) {
	t.Helper()
	var got []string
	for _, item := range items {
		got = append(got, fmt.Sprintf("%s: %s, %s, %d", item.ID, item.Name, item.Section, item.Price))
	}
	wantPrinted(t, strings.Join(got, "\n"), strings.Join(want, "\n"))
}

func TestMapNamesTheColumns(t *testing.T) {
	const file = "Karte\nArtikel;Name;Preis (brutto);Gruppe;Aktiv\nBrezel;Pretzel;1,20;Gebäck;WAHR\nStollen;;9;Gebäck;FALSCH\n"
	columns := map[string]string{"name": "artikel", "Price": "Preis (brutto)", "section": "Gruppe", "for sale": "Aktiv"}
	items, findings := read(t, file, ReadOptions{Layout: Layout{Columns: columns}})
	wantItems(t, items, "brezel: Brezel, Gebäck, 120")
	wantNotes(t, findings.LeftOut, "line 4: it is not for sale")
	wantPrinted(t, findings.IgnoredColumns, "[Name]")

	for want, columns := range map[string]map[string]string{
		`has no column "price"`:                    nil,
		`"Artikel" is not one of the fields`:       {"Artikel": "name"},
		`names the column "Grupe" for section`:     {"price": "Preis (brutto)", "section": "Grupe"},
		`the column "Artikel" to both id and name`: {"id": "Artikel", "name": "Artikel"},
	} {
		_, _, err := ReadMenu([]byte(file), ReadOptions{Currency: "EUR", Layout: Layout{Columns: columns}}, nil)
		refused(t, err, want)
	}
}

func TestAllergensAreNeverGuessed(t *testing.T) {
	for given, want := range map[string]string{
		`""`:                                "<nil>",
		`null`:                              "<nil>",
		`"-"`:                               "<nil>",
		`"N/A"`:                             "<nil>",
		`","`:                               "<nil>",
		`"None"`:                            "&[]",
		`[]`:                                "&[]",
		`["tree_nuts","Egg"]`:               "&[tree_nuts eggs]",
		`"Contains: wheat, dairy and nuts"`: "&[gluten milk peanuts tree_nuts]",
		`"Soya/Sesame; shellfish"`:          "&[soy sesame crustaceans molluscs]",
		`"Milk. May contain peanuts."`:      "&[milk peanuts]",
	} {
		items, findings := read(t, `[{"name":"Pie","price":"4","allergens":`+given+`}]`, ReadOptions{})
		wantNotes(t, findings.Bad)
		wantPrinted(t, fmt.Sprintf("%s %v", given, items[0].Allergens), given+" "+want)
	}
	_, findings := read(t, "name,price,allergens\nA,1,milk; kiwi\nB,1,gluten free\nC,1,none; milk\nD,1,no\n", ReadOptions{})
	wantNotes(t, findings.Bad,
		`line 2: allergens: "kiwi"`, `line 3: allergens: "gluten free"`, `line 4: allergens: "none"`, `line 5: allergens: "no"`)
}

func TestAPictureOrDietThatCannotBeUsedGetsANotice(t *testing.T) {
	const file = "name,price,photo,diet\nDal,4,https://example.com/dal.jpg,\"Vegan, Jain\"\nNaan,1,http://example.com/naan.jpg,veg; keto\n"
	items, findings := read(t, file, ReadOptions{})
	wantNotes(t, findings.Bad)
	wantNotes(t, findings.Notices, "line 3: its picture is left out", `line 3: the diet "keto" is left out`)
	wantPrinted(t, []any{items[0].ImageURL, items[0].Diets, items[1].ImageURL, items[1].Diets},
		"[https://example.com/dal.jpg [vegan jain]  [vegetarian]]")
}
