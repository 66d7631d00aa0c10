package deploy

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"filippo.io/age"
)

func TestBackupsGoBesideTheDataByDefault(t *testing.T) {
	t.Parallel()
	for dataDir, want := range map[string]string{
		"":               "/var/lib/tiffin/backups",
		"/srv/50% #1/":   "/srv/50% #1/backups",
		"data":           "DIR/backups",
		".":              "DIR/backups",
		"../shared/data": "DIR/backups",
	} {
		o := newOffice(t)
		contains(t, o.init(Options{DataDir: dataDir}), "no protection", "authority/blr.backup.key away from the hosts")
		for _, id := range []string{"blr-1", "blr-3"} {
			equal(t, dataDir, o.node(id).Backup.Directory, strings.Replace(want, "DIR", o.dir, 1))
		}
	}
}

func TestALiveCityNeedsABackupElsewhere(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	const advice = "--allow-backups-on-own-disks"
	o.refuses(Options{Stripe: o.stripeKey("sk_live_1")}, "--backup-url", advice)
	o.refuses(Options{Stripe: o.stripeKey("rk_live_1"), Backup: BackupOptions{URL: "file:///var/lib/tiffin/copies"}}, advice)
	o.refuses(Options{Stripe: o.stripeKey("sk_live_1"), Backup: BackupOptions{URL: "copies"}}, advice)
	for _, endpoint := range []string{"http://localhost:9000", "https://10.0.0.12:9000"} {
		o.refuses(Options{Stripe: o.stripeKey("sk_live_1"), Backup: BackupOptions{URL: "s3://bucket", Endpoint: endpoint}}, advice)
	}

	o.init(Options{})
	o.refuses(Options{Stripe: o.stripeKey("sk_live_1")}, advice)
	o.init(Options{Stripe: o.stripeKey("sk_live_1"), Backup: BackupOptions{AllowOwnDisks: true}})
	contains(t, o.init(Options{Renew: true}), "no protection")

	o.asFirstRelease()
	o.refuses(Options{}, advice)
	contains(t, o.init(Options{Backup: BackupOptions{URL: "/mnt/50% backups"}}), "mount storage")
	contains(t, o.read("blr-1/systemd.conf"), "[Service]\nReadWritePaths=\"-/mnt/50%% backups\"\n")
}

func TestAStoreInS3CanBeSetChangedAndLeft(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	o.init(Options{Backup: BackupOptions{
		URL: "s3://bucket/tiffin", Endpoint: "https://s3.example.com", Region: "in-1",
		AccessKeyID: "first", SecretAccessKeyFile: o.input("secret", "one\n"),
	}})
	o.init(Options{Backup: BackupOptions{AccessKeyID: "second", SecretAccessKeyFile: o.input("secret", "two\n")}})
	store := o.node("blr-2").Backup
	equal(t, "the store",
		[]string{store.Bucket, store.Prefix, store.Endpoint, store.Region, store.AccessKeyID, store.SecretAccessKey},
		[]string{"bucket", "tiffin", "https://s3.example.com", "in-1", "second", "two"})

	o.init(Options{Backup: BackupOptions{URL: "file:///mnt/backups"}})
	store = o.node("blr-2").Backup
	equal(t, "the directory", []string{store.Directory, store.Endpoint, store.AccessKeyID}, []string{"/mnt/backups", "", ""})
}

func TestAStoreThatNodesWouldRefuseIsRefused(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	for want, given := range map[string]BackupOptions{
		"goes in --backup-endpoint":      {URL: "https://s3.example.com/bucket"},
		"--backup-url: must have no cre": {URL: "s3://id:secret@bucket"},
		"three slashes":                  {URL: "file://mnt/backups"},
		"inside data_dir":                {URL: "/var/lib/tiffin/blr-2/backups"},
		"--backup-endpoint: must be":     {URL: "s3://bucket", Endpoint: "s3.example.com"},
		"go together":                    {URL: "s3://bucket", AccessKeyID: "id"},
		"are for S3":                     {Region: "in-1"},
	} {
		o.refuses(Options{Backup: given}, want)
	}
}

func TestTheBackupKeyIsNeverReplaced(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	o.init(Options{})
	const original = "authority/blr.backup.key"
	key := o.read(original)
	remove := func(name string) { must(t, os.Remove(filepath.Join(o.dir, name))) }

	remove(original)
	remove("blr-1/backup.key")
	o.init(Options{Renew: true, Hosts: []Host{{"10.0.0.11", usualPort}, {"10.0.0.12", usualPort}, {"10.0.0.14", usualPort}}})
	copies := []string{original, "blr-1/backup.key", "blr-2/backup.key", "blr-4/backup.key"}
	for _, name := range copies {
		equal(t, name, o.read(name) == key, true)
		remove(name)
	}
	o.refuses(Options{}, "a new key could not read the city's backups")
}

func TestTheCitysBackupKeysReachEveryNodeButNeverReplaceOneInUse(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	o.init(Options{})
	cityKeys := filepath.Join(o.dir, "authority/blr.backup.key")
	added, err := age.GenerateHybridIdentity()
	must(t, err)
	old := o.read("blr-1/backup.key")

	must(t, os.WriteFile(cityKeys, []byte(added.String()), 0o600))
	o.refuses(Options{}, "lacks the first key")
	must(t, os.WriteFile(cityKeys, []byte(added.String()+"\n"+old), 0o600))
	contains(t, o.init(Options{}), "restart it, one node at a time")
	equal(t, "the node's keys", len(o.node("blr-2").Backup.Identities), 2)
}

func TestACityThatIsOlderThanItsDeadlineForFoundingGetsNoNewOne(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	o.init(Options{})
	whenNew := o.node("blr-1").NewCityUntil
	o.asFirstRelease()
	o.init(Options{})
	equal(t, "new_city_until", o.node("blr-1").NewCityUntil.String(), whenNew.AddDate(0, 0, -30).String())
}
