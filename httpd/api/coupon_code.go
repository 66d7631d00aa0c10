package api

import (
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
	"golang.org/x/text/unicode/norm"
)

// FoldCouponCode makes the ways of typing one code equal, before it reaches an apply, which can fold only ASCII.
//
// Coupons are stored under its result, so it must never change. That is why it is not the folding that searches use.
func FoldCouponCode(typed string) string {
	// A request that is retried across an upgrade must make the same command as before.
	if !strings.ContainsFunc(typed, func(r rune) bool { return r > unicode.MaxASCII }) {
		return typed
	}
	bare := strings.Map(withoutAccent, norm.NFKD.String(typed))
	return norm.NFC.String(cases.Upper(language.Und).String(bare))
}

// withoutAccent drops accents and invisible characters. It keeps the marks that make another letter,
// such as the vowel signs of Indic scripts and the voicing of kana.
func withoutAccent(r rune) rune {
	const voiced, semiVoiced = '\u3099', '\u309a'
	isAccent := unicode.Is(unicode.Mn, r) && unicode.In(r, unicode.Inherited, unicode.Arabic, unicode.Hebrew)
	if isAccent && r != voiced && r != semiVoiced || unicode.Is(unicode.Cf, r) {
		return -1
	}
	return r
}
