// Command apispec writes the OpenAPI file. Routes and roles come from api.Routes, and schemas from
// the Go types of the examples. The prose, and whatever a type cannot say, is in this package's tables.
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
		log.Fatal("usage: apispec FILE")
	}
	text, err := generate()
	if err == nil {
		err = os.WriteFile(os.Args[1], text, 0o644)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func generate() ([]byte, error) {
	described, err := describe()
	if err != nil {
		return nil, fmt.Errorf("the tables of cmd/internal/apispec do not fit the API:\n%w", err)
	}
	text, err := json.Marshal(described, json.Deterministic(true), jsontext.WithIndent("  "))
	return append(text, '\n'), err
}
