// Package importer loads restaurants and menus from the files that people keep them in.
package importer

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"tiffin/raftfsm/refusal"
)

const (
	maxFileBytes = 32 << 20
	maxRows      = 50_000
)

var errTooManyRows = fmt.Errorf("the file has more than %d rows", maxRows)

// readRows reads a file as JSON or as a table, whatever its name.
func readRows(path string, s *schema, fromJSON func([]byte, *schema) ([]*row, error)) ([]*row, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := readText(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	read := readTable
	if kind := jsontext.Value(text).Kind(); kind == '{' || kind == '[' {
		read = fromJSON
	}
	rows, err := read(text, s)
	if err == nil && len(rows) == 0 {
		err = errors.New("the file has no rows")
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return rows, nil
}

func readText(file io.Reader) ([]byte, error) {
	decoded := transform.NewReader(file, unicode.BOMOverride(transform.Nop))
	text, err := io.ReadAll(io.LimitReader(decoded, maxFileBytes+1))
	switch {
	case err != nil:
		return nil, err
	case len(text) > maxFileBytes:
		return nil, fmt.Errorf("the file is larger than %d MiB", maxFileBytes>>20)
	}
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	if at := bytes.IndexFunc(text, func(r rune) bool { return r == 0 || r == utf8.RuneError }); at >= 0 {
		return nil, fmt.Errorf(`line %d is not UTF-8 text; save the file as UTF-8 ("CSV UTF-8" in a spreadsheet)`, lineAt(text, at))
	}
	return text, nil
}

func lineAt(text []byte, offset int) int {
	return 1 + bytes.Count(text[:min(offset, len(text))], []byte("\n"))
}

func decodeDocument(text []byte, into any) error {
	err := json.Unmarshal(text, into, json.MatchCaseInsensitiveNames(true))
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("line %d is not valid JSON: %w", lineAt(text, int(syntax.ByteOffset)), syntax.Err)
	} else if err != nil {
		return errors.New(refusal.OfJSON(err).Detail)
	}
	return nil
}
