package configs

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"
)

// longestShownKey is longer than any real key, and shorter than a good secret. A longer
// "key" may be a secret pasted on a line of its own, so errors do not show it.
const longestShownKey = 30

// keyAtLineStart finds the key of a line that the parser gave up on, and the
// start of its value if that looks like unquoted text or an unquoted duration.
var keyAtLineStart = regexp.MustCompile(`^\s*([\w.-]+)\s*=\s*([\d.]*[\pL/:“‘])?`)

// decode fills config from the file, and rewords the parser's errors: they
// speak of Go types, and their excerpts would show the secrets in nearby lines.
func (f *file) decode(config any) {
	// A first pass with no schema tells bad syntax from a wrong key or type.
	var document map[string]any
	if err := toml.Unmarshal(f.text, &document); err != nil {
		f.refuseSyntax(err)
		return
	}
	schema := reflect.TypeOf(config).Elem()
	f.refuseBareTimes(document, schema, "")
	if len(f.problems) > 0 {
		return
	}
	err := toml.NewDecoder(bytes.NewReader(f.text)).DisallowUnknownFields().Decode(config)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		for i := range unknown.Errors {
			f.refuseUnknownKey(&unknown.Errors[i], schema)
		}
	} else if mismatch, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := mismatch.Position()
		key, expected := followKey(schema, mismatch.Key())
		f.refuseLine(line, key, "must be "+describeType(expected))
	} else if err != nil {
		f.problems = append(f.problems, fmt.Errorf("%s: %w", f.path, err))
	}
}

// refuseBareTimes finds numbers given for durations and dates. The decoder would
// take 250 for nanoseconds, and refuse 0.25 without saying where it stands.
func (f *file) refuseBareTimes(table map[string]any, schema reflect.Type, prefix string) {
	for _, key := range slices.Sorted(maps.Keys(table)) {
		known, expected := followKey(schema, toml.Key{key})
		if len(known) == 0 {
			continue
		}
		switch value := table[key].(type) {
		case map[string]any:
			f.refuseBareTimes(value, expected, prefix+key+".")
		case int64, float64, bool:
			if expected == reflect.TypeFor[Duration]() || expected == reflect.TypeFor[time.Time]() {
				f.refuse(prefix+key, "must be %s", describeType(expected))
			}
		}
	}
}

func (f *file) refuseSyntax(err error) {
	cause := "not valid TOML: " + strings.TrimPrefix(err.Error(), "toml: ")
	syntax, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		f.problems = append(f.problems, fmt.Errorf("%s: %s", f.path, cause))
		return
	}
	line, _ := syntax.Position()
	text := bytes.Split(f.text, []byte("\n"))[line-1]
	var key toml.Key
	if match := keyAtLineStart.FindSubmatch(text); match != nil {
		key = strings.Split(string(match[1]), ".")
		if len(match[2]) > 0 {
			cause += `; text and durations need "straight quotes"`
		}
	}
	switch {
	case bytes.Contains(bytes.TrimSuffix(text, []byte("\r")), []byte("\r")):
		cause = "not valid TOML: lines must end in LF or CRLF, not CR alone"
	case bytes.ContainsRune(text, '\u00a0'):
		// Invisible in an editor, and the parser names only its first byte.
		cause = "not valid TOML: the line has a no-break space, as pasted text often does; retype its spaces"
	case bytes.Contains(bytes.ToLower(text), []byte("secret")) || bytes.Contains(bytes.ToLower(text), []byte("password")):
		// The parser's message may quote part of the value.
		cause = "not valid TOML: give the key once, with its value in 'single quotes' on one line"
	}
	f.refuseLine(line, key, cause)
}

func (f *file) refuseUnknownKey(unknown *toml.DecodeError, schema reflect.Type) {
	line, _ := unknown.Position()
	known, table := followKey(schema, unknown.Key())
	where := "at the top of the file"
	if len(known) > 0 {
		where = "under " + strings.Join(known, ".")
	}
	var names []string
	for name := range tableKeys(table) {
		names = append(names, name)
	}
	f.refuseLine(line, unknown.Key(), fmt.Sprintf("unknown key; the keys %s are %s", where, strings.Join(names, ", ")))
}

func (f *file) refuseLine(line int, key toml.Key, cause string) {
	place := fmt.Sprintf("%s:%d", f.path, line)
	if len(key) > 0 && !slices.ContainsFunc(key, func(part string) bool { return len(part) > longestShownKey }) {
		place += ": " + strings.Join(key, ".")
	}
	f.problems = append(f.problems, fmt.Errorf("%s: %s", place, cause))
}

// followKey returns as much of key as the schema knows, and the type there.
func followKey(schema reflect.Type, key toml.Key) (toml.Key, reflect.Type) {
	for i, part := range key {
		var next reflect.Type
		for name, fieldType := range tableKeys(schema) {
			if strings.EqualFold(name, part) {
				next = fieldType
			}
		}
		if next == nil {
			return key[:i], schema
		}
		schema = next
	}
	return key, schema
}

// tableKeys yields the keys of a table, or of a list of tables, with their types.
func tableKeys(table reflect.Type) iter.Seq2[string, reflect.Type] {
	if table.Kind() == reflect.Slice {
		table = table.Elem()
	}
	return func(yield func(string, reflect.Type) bool) {
		if table.Kind() != reflect.Struct {
			return
		}
		for _, field := range reflect.VisibleFields(table) {
			name, _, _ := strings.Cut(field.Tag.Get("toml"), ",")
			if name != "" && name != "-" && !yield(name, field.Type) {
				return
			}
		}
	}
}

func describeType(t reflect.Type) string {
	switch t {
	case reflect.TypeFor[Duration]():
		return durationForm
	case reflect.TypeFor[time.Time]():
		return instantForm
	case reflect.TypeFor[string]():
		return "text in quotes"
	case reflect.TypeFor[[]string]():
		return `a list of text in quotes, such as ["a", "b"]`
	case reflect.TypeFor[*bool](), reflect.TypeFor[bool]():
		return "true or false, without quotes"
	case reflect.TypeFor[int](), reflect.TypeFor[int64](), reflect.TypeFor[uint64]():
		return "a whole number, without quotes or a minus sign"
	}
	if t.Kind() == reflect.Slice {
		return "a list of tables, each under a heading in [[double brackets]]"
	}
	return "a table, under a heading in [single brackets]"
}
