package configs_test

import (
	"testing"

	"filippo.io/age"

	"tiffin/configs"
)

func TestBackupRefusals(t *testing.T) {
	const table = "[backup]"
	url := func(url string) string { return table + "\nurl = '" + url + "'\n" }
	testRefusals(t, "node.toml", configs.LoadNode, map[string]refusal{
		"a server as the store": {table, url("https://s3.example.com/tiffin"), ": backup.url:", "backup.endpoint"},
		"a server as a bucket":  {table, url("s3://localhost:9000/tiffin"), ": backup.url:", "must name a bucket"},
		"a secret in the URL":   {table, url("s3://me:secret@tiffin"), ": backup.url:", "no credentials"},
		"two slashes":           {table, url("file://mnt/backups"), ": backup.url:", "three slashes"},
		"one slash":             {table, url("s3:/tiffin"), ": backup.url:", "s3://bucket/prefix"},
		"no store":              {table, table + "\nendpoint = 'https://s3.example.com'", ": backup.url:", "missing"},
		"no key":                {table, url("s3://tiffin"), ": backup.key_file:", "age-keygen"},
		"another kind of key":   {table, url("s3://tiffin") + "key_file = 'short'", ": backup.key_file:", "AGE-SECRET-KEY-"},
		"a bucket in endpoint":  {table, url("s3://tiffin") + "endpoint = 'https://s3.example.com/b'", ": backup.endpoint:", "address alone"},
		"half a login":          {table, url("s3://tiffin") + "access_key_id = 'me'", "backup.secret_access_key", "missing"},
		"no retention":          {table, url("s3://tiffin") + "retention = '0s'", ": backup.retention:", "at least"},
	})
}

func TestABackupStoreIsADirectoryOutsideTheDataOrABucket(t *testing.T) {
	key, err := age.GenerateHybridIdentity()
	if err != nil {
		t.Fatal(err)
	}
	load := func(url string) (configs.Node, error) {
		s := newSite(t)
		s.write("backup.key", "# made by age-keygen\r\n"+key.String()+"\r\n")
		s.edit("node.toml", "[backup]", "[backup]\nkey_file = 'backup.key'\nurl = '"+url+"'")
		return configs.LoadNode(s.path("node.toml"))
	}
	for url, want := range map[string][3]string{
		"s3://tiffin":          {"", "tiffin", ""},
		"S3://tiffin/a/b/":     {"", "tiffin", "a/b"},
		"file:///mnt/my%20nas": {"/mnt/my nas", "", ""},
		"/mnt/backups":         {"/mnt/backups", "", ""},
	} {
		node, err := load(url)
		if got := [3]string{node.Backup.Directory, node.Backup.Bucket, node.Backup.Prefix}; err != nil || got != want {
			t.Errorf("%s gives %q (%v), want %q", url, got, err, want)
		}
	}
	node, _ := load("/mnt/backups")
	_, err = load(node.DataDir + "/backups")
	wantError(t, err, "backup.url", "inside data_dir")
}

func TestAnS3ServerMayBeNamedAsForAmazonsOwnTools(t *testing.T) {
	t.Setenv("AWS_ENDPOINT_URL", "https://s3.example.com/")
	t.Setenv("AWS_REGION", "auto")
	backup := configs.Backup{URL: "s3://tiffin", Region: "ap-south-1"}
	err := backup.CheckStore("/etc/tiffin/node.toml", "data")
	if err != nil || backup.Endpoint != "https://s3.example.com" || backup.Region != "ap-south-1" {
		t.Errorf("the store is %+v (%v)", backup, err)
	}
}

func TestAStoreOnOneOfTheCellsHostsIsNotElsewhere(t *testing.T) {
	for endpoint, want := range map[string]bool{
		"":                      false,
		"https://s3.example":    false,
		"http://127.0.0.1:8333": true,
		"http://10.0.0.11:8333": true,
		"https://BLR-2.example": true,
	} {
		if configs.IsServedFrom(endpoint, []string{"10.0.0.11", "blr-2.example"}) != want {
			t.Errorf("for %q, want %t", endpoint, want)
		}
	}
}
