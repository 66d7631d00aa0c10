package configs

import (
	"path/filepath"
	"strings"
)

// RFC 7518 requires an HS256 key at least as long as the hash.
const shortestJWTSecret = 32

// Auth holds the key that signs and checks tokens. A file gives exactly one of
// the two fields; after loading, Secret holds the key either way.
type Auth struct {
	Secret     string `toml:"jwt_secret,omitempty"`
	SecretFile string `toml:"jwt_secret_file,omitempty"`
}

// LoadAuth reads the [auth] table of a node's or a router's file. It opens none
// of the other files named there, so it works without the payment key.
func LoadAuth(path string) (Auth, error) {
	// Any key of either kind of file may stand beside the table.
	type nodeOrRouter struct {
		Node
		RetryFor       Duration `toml:"retry_for"`
		AttemptTimeout Duration `toml:"attempt_timeout"`
		Cells          []Cell   `toml:"cells"`
	}
	config, err := load(path, nodeOrRouter{}, func(c *nodeOrRouter, f *file) { c.Auth.complete(f) })
	return config.Auth, err
}

func (a *Auth) complete(f *file) {
	key := "auth.jwt_secret"
	if !f.loadSecret(key, &a.Secret, &a.SecretFile) || len(a.Secret) >= shortestJWTSecret {
		return
	}
	if a.SecretFile != "" {
		key += "_file"
	}
	f.refuse(key, "the secret must have at least %d bytes, not %d; make one with `openssl rand -hex 32`",
		shortestJWTSecret, len(a.Secret))
}

// loadSecret settles a secret that is given either under key or in the file
// named under key_file, and reports whether there is one.
func (f *file) loadSecret(key string, secret, secretFile *string) bool {
	fileKey := key + "_file"
	if *secretFile == "" {
		return f.require(key, *secret, "either the secret here or its file as "+fileKey)
	}
	if *secret != "" {
		f.refuse(key, "%s is given too; keep only one of them", fileKey)
		return false
	}
	*secretFile = f.resolve(*secretFile)
	text, err := readText(*secretFile)
	if err != nil {
		// The path is not shown: it may be the secret itself, under the wrong key.
		f.refuse(fileKey, "cannot read the file that it names: %w (a relative path starts from %s)", err, filepath.Dir(f.path))
		return false
	}
	if *secret = strings.TrimSpace(string(text)); *secret == "" {
		f.refuse(fileKey, "%s is empty", *secretFile)
		return false
	}
	return true
}
