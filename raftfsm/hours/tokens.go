package hours

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

type kind int

const (
	kindEnd kind = iota
	kindAlways
	kindClock
	kindNumber
	kindMonth
	kindWeekday
	kindHoliday
	kindOff
	kindDash
	kindComma
	kindColon
)

type token struct {
	kind  kind
	value int // minutes, a day of the month, a time.Month or a time.Weekday
	text  string
}

var vocabulary = newVocabulary()

func newVocabulary() map[string]token {
	words := map[string]token{
		"24/7": {kind: kindAlways}, "ph": {kind: kindHoliday}, "off": {kind: kindOff}, "closed": {kind: kindOff},
		"-": {kind: kindDash}, "–": {kind: kindDash}, "—": {kind: kindDash}, "−": {kind: kindDash},
		",": {kind: kindComma}, ":": {kind: kindColon},
	}
	for weekday := range 7 {
		name := strings.ToLower(time.Weekday(weekday).String())
		for _, word := range []string{name[:2], name[:3], name} {
			words[word] = token{kind: kindWeekday, value: weekday}
		}
	}
	for month := time.January; month <= time.December; month++ {
		name := strings.ToLower(month.String())
		for _, word := range []string{name[:3], name} {
			words[word] = token{kind: kindMonth, value: int(month)}
		}
	}
	return words
}

func tokenise(text string) ([]token, error) {
	var tokens []token
	for text != "" {
		word := firstWord(text)
		t, err := tokenOf(word)
		if err != nil {
			return nil, err
		}
		t.text = word
		tokens = append(tokens, t)
		text = strings.TrimSpace(text[len(word):])
	}
	return tokens, nil
}

// firstWord is 24/7, a time, a run of digits or of letters, or else one character.
func firstWord(text string) string {
	if strings.HasPrefix(text, "24/7") {
		return "24/7"
	}
	if digits := leading(text, isDigit); digits > 0 {
		rest, colon := strings.CutPrefix(text[digits:], ":")
		if minutes := leading(rest, isDigit); colon && minutes > 0 {
			return text[:digits+1+minutes]
		}
		return text[:digits]
	}
	_, first := utf8.DecodeRuneInString(text)
	return text[:max(first, leading(text, unicode.IsLetter))]
}

func leading(text string, is func(rune) bool) int {
	return len(text) - len(strings.TrimLeftFunc(text, is))
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func tokenOf(word string) (token, error) {
	if t, known := vocabulary[strings.ToLower(word)]; known {
		return t, nil
	}
	if !isDigit(rune(word[0])) {
		return token{}, unsupported(word)
	}
	whole, fraction, isClock := strings.Cut(word, ":")
	// Both are digits, and one too long for an int is refused for its length.
	number, _ := strconv.Atoi(whole)
	minutes, _ := strconv.Atoi(fraction)
	switch {
	case !isClock && len(whole) > 2:
		return token{}, fmt.Errorf("%q: years, and times without a colon, are not supported", word)
	case !isClock:
		return token{kind: kindNumber, value: number}, nil
	case len(whole) > 2 || len(fraction) != 2 || minutes > 59:
		return token{}, fmt.Errorf("%q is not a time", word)
	}
	return token{kind: kindClock, value: number*60 + minutes}, nil
}

func unsupported(word string) error {
	switch strings.ToLower(word) {
	case "+":
		return errors.New("an open end gives no closing time")
	case `"`:
		return errors.New("comments are not supported")
	case "[":
		return errors.New("nth weekdays are not supported")
	case "|":
		return errors.New("fallback rules are not supported")
	case "sunrise", "sunset", "dawn", "dusk":
		return errors.New("times that follow the sun are not supported")
	case "week":
		return errors.New("week numbers are not supported")
	case "sh":
		return errors.New("school holidays are not supported")
	case "easter":
		return errors.New("dates that follow Easter are not supported")
	}
	return fmt.Errorf("%q is not understood", word)
}
