package search

import (
	"math/bits"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"tiffin/cell/fold"
)

// Closeness says how well a name matches. The lower, the closer.
type Closeness uint8

// The degrees of closeness.
const (
	Exact   Closeness = iota // the name has the word
	Partial                  // a word of the name has it as a part, or the item's section has it
	Typo                     // the name has it with one mistake
	degrees
)

const (
	// maxTerms bounds the work of one search. Further words are ignored.
	maxTerms = 8
	// A shorter word would match too much inside other words, or with a typo: "tea" is in "steak", and one letter from "pea".
	longWord = 4
)

// term is one word of a query.
type term struct {
	text       string
	letters    letterSet
	isUnspaced bool
	matchesIn  bool // it may be anywhere in a word, and not only at its start
	allowsTypo bool
}

func parseTerms(query string) (terms []term) {
	for _, word := range fold.Words(query) {
		next := newTerm(word)
		if len(terms) < maxTerms && !slices.Contains(terms, next) {
			terms = append(terms, next)
		}
	}
	return terms
}

func newTerm(word string) term {
	first, _ := utf8.DecodeRuneInString(word)
	length := utf8.RuneCountInString(word)
	// Korean writes a whole syllable as one character.
	isLong := length >= longWord || length == longWord-1 && unicode.Is(unicode.Hangul, first)
	// Arabic and Hebrew join "the" and "with" to the next word.
	takesPrefixes := unicode.In(first, unicode.Arabic, unicode.Hebrew)
	return term{
		text:       word,
		letters:    lettersOf(word),
		isUnspaced: fold.IsUnspaced(first),
		matchesIn:  isLong || takesPrefixes || fold.IsUnspaced(first),
		allowsTypo: isLong && !strings.ContainsFunc(word, unicode.IsDigit),
	}
}

// letterSet has a bit for each letter of a word. Outside a to z, several letters share a bit.
type letterSet uint64

func lettersOf(word string) (set letterSet) {
	for _, r := range word {
		set |= 1 << (r % 64)
	}
	return set
}

// mayMatch rules out most words at far less cost than match.
func (t *term) mayMatch(word letterSet) bool {
	missing := bits.OnesCount64(uint64(t.letters &^ word))
	return missing == 0 || missing == 1 && t.allowsTypo
}

func (t *term) match(word string) (closeness Closeness, matches bool) {
	switch {
	case word == t.text:
		return Exact, true
	case strings.HasPrefix(word, t.text), t.matchesIn && strings.Contains(word, t.text):
		return Partial, true
	default:
		return Typo, t.allowsTypo && t.isTypoOf(word)
	}
}

func (t *term) isTypoOf(word string) bool {
	if !t.isUnspaced {
		isNearInLength := max(len(word)-len(t.text), len(t.text)-len(word)) <= utf8.UTFMax
		return isNearInLength && fitsAfterOneEdit(word, t.text, func(a, b string) bool { return a == b })
	}
	for i := range word {
		if fitsAfterOneEdit(word[i:], t.text, strings.HasPrefix) {
			return true
		}
	}
	return false
}

// fitsAfterOneEdit tells whether typed fits a word once a letter is changed, dropped or added, or two neighbours are swapped.
func fitsAfterOneEdit(word, typed string, fits func(word, typed string) bool) bool {
	inWord, restOfWord := cutLetter(word)
	inTyped, restOfTyped := cutLetter(typed)
	if inWord == inTyped && typed != "" {
		return fitsAfterOneEdit(restOfWord, restOfTyped, fits)
	}
	if fits(restOfWord, restOfTyped) || fits(word, restOfTyped) || fits(restOfWord, typed) {
		return true
	}
	restOfWord, wordHasOther := strings.CutPrefix(restOfWord, inTyped)
	restOfTyped, typedHasOther := strings.CutPrefix(restOfTyped, inWord)
	return wordHasOther && typedHasOther && fits(restOfWord, restOfTyped)
}

func cutLetter(text string) (letter, rest string) {
	_, size := utf8.DecodeRuneInString(text)
	return text[:size], text[size:]
}
