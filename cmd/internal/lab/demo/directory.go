package demo

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/renameio/v2"

	"tiffin/cmd/internal/lab/cluster"
)

// directory is the absolute path under which the demo keeps its files beside the cluster's.
type directory string

func (d directory) join(name string) string { return filepath.Join(string(d), name) }

func (d directory) cities() string                { return d.join("cities") }
func (d directory) infoFile() string              { return d.join("demo.json") }
func (d directory) envFile() string               { return d.join("demo.env") }
func (d directory) guideFile() string             { return d.join("try.txt") }
func (d directory) leaders() string               { return d.join("leaders") }
func (d directory) leaderFile(city string) string { return filepath.Join(d.leaders(), city+".pid") }

func (d directory) writeInfo(info cluster.Info) error {
	text, err := json.Marshal(info, jsontext.WithIndent("  "))
	if err != nil {
		return err
	}
	return writeFile(d.infoFile(), append(text, '\n'))
}

// forgetProcesses removes the files that name process ids, since other processes will soon have those ids.
func (d directory) forgetProcesses() error {
	pidFiles, _ := fs.Glob(os.DirFS(d.leaders()), "*.pid")
	err := removeFile(d.infoFile())
	for _, name := range pidFiles {
		err = errors.Join(err, removeFile(filepath.Join(d.leaders(), name)))
	}
	return err
}

// writeFile is atomic, and private because some of the files hold secrets.
func writeFile(path string, text []byte) error {
	folder := filepath.Dir(path)
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	return renameio.WriteFile(path, text, 0o600, renameio.WithTempDir(folder))
}

func removeFile(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// refreshFile writes a file only if it does not have that text already.
func refreshFile(path, text string) error {
	if old, _ := os.ReadFile(path); string(old) == text {
		return nil
	}
	return writeFile(path, []byte(text))
}
