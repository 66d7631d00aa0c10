package deploy

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"tiffin/configs"
)

// The router's [auth] table says which keys for tokens a deployment has, and the nodes' tables follow it. A key's file
// never changes once a config names it, so each step takes effect in one atomic write of the router's config. A step
// that is cut short has either not happened, or is carried to the remaining nodes by the next one.

const (
	// A key that is made here has a higher number than every key before it.
	keyFileFormat = "jwt.%d.secret"
	inlineKeyFile = "jwt.inline.secret"
	// retiredKeysFile, in the authority's directory, has the time at which each old key stopped signing.
	retiredKeysFile = "retired-keys.toml"
	// endedKeysFile, beside it, has the keys that were dropped or revoked last, so that processes can be seen to refuse them.
	endedKeysFile = "ended-keys.toml"
)

type signingKey struct {
	file   string // as the configs name it
	secret string
}

// number is 0 for a key that init or an operator made.
func (k signingKey) number() (number int) {
	if _, err := fmt.Sscanf(k.file, keyFileFormat, &number); err != nil {
		return 0
	}
	return number
}

// Keys is the keys that sign and check a deployment's tokens.
type Keys struct {
	dir       string
	signing   signingKey
	others    []signingKey
	retiredAt map[string]time.Time
	ended     map[string]string // each secret, by its file
}

// OpenKeys reads the keys of the deployment in dir.
func OpenKeys(dir string) (*Keys, error) {
	k := &Keys{dir: dir, retiredAt: map[string]time.Time{}}
	var config struct {
		Auth configs.Auth `toml:"auth"`
	}
	path := filepath.Join(dir, routerDir, routerFile)
	if err := readTOML(path, &config); err != nil {
		return nil, fmt.Errorf("%w; --dir must be the directory that tiffin init wrote", err)
	}
	var err error
	switch auth := config.Auth; {
	case auth.SecretFile != "":
		k.signing, err = k.readKey(auth.SecretFile)
	case auth.Secret != "":
		k.signing = signingKey{file: inlineKeyFile, secret: auth.Secret}
	default:
		err = fmt.Errorf("%s: auth: the signing key is not here. Put it in a file, and name that as jwt_secret_file", path)
	}
	problems := []error{err}
	for _, file := range config.Auth.OtherSecretFiles {
		key, err := k.readKey(file)
		problems = append(problems, err)
		if file != k.signing.file {
			k.others = append(k.others, key)
		}
	}
	if path := filepath.Join(dir, authorityDir, retiredKeysFile); exists(path) {
		problems = append(problems, readTOML(path, &k.retiredAt))
	}
	if path := filepath.Join(dir, authorityDir, endedKeysFile); exists(path) {
		problems = append(problems, readTOML(path, &k.ended))
	}
	return k, errors.Join(problems...)
}

func (k *Keys) readKey(file string) (signingKey, error) {
	dir := filepath.Join(k.dir, routerDir)
	secret, err := configs.ReadSecret(filepath.Join(dir, routerFile)+": auth", resolve(dir, file))
	return signingKey{file: file, secret: secret}, err
}

// isNext tells whether a key is accepted but has yet to sign.
func (k *Keys) isNext(key signingKey) bool { return key.number() > k.signing.number() }

// newest returns the next key if there is one, and otherwise the signing key.
func (k *Keys) newest() signingKey {
	if i := slices.IndexFunc(k.others, k.isNext); i >= 0 {
		return k.others[i]
	}
	return k.signing
}

func (k *Keys) makeKey() signingKey {
	return signingKey{file: fmt.Sprintf(keyFileFormat, k.newest().number()+1), secret: rand.Text() + rand.Text()}
}

// Rotate takes the next of a rotation's two steps. The first adds a key, which is only accepted. The second signs with
// that key, unless one of the processes does not accept it yet. Neither refuses any token that was valid.
func (k *Keys) Rotate(processes []Process, now time.Time) (*KeysReport, error) {
	next := k.newest()
	if next == k.signing {
		k.others = append(k.others, k.makeKey())
		return k.saveAndReport(keyAdded, now)
	}
	// The first step may have been cut short.
	if err := k.save(now); err != nil {
		return nil, err
	}
	if lagging := k.Lagging(processes); len(lagging) > 0 {
		return nil, fmt.Errorf("nothing signs with %s yet, because its tokens could be refused:\n  %s\n"+
			"Copy the directories out, reload those processes and run this again. If you have done that for one that "+
			"cannot be asked from here, add --unchecked", next.file, strings.Join(lagging, "\n  "))
	}
	k.others = append(slices.DeleteFunc(k.others, func(key signingKey) bool { return key == next }), k.signing)
	k.retiredAt[k.signing.file] = now
	k.signing = next
	return k.saveAndReport(keySwitched, now)
}

