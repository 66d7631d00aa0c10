package sandbox

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	maxBodyBytes = 64 << 10
	// maxAmount is the largest integer that every JSON reader keeps exact.
	maxAmount = 1<<53 - 1
	// These are Stripe's limits, in characters.
	maxMetadataName  = 40
	maxMetadataValue = 500
)

// form reads a request's parameters. Each read takes its parameter out, so what
// is left at the end is unknown. The first problem is kept for finish.
type form struct {
	values  url.Values
	problem *reply
}

func readForm(r *http.Request) *form {
	f := &form{}
	body, err := io.ReadAll(r.Body)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		f.problem = new(invalid("", "", fmt.Sprintf("The body is over %d bytes.", maxBodyBytes)).
			reply(http.StatusRequestEntityTooLarge))
		return f
	}
	if err == nil {
		f.values, err = url.ParseQuery(r.URL.RawQuery + "&" + string(body))
	}
	if err != nil {
		f.refuse("", "", "The request is not a whole, form-encoded one: "+err.Error())
	}
	for name, values := range f.values {
		if !utf8.ValidString(name) || !utf8.ValidString(values[0]) {
			f.refuse("", name, "Parameters must be UTF-8.")
		}
	}
	return f
}

func (f *form) refuse(code, name, message string) {
	if f.problem == nil {
		f.problem = new(badRequest(code, name, message))
	}
}

// finish gives the reply to a request that is not valid, or else nil.
func (f *form) finish() *reply {
	if len(f.values) > 0 {
		name := slices.Min(slices.Collect(maps.Keys(f.values)))
		f.refuse("parameter_unknown", name, "Received unknown parameter: "+name)
	}
	return f.problem
}

func (f *form) require(names ...string) {
	for _, name := range names {
		if !f.values.Has(name) {
			f.refuse("parameter_missing", name, "Missing required param: "+name+".")
		}
	}
}

// text takes a parameter, and returns "" if it is absent.
func (f *form) text(name string) string {
	value := f.values.Get(name)
	if value == "" && f.values.Has(name) {
		f.refuse("parameter_invalid_empty", name, name+" cannot be empty.")
	}
	f.values.Del(name)
	return value
}

func (f *form) oneOf(name string, allowed ...string) string {
	value := f.text(name)
	if value != "" && !slices.Contains(allowed, value) {
		f.refuse("", name, "In the sandbox "+name+" must be "+strings.Join(allowed, " or ")+".")
	}
	return value
}

func (f *form) flag(name string, fallback bool) bool {
	value := f.oneOf(name, "true", "false")
	return value == "true" || (value == "" && fallback)
}

// expands tells whether the caller asks for the one field that can be expanded.
func (f *form) expands(field string) bool {
	return f.oneOf("expand[0]", field)+f.oneOf("expand[]", field) != ""
}

func (f *form) amount(name string, least int64) (amount int64, given bool) {
	value := f.text(name)
	if value == "" {
		return 0, false
	}
	amount, err := strconv.ParseInt(value, 10, 64)
	switch {
	case err != nil || amount < least:
		f.refuse("parameter_invalid_integer", name, fmt.Sprintf("%s must be an integer of at least %d.", name, least))
	case amount > maxAmount:
		f.refuse("amount_too_large", name, fmt.Sprintf("%s must be at most %d.", name, int64(maxAmount)))
	}
	return amount, true
}

func (f *form) metadata() map[string]string {
	metadata := map[string]string{}
	for param := range f.values {
		name, opened := strings.CutPrefix(param, "metadata[")
		name, closed := strings.CutSuffix(name, "]")
		if !opened || !closed {
			continue
		}
		value := f.values.Get(param)
		f.values.Del(param)
		if utf8.RuneCountInString(name) > maxMetadataName || utf8.RuneCountInString(value) > maxMetadataValue {
			f.refuse("", param, fmt.Sprintf("Metadata names can have %d characters, and values %d.",
				maxMetadataName, maxMetadataValue))
		}
		if value != "" {
			metadata[name] = value
		}
	}
	return metadata
}
