package mdrp

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const maxNameBytes = 200

var (
	decimal = regexp.MustCompile(`^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$`)
	// In much of Europe a spreadsheet writes 9131 like this.
	maybeThousands = regexp.MustCompile(`^[+-]?[1-9]\d{0,2}\.\d{3}$`)
)

// row is one line of a table. It keeps the first fault that reading its cells meets.
type row struct {
	path    string
	line    int
	indexes map[string]int
	cells   []string
	err     error
}

func (r *row) position() string { return fmt.Sprintf("%s:%d", r.path, r.line) }

func (r *row) fail(format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf("%s: %s", r.position(), fmt.Sprintf(format, args...))
	}
}

func (r *row) text(column string) string {
	if i := r.indexes[column]; i < len(r.cells) && r.cells[i] != "" {
		return r.cells[i]
	}
	r.fail("%s is empty", column)
	return ""
}

func (r *row) number(column string, least, most float64) float64 {
	text := r.text(column)
	value, _ := strconv.ParseFloat(text, 64) // an overflow gives infinity, which is out of range
	switch {
	case !decimal.MatchString(text):
		r.fail("%s must be a plain number such as 743 or 743.5, not %.40q", column, text)
	case maybeThousands.MatchString(text):
		r.fail("%s %s is ambiguous: write %s for thousands, or %s0 for a fraction",
			column, text, strings.Replace(text, ".", "", 1), text)
	case value < least || value > most:
		r.fail("%s must be from %.0f to %.0f, not %.40s", column, least, most, text)
	}
	return value
}

// name reads a name that a solution's space-separated files can hold.
func (r *row) name(column string) string {
	name := r.text(column)
	switch {
	case len(name) > maxNameBytes:
		r.fail("%s %.40q… is longer than %d bytes", column, name, maxNameBytes)
	case strings.ContainsRune(name, utf8.RuneError):
		r.fail("%s %q is not UTF-8; save the file as UTF-8", column, name)
	case strings.ContainsFunc(name, func(c rune) bool { return unicode.IsSpace(c) || unicode.IsControl(c) }):
		r.fail("%s %q has a space or a control character, which a solution's files cannot hold", column, name)
	case name == courierStart:
		r.fail("%s cannot be %q, which in a solution stands for a courier's start", column, name)
	}
	return name
}
