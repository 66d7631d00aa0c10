package main

import (
	"bytes"
	"slices"
	"testing"

	"tiffin/router/openapi"
)

func TestTheCommittedFileIsWhatTheGeneratorMakes(t *testing.T) {
	text, err := generate()
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(text, openapi.Document) {
		t.Error("router/openapi/openapi.json is stale; run go generate ./router/openapi")
	}
}

func TestATableOfNamesIsReadToItsEnd(t *testing.T) {
	table := []string{"", "first", "last"}
	if got := namesOf(func(number uint8) string { return table[number] }); !slices.Equal(got, table[1:]) {
		t.Errorf("got %q", got)
	}
}
