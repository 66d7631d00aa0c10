// Package api is Tiffin's HTTP contract. Each operation is declared here once, as an [Operation] beside the types of
// its request and reply. Four things read the declarations:
//
//   - httpd binds a handler to each, and the compiler checks the handler against the two types.
//   - The router finds the city, caches, batches and waits as the declaration says.
//   - The access tests try every operation with every role.
//   - router/openapi/generate writes the OpenAPI file. Run `go generate ./router/openapi` after any change here.
//
// The comments on the types and their fields become the descriptions in the OpenAPI file, so they are written for an
// app's developer. Only a comment's first paragraph is published; a note for maintainers goes in a second one.
//
// Struct tags add what a Go type cannot say. The command's own check must enforce them. Besides that, a large body is
// refused before it is decoded if it passes a maxItems or a maxProperties.
//
//	jsonschema:"minimum=1,maximum=100"   limits; also maxLength, minItems and maxItems
//	jsonschema:"maxProperties=30"        the limit on a map, whose maxItems is the limit on each list in it
//	jsonschema:"enum=red,enum=green"     the values of a string
//	enum:"ChildState"                    a named set of values, from the generator's enums.go
//	jsonschema:"required"                a pointer that is never null; it is a pointer so that its absence shows
//	jsonschema:"nullable"                a request may send null, which counts as absent
//
// A field is required unless its json tag has omitempty or omitzero, and a required pointer may be null.
package api
