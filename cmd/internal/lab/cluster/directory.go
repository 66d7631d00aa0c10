package cluster

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"filippo.io/age"
	"github.com/google/renameio/v2"
)

// directory is the absolute path of a cluster's files.
type directory string

func (d directory) secretFile() string    { return filepath.Join(string(d), "jwt-secret") }
func (d directory) backupKeyFile() string { return filepath.Join(string(d), "backup.key") }
func (d directory) backupsDir() string    { return filepath.Join(string(d), "backups") }
func (d directory) sandboxDir() string    { return filepath.Join(string(d), "sandbox") }
func (d directory) configFile(id string) string {
	return filepath.Join(string(d), "configs", id+".toml")
}
func (d directory) dataDir(id string) string { return filepath.Join(string(d), "data", id) }
func (d directory) logFile(id string) string { return filepath.Join(string(d), "logs", id+".log") }

// claimDirectory makes the directory if need be, and keeps other clusters out of it until
// claim is closed or this process ends.
func claimDirectory(path string) (dir directory, claim io.Closer, err error) {
	if path == "" {
		return "", nil, errors.New("a cluster needs a directory")
	}
	path, err = filepath.Abs(path)
	if err != nil {
		return "", nil, err
	}
	for _, folder := range []string{"configs", "data", "logs"} {
		if err := os.MkdirAll(filepath.Join(path, folder), 0o700); err != nil {
			return "", nil, fmt.Errorf("use %s as the directory: %w", path, err)
		}
	}
	lock, err := os.OpenFile(filepath.Join(path, "lock"), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return "", nil, err
	}
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		_ = lock.Close()
		if errors.Is(err, syscall.EWOULDBLOCK) {
			return "", nil, fmt.Errorf("%s is in use by another run of tiffin; "+
				"stop that one, or choose another directory with --dir", path)
		}
		return "", nil, fmt.Errorf("lock %s: %w", path, err)
	}
	return directory(path), lock, nil
}

// jwtSecret is made once, so that tokens outlive a restart.
func (d directory) jwtSecret() (string, error) {
	text, err := os.ReadFile(d.secretFile())
	if errors.Is(err, fs.ErrNotExist) {
		text = []byte(rand.Text() + rand.Text() + "\n")
		err = renameio.WriteFile(d.secretFile(), text, 0o600, renameio.WithTempDir(string(d)))
	}
	return strings.TrimSpace(string(text)), err
}

// makeBackupKey never replaces a key, since the backups could then not be read.
func (d directory) makeBackupKey() error {
	if _, err := os.Stat(d.backupKeyFile()); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	key, err := age.GenerateHybridIdentity()
	if err != nil {
		return err
	}
	return renameio.WriteFile(d.backupKeyFile(), []byte(key.String()+"\n"), 0o600, renameio.WithTempDir(string(d)))
}

// moveOldSandbox brings the provider's books out of data/, where the first release kept them.
func (d directory) moveOldSandbox() error {
	err := os.Rename(d.dataDir("sandbox"), d.sandboxDir())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
