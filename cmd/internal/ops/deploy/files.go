package deploy

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"reflect"

	"github.com/google/renameio/v2"
	"github.com/pelletier/go-toml/v2"

	"tiffin/configs"
)

// table is a TOML file or a part of one. Unlike a loaded configuration, it has only the keys that were given, and paths as they were.
type table = map[string]any

// text returns a key's value, or "" if that is missing or not text.
func text(keys table, key string) string {
	value, _ := keys[key].(string)
	return value
}

// subtable returns the table under a name, and adds one if there is none.
func subtable(keys table, name string) table {
	found, _ := keys[name].(table)
	if found == nil {
		found = table{}
		keys[name] = found
	}
	return found
}

// resolve finds a file that a config in dir names.
func resolve(dir, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(dir, name)
}

func isWithin(dir, path string) bool {
	rest, err := filepath.Rel(dir, path)
	return path != "" && err == nil && filepath.IsLocal(rest)
}

func fileURL(path string) string { return (&url.URL{Scheme: "file", Path: path}).String() }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func write(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return renameio.WriteFile(path, content, 0o600, renameio.WithTempDir(filepath.Dir(path)))
}

// copyMissing copies the named files that are not yet in to. One that is there stays, since an operator may have replaced it.
func copyMissing(to, from string, names ...string) error {
	for _, name := range names {
		if exists(filepath.Join(to, name)) {
			continue
		}
		content, err := os.ReadFile(filepath.Join(from, name))
		if err == nil {
			err = write(filepath.Join(to, name), content)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func readTOML(path string, into any) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := toml.Unmarshal(text, into); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func writeTOML(path string, keys table) error {
	text, err := toml.Marshal(keys)
	if err != nil {
		return err
	}
	const heading = "# tiffin init keeps the keys that you add here, but not your comments.\n" +
		"# configs/examples explains every key.\n\n"
	return write(path, append([]byte(heading), text...))
}

// cityFile names a city's file. Its suffix keeps it from clashing with node.toml or router.toml, whatever the city's id.
func cityFile(id string) string { return id + ".city.toml" }

func writeCity(dir string, city configs.City) error {
	city.Boundary = city.ID + ".geojson"
	return errors.Join(
		write(filepath.Join(dir, city.Boundary), city.BoundaryGeoJSON),
		configs.Save(filepath.Join(dir, cityFile(city.ID)), city),
	)
}

// watchForChanges reads a config and some other files. The function that it returns reports whether they have
// since changed in a way that needs a restart. A running process learns of members and cells without one.
func watchForChanges(dir, config string, others ...string) (changed func() bool) {
	read := func() (contents []any) {
		var keys table
		_ = readTOML(filepath.Join(dir, config), &keys) // a file that is missing differs from any other
		delete(keys, "members")
		delete(keys, "cells")
		for _, name := range others {
			content, _ := os.ReadFile(filepath.Join(dir, name))
			contents = append(contents, content)
		}
		return append(contents, keys)
	}
	before := read()
	return func() bool { return !reflect.DeepEqual(before, read()) }
}
