// Command generate writes the OpenAPI file from the declarations in httpd/api. It reads the comments of the Go types
// from their source files, so it must run in its own directory, as `go generate ./router/openapi` makes it do.
package main

import (
	"fmt"
	"log"
	"os"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: generate FILE")
	}
	text, err := generate()
	if err != nil {
		log.Fatal(err)
	}
	if err := os.WriteFile(os.Args[1], text, 0o644); err != nil {
		log.Fatal(err)
	}
}

func generate() ([]byte, error) {
	g, err := newGenerator()
	if err != nil {
		return nil, err
	}
	described, err := g.document()
	if err != nil {
		return nil, fmt.Errorf("the declarations in httpd/api are incomplete:\n%w", err)
	}
	text, err := json.Marshal(described, json.Deterministic(true), jsontext.WithIndent("  "))
	return append(text, '\n'), err
}
