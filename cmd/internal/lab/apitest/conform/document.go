// Package conform checks real requests and replies against the OpenAPI file, for tests. It is stricter than the file,
// which lets a later release add fields: here a field that is not described is an error.
package conform

import (
	"bytes"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/go-json-experiment/json"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

// Checker checks exchanges against one OpenAPI file. It is safe for concurrent use.
type Checker struct {
	operations []*operation
	webhook    *operation

	compiling sync.Mutex
	compiler  *jsonschema.Compiler
	compiled  map[string]*jsonschema.Schema

	replies, messages atomic.Int64
}

type operation struct {
	ID          string               `json:"operationId"`
	Parameters  []parameter          `json:"parameters"`
	RequestBody *response            `json:"requestBody"`
	Responses   map[string]*response `json:"responses"`

	method    string
	path      *regexp.Regexp
	succeeded atomic.Bool
}

type parameter struct {
	Name       string `json:"name"`
	In         string `json:"in"`
	Required   bool   `json:"required"`
	RestOfPath bool   `json:"x-rest-of-path"`
}

// response describes a reply, or the body of a request.
type response struct {
	Ref     string               `json:"$ref"`
	Headers map[string]parameter `json:"headers"`
	Content map[string]struct {
		Schema  any `json:"schema"`
		Example any `json:"example"`
	} `json:"content"`

	at string // where it stands in the file, as a JSON pointer
}

const resource = "urn:tiffin:openapi"

// New reads an OpenAPI file.
func New(document []byte) (*Checker, error) {
	var parsed struct {
		Paths      map[string]map[string]*operation `json:"paths"`
		Webhooks   map[string]map[string]*operation `json:"webhooks"`
		Components struct {
			Responses map[string]*response `json:"responses"`
		} `json:"components"`
	}
	if err := json.Unmarshal(document, &parsed); err != nil {
		return nil, err
	}
	c := &Checker{
		compiler: jsonschema.NewCompiler(),
		compiled: map[string]*jsonschema.Schema{},
		webhook:  parsed.Webhooks["message"]["post"],
	}
	c.webhook.locate("/webhooks/message/post", nil)
	shared := map[string]*response{}
	for name, described := range parsed.Components.Responses {
		described.at = "/components/responses/" + name
		shared["#"+described.at] = described
	}
	for path, methods := range parsed.Paths {
		for method, op := range methods {
			op.method = strings.ToUpper(method)
			op.path = op.pattern(path)
			op.locate("/paths/"+escaped(path)+"/"+method, shared)
			c.operations = append(c.operations, op)
		}
	}
	c.compiler.AssertFormat()
	tree, err := jsonschema.UnmarshalJSON(bytes.NewReader(document))
	if err != nil {
		return nil, err
	}
	closeObjects(tree)
	return c, c.compiler.AddResource(resource, tree)
}

// closeObjects makes every schema refuse fields that it does not describe.
func closeObjects(tree any) {
	for _, name := range []string{"components", "schemas"} {
		tree = tree.(map[string]any)[name]
	}
	for _, schema := range tree.(map[string]any) {
		if object := schema.(map[string]any); object["properties"] != nil {
			object["additionalProperties"] = false
		}
	}
}

// escaped returns a name as it is written in a JSON pointer in a URL.
func escaped(name string) string { return url.PathEscape(strings.ReplaceAll(name, "/", "~1")) }

func (op *operation) pattern(path string) *regexp.Regexp {
	pattern := regexp.QuoteMeta(path)
	for _, p := range op.Parameters {
		matches := "[^/]+"
		if p.RestOfPath {
			matches = ".*"
		}
		if p.In == "path" {
			pattern = strings.Replace(pattern, regexp.QuoteMeta("{"+p.Name+"}"), matches, 1)
		}
	}
	return regexp.MustCompile("^" + pattern + "$")
}

// locate records where the operation's bodies stand in the file, and resolves references to shared responses.
func (op *operation) locate(at string, shared map[string]*response) {
	if op.RequestBody != nil {
		op.RequestBody.at = at + "/requestBody"
	}
	for status, described := range op.Responses {
		described.at = at + "/responses/" + status
		if described.Ref != "" {
			op.Responses[status] = shared[described.Ref]
		}
	}
}

func (r *response) schemaAt(mediaType string) string {
	return r.at + "/content/" + escaped(mediaType) + "/schema"
}

func (c *Checker) schema(at string) (_ *jsonschema.Schema, err error) {
	c.compiling.Lock()
	defer c.compiling.Unlock()
	if c.compiled[at] == nil {
		c.compiled[at], err = c.compiler.Compile(resource + "#" + at)
	}
	return c.compiled[at], err
}

// fits validates JSON against the schema at a JSON pointer.
func (c *Checker) fits(at string, text []byte) error {
	schema, err := c.schema(at)
	if err != nil {
		return err
	}
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err == nil {
		err = schema.Validate(value)
	}
	if err != nil {
		return fmt.Errorf("%w\nin %.2000s", err, text)
	}
	return nil
}
