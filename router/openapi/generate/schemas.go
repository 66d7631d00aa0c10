package main

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/invopop/jsonschema"

	"tiffin/httpd/api"
	"tiffin/raftfsm/logtime"
)

const schemaPrefix = "#/components/schemas/"

// usage says where a type is being used.
type usage struct {
	// inRequest closes the schema to unknown fields. A reply stays open, since a later release may add to it.
	inRequest bool
	// nested replaces the schemas of some types inside the request.
	nested []api.RequestSchema
}

func refer(name string) *schema { return &schema{Ref: schemaPrefix + name} }

func anyObject(description string) *schema {
	return &schema{Type: "object", AdditionalProperties: jsonschema.TrueSchema, Description: description}
}

// nameOf returns a type's name without the arguments of a generic type.
func nameOf(t reflect.Type) string {
	name, _, _ := strings.Cut(t.Name(), "[")
	return name
}

// claim records that the schema of a name describes the type t, and reports whether that schema has yet to be made.
func (g *generator) claim(name string, t reflect.Type) bool {
	owner, taken := g.owners[name]
	if taken && owner != t {
		g.fail("%s and %s would both be named %s", owner, t, name)
	}
	g.owners[name] = t
	return !taken
}

// reference makes a component of a struct type, unless it is one already, and returns a reference to it.
func (g *generator) reference(t reflect.Type, use usage) *schema {
	for i := range use.nested {
		if declared := &use.nested[i]; reflect.TypeOf(declared.Of) == t {
			return g.referenceWithin(t, declared, use.nested)
		}
	}
	name := nameOf(t)
	if isNew := g.claim(name, t); isNew {
		g.schemas[name] = g.object(t, use)
	}
	return refer(name)
}

// referenceAsDeclared is reference for a request that has an api.RequestSchema.
func (g *generator) referenceAsDeclared(t reflect.Type, declared *api.RequestSchema) *schema {
	return g.referenceWithin(t, declared, declared.Inner)
}

func (g *generator) referenceWithin(t reflect.Type, declared *api.RequestSchema, inner []api.RequestSchema) *schema {
	name := cmp.Or(declared.Name, nameOf(t))
	if isNew := g.claim(name, t); !isNew {
		return refer(name)
	}
	described := &schema{}
	for i := range declared.OneOf {
		described.OneOf = append(described.OneOf, g.referenceWithin(t, &declared.OneOf[i], inner))
	}
	if declared.OneOf == nil {
		described = g.object(t, usage{inRequest: true, nested: inner})
		g.narrow(described, t, declared)
	}
	described.Description = cmp.Or(declared.Description, g.comment(t, ""))
	g.schemas[name] = described
	return refer(name)
}

// narrow leaves an object with the fields that its declaration offers and requires.
func (g *generator) narrow(object *schema, t reflect.Type, declared *api.RequestSchema) {
	object.Required = declared.Required
	for name := range fieldsOf(t) {
		offered := name != declared.Without && (declared.Only == nil || slices.Contains(declared.Only, name))
		if !offered {
			object.Properties.Delete(name)
		}
	}
	for _, name := range slices.Concat(declared.Required, declared.Only) {
		if _, found := object.Properties.Get(name); !found {
			g.fail("a RequestSchema of %s names the field %s, which it does not have", t, name)
		}
	}
}

// object draws the schema of a struct from its fields, tags and comments. Nested structs become components.
func (g *generator) object(t reflect.Type, use usage) *schema {
	reflector := jsonschema.Reflector{
		Anonymous:                 true,
		DoNotReference:            true,
		AllowAdditionalProperties: !use.inRequest,
		Mapper:                    scalar,
		LookupComment:             g.comment,
		Lookup: func(nested reflect.Type) jsonschema.ID {
			switch {
			case nested == reflect.TypeFor[jsontext.Value]():
				return jsonschema.ID(g.geoJSON().Ref)
			case nested.Kind() == reflect.Struct && nested != t && nested != reflect.TypeFor[time.Time]():
				return jsonschema.ID(g.reference(nested, use).Ref)
			default:
				return jsonschema.EmptyID
			}
		},
	}
	object := reflector.ReflectFromType(t)
	object.Version = ""
	if object.Description == "" {
		g.fail("the type %s needs a comment", t)
	}
	for name, field := range fieldsOf(t) {
		property := object.Properties.Value(name)
		object.Properties.Set(name, g.refine(property, field))
	}
	return object
}

// scalar gives the formats that the library leaves out. It returns nil for any other type.
func scalar(t reflect.Type) *schema {
	switch {
	case t == reflect.TypeFor[logtime.Time]():
		return &schema{Type: "string", Format: "date-time"}
	case t.Kind() == reflect.Int64 || t.Kind() == reflect.Uint64:
		return &schema{Type: "integer", Format: "int64"}
	case t.Kind() == reflect.Float64:
		return &schema{Type: "number", Format: "double"}
	default:
		return nil
	}
}

// geoJSON describes a jsontext.Value, which the API uses for nothing else.
func (g *generator) geoJSON() *schema {
	g.schemas["GeoJSON"] = anyObject(
		"A GeoJSON Polygon or MultiPolygon, or a feature or collection that contains some. Longitude comes before latitude.")
	return refer("GeoJSON")
}

// refine applies the conventions that the library does not know: the tag enum, the limits of a map, and that a
// required pointer may be null.
func (g *generator) refine(property *schema, field reflect.StructField) *schema {
	keywords := strings.Split(field.Tag.Get("jsonschema"), ",")
	nullable := slices.Contains(keywords, "nullable")
	if nullable {
		property = property.OneOf[0] // The library has wrapped it, and client generators do better with a list of types.
	}
	mayBeOmitted := strings.Contains(field.Tag.Get("json"), ",omit")
	if field.Type.Kind() == reflect.Pointer && !mayBeOmitted && !slices.Contains(keywords, "required") {
		nullable = true
	}

	if field.Type.Kind() == reflect.Map {
		limitMap(property, field.Tag)
	}

	description := property.Description
	if name := field.Tag.Get("enum"); name != "" {
		if property.Items != nil {
			property.Items = g.enum(name)
		} else {
			property = g.enum(name)
		}
	}
	if nullable {
		property = orNull(property)
	}
	property.Description = description
	return property
}

func limitMap(property *schema, tag reflect.StructTag) {
	if limit := api.LimitInTag(tag, "maxProperties"); limit > 0 {
		property.MaxProperties = new(uint64(limit))
	}
	if limit := api.LimitInTag(tag, "maxItems"); limit > 0 {
		property.AdditionalProperties.MaxItems = new(uint64(limit))
	}
}

func orNull(property *schema) *schema {
	if property.Ref != "" {
		return &schema{OneOf: []*schema{{Ref: property.Ref}, {Type: "null"}}}
	}
	property.Extras = map[string]any{"type": []string{property.Type, "null"}}
	property.Type = ""
	return property
}

// fieldsOf returns the fields of a struct by their names in JSON, including those of embedded structs.
func fieldsOf(t reflect.Type) map[string]reflect.StructField {
	fields := map[string]reflect.StructField{}
	for field := range t.Fields() {
		if field.Anonymous {
			maps.Copy(fields, fieldsOf(field.Type))
		} else if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); field.IsExported() && name != "-" {
			fields[cmp.Or(name, field.Name)] = field
		}
	}
	return fields
}
