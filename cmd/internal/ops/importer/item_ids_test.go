package importer

import (
	"testing"

	"tiffin/raftfsm/catalog"
)

func TestAnItemKeepsItsIDAsNamesakesComeAndGo(t *testing.T) {
	var menu []catalog.Item
	publish := func(rows string) []catalog.Item {
		t.Helper()
		items, findings := read(t, "name,section,price\n"+rows, ReadOptions{}, menu...)
		wantNotes(t, findings.Bad)
		menu = items
		return items
	}
	wantItems(t, publish("Pakora,Snacks,4\n"), "pakora: Pakora, Snacks, 400")
	wantItems(t, publish("Pakora,Trays,30\nPakora,Snacks,5\n"), "trays-pakora: Pakora, Trays, 3000", "pakora: Pakora, Snacks, 500")
	wantItems(t, publish("Pakora,Small,5\nPakora,Large,30\n"), "pakora: Pakora, Small, 500", "trays-pakora: Pakora, Large, 3000")
	wantItems(t, publish("PAKORA!,Large,32\n"), "trays-pakora: PAKORA!, Large, 3200")
}

func TestNamesThatDifferInTheirAccentsAreDifferentDishes(t *testing.T) {
	const head, beef, butter = "name,price,options\n", "Bánh bò,2,Size (1): Nhỏ | Nho\n", "Bánh bơ,2\n"
	first, _ := read(t, head+beef, ReadOptions{})
	wantPrinted(t, first[0].ID, "banh-bo")
	both, findings := read(t, head+butter+beef, ReadOptions{}, first...)
	wantNotes(t, findings.Bad)
	wantPrinted(t, both[1].ID, "banh-bo")
	replaced, _ := read(t, head+butter, ReadOptions{}, first...)
	if replaced[0].ID == "banh-bo" {
		t.Error("another dish has got the id, and with it any mark of sold out")
	}
	decomposed, _ := read(t, head+"Ba\u0301nh bo\u0300,3\n", ReadOptions{}, both...)
	wantPrinted(t, decomposed[0].ID, "banh-bo")
}

func TestAnExportKeepsTheIDsThatItGotAsAPlainTable(t *testing.T) {
	published := []catalog.Item{
		{ID: "TART-S", Name: "Tart", Price: 300},
		{ID: "TART-W", Name: "Tart", Price: 2000},
		{ID: "scone", Name: "Scone", Price: 250},
	}
	const head = "Token,Item Name,Variation Name,SKU,Categories,Price\n"
	items, _ := read(t, head+"A,Tart,Slice,TART-S,Bakes,3\nB,Tart,Whole,TART-W,Bakes,20\nC,Scone,Plain,,Bakes,2.50\nD,Bun,Regular,,Bakes,1\n",
		ReadOptions{}, published...)
	wantItems(t, items,
		"TART-S: Tart (Slice), Bakes, 300", "TART-W: Tart (Whole), Bakes, 2000", "scone: Scone (Plain), Bakes, 250", "D: Bun, Bakes, 100")

	items, _ = read(t, head+"A,Tart,Slice,1.2E+11,Bakes,3\nD,Iced bun,Regular,BUN,Bakes,1\n", ReadOptions{}, items...)
	wantItems(t, items, "TART-S: Tart (Slice), Bakes, 300", "D: Iced bun, Bakes, 100")
}
