// Package fold reduces text to a form in which the ways of typing one name are equal, for searches to compare.
//
// It follows Unicode's tables, which change between releases, so no apply may call it.
// Coupons are stored under their folded codes, so folding a character differently would lose the coupons that have it.
package fold

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

var caseFolder = cases.Fold() // has no state, unlike the other casers

// Text returns text without case, accents, apostrophes, invisible characters or differences of width, and with single spaces.
func Text(text string) string {
	// An acute accent that stands for an apostrophe would decompose into a space.
	text = strings.ReplaceAll(text, "´", "")
	text = caseFolder.String(norm.NFKD.String(text))
	var folded strings.Builder
	folded.Grow(len(text))
	for _, r := range text {
		writeFolded(&folded, r)
	}
	// Composing again keeps カ from being a part of ガ.
	return strings.Join(strings.Fields(norm.NFC.String(folded.String())), " ")
}

func writeFolded(folded *strings.Builder, r rune) {
	if r < utf8.RuneSelf && r != '\'' && r != '`' {
		folded.WriteByte(byte(r))
		return
	}
	plain, hasPlain := plainForms[r]
	switch {
	case hasPlain:
		folded.WriteString(plain)
	case isIgnored(r):
	case unicode.IsDigit(r):
		folded.WriteRune(asciiDigit(r))
	case unicode.Is(unicode.Pd, r):
		folded.WriteByte('-')
	case 'ァ' <= r && r <= 'ヶ':
		folded.WriteRune(r - 'ァ' + 'ぁ') // katakana to hiragana
	default:
		folded.WriteRune(r)
	}
}

// isIgnored is true of invisible characters, and of the marks that people leave out when they type.
// The vowel signs of Indic scripts and Thai are marks to Unicode too, but they are letters to a reader, and stay.
func isIgnored(r rune) bool {
	const voiced, semiVoiced = '\u3099', '\u309a' // these make ハ into バ and パ
	if !unicode.Is(unicode.Mn, r) {
		return unicode.Is(unicode.Cf, r)
	}
	// Accents belong to no script, and inherit that of their letter.
	return r != voiced && r != semiVoiced && unicode.In(r, unicode.Inherited, unicode.Arabic, unicode.Hebrew)
}

// asciiDigit relies on Unicode keeping digits in runs from zero to nine.
func asciiDigit(digit rune) rune {
	zero := digit
	for unicode.IsDigit(zero - 1) {
		zero--
	}
	return '0' + (digit-zero)%10
}
