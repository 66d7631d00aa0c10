package configs

import (
	"errors"
	"fmt"
	"path/filepath"
	"reflect"

	"github.com/google/renameio/v2"
	"github.com/pelletier/go-toml/v2"
)

// Save writes a City, Node or Router, or a pointer to one, as TOML. It replaces
// the file atomically and leaves it readable by its owner alone.
//
// A secret that has a file of its own is written as that file's path. Save
// does not write the files that config names: boundaries, cities or secrets.
func Save(path string, config any) error {
	text, err := encode(config)
	if err == nil {
		err = writePrivately(path, text)
	}
	if err != nil {
		return fmt.Errorf("save %s: %w", path, err)
	}
	return nil
}

func encode(config any) ([]byte, error) {
	if pointer := reflect.ValueOf(config); pointer.Kind() == reflect.Pointer && !pointer.IsNil() {
		config = pointer.Elem().Interface()
	}
	switch c := config.(type) {
	case City:
		return toml.Marshal(c)
	case Node:
		c.Auth.Secret = inlineSecret(c.Auth.Secret, c.Auth.SecretFile)
		c.Payments.SecretKey = inlineSecret(c.Payments.SecretKey, c.Payments.SecretKeyFile)
		c.Payments.WebhookSecret = inlineSecret(c.Payments.WebhookSecret, c.Payments.WebhookSecretFile)
		c.Kafka.Password = inlineSecret(c.Kafka.Password, c.Kafka.PasswordFile)
		c.Backup.SecretAccessKey = inlineSecret(c.Backup.SecretAccessKey, c.Backup.SecretAccessKeyFile)
		if !c.Backup.IsSet() {
			c.Backup = Backup{}
		}
		return toml.Marshal(c)
	case Router:
		c.Auth.Secret = inlineSecret(c.Auth.Secret, c.Auth.SecretFile)
		return toml.Marshal(c)
	default:
		return nil, fmt.Errorf("need a City, a Node or a Router, not %T", config)
	}
}

func inlineSecret(secret, secretFile string) string {
	if secretFile != "" {
		return ""
	}
	return secret
}

// writePrivately avoids renameio.WriteFile, which would keep the looser mode of
// a file that is already there.
func writePrivately(path string, text []byte) (err error) {
	pending, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithStaticPermissions(0o600))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, pending.Cleanup()) }()
	if _, err := pending.Write(text); err != nil {
		return err
	}
	return pending.CloseAtomicallyReplace()
}
