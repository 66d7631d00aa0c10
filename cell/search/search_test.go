package search

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"testing"

	"tiffin/cell/internal/citytest"
	"tiffin/cell/marketplace"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/refusal"
)

// town is a city with an index. Only a test or a search updates that.
type town struct {
	*citytest.City
	t     testing.TB
	index *Index
}

func newTown(t testing.TB, city *citytest.City) *town {
	market := marketplace.New(city.Replica, city.Map(), city.Now)
	return &town{City: city, t: t, index: New(city.Replica, market, city.Now)}
}

func profileOf(name string) catalog.Profile {
	return catalog.Profile{Name: name, Kind: catalog.KindRestaurant, Location: citytest.AtKitchen, RadiusMeters: 5000}
}

// open adds or replaces the shop pune.<slug>. Its items have the ids 0, 1 and so on.
func (w *town) open(slug string, profile catalog.Profile, dishes ...string) {
	w.Do(&command.PutRestaurant{ID: "pune." + slug, Profile: profile})
	var items []catalog.Item
	for i, name := range dishes {
		items = append(items, catalog.Item{ID: fmt.Sprint(i), Name: name, Price: 100})
	}
	if items != nil {
		w.Do(&command.PutMenu{RestaurantID: "pune." + slug, Items: items})
	}
}

func (w *town) query(text string) Query {
	return Query{Text: text, To: citytest.NearBy, When: marketplace.Moment{At: w.Now(), Present: true}, Limit: 50}
}

func (w *town) search(query Query) Page {
	w.t.Helper()
	page, err := w.index.Search(w.t.Context(), query)
	citytest.Must(w.t, err)
	return page
}

// describe writes results as "shop(item, item) shop()".
func describe(results []Result) string {
	var shops []string
	for _, result := range results {
		var names []string
		for _, item := range result.Items {
			names = append(names, item.Name)
		}
		shops = append(shops, fmt.Sprintf("%s(%s)", strings.TrimPrefix(result.ID, "pune."), strings.Join(names, ", ")))
	}
	return strings.Join(shops, " ")
}

func (w *town) want(query Query, want string) {
	w.t.Helper()
	if got := describe(w.search(query).Results); got != want {
		w.t.Errorf("%q for %v without %v finds %q, want %q", query.Text, query.Diets, query.Avoid, got, want)
	}
}

func TestWhatAQueryMatches(t *testing.T) {
	w := newTown(t, citytest.New(t))
	w.open("a", profileOf("Café Zoë"), "Cheeseburger", "Steak", "Green tea", "Ice cream", "Chicken biryani", "Cola 1000",
		"İskender", "Weißwurst", "Phở đặc biệt", "红烧牛肉面", "宫保鸡丁", "ผัดไทยกุ้ง", "味噌ラーメン", "돌솥비빔밥", "الرُّز", "केला")
	for text, want := range map[string]string{
		"cafe":            "a()",
		"ZOE café":        "a()",
		"biryani chicken": "a(Chicken biryani)",
		"chi bir":         "a(Chicken biryani)",
		"burger":          "a(Cheeseburger)",
		"tea":             "a(Green tea)",
		"biriyani":        "a(Chicken biryani)",
		"biryni":          "a(Chicken biryani)",
		"viryani":         "a(Chicken biryani)",
		"ibryani chikcen": "a(Chicken biryani)",
		"icecream":        "a(Ice cream)",
		"ıskender":        "a(İskender)",
		"WEISSWURST":      "a(Weißwurst)",
		"pho dac":         "a(Phở đặc biệt)",
		"ｃｏｌａ":            "a(Cola 1000)",
		"牛肉":              "a(红烧牛肉面)",
		"宫爆鸡丁":            "a(宫保鸡丁)",
		"กุ้ง":            "a(ผัดไทยกุ้ง)",
		"ﾗｰﾒﾝ":            "a(味噌ラーメン)",
		"비빔밤":             "a(돌솥비빔밥)",
		"رز":              "a(الرُّز)",
		"केला":            "a(केला)",
		"कला":             "",
		"pea":             "",
		"veryani":         "",
		"cola 2000":       "",
		"chicken steak":   "",
		"?!":              "",
	} {
		w.want(w.query(text), want)
	}
}

