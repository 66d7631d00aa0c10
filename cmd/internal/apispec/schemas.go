package main

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"tiffin/httpd/api"
	"tiffin/raftfsm/logtime"
)

// direction matters because a request may leave out some of what a reply always has.
type direction bool

const (
	inReply   direction = false
	inRequest direction = true
)

// library makes named schemas of Go types.
type library struct {
	schemas map[string]*schema
	owners  map[string]reflect.Type
	noted   map[string]bool // the keys of notes that have been used
	faults  []error
}

func newLibrary() *library {
	return &library{schemas: map[string]*schema{}, owners: map[string]reflect.Type{}, noted: map[string]bool{}}
}

func (l *library) fail(format string, args ...any) {
	l.faults = append(l.faults, fmt.Errorf(format, args...))
}

func refer(name string) *schema { return &schema{Ref: "#/components/schemas/" + name} }

// nameOf leaves out a generic type's arguments.
func nameOf(t reflect.Type) string {
	if t == reflect.TypeFor[api.Choice]() {
		return "CourierChoice" // Choice is a menu's
	}
	name, _, _ := strings.Cut(t.Name(), "[")
	return name
}

func (l *library) of(t reflect.Type, way direction) *schema {
	switch t {
	case reflect.TypeFor[logtime.Time](), reflect.TypeFor[time.Time]():
		return &schema{Type: "string", Format: "date-time"}
	case reflect.TypeFor[jsontext.Value]():
		l.schemas["GeoJSON"] = geoJSON
		return refer("GeoJSON")
	}
	switch t.Kind() {
	case reflect.Pointer:
		return l.of(t.Elem(), way)
	case reflect.Struct:
		if f, differs := requestForms[t]; differs && way == inRequest {
			return l.inForm(t, f)
		}
		return l.object(t, way)
	case reflect.Slice:
		return &schema{Type: "array", Items: l.of(t.Elem(), way)}
	case reflect.Array:
		return &schema{Type: "array", Items: l.of(t.Elem(), way), MinItems: t.Len(), MaxItems: t.Len()}
	case reflect.Map:
		return &schema{Type: "object", AdditionalProperties: l.of(t.Elem(), way)}
	case reflect.String:
		return &schema{Type: "string"}
	case reflect.Bool:
		return &schema{Type: "boolean"}
	case reflect.Float64:
		return &schema{Type: "number", Format: "double"}
	case reflect.Int:
		return &schema{Type: "integer"}
	case reflect.Int64, reflect.Uint64:
		return &schema{Type: "integer", Format: "int64"}
	default:
		l.fail("%s has no schema", t)
		return &schema{}
	}
}

var geoJSON = &schema{
	Type: "object", AdditionalProperties: true,
	Description: "A GeoJSON Polygon or MultiPolygon, or a feature or collection that has some. Longitude comes before latitude.",
}

// claim tells whether a name is new.
func (l *library) claim(name string, t reflect.Type) bool {
	owner, taken := l.owners[name]
	if taken && owner != t {
		l.fail("%s and %s are both named %s", owner, t, name)
	}
	l.owners[name] = t
	return !taken
}

// object is open to further fields if any reply has it, so replies must be described before requests.
func (l *library) object(t reflect.Type, way direction) *schema {
	name := nameOf(t)
	if !l.claim(name, t) {
		return refer(name)
	}
	object := &schema{Type: "object", Description: l.about(name)}
	if way == inRequest {
		object.AdditionalProperties = false
	}
	for _, f := range fieldsOf(t) {
		if object.Properties.add(f.name, l.property(f, way)); !f.optional {
			object.Required = append(object.Required, f.name)
		}
	}
	l.schemas[name] = object
	return refer(name)
}

func (l *library) inForm(t reflect.Type, f form) *schema {
	if !l.claim(f.name, t) {
		return refer(f.name)
	}
	shaped := &schema{Description: f.about}
	l.schemas[f.name] = shaped
	for _, alternative := range f.either {
		shaped.OneOf = append(shaped.OneOf, l.inForm(t, alternative))
	}
	if f.either != nil {
		return refer(f.name)
	}
	shaped.Type, shaped.Required, shaped.AdditionalProperties = "object", f.needs, false
	for _, field := range fieldsOf(t) {
		if f.offers(field.name) {
			shaped.Properties.add(field.name, l.property(field, inRequest))
		}
	}
	for _, name := range slices.Concat(f.needs, f.only) {
		if _, has := shaped.Properties.get(name); !has {
			l.fail("%s has no field %s", t, name)
		}
	}
	return refer(f.name)
}

func (l *library) about(name string) string {
	if l.noted[name] = true; notes[name].about == "" {
		l.fail("the schema %s has no note", name)
	}
	return notes[name].about
}

func (l *library) property(f field, way direction) *schema {
	key := f.owner + "." + f.name
	l.noted[key] = true
	n, property := notes[key], l.of(f.goType, way)
	if n.among != nil && property.Items != nil {
		property.Items = l.enum(n.among)
	} else if n.among != nil {
		property = l.enum(n.among)
	}
	property.Minimum, property.Maximum, property.MaxLength = n.least, n.most, n.longest
	property.MinItems, property.MaxItems = cmp.Or(n.fewest, property.MinItems), cmp.Or(n.mostItems, property.MaxItems)
	switch nullable := n.nullable || f.goType.Kind() == reflect.Pointer && !f.optional && !n.neverNull; {
	case nullable && property.Ref != "":
		property = &schema{OneOf: []*schema{property, {Type: "null"}}}
	case nullable:
		property.Type = []any{property.Type, "null"}
	}
	property.Description = n.about
	return property
}

func (l *library) enum(set *enum) *schema {
	l.schemas[set.name] = &schema{Type: "string", Description: set.about, Enum: set.values}
	return refer(set.name)
}

// field is a member of a struct's JSON.
type field struct {
	owner, name string // the owner is the type that declares it, which may be embedded
	goType      reflect.Type
	optional    bool
}

func fieldsOf(t reflect.Type) (fields []field) {
	for declared := range t.Fields() {
		if declared.Anonymous {
			fields = append(fields, fieldsOf(declared.Type)...)
			continue
		}
		name, options, _ := strings.Cut(declared.Tag.Get("json"), ",")
		own := field{owner: nameOf(t), name: name, goType: declared.Type, optional: strings.Contains(options, "omit")}
		if hidden := slices.IndexFunc(fields, func(f field) bool { return f.name == name }); hidden >= 0 {
			fields[hidden] = own
		} else {
			fields = append(fields, own)
		}
	}
	return fields
}
