package search

import (
	"context"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/hashicorp/raft"

	"tiffin/cell/internal/citytest"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/command"
)

const benchShops, benchItems = 10_000, 200

// cookbook makes up menus. A few words are on every one, and most are rare, as in real text.
type cookbook struct {
	random *rand.Rand
	zipf   *rand.Zipf
	words  []string
}

func newCookbook() *cookbook {
	const vocabulary = 100_000
	random := rand.New(rand.NewPCG(1, 1))
	words := strings.Fields(`chicken masala cheese rice paneer spicy fried pizza sauce special butter garlic salad burger biryani
		chocolate crème noodles grilled mutton dosa soup jalapeño sandwich roll curry mango coffee mushroom tikka`)
	for len(words) < vocabulary {
		var word []byte
		for range 2 + random.IntN(3) {
			word = append(word, "bcdfghjklmnprstvwz"[random.IntN(18)], "aeiou"[random.IntN(5)])
		}
		words = append(words, string(word))
	}
	return &cookbook{random: random, zipf: rand.NewZipf(random, 1.1, 4, vocabulary-1), words: words}
}

func (c *cookbook) word() string { return c.words[c.zipf.Uint64()] }

func (c *cookbook) phrase(words int) string {
	var phrase []string
	for range words {
		phrase = append(phrase, c.word())
	}
	return strings.Join(phrase, " ")
}

// chinese returns a name without spaces. Few of these are the same, so nearly each is a new word to the index.
func (c *cookbook) chinese(length int) string {
	name := make([]rune, length)
	for i := range name {
		name[i] = '一' + rune(c.zipf.Uint64()%3000)
	}
	return string(name)
}

func (c *cookbook) menu(isChinese bool) []catalog.Item {
	items := make([]catalog.Item, benchItems)
	var section string
	for i := range items {
		if i%20 == 0 {
			section = c.word()
		}
		name := c.phrase(2 + c.random.IntN(4))
		if isChinese {
			name = c.chinese(3 + c.random.IntN(4))
		}
		items[i] = catalog.Item{ID: fmt.Sprint("item-", i), Name: name, Section: section, Price: 100 + c.random.Int64N(90_000)}
		if i%2 == 0 {
			items[i].Allergens = &[]string{catalog.Allergens[c.random.IntN(len(catalog.Allergens))]}
			items[i].Diets = []string{catalog.Diets[c.random.IntN(len(catalog.Diets))]}
		}
	}
	return items
}

// query returns words, the start of a word, a typo, or a sentence, and gives some of them filters.
func (c *cookbook) query(w *town) Query {
	word := []rune(c.word())
	typo := slices.Clone(word)
	typo[c.random.IntN(len(typo))] = 'x'
	texts := []string{string(word), c.phrase(2), string(word[:1]), string(word[:3]), string(typo), c.phrase(maxTerms), c.chinese(2)}
	query := w.query(texts[c.random.IntN(len(texts))])
	query.Limit = 20
	if c.random.IntN(4) == 0 {
		query.Diets = []string{"vegan"}
		query.Avoid = []string{"milk", "peanuts"}
	}
	return query
}

// largeTown has shops that all deliver to NearBy, and a tenth of which deliver to AcrossTown too.
func largeTown(b *testing.B, book *cookbook) *town {
	w := newTown(b, citytest.New(b))
	for i := range benchShops {
		id, profile := fmt.Sprint("pune.s", i), profileOf(book.phrase(2))
		profile.Location.Lat += book.random.Float64() / 30
		profile.PrepSeconds = 300 + book.random.Int64N(1500)
		profile.Hours = []string{"", "08:00-23:00", "18:00-23:00"}[i%3]
		if i%10 == 0 {
			profile.RadiusMeters = 50_000
		}
		w.Do(&command.PutRestaurant{ID: id, Profile: profile})
		w.Do(&command.PutMenu{RestaurantID: id, Items: book.menu(i%20 == 0)})
		if i%4 == 0 {
			w.Do(&command.SetAvailability{RestaurantID: id, ItemID: fmt.Sprint("item-", i%benchItems)})
		}
		if (i+1)%500 == 0 {
			citytest.Must(b, w.Replica.Flush())
			w.Entries = raft.NewInmemStore() // a node's log is not on its heap
		}
	}
	return w
}

func reportTimes(b *testing.B, times []time.Duration) {
	slices.Sort(times)
	for unit, percent := range map[string]int{"p50-ms": 50, "p99-ms": 99, "max-ms": 100} {
		b.ReportMetric(times[(len(times)-1)*percent/100].Seconds()*1000, unit)
	}
}

// heapMiB is all that the process keeps: the index, the state, and the state's cache of menus.
func heapMiB() float64 {
	runtime.GC()
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	return float64(memory.HeapAlloc) / (1 << 20)
}

func BenchmarkSearch(b *testing.B) {
	book := newCookbook()
	w := largeTown(b, book)
	began := time.Now()
	w.index.update(b.Context())
	buildTime := time.Since(began)

	ctx, stop := context.WithCancel(b.Context())
	var updater sync.WaitGroup
	updater.Go(func() { w.index.KeepUpToDate(ctx) })
	defer updater.Wait()
	defer stop()

	searchAt := func(to catalog.Location) func(*testing.B) {
		return func(b *testing.B) {
			var times []time.Duration
			for b.Loop() {
				query := book.query(w)
				query.To = to
				began := time.Now()
				w.search(query)
				times = append(times, time.Since(began))
			}
			reportTimes(b, times)
			b.ReportMetric(heapMiB(), "heap-MiB")
			b.ReportMetric(buildTime.Seconds(), "build-s")
		}
	}
	b.Run("1000-deliver", searchAt(citytest.AcrossTown))
	b.Run("10000-deliver", searchAt(citytest.NearBy))
	b.Run("1-new-menu", func(b *testing.B) { publishAndFind(b, w, book, 1) })
	b.Run("500-new-menus", func(b *testing.B) { publishAndFind(b, w, book, 500) })
}

// publishAndFind publishes menus, and times how long searches then take to find the last.
func publishAndFind(b *testing.B, w *town, book *cookbook, menus int) {
	var times []time.Duration
	for b.Loop() {
		var dish string
		for _, shop := range book.random.Perm(benchShops)[:menus] {
			items := book.menu(false)
			dish = fmt.Sprint("new", book.random.Uint64())
			items[benchItems-1].Name = dish
			items[benchItems-1].ID = "new" // which is not sold out
			w.Do(&command.PutMenu{RestaurantID: fmt.Sprint("pune.s", shop), Items: items})
		}
		began := time.Now()
		for len(w.search(w.query(dish)).Results) == 0 {
			runtime.Gosched()
		}
		times = append(times, time.Since(began))
		citytest.Must(b, w.Replica.Flush())
	}
	reportTimes(b, times)
}
