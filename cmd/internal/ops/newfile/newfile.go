// Package newfile writes a file that appears whole or not at all, and replaces nothing.
package newfile

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// Write creates a file with what fill writes. If it returns nil, the file and its name are synced to the disk.
// Only its owner can read it.
func Write(path string, fill func(io.Writer) error) error {
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s exists, and is never overwritten; give another name", path)
	}
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer dir.Close()
	file, err := os.CreateTemp(dir.Name(), "."+filepath.Base(path)+"-*")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if err := errors.Join(fill(file), file.Sync(), file.Close()); err != nil {
		return err
	}
	// A rename would replace a file that has appeared meanwhile.
	if err := os.Link(file.Name(), path); err != nil {
		return err
	}
	return dir.Sync()
}
