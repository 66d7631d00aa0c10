package configs

import (
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// RFC 7518 requires an HS256 key at least as long as the hash.
const shortestJWTSecret = 32

// Auth holds the keys that sign and check tokens. A file gives either Secret or
// SecretFile; after loading, Secret holds the key either way.
type Auth struct {
	Secret     string `toml:"jwt_secret,omitempty"`
	SecretFile string `toml:"jwt_secret_file,omitempty"`
	// Tokens signed with these keys are accepted too, which allows a key to be replaced. Nothing is signed with them.
	OtherSecretFiles []string `toml:"other_jwt_secret_files,omitempty"`
	OtherSecrets     []string `toml:"-"`

	// An identity provider's tokens are taken too, if they name this issuer and audience.
	JWKSURL  string `toml:"jwks_url,omitempty"`
	Issuer   string `toml:"issuer,omitempty"`
	Audience string `toml:"audience,omitempty"`
}

// LoadAuth reads the [auth] table of a node's or a router's file. It opens none
// of the other files named there, so it works without the payment key.
func LoadAuth(path string) (Auth, error) {
	// Any key of either kind of file may stand beside the table.
	type nodeOrRouter struct {
		Node
		RetryFor       Duration       `toml:"retry_for"`
		AttemptTimeout Duration       `toml:"attempt_timeout"`
		CacheMiB       int64          `toml:"cache_mib"`
		CORSOrigins    []string       `toml:"cors_origins"`
		Console        Console        `toml:"console"`
		HTTPS          HTTPS          `toml:"https"`
		Limits         map[string]any `toml:"limits"`
		Cells          []Cell         `toml:"cells"`
	}
	config, err := load(path, nodeOrRouter{}, func(c *nodeOrRouter, f *file) { c.Auth.complete(f) })
	return config.Auth, err
}

func (a *Auth) complete(f *file) {
	checkLength := func(key, secret string) {
		if len(secret) < shortestJWTSecret {
			f.refuse(key, "the secret must have at least %d bytes, not %d; make one with `openssl rand -hex 32`",
				shortestJWTSecret, len(secret))
		}
	}
	key := "auth.jwt_secret"
	if f.loadSecret(key, &a.Secret, &a.SecretFile) {
		if a.SecretFile != "" {
			key += "_file"
		} else if fromEnvironment(key) != "" {
			key += " (from " + variableOf(key) + ")"
		}
		checkLength(key, a.Secret)
	}
	for i := range a.OtherSecretFiles {
		const key = "auth.other_jwt_secret_files"
		if secret, ok := f.readSecret(key, &a.OtherSecretFiles[i]); ok {
			checkLength(key, secret)
			a.OtherSecrets = append(a.OtherSecrets, secret)
		}
	}
	if a.JWKSURL == "" && a.Issuer == "" && a.Audience == "" {
		return
	}
	if !isSafeKeyURL(a.JWKSURL) {
		f.refuse("auth.jwks_url", `must be an https URL with no user name, such as "https://id.example.com/jwks.json"`)
	}
	f.require("auth.issuer", a.Issuer, "the iss of the identity provider's tokens")
	f.require("auth.audience", a.Audience, "the aud of those that are meant for Tiffin")
}

// isSafeKeyURL requires https beyond loopback, since whoever can answer for the URL can forge any token.
func isSafeKeyURL(text string) bool {
	u, err := url.Parse(text)
	if err != nil || u.Host == "" || u.User != nil {
		return false
	}
	return u.Scheme == "https" || (u.Scheme == "http" && IsLoopback(u.Hostname()))
}

// secretKeys is every secret, each of which the environment may give instead.
var secretKeys = []string{
	"auth.jwt_secret", "payments.secret_key", "payments.webhook_secret", "kafka.password", "backup.secret_access_key",
}

func variableOf(key string) string {
	return "TIFFIN_" + strings.ToUpper(strings.ReplaceAll(key, ".", "_"))
}

// SetsSecret tells whether an entry of an environment, NAME=VALUE, would override a file's secret.
func SetsSecret(entry string) bool {
	return slices.ContainsFunc(secretKeys, func(key string) bool { return strings.HasPrefix(entry, variableOf(key)+"=") })
}

func fromEnvironment(key string) string { return strings.TrimSpace(os.Getenv(variableOf(key))) }

// loadSecret takes a secret from the environment, from under key, or from the file
// named under key_file. It reports whether there is one.
func (f *file) loadSecret(key string, secret, secretFile *string) (ok bool) {
	switch fileKey := key + "_file"; {
	case fromEnvironment(key) != "":
		*secret, *secretFile = fromEnvironment(key), ""
		return true
	case *secretFile == "":
		return f.require(key, *secret, "the secret here, its file as "+fileKey+", or the variable "+variableOf(key))
	case *secret != "":
		f.refuse(key, "%s is given too; keep only one of them", fileKey)
		return false
	default:
		*secret, ok = f.readSecret(fileKey, secretFile)
		return ok
	}
}

func (f *file) readSecret(key string, path *string) (secret string, ok bool) {
	*path = f.resolve(*path)
	text, err := readText(*path)
	if err != nil {
		// The path is not shown: it may be the secret itself, under the wrong key.
		f.refuse(key, "cannot read the file that it names: %w (a relative path starts from %s)", err, filepath.Dir(f.path))
		return "", false
	}
	secret = strings.TrimSpace(string(text))
	if secret == "" {
		f.refuse(key, "%s is empty", *path)
	}
	return secret, secret != ""
}