func TestASectionMatchesAfterAName(t *testing.T) {
	w := newTown(t, citytest.New(t))
	w.Do(&command.PutMenu{RestaurantID: citytest.KitchenID, Items: []catalog.Item{
		{ID: "a", Name: "Margherita", Section: "Pizza"},
		{ID: "b", Name: "Pizza bianca", Section: "Pizza"},
		{ID: "c", Name: "Cola", Section: "Drinks"},
	}})
	w.want(w.query("pizza"), "dosa-house(Pizza bianca, Margherita)")
	w.want(w.query("pizza margherita"), "dosa-house(Margherita)")
}

func TestOpenShopsComeFirstThenTheClosestThenTheQuickestOnPagesOfAnySize(t *testing.T) {
	w := newTown(t, citytest.New(t))
	slow, closed, far := profileOf("Slow"), profileOf("Closed"), profileOf("Far")
	slow.PrepSeconds = 7200
	closed.Hours = "Su 01:00-02:00"
	far.Location = citytest.AcrossTown
	w.open("closed", closed, "Beef")
	w.open("far", far, "Beef")
	w.open("a-typo", profileOf("Bar"), "Beer")
	w.open("b-part", profileOf("Grill"), "Beer", "Beefsteak")
	w.open("c-slow", slow, "Beef")
	w.open("d-name", profileOf("Beef House"))
	const want = "d-name() c-slow(Beef) b-part(Beefsteak, Beer) a-typo(Beer) closed(Beef)"

	for limit := 1; limit <= 6; limit++ {
		query := w.query("beef")
		query.Limit = limit
		page := w.search(query)
		results := page.Results
		for page.Next != nil {
			query.From = *page.Next
			page = w.search(query)
			results = append(results, page.Results...)
		}
		if got := describe(results); got != want {
			t.Errorf("pages of %d give %s, want %s", limit, got, want)
		}
	}
	query := w.query("beef")
	query.OnlyOrderable = true
	w.want(query, "c-slow(Beef) b-part(Beefsteak, Beer) a-typo(Beer)")
}

func TestAResultCountsTheItemsThatItDoesNotShow(t *testing.T) {
	w := newTown(t, citytest.New(t))
	w.open("a", profileOf("A"), slices.Repeat([]string{"Idli", "Vada"}, 100)...)
	result := w.search(w.query("vada")).Results[0]
	if len(result.Items) != 10 || result.MoreItems != 90 || result.Items[9] != (Item{ID: "19", Name: "Vada", Price: 100}) {
		t.Errorf("the result has %v and %d more", result.Items, result.MoreItems)
	}
}

func TestASoldOutItemIsNotOfferedUntilItIsBack(t *testing.T) {
	w := newTown(t, citytest.New(t))
	w.open("a", profileOf("A"), "Idli", "Rava idli")
	w.want(w.query("idli"), "a(Idli, Rava idli)")
	back := w.Now().Plus(3600)
	w.Do(&command.SetAvailability{RestaurantID: "pune.a", ItemID: "1", Until: back})
	w.want(w.query("idli"), "a(Idli)")
	w.want(w.query("rava"), "")

	query := w.query("rava")
	query.When = marketplace.Moment{At: back}
	w.want(query, "a(Rava idli)")
}

func TestFiltersNeedAStatement(t *testing.T) {
	w := newTown(t, citytest.New(t))
	w.Do(&command.PutMenu{RestaurantID: citytest.KitchenID, Items: []catalog.Item{
		{ID: "a", Name: "Unknown roll"},
		{ID: "b", Name: "Plain roll", Allergens: &[]string{}, Diets: []string{"vegan"}},
		{ID: "c", Name: "Paneer roll", Allergens: &[]string{"milk"}, Diets: []string{"vegetarian", "halal"}},
	}})
	for _, test := range []struct{ text, diets, avoid, want string }{
		{"roll", "", "", "dosa-house(Unknown roll, Plain roll, Paneer roll)"},
		{"roll", "", "tree_nuts", "dosa-house(Plain roll, Paneer roll)"},
		{"roll", "", "celery milk", "dosa-house(Plain roll)"},
		{"roll", "vegetarian", "", "dosa-house(Plain roll, Paneer roll)"},
		{"roll", "vegetarian halal", "", "dosa-house(Paneer roll)"},
		{"roll", "halal", "milk", ""},
		{"roll", "", "nuts", ""},
		{"house", "vegan", "", "dosa-house()"},
		{"house", "kosher", "", ""},
	} {
		query := w.query(test.text)
		query.Diets = strings.Fields(test.diets)
		query.Avoid = strings.Fields(test.avoid)
		w.want(query, test.want)
	}
}

