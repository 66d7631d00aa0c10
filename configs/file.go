package configs

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// file is a configuration file being loaded. It gathers problems, so that an
// operator can fix them all before the next try.
type file struct {
	path     string // absolute
	text     []byte
	problems []error
}

func openFile(path string) (*file, error) {
	if path == "" {
		return nil, errors.New("no configuration file was named")
	}
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	text, err := readText(absolute)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", absolute, err)
	}
	return &file{path: absolute, text: text}, nil
}

// load decodes the file at path over config, which holds the defaults, and
// then has complete check it and fill in what follows from it.
func load[T any](path string, config T, complete func(*T, *file)) (T, error) {
	var none T
	f, err := openFile(path)
	if err != nil {
		return none, err
	}
	f.decode(&config)
	if len(f.problems) == 0 {
		complete(&config, f)
	}
	if len(f.problems) > 0 {
		return none, errors.Join(f.problems...)
	}
	return config, nil
}

// readText returns a file's text as UTF-8. Its error leaves out the path, which
// is not always safe to show.
func readText(path string) ([]byte, error) {
	data, err := os.ReadFile(path) //nolint:gosec // the operator chooses which files to load
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, pathErr.Err
	} else if err != nil {
		return nil, err
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return text, err
}

// refuse records a problem with a key.
func (f *file) refuse(key, format string, args ...any) {
	f.problems = append(f.problems, fmt.Errorf("%s: %s: %w", f.path, key, fmt.Errorf(format, args...)))
}

// require reports whether a key has a value, and asks for one if it has not.
func (f *file) require(key, value, what string) bool {
	if value == "" {
		f.refuse(key, "missing; give %s", what)
	}
	return value != ""
}

// resolve makes a path that the file names absolute.
func (f *file) resolve(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(filepath.Dir(f.path), path)
}

// claim refuses a value that an earlier key has already taken.
func (f *file) claim(owners map[string]string, key, value string) {
	if owner, taken := owners[value]; taken {
		f.refuse(key, "%s is already used by %s", value, owner)
		return
	}
	owners[value] = key
}

// entryKey names a key in the i-th of a run of [[table]] entries, counting from
// 1 as a person reading the file would.
func entryKey(table string, i int, key string) string {
	return fmt.Sprintf("%s.%s (entry %d)", table, key, i+1)
}
