package importer

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/refusal"
)

// idAssigner gives items their ids. A mark of "sold out" belongs to an id, so an item must keep the one that it has
// on the current menu, and no other item may get it.
type idAssigner struct {
	rows    []*row
	items   []catalog.Item // one for each row
	current []catalog.Item
	taken   map[string]bool
	repeats map[int]int
}

// likenesses are the ways in which an item can be one of the current menu, from the surest down.
var likenesses = []func(catalog.Item) string{
	func(i catalog.Item) string { return fmt.Sprintf("%q %q %d", i.Name, i.Section, i.Price) },
	func(i catalog.Item) string { return fmt.Sprintf("%q %q", i.Name, i.Section) },
	func(i catalog.Item) string { return fmt.Sprintf("%q %q", wordsOf(i.Name), wordsOf(i.Section)) },
	func(i catalog.Item) string { return fmt.Sprintf("%q %d", wordsOf(i.Name), i.Price) },
	func(i catalog.Item) string { return wordsOf(i.Name) },
}

// wordsOf drops a name's case and punctuation. It keeps the accents, since "dừa" is coconut and "dứa" is pineapple.
func wordsOf(name string) string {
	isGap := func(r rune) bool { return unicode.IsSpace(r) || unicode.IsPunct(r) }
	return strings.Join(strings.FieldsFunc(strings.ToLower(norm.NFC.String(name)), isGap), " ")
}

// assignIDs gives an id to each item that lacks one.
func assignIDs(rows []*row, items, current []catalog.Item) {
	a := idAssigner{rows: rows, items: items, current: current, taken: map[string]bool{}}
	for _, item := range items {
		a.taken[item.ID] = true
	}
	a.repeats = a.findRepeats()
	codes := [][]string{a.codes("sku"), a.codes("key")}
	for _, ids := range codes {
		a.keepByCode(ids)
	}
	// A product's name alone finds an item that was published before it had variations.
	for _, nameOf := range []func(*row) string{(*row).fullName, func(r *row) string { return r.label("name") }} {
		for _, likeness := range likenesses {
			a.keepByLikeness(likeness, nameOf)
		}
	}
	for _, item := range current {
		a.taken[item.ID] = true
	}
	for _, ids := range append(codes, a.slugs()...) {
		a.giveFree(ids)
	}
	a.giveDigests()
	// The shared id gets a repeated row refused.
	for repeat, first := range a.repeats {
		items[repeat].ID = items[first].ID
	}
}

func (a *idAssigner) give(i int, id string) {
	a.items[i].ID = id
	a.taken[id] = true
}

// findRepeats maps each row that nothing tells from an earlier one to that row.
func (a *idAssigner) findRepeats() map[int]int {
	repeats := map[int]int{}
	firsts := map[[2]string]int{}
	for i, item := range a.items {
		if item.ID != "" || a.rows[i].has("sku") || a.rows[i].has("key") {
			continue
		}
		name := [2]string{strings.ToLower(item.Section), strings.ToLower(item.Name)}
		if first, seen := firsts[name]; seen {
			repeats[i] = first
		} else {
			firsts[name] = i
		}
	}
	return repeats
}

// codes returns each row's value of a field, or "" where that cannot serve as an id.
func (a *idAssigner) codes(field string) []string {
	codes := make([]string, len(a.rows))
	for i, r := range a.rows {
		var c refusal.Checker
		c.Slug(field, r.text(field))
		if c.Err() == nil {
			codes[i] = r.text(field)
		}
	}
	return withoutClashes(codes)
}

// slugs returns ids made from the items' names, and then from their sections and names.
func (a *idAssigner) slugs() [][]string {
	short := make([]string, len(a.items))
	long := make([]string, len(a.items))
	for i, item := range a.items {
		if _, repeated := a.repeats[i]; repeated {
			continue
		}
		short[i] = slugOf(item.Name)
		long[i] = slugOf(item.Section + " " + item.Name)
	}
	return [][]string{withoutClashes(short), withoutClashes(long)}
}

// withoutClashes clears each id that occurs twice, so that the order of the rows does not decide who gets it.
func withoutClashes(ids []string) []string {
	uses := map[string]int{}
	for _, id := range ids {
		uses[id]++
	}
	for i, id := range ids {
		if uses[id] > 1 {
			ids[i] = ""
		}
	}
	return ids
}

func (a *idAssigner) keepByCode(codes []string) {
	published := map[string]bool{}
	for _, item := range a.current {
		published[item.ID] = true
	}
	for i, code := range codes {
		if a.items[i].ID == "" && published[code] && !a.taken[code] {
			a.give(i, code)
		}
	}
}

func (a *idAssigner) keepByLikeness(likeness func(catalog.Item) string, nameOf func(*row) string) {
	free := map[string][]string{}
	for _, item := range a.current {
		if !a.taken[item.ID] {
			free[likeness(item)] = append(free[likeness(item)], item.ID)
		}
	}
	for i, item := range a.items {
		if item.ID != "" {
			continue
		}
		item.Name = nameOf(a.rows[i])
		if ids := free[likeness(item)]; len(ids) > 0 {
			a.give(i, ids[0])
			free[likeness(item)] = ids[1:]
		}
	}
}

func (a *idAssigner) giveFree(ids []string) {
	for i, id := range ids {
		if a.items[i].ID == "" && id != "" && !a.taken[id] {
			a.give(i, id)
		}
	}
}

// giveDigests names the items that are left, such as those whose names differ only in their accents.
func (a *idAssigner) giveDigests() {
	uses := map[string]int{}
	for i, item := range a.items {
		if item.ID != "" {
			continue
		}
		stem := slugOf(item.Name) + "-" + digest(item.Section+"\n"+item.Name)
		id := stem
		for a.taken[id] {
			uses[stem]++
			id = stem + "-" + strconv.Itoa(1+uses[stem])
		}
		a.give(i, id)
	}
}