func TestANewMenuOrNameIsFoundAtOnce(t *testing.T) {
	w := newTown(t, citytest.New(t))
	w.open("a", profileOf("Udupi"), "Idli")
	w.want(w.query("idli"), "a(Idli)")
	w.open("a", profileOf("Udupi"), "Vada")
	w.want(w.query("idli"), "")
	w.want(w.query("vada"), "a(Vada)")
	w.open("a", profileOf("Mysore"))
	w.want(w.query("udupi"), "")
	w.want(w.query("mysore"), "a()")
}

// openMany gives more shops the same dish than a search would index by itself.
func (w *town) openMany(dish string) (count int) {
	for i := range 2 * shopsPerBatch {
		w.open(fmt.Sprint("s", i), profileOf("Shop"), dish)
	}
	return 2 * shopsPerBatch
}

func (w *town) wantCount(text string, want int) {
	w.t.Helper()
	if got := len(w.search(w.query(text)).Results); got != want {
		w.t.Errorf("%q finds %d shops, want %d", text, got, want)
	}
}

func (w *town) wantNotBuilt() {
	w.t.Helper()
	if _, err := w.index.Search(w.t.Context(), w.query("idli")); !errors.Is(err, errNotBuilt) {
		w.t.Errorf("a search of an index that is not built gives %v", err)
	}
}

func TestAnIndexThatIsBehindOffersNoOldMenuAndKeepsNoneOnceUpdated(t *testing.T) {
	w := newTown(t, citytest.New(t))
	shops := w.openMany("Idli")
	w.wantNotBuilt()
	w.index.update(t.Context())
	w.wantCount("idli", shops)

	w.openMany("Vada")
	w.wantCount("idli", 0)
	w.index.update(t.Context())
	w.wantCount("vada", shops)
	w.want(w.query("dosa"), "dosa-house(Dosa)")
	words := slices.Sorted(slices.Values(w.index.contents.names.words))
	if !slices.Equal(words, []string{"dosa", "house", "shop", "vada"}) || int(w.index.contents.entries) != 2*(shops+1) {
		t.Errorf("the index has %d entries and the words %v", w.index.contents.entries, words)
	}
}

func TestAStateFromAPeerReplacesWhatWasIndexed(t *testing.T) {
	w, peer := newTown(t, citytest.New(t)), newTown(t, citytest.New(t))
	w.open("a", profileOf("A"), "Poha")
	w.open("gone", profileOf("Gone"))
	w.index.update(t.Context())
	peer.open("a", profileOf("A"), "Upma") // the same version of another menu
	shops := peer.openMany("Idli")

	var snapshot bytes.Buffer
	citytest.Must(t, peer.Replica.Export(&snapshot))
	citytest.Must(t, w.Replica.Restore(io.NopCloser(&snapshot)))
	w.wantNotBuilt()
	w.index.update(t.Context())
	w.wantCount("idli", shops)
	w.want(w.query("upma"), "a(Upma)")
	w.want(w.query("poha"), "")
	if w.index.contents.shops["pune.gone"] != nil {
		t.Error("the index keeps a shop that the state lacks")
	}
}

func TestASearchGivesTheItemsOfTheVersionThatItNamesWhileMenusChange(t *testing.T) {
	w := newTown(t, citytest.New(t))
	var publisher sync.WaitGroup
	defer publisher.Wait()
	publisher.Go(func() {
		for version := 1; version <= 200; version++ {
			w.open("a", profileOf("A"), fmt.Sprint("Thali ", version))
			w.index.update(t.Context())
		}
	})
	for range 500 {
		for _, result := range w.search(w.query("thali")).Results {
			if result.Items[0].Name != fmt.Sprint("Thali ", result.MenuVersion) {
				t.Fatalf("version %d has %v", result.MenuVersion, result.Items)
			}
		}
	}
}

func TestASearchThatGetsNoTurnIsShed(t *testing.T) {
	w := newTown(t, citytest.New(t))
	for w.index.turns.TryAcquire(1) {
		continue
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := w.index.Search(ctx, w.query("dosa"))
	if refused, ok := errors.AsType[*refusal.Error](err); !ok || !refused.Overloaded {
		t.Errorf("the search gives %v", err)
	}
}
