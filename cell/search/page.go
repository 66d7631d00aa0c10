package search

import (
	"slices"

	"tiffin/cell/browse"
)

// maxItems is how many of a shop's items a result shows.
const maxItems = 10

// Page is a part of a search's results.
type Page struct {
	Results []Result
	Next    *Rank // where the next page starts, or nil
}

// Result is a shop whose name matches, or that offers items which do.
type Result struct {
	browse.Match
	MenuVersion int    // of the menu that Items are from
	Items       []Item // the closest first, and then in the menu's order
	MoreItems   int    // how many more match
}

// Item is an item that can be ordered.
type Item struct {
	ID, Name string
	Price    int64
}

// Rank is a result's place. Like a place in a list of restaurants, it does not depend on the other results.
type Rank struct {
	browse.Rank
	Closeness Closeness
}

// group numbers the parts of the results. Within each, shops come in the order of a list of restaurants.
func (r Rank) group() int {
	if r.Closed {
		return int(degrees + r.Closeness)
	}
	return int(r.Closeness)
}

func (r Rank) isBefore(other Rank) bool {
	if r.group() != other.group() {
		return r.group() < other.group()
	}
	return r.Compare(other.Rank) < 0
}

type candidate struct {
	match     *browse.Match
	shop      *shop
	closeness Closeness
}

func (c candidate) rank() Rank { return Rank{Rank: c.match.Rank, Closeness: c.closeness} }

// shortlist keeps the candidates that could be on a page, or start the next. They must come in the order of a list of restaurants.
type shortlist struct {
	from   Rank
	limit  int
	groups [2 * degrees][]candidate
}

func (s *shortlist) add(c candidate) {
	rank := c.rank()
	group := &s.groups[rank.group()]
	if len(*group) <= s.limit && !rank.isBefore(s.from) {
		*group = append(*group, c)
	}
}

func (s *shortlist) page(found *hits, wanted filter) (page Page) {
	candidates := slices.Concat(s.groups[:]...)
	if len(candidates) > s.limit {
		page.Next = new(candidates[s.limit].rank())
		candidates = candidates[:s.limit]
	}
	for _, c := range candidates {
		result := Result{Match: *c.match, MenuVersion: c.shop.menuVersion}
		for i := range c.shop.matchingItems(found, c.match.Restaurant, wanted) {
			if len(result.Items) < maxItems {
				result.Items = append(result.Items, c.shop.item(i))
			} else {
				result.MoreItems++
			}
		}
		page.Results = append(page.Results, result)
	}
	return page
}
