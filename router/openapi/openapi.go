// Package openapi holds the API's description. It is generated from the declarations in httpd/api: after changing
// those, run `go generate ./router/openapi`.
package openapi

import _ "embed" // for Document

//go:generate go run -C generate . ../openapi.json

// Document is OpenAPI 3.1, as JSON.
//
//go:embed openapi.json
var Document []byte
