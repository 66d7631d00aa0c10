package search

import (
	"iter"
	"strings"

	"tiffin/raftfsm/catalog"
)

// shop is what the index keeps of a restaurant and one version of its menu. It never changes once it is in the index.
type shop struct {
	name        string
	menuVersion int
	restores    uint64 // how many times the node's state had been replaced when this was read
	entry       uint32 // the number of its name in the index. Those of its items follow.

	// The items have no pointers, which keeps them small and spares the garbage collector.
	items []packedItem
	text  string // each item's id, a space and its name
}

type packedItem struct {
	price   int64
	labels  labels
	textEnd uint32
}

func newShop(restaurant *catalog.Restaurant, items []catalog.Item, restores uint64) *shop {
	packed := make([]packedItem, len(items))
	var text []byte
	for i := range items {
		item := &items[i]
		text = append(text, item.ID+" "+item.Name...)
		packed[i] = packedItem{price: item.Price, labels: labelsOf(item), textEnd: uint32(len(text))}
	}
	return &shop{name: restaurant.Profile.Name, menuVersion: restaurant.MenuVersion, restores: restores, items: packed, text: string(text)}
}

func (s *shop) isOf(restaurant *catalog.Restaurant) bool {
	return s.menuVersion == restaurant.MenuVersion && s.name == restaurant.Profile.Name
}

func (s *shop) entries() uint32 { return 1 + uint32(len(s.items)) }

func (s *shop) item(i int) Item {
	var start uint32
	if i > 0 {
		start = s.items[i-1].textEnd
	}
	id, name, _ := strings.Cut(s.text[start:s.items[i].textEnd], " ")
	return Item{ID: id, Name: name, Price: s.items[i].price}
}

// offers tells whether an item passes a filter. It looks at the item only if it must, since that is seldom in the processor's cache.
func (s *shop) offers(i int, restaurant *catalog.Restaurant, wanted filter) bool {
	if wanted.labels != 0 && s.items[i].labels&wanted.labels != wanted.labels {
		return false
	}
	return len(restaurant.SoldOut) == 0 || !restaurant.IsSoldOut(s.item(i).ID, wanted.at)
}

// suits tells whether a shop has anything for a customer's diet and allergies. It is true if they have stated none.
func (s *shop) suits(restaurant *catalog.Restaurant, wanted filter) bool {
	if wanted.labels == 0 {
		return true
	}
	for i := range s.items {
		if s.offers(i, restaurant, wanted) {
			return true
		}
	}
	return false
}

// matchingItems yields the index of each item that was found and is offered, the closest first.
func (s *shop) matchingItems(found *hits, restaurant *catalog.Restaurant, wanted filter) iter.Seq2[int, Closeness] {
	return func(yield func(int, Closeness) bool) {
		first, end := s.entry+1, s.entry+s.entries()
		for closeness := range degrees {
			for entry := found.next(closeness, first, end); entry < end; entry = found.next(closeness, entry+1, end) {
				i := int(entry - first)
				if s.offers(i, restaurant, wanted) && !yield(i, closeness) {
					return
				}
			}
		}
	}
}

// closest is the closeness of the shop's best match, whether that is its name or an item.
func (s *shop) closest(found *hits, restaurant *catalog.Restaurant, wanted filter) (best Closeness, matches bool) {
	best = degrees
	for _, closeness := range s.matchingItems(found, restaurant, wanted) {
		best = closeness
		break
	}
	if ofName := found.closenessOf(s.entry); ofName < best && s.suits(restaurant, wanted) {
		best = ofName
	}
	return best, best < degrees
}
