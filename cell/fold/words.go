package fold

import "unicode"

// unspacedScripts put no spaces between words or, like Korean, none within the name of a dish.
var unspacedScripts = []*unicode.RangeTable{
	unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar,
}

// IsUnspaced tells whether a letter is of a script in which a run of letters may be several words.
func IsUnspaced(r rune) bool {
	const longVowel = 'ー' // belongs to no one script
	return r > unicode.MaxLatin1 && (r == longVowel || unicode.In(r, unspacedScripts...))
}

// Words folds text, and returns its runs of letters and digits. A run also ends where an unspaced script meets another.
func Words(text string) []string {
	text = Text(text)
	var words []string
	start := 0
	endWord := func(end int) {
		if start < end {
			words = append(words, text[start:end])
		}
		start = end
	}
	wasUnspaced := false
	for i, r := range text {
		switch {
		case !unicode.IsLetter(r) && !unicode.IsNumber(r) && !unicode.IsMark(r):
			endWord(i)
			start += len(string(r))
		case IsUnspaced(r) != wasUnspaced:
			endWord(i)
			wasUnspaced = !wasUnspaced
		}
	}
	endWord(len(text))
	return words
}
