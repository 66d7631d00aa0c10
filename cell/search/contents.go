package search

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"tiffin/cell/fold"
	"tiffin/raftfsm/catalog"
)

// gone stands for the number of an entry that no shop has any longer.
const gone = math.MaxUint32

// contents is an inverted index. Each shop's name and each item is an entry, with a number.
//
// A shop that changes gets new numbers. Its old ones stay in the vocabularies, where they do no harm, until the index is compacted.
type contents struct {
	shops           map[string]*shop // by id
	names, sections vocabulary
	entries, unused uint32 // how many numbers have been given out, and how many of those no shop has now
}

func newContents() *contents {
	return &contents{shops: map[string]*shop{}, names: newVocabulary(), sections: newVocabulary()}
}

// addition is a shop with the words of each of its entries. Making it is most of the work of indexing, and needs no lock.
type addition struct {
	id              string
	shop            *shop
	names, sections [][]string
}

func newAddition(restaurant *catalog.Restaurant, items []catalog.Item, restores uint64) addition {
	added := addition{id: restaurant.ID, shop: newShop(restaurant, items, restores)}
	added.names = make([][]string, added.shop.entries())
	added.sections = make([][]string, added.shop.entries())
	added.names[0] = fold.Words(restaurant.Profile.Name)
	for i := range items {
		added.names[1+i] = fold.Words(items[i].Name)
		if i > 0 && items[i].Section == items[i-1].Section {
			added.sections[1+i] = added.sections[i]
		} else {
			added.sections[1+i] = fold.Words(items[i].Section)
		}
	}
	return added
}

func (c *contents) add(added addition) {
	c.remove(added.id)
	added.shop.entry = c.entries
	c.shops[added.id] = added.shop
	for i := range added.names {
		c.names.add(c.entries, added.names[i])
		c.sections.add(c.entries, added.sections[i])
		c.entries++
	}
}

func (c *contents) remove(id string) {
	if old := c.shops[id]; old != nil {
		c.unused += old.entries()
		delete(c.shops, id)
	}
}

// find returns the entries that have every term. The caller releases them.
func (c *contents) find(terms []term) *hits {
	if len(terms) == 0 {
		return newHits(c.entries)
	}
	found := c.findOne(&terms[0])
	for _, t := range terms[1:] {
		also := c.findOne(&t)
		found.intersect(also)
		also.release()
	}
	return found
}

func (c *contents) findOne(t *term) *hits {
	found := newHits(c.entries)
	c.names.mark(found, t, Exact)
	c.sections.mark(found, t, Partial)
	found.spread()
	return found
}

func (c *contents) needsCompacting() bool { return c.unused > c.entries/5 }

// compacted returns a copy that has no unused numbers, nor the words that only those had.
func (c *contents) compacted() *contents {
	next := newContents()
	numbers := slices.Repeat([]uint32{gone}, int(c.entries))
	// The shops keep their order, so that each word's entries stay sorted.
	byEntry := func(a, b string) int { return cmp.Compare(c.shops[a].entry, c.shops[b].entry) }
	for _, id := range slices.SortedFunc(maps.Keys(c.shops), byEntry) {
		moved := *c.shops[id]
		for i := range moved.entries() {
			numbers[moved.entry+i] = next.entries + i
		}
		moved.entry = next.entries
		next.shops[id] = &moved
		next.entries += moved.entries()
	}
	next.names = c.names.renumbered(numbers)
	next.sections = c.sections.renumbered(numbers)
	return next
}
