package importer

import (
	"slices"
	"strings"
)

// A spreadsheet saves TRUE and FALSE in its own language.
var (
	yesWords = []string{"y", "yes", "true", "1", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar"}
	noWords  = []string{"n", "no", "false", "0", "falsch", "faux", "falso", "onwaar"}
)

// isYes and isNo are both false for an empty cell.
func (r *row) isYes(field string) bool { return r.says(field, r.text(field), yesWords) }
func (r *row) isNo(field string) bool  { return r.says(field, r.text(field), noWords) }

// says tells whether an answer is one of some words. It fails the row if the answer is neither yes nor no.
func (r *row) says(question, answer string, words []string) bool {
	word := strings.ToLower(answer)
	if word != "" && !slices.Contains(yesWords, word) && !slices.Contains(noWords, word) {
		r.fail("%s: must be yes or no, not %.40q", question, answer)
	}
	return slices.Contains(words, word)
}
