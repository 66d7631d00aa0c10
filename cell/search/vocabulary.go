package search

import "strings"

// vocabulary lists, for each folded word, the entries that have it.
type vocabulary struct {
	places map[string]uint32 // each word's index in the slices below

	words   []string
	letters []letterSet
	entries [][]uint32 // each in ascending order
}

func newVocabulary() vocabulary { return vocabulary{places: map[string]uint32{}} }

// add records the words of an entry, whose number must be the highest so far.
func (v *vocabulary) add(entry uint32, words []string) {
	for _, word := range words {
		place, known := v.places[word]
		if !known {
			// A copy, or the word would keep all of its name in memory.
			v.addWord(strings.Clone(word), []uint32{entry})
		} else if entries := v.entries[place]; entries[len(entries)-1] != entry {
			v.entries[place] = append(entries, entry)
		}
	}
}

func (v *vocabulary) addWord(word string, entries []uint32) {
	v.places[word] = uint32(len(v.words))
	v.words = append(v.words, word)
	v.letters = append(v.letters, lettersOf(word))
	v.entries = append(v.entries, entries)
}

// mark records the entries that have a term, as matches that are no closer than best.
func (v *vocabulary) mark(found *hits, t *term, best Closeness) {
	for place, letters := range v.letters {
		if !t.mayMatch(letters) {
			continue
		}
		if closeness, matches := t.match(v.words[place]); matches {
			found.mark(max(closeness, best), v.entries[place])
		}
	}
	if t.allowsTypo {
		v.markMissingSpace(found, t.text)
	}
}

// markMissingSpace finds "ice cream" for "icecream".
func (v *vocabulary) markMissingSpace(found *hits, typed string) {
	for i := range typed {
		left, hasLeft := v.places[typed[:i]]
		right, hasRight := v.places[typed[i:]]
		if hasLeft && hasRight {
			found.mark(Typo, inBoth(v.entries[left], v.entries[right]))
		}
	}
}

func inBoth(a, b []uint32) (both []uint32) {
	for _, entry := range a {
		for len(b) > 0 && b[0] < entry {
			b = b[1:]
		}
		if len(b) > 0 && b[0] == entry {
			both = append(both, entry)
		}
	}
	return both
}

// renumbered returns a copy in which each entry has its new number, and those that are gone are left out.
func (v *vocabulary) renumbered(numbers []uint32) vocabulary {
	next := newVocabulary()
	for place, word := range v.words {
		var kept []uint32
		for _, entry := range v.entries[place] {
			if numbers[entry] != gone {
				kept = append(kept, numbers[entry])
			}
		}
		if len(kept) > 0 {
			next.addWord(word, kept)
		}
	}
	return next
}
