package api

import (
	"bytes"
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"tiffin/raftfsm/refusal"
)

// Three bytes of JSON can decode into a struct of a hundred, so the lists of a large body are counted before it is
// decoded. The limits come from the struct tags.

// uncountedBodyBytes is the size up to which a body is cheap to decode whatever it holds. Most requests are smaller,
// and are read only once. The command's own check then refuses a long list in the same words.
const uncountedBodyBytes = 2 << 10

// shape says where a JSON value has lists and maps with a limit. It is nil if there are none.
type shape struct {
	opening jsontext.Kind
	fields  map[string]*shape // of a struct
	limit   int               // on the entries of a list or a map, or 0 for none
	entry   *shape            // of a list or a map
}

var shapes sync.Map // the *shape of each reflect.Type that has been asked for

// checkLists refuses a body that has a list or map with more entries than the tags of the type t allow.
func checkLists(body []byte, t reflect.Type) error {
	if len(body) <= uncountedBodyBytes {
		return nil
	}
	cached, found := shapes.Load(t)
	if !found {
		cached = shapeOf(t, "")
		shapes.Store(t, cached)
	}
	wanted, _ := cached.(*shape)
	if wanted == nil {
		return nil
	}
	// Looking for repeated names takes memory, and the decoding proper will find them.
	c := counter{decoder: jsontext.NewDecoder(bytes.NewBuffer(body), jsontext.AllowDuplicateNames(true))}
	long, err := c.value(wanted)
	switch {
	case !c.passedLimit:
		return nil // If the JSON is malformed, decoding will say so.
	case err != nil:
		return refusal.OfJSON(err)
	default:
		return refusal.TooManyEntries(strings.TrimPrefix(long.field, "."), long.entries, long.limit)
	}
}

func shapeOf(t reflect.Type, tag reflect.StructTag) *shape {
	var s shape
	switch t.Kind() {
	case reflect.Pointer:
		return shapeOf(t.Elem(), tag)
	case reflect.Struct:
		s = shape{opening: '{', fields: shapesOfFields(t)}
	case reflect.Slice:
		s = shape{opening: '[', limit: LimitInTag(tag, "maxItems"), entry: shapeOf(t.Elem(), "")}
	case reflect.Map:
		s = shape{opening: '{', limit: LimitInTag(tag, "maxProperties"), entry: shapeOf(t.Elem(), tag)}
	default:
	}
	if len(s.fields) == 0 && s.limit == 0 && s.entry == nil {
		return nil
	}
	return &s
}

func shapesOfFields(t reflect.Type) map[string]*shape {
	fields := map[string]*shape{}
	for _, field := range reflect.VisibleFields(t) {
		if field.Anonymous || !field.IsExported() {
			continue
		}
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if inner := shapeOf(field.Type, field.Tag); inner != nil {
			fields[cmp.Or(name, field.Name)] = inner
		}
	}
	return fields
}

// LimitInTag returns the number that a field's jsonschema tag gives for a keyword, or 0 if it gives none.
func LimitInTag(tag reflect.StructTag, keyword string) int {
	for setting := range strings.SplitSeq(tag.Get("jsonschema"), ",") {
		if text, found := strings.CutPrefix(setting, keyword+"="); found {
			limit, _ := strconv.Atoi(text)
			return limit
		}
	}
	return 0
}

// longList is a list or map that is over its limit. Its field is named relative to the value that has been read.
type longList struct {
	field          string
	entries, limit int
}

// counter reads JSON without keeping it. Each method reads one value, and returns the first long list in it. A list
// that is itself too long comes before any in its entries, as it does in a command's check.
type counter struct {
	decoder     *jsontext.Decoder
	passedLimit bool
}

func (c *counter) value(s *shape) (*longList, error) {
	if s == nil || c.decoder.PeekKind() != s.opening {
		return nil, c.decoder.SkipValue()
	}
	if _, err := c.decoder.ReadToken(); err != nil {
		return nil, err
	}
	readMembers := c.entries
	if s.fields != nil {
		readMembers = c.fields
	}
	long, err := readMembers(s)
	if err != nil {
		return nil, err
	}
	_, err = c.decoder.ReadToken()
	return long, err
}

func (c *counter) fields(s *shape) (first *longList, err error) {
	for c.decoder.PeekKind() != '}' {
		token, err := c.decoder.ReadToken()
		if err != nil {
			return nil, err
		}
		name := token.String()
		long, err := c.value(s.fields[name])
		if err != nil {
			return nil, err
		}
		if first == nil && long != nil {
			first = long
			first.field = "." + name + long.field
		}
	}
	return first, nil
}

// entries reads the inside of a list or a map.
func (c *counter) entries(s *shape) (first *longList, err error) {
	var keys []string
	var count, place int
	for ; c.decoder.PeekKind() != ']' && c.decoder.PeekKind() != '}'; count++ {
		if s.limit > 0 && count >= s.limit {
			c.passedLimit = true
			if err := c.skipEntry(s); err != nil {
				return nil, err
			}
			continue
		}
		if s.opening == '{' {
			key, err := c.decoder.ReadToken()
			if err != nil {
				return nil, err
			}
			keys = append(keys, key.String())
		}
		long, err := c.value(s.entry)
		if err != nil {
			return nil, err
		}
		if first == nil && long != nil {
			first, place = long, count
		}
	}
	if s.limit > 0 && count > s.limit {
		return &longList{entries: count, limit: s.limit}, nil
	}
	if first != nil {
		first.field = fmt.Sprintf("[%d]%s", placeOnceSorted(keys, place), first.field)
	}
	return first, nil
}

func (c *counter) skipEntry(s *shape) error {
	if s.opening == '{' {
		if err := c.decoder.SkipValue(); err != nil {
			return err
		}
	}
	return c.decoder.SkipValue()
}

// placeOnceSorted numbers an entry as a command does, which has a map's entries in order of their keys. A list has no keys.
func placeOnceSorted(keys []string, place int) int {
	if keys == nil {
		return place
	}
	return slices.Index(slices.Sorted(slices.Values(keys)), keys[place])
}
