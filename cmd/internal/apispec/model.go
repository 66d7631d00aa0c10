package main

import (
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// These types are as much of OpenAPI 3.1 as the file uses.

type document struct {
	OpenAPI    string                       `json:"openapi"`
	Info       info                         `json:"info"`
	Servers    []server                     `json:"servers"`
	Tags       []tag                        `json:"tags"`
	Paths      ordered[*ordered[*endpoint]] `json:"paths"`
	Webhooks   map[string]map[string]any    `json:"webhooks"`
	Components components                   `json:"components"`
}

type info struct {
	Title       string `json:"title"`
	Version     string `json:"version"`
	Description string `json:"description"`
}

type server struct {
	URL         string `json:"url"`
	Description string `json:"description"`
}

type tag struct {
	Name        string `json:"name"`
	Description string `json:"description"`
}

type components struct {
	SecuritySchemes map[string]map[string]string `json:"securitySchemes"`
	Responses       map[string]response          `json:"responses"`
	Schemas         map[string]*schema           `json:"schemas"`
}

// endpoint is an Operation Object.
type endpoint struct {
	OperationID string                `json:"operationId"`
	Tags        []string              `json:"tags"`
	Summary     string                `json:"summary"`
	Description string                `json:"description"`
	Security    []map[string][]string `json:"security"`
	Parameters  []parameter           `json:"parameters,omitempty"`
	RequestBody *requestBody          `json:"requestBody,omitzero"`
	Responses   map[int]response      `json:"responses"`
}

type parameter struct {
	Name        string `json:"name"`
	In          string `json:"in"`
	Description string `json:"description"`
	Required    bool   `json:"required,omitzero"`
	RestOfPath  bool   `json:"x-rest-of-path,omitzero"` // it may be empty, or have slashes
	Schema      schema `json:"schema"`
	Example     any    `json:"example,omitzero"`
}

type requestBody struct {
	Required bool    `json:"required"`
	Content  content `json:"content"`
}

type response struct {
	Ref         string            `json:"$ref,omitempty"`
	Description string            `json:"description,omitempty"`
	Headers     map[string]header `json:"headers,omitempty"`
	Content     content           `json:"content,omitempty"`
}

type header struct {
	Description string `json:"description"`
	Required    bool   `json:"required,omitzero"`
	Schema      schema `json:"schema"`
}

// content is by media type.
type content map[string]media

type media struct {
	Schema  *schema `json:"schema,omitzero"`
	Example any     `json:"example,omitzero"`
}

type schema struct {
	Ref         string   `json:"$ref,omitempty"`
	Type        any      `json:"type,omitzero"` // a name, or a list of them
	Format      string   `json:"format,omitempty"`
	Description string   `json:"description,omitempty"`
	Enum        []string `json:"enum,omitempty"`
	Minimum     *int64   `json:"minimum,omitzero"`
	Maximum     *int64   `json:"maximum,omitzero"`
	MaxLength   int      `json:"maxLength,omitzero"`

	Items    *schema `json:"items,omitzero"`
	MinItems int     `json:"minItems,omitzero"`
	MaxItems int     `json:"maxItems,omitzero"`

	Required             []string         `json:"required,omitempty"`
	Properties           ordered[*schema] `json:"properties,omitzero"`
	AdditionalProperties any              `json:"additionalProperties,omitzero"` // a schema, or a truth

	OneOf []*schema `json:"oneOf,omitempty"`

	ContentMediaType string  `json:"contentMediaType,omitempty"`
	ContentSchema    *schema `json:"contentSchema,omitzero"`
}

// ordered is an object that keeps its members in sequence, since tools show them so.
type ordered[V any] []member[V]

type member[V any] struct {
	name  string
	value V
}

func (o ordered[V]) get(name string) (value V, found bool) {
	if i := slices.IndexFunc(o, func(m member[V]) bool { return m.name == name }); i >= 0 {
		return o[i].value, true
	}
	return value, false
}

func (o *ordered[V]) add(name string, value V) { *o = append(*o, member[V]{name, value}) }

// MarshalJSONTo writes the object.
func (o ordered[V]) MarshalJSONTo(to *jsontext.Encoder) error {
	if err := to.WriteToken(jsontext.BeginObject); err != nil {
		return err
	}
	for _, m := range o {
		if err := to.WriteToken(jsontext.String(m.name)); err != nil {
			return err
		}
		if err := json.MarshalEncode(to, m.value); err != nil {
			return err
		}
	}
	return to.WriteToken(jsontext.EndObject)
}
