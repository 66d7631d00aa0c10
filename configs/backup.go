package configs

import (
	"cmp"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"filippo.io/age"
)

// Backup says where a node keeps its city's continuous backup. Without a URL it keeps none.
type Backup struct {
	URL     string `toml:"url,omitempty"`      // "s3://bucket/prefix", "file:///directory", or a directory's path
	KeyFile string `toml:"key_file,omitempty"` // age identities: the first encrypts, and any may decrypt

	// These are for S3. Without an access key, the host's own credentials are used.
	Endpoint            string `toml:"endpoint,omitempty"` // by default, Amazon's
	Region              string `toml:"region,omitempty"`
	AccessKeyID         string `toml:"access_key_id,omitempty"`
	SecretAccessKey     string `toml:"secret_access_key,omitempty"`
	SecretAccessKeyFile string `toml:"secret_access_key_file,omitempty"`

	Retention Duration `toml:"retention"`  // how far back a restore can go
	FullEvery Duration `toml:"full_every"` // how often the whole state is saved

	// Loading sets Directory, or else Bucket and Prefix, from URL.
	Directory  string         `toml:"-"`
	Bucket     string         `toml:"-"`
	Prefix     string         `toml:"-"`
	Identities []age.Identity `toml:"-"`
	Recipient  age.Recipient  `toml:"-"`
}

// IsSet tells whether there is a store.
func (b Backup) IsSet() bool { return b.URL != "" }

// Where names the store for people.
func (b Backup) Where() string {
	if b.Directory != "" {
		return b.Directory
	}
	return b.URL
}

func (b *Backup) complete(f *file, dataDir string) {
	if b.URL == "" && b.Endpoint == "" && b.AccessKeyID == "" {
		return
	}
	b.completeStore(f, dataDir)
	b.loadKeys(f)
	f.checkDuration("backup.full_every", b.FullEvery, time.Minute)
	f.checkDuration("backup.retention", b.Retention, time.Minute)
}

// CheckStore applies the rules for the store's settings to those of a config that has yet to be written at an absolute path.
func (b *Backup) CheckStore(configPath, dataDir string) error {
	f := &file{path: configPath}
	b.completeStore(f, f.resolve(dataDir))
	return errors.Join(f.problems...)
}

func (b *Backup) completeStore(f *file, dataDir string) {
	if f.require("backup.url", b.URL, `the store, such as "s3://bucket/tiffin" or "file:///mnt/backups"`) {
		b.completeURL(f)
	}
	if b.Directory != "" {
		if within, err := filepath.Rel(dataDir, b.Directory); err == nil && filepath.IsLocal(within) {
			f.refuse("backup.url", "%s is inside data_dir, and would be lost with it", b.Directory)
		}
	}
	if b.Bucket != "" {
		b.completeS3(f)
	}
}

func (b *Backup) completeURL(f *file) {
	const key = "backup.url"
	scheme, rest, hasScheme := strings.Cut(b.URL, "://")
	if !hasScheme && !strings.Contains(b.URL, ":") {
		b.Directory = f.resolve(b.URL)
		return
	}
	// The URL is not shown, since it may have a secret in it.
	parsed, err := url.Parse(b.URL)
	switch {
	case err != nil || !hasScheme || (parsed.Scheme != "file" && parsed.Scheme != "s3"):
		f.refuse(key, `must be "s3://bucket/prefix", "file:///directory" or a directory's path; an S3 server's address goes in backup.endpoint`)
	case parsed.User != nil || strings.ContainsAny(rest, "?#"):
		f.refuse(key, "must have no credentials and no query; use backup.endpoint, region, access_key_id and secret_access_key_file")
	case parsed.Scheme == "s3" && (parsed.Host == "" || parsed.Port() != ""):
		f.refuse(key, `must name a bucket, as "s3://bucket/prefix" does; an S3 server's address goes in backup.endpoint`)
	case parsed.Scheme == "s3":
		b.Bucket = parsed.Host
		b.Prefix = strings.Trim(parsed.Path, "/")
	case parsed.Host != "" || parsed.Path == "":
		f.refuse(key, `a directory's URL has three slashes, as in "%s:///mnt/backups"`, scheme)
	default:
		b.Directory = filepath.Clean(parsed.Path)
	}
}

func (b *Backup) completeS3(f *file) {
	b.Endpoint = cmp.Or(b.Endpoint, os.Getenv("AWS_ENDPOINT_URL"))
	b.Region = cmp.Or(b.Region, os.Getenv("AWS_REGION"))
	if b.Endpoint != "" {
		b.Endpoint = strings.TrimSuffix(b.Endpoint, "/")
		parsed, err := url.Parse(b.Endpoint)
		isHTTP := err == nil && (parsed.Scheme == "https" || parsed.Scheme == "http")
		if !isHTTP || parsed.Host == "" || parsed.Path != "" || parsed.User != nil {
			f.refuse("backup.endpoint", `must be a server's address alone, such as "https://s3.example.com"`)
		}
	}
	if b.AccessKeyID != "" || b.SecretAccessKey != "" || b.SecretAccessKeyFile != "" {
		f.require("backup.access_key_id", b.AccessKeyID, "the id that goes with the secret access key")
		f.loadSecret("backup.secret_access_key", &b.SecretAccessKey, &b.SecretAccessKeyFile)
	}
}

func (b *Backup) loadKeys(f *file) {
	const key = "backup.key_file"
	if !f.require(key, b.KeyFile, "the file with the key that encrypts backups, which `tiffin init` or `age-keygen` makes") {
		return
	}
	text, ok := f.readSecret(key, &b.KeyFile)
	if !ok {
		return
	}
	identities, err := age.ParseIdentities(strings.NewReader(text))
	if err != nil {
		f.refuse(key, "%s must have keys that begin with AGE-SECRET-KEY-, one on a line", b.KeyFile)
		return
	}
	b.Identities = identities
	switch first := identities[0].(type) {
	case *age.X25519Identity:
		b.Recipient = first.Recipient()
	case *age.HybridIdentity:
		b.Recipient = first.Recipient()
	default:
		f.refuse(key, "the first key in %s is of a kind that cannot encrypt", b.KeyFile)
	}
}

// IsServedFrom tells whether an S3 endpoint is on the local machine, or on one of some hosts.
func IsServedFrom(endpoint string, hosts []string) bool {
	parsed, err := url.Parse(endpoint)
	if endpoint == "" || err != nil {
		return false
	}
	name := parsed.Hostname()
	return IsLoopback(name) || slices.ContainsFunc(hosts, func(host string) bool { return strings.EqualFold(host, name) })
}
