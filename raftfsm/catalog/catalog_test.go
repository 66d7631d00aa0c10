package catalog

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/money"
	"tiffin/raftfsm/refusal"
)

func soundItems() []Item {
	spice := OptionGroup{
		ID: "spice", Name: "Spice", Min: 1, Max: 1,
		Choices: []Choice{{ID: "mild", Name: "Mild"}, {ID: "hot", Name: "Hot"}},
	}
	return []Item{{ID: "idli", Name: "Idli"}, {ID: "dosa", Name: "ದೋಸೆ", Price: 100, Options: []OptionGroup{spice}}}
}

func TestMenuChecks(t *testing.T) {
	for want, spoil := range map[string]func(*Item){
		"<nil>": func(*Item) {},
		`invalid_menu: items[1].id: "idli" is used twice`:                 func(i *Item) { i.ID = "idli" },
		`invalid_menu: items[1].id: "a/b" may only have`:                  func(i *Item) { i.ID = "a/b" },
		`invalid_menu: items[1].id: ".." may only have`:                   func(i *Item) { i.ID = ".." },
		"invalid_menu: items[1].name: is required":                        func(i *Item) { i.Name = " " },
		"invalid_menu: items[1].name: must not contain control":           func(i *Item) { i.Name = "a\x00" },
		"invalid_menu: items[1].name: has 201 characters":                 func(i *Item) { i.Name = strings.Repeat("é", 201) },
		"invalid_menu: items[1].price: must be from 0":                    func(i *Item) { i.Price = money.Max + 1 },
		"invalid_menu: items[1].taxBasisPoints: must be from 0":           func(i *Item) { i.TaxBasisPoints = 10_001 },
		"invalid_menu: items[1].grams: must be from 0":                    func(i *Item) { i.Grams = -1 },
		"invalid_menu: items[1].tags[1]: is required":                     func(i *Item) { i.Tags = []string{"hot", ""} },
		"too_large: items[1].tags: has 21 entries":                        func(i *Item) { i.Tags = make([]string, 21) },
		`invalid_menu: items[1].options[1].id: "spice" is used twice`:     func(i *Item) { i.Options = append(i.Options, i.Options[0]) },
		"invalid_menu: items[1].options[0].min: must be from 0 to 2":      func(i *Item) { i.Options[0].Min = 3 },
		"invalid_menu: items[1].options[0].max: must be from 2":           func(i *Item) { i.Options[0].Min = 2 },
		"invalid_menu: items[1].options[0].choices: a group needs":        func(i *Item) { i.Options[0].Choices = nil },
		"invalid_menu: items[1].options[0].choices[1].price: must be":     func(i *Item) { i.Options[0].Choices[1].Price = -1 },
		`invalid_menu: items[1].options[0].choices[1].id: "mild" is used`: func(i *Item) { i.Options[0].Choices[1].ID = "mild" },
	} {
		items := soundItems()
		spoil(&items[1])
		if got := fmt.Sprint(CheckItems(items)); !strings.HasPrefix(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	if CheckItems(nil) == nil {
		t.Error("an empty menu was accepted")
	}
}

func TestProfileChecks(t *testing.T) {
	for want, spoil := range map[string]func(*Profile){
		"<nil>":                          func(*Profile) {},
		"invalid_request: name:":         func(p *Profile) { p.Name = "" },
		"invalid_request: kind:":         func(p *Profile) { p.Kind = "stall" },
		"invalid_request: lat:":          func(p *Profile) { p.Location.Lat = math.NaN() },
		"invalid_request: lng:":          func(p *Profile) { p.Location.Lng = 180.1 },
		"invalid_request: radiusMeters:": func(p *Profile) { p.RadiusMeters = 0 },
		"invalid_request: hours:":        func(p *Profile) { p.Hours = "18:00+" },
	} {
		profile := Profile{Name: "Depot", Kind: KindWarehouse, RadiusMeters: 1}
		spoil(&profile)
		if got := fmt.Sprint(profile.Check()); !strings.HasPrefix(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestIDsHaveACityAndASlug(t *testing.T) {
	for id, want := range map[string]bool{
		"blr.dosa-corner": true,
		"blr.a.b":         true,
		"":                false,
		"blr":             false,
		"blr.":            false,
		".dosa":           false,
		"blr.é":           false,
	} {
		var c refusal.Checker
		CheckID(&c, "id", id)
		if (c.Err() == nil) != want {
			t.Errorf("%q: got %v", id, c.Err())
		}
	}
}

func TestAMenuListsOnlyTheSameItems(t *testing.T) {
	menu, items := Menu{Version: 3, Items: soundItems()}, soundItems()
	items[0].Tags = []string{}
	if !menu.Lists(items) {
		t.Error("an empty list differs from a missing one")
	}
	items[1].Options[0].Choices[0].Price++
	if menu.Lists(items) {
		t.Error("a choice's new price went unnoticed")
	}
}

func TestSoldOutMarks(t *testing.T) {
	marked := Restaurant{}.
		WithAvailability("vada", false, 0).
		WithAvailability("dosa", false, 50).
		WithAvailability("idli", false, 0)
	for _, c := range []struct {
		name       string
		restaurant *Restaurant
		at         logtime.Time
		want       []string
	}{
		{"before a mark ends", marked, 49, []string{"dosa", "idli", "vada"}},
		{"when it ends", marked, 50, []string{"idli", "vada"}},
		{"available again", marked.WithAvailability("idli", true, 0), 0, []string{"dosa", "vada"}},
		{"dropped from the menu", marked.WithMenu(&Menu{Items: soundItems()}), 0, []string{"dosa", "idli"}},
	} {
		got := c.restaurant.Unavailable(c.at)
		if !slices.Equal(got, c.want) || c.restaurant.IsSoldOut("dosa", c.at) != slices.Contains(c.want, "dosa") {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}