// Drop stops accepting the keys that have signed nothing for at least a given time.
func (k *Keys) Drop(unusedFor time.Duration, now time.Time) (*KeysReport, error) {
	k.noteRetirements(now)
	before := k.accepted()
	k.others = slices.DeleteFunc(k.others, func(key signingKey) bool {
		return !k.isNext(key) && now.Sub(k.retiredAt[key.file]) >= unusedFor
	})
	if len(k.accepted()) == len(before) {
		return k.saveAndReport(noKeyDropped, now)
	}
	if err := k.saveEnded(before); err != nil {
		return nil, err
	}
	return k.saveAndReport(keysDropped, now)
}

// Revoke replaces every key with one new key, after a leak.
func (k *Keys) Revoke(now time.Time) (*KeysReport, error) {
	before := k.accepted()
	k.signing = k.makeKey()
	k.others = nil
	if err := k.saveEnded(before); err != nil {
		return nil, err
	}
	return k.saveAndReport(keysRevoked, now)
}

func (k *Keys) accepted() []signingKey { return append([]signingKey{k.signing}, k.others...) }

// saveEnded notes those of some keys that are no longer accepted.
func (k *Keys) saveEnded(before []signingKey) error {
	ended := table{}
	for _, key := range before {
		if !slices.Contains(k.accepted(), key) {
			ended[key.file] = key.secret
		}
	}
	return writeTOML(filepath.Join(k.dir, authorityDir, endedKeysFile), ended)
}

// noteRetirements keeps a time for exactly the old keys. One that was retired by hand counts from now.
func (k *Keys) noteRetirements(now time.Time) {
	times := map[string]time.Time{}
	for _, key := range k.others {
		if at, known := k.retiredAt[key.file]; known {
			times[key.file] = at.UTC().Truncate(time.Second)
		} else if !k.isNext(key) {
			times[key.file] = now.UTC().Truncate(time.Second)
		}
	}
	k.retiredAt = times
}

func (k *Keys) saveAndReport(step keyStep, now time.Time) (*KeysReport, error) {
	if err := k.save(now); err != nil {
		return nil, err
	}
	report := k.Report()
	report.Step = step
	return report, nil
}

// save writes the keys to the router's directory, and then to those of every city's nodes.
func (k *Keys) save(now time.Time) error {
	k.noteRetirements(now)
	times := table{}
	for file, at := range k.retiredAt {
		times[file] = at
	}
	if err := writeTOML(filepath.Join(k.dir, authorityDir, retiredKeysFile), times); err != nil {
		return err
	}
	for _, config := range append([]string{filepath.Join(k.dir, routerDir, routerFile)}, k.nodeConfigs()...) {
		if err := k.saveIn(config); err != nil {
			return err
		}
	}
	return nil
}

// nodeConfigs lists the configs of the nodes that have not been retired.
func (k *Keys) nodeConfigs() (paths []string) {
	entries, _ := os.ReadDir(k.dir) // the router's config has just been read from it
	for _, entry := range entries {
		path := filepath.Join(k.dir, entry.Name(), nodeFile)
		if !strings.HasSuffix(entry.Name(), retiredSuffix) && exists(path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// saveIn writes the keys' files, then the config that names them, and then deletes the keys that it no longer names.
func (k *Keys) saveIn(config string) error {
	dir := filepath.Dir(config)
	var keys table
	if err := readTOML(config, &keys); err != nil {
		return err
	}
	var files []string
	for _, key := range k.accepted() {
		files = append(files, key.file)
		if !filepath.IsLocal(key.file) {
			continue
		}
		if err := write(filepath.Join(dir, key.file), []byte(key.secret+"\n")); err != nil {
			return err
		}
	}
	auth := subtable(keys, "auth")
	earlierFiles, _ := auth["other_jwt_secret_files"].([]any)
	earlierFiles = append(earlierFiles, auth["jwt_secret_file"])
	delete(auth, "jwt_secret")
	delete(auth, "other_jwt_secret_files")
	auth["jwt_secret_file"] = files[0]
	if len(files) > 1 {
		auth["other_jwt_secret_files"] = files[1:]
	}
	if err := writeTOML(config, keys); err != nil {
		return err
	}
	for _, earlier := range earlierFiles {
		if file, _ := earlier.(string); filepath.IsLocal(file) && !slices.Contains(files, file) {
			_ = os.Remove(filepath.Join(dir, file)) // nothing accepts it, so a copy that stays does no harm
		}
	}
	return nil
}
