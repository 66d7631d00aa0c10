package deploy

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func (o office) keys() *Keys {
	o.t.Helper()
	keys, err := OpenKeys(o.dir)
	must(o.t, err)
	return keys
}

func (o office) rotateAt(now time.Time) {
	o.t.Helper()
	_, err := o.keys().Rotate(nil, now)
	must(o.t, err)
}

// accepted returns the keys that the router accepts, with the signing key first, and checks that the nodes agree.
func (o office) accepted(nodes ...string) []string {
	o.t.Helper()
	auth := o.router().Auth
	keys := append([]string{auth.Secret}, auth.OtherSecrets...)
	for _, id := range nodes {
		auth := o.node(id).Auth
		equal(o.t, id, append([]string{auth.Secret}, auth.OtherSecrets...), keys)
	}
	return keys
}

func TestOnlyKeysThatHaveLongStoppedSigningAreDropped(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	o.init(Options{})
	first := o.accepted()[0]
	o.rotateAt(noon)
	o.rotateAt(noon.Add(time.Hour))
	second := o.accepted()[0]
	o.rotateAt(noon.Add(2 * time.Hour))
	o.init(o.secondCity())
	o.rotateAt(noon.Add(3 * time.Hour))
	o.rotateAt(noon.Add(4 * time.Hour))
	all := o.accepted("blr-1", "maa-1")
	equal(t, "the old keys", all[1:3], []string{first, second})

	dropAt := func(now time.Time) []string {
		_, err := o.keys().Drop(24*time.Hour, now)
		must(t, err)
		return o.accepted("blr-3", "maa-1")
	}
	equal(t, "a second too early", dropAt(noon.Add(25*time.Hour-time.Second)), all)
	equal(t, "a day after the first stopped", dropAt(noon.Add(25*time.Hour)), []string{all[0], second, all[3]})
	equal(t, "its file is left", exists(filepath.Join(o.dir, "blr-1", signingKeyFile)), false)
	equal(t, "the next key stays", dropAt(noon.AddDate(1, 0, 0)), []string{all[0], all[3]})
	o.init(Options{})
	equal(t, "after init", o.accepted("blr-1"), []string{all[0], all[3]})
}

func TestAStepThatWasCutShortIsFinishedByTheNext(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	o.init(Options{})
	config := filepath.Join(o.dir, "blr-2", nodeFile)
	cutShort := func(step func() (*KeysReport, error)) {
		whole := o.read("blr-2/node.toml")
		must(t, write(config, []byte("[")))
		if _, err := step(); err == nil {
			t.Fatal("a broken config was not noticed")
		}
		must(t, write(config, []byte(whole)))
	}
	first := o.accepted()[0]
	cutShort(func() (*KeysReport, error) { return o.keys().Rotate(nil, noon) })
	next := o.accepted("blr-1")[1]
	equal(t, "the node that was not reached", o.node("blr-3").Auth.Secret, first)
	o.rotateAt(noon)
	equal(t, "the keys", o.accepted("blr-1", "blr-2", "blr-3"), []string{next, first})

	cutShort(func() (*KeysReport, error) { return o.keys().Revoke(noon) })
	o.rotateAt(noon)
	keys := o.accepted("blr-1", "blr-2", "blr-3")
	equal(t, "a revoked key is back", slices.Contains(keys, first) || slices.Contains(keys, next), false)
}

func TestKeysThatWereSetByHandAreKept(t *testing.T) {
	t.Parallel()
	own := strings.Repeat("k", 32)
	for name, auth := range map[string]table{
		"a rotation by hand": {"jwt_secret_file": "new.secret", "other_jwt_secret_files": []string{signingKeyFile}},
		"a key in the file":  {"jwt_secret": own, "other_jwt_secret_files": []string{signingKeyFile}},
	} {
		o := newOffice(t)
		o.init(Options{})
		first := o.accepted()[0]
		must(t, os.WriteFile(filepath.Join(o.dir, "router/new.secret"), []byte(own), 0o600))
		o.edit("router/router.toml", func(keys table) { keys["auth"] = auth })
		o.rotateAt(noon)
		equal(t, name, o.accepted("blr-1")[:2], []string{own, first})
		o.rotateAt(noon)
		equal(t, name, o.accepted("blr-1")[1:], []string{first, own})
	}
}
