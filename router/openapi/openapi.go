// Package openapi holds the API's description. To change it, edit cmd/internal/apispec and run `go generate` here.
package openapi

import _ "embed" // for Document

//go:generate go run ../../cmd/internal/apispec openapi.json

// Document is OpenAPI 3.1, as JSON.
//
//go:embed openapi.json
var Document []byte
