package deploy

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"filippo.io/age"

	"tiffin/configs"
)

const (
	backupKeyFile    = "backup.key"
	storeSecretFile  = "s3.secret"
	usualBackupsName = "backups"
)

// BackupOptions says where a city's backups go. Whatever is empty stays as it was.
type BackupOptions struct {
	URL                 string
	Endpoint, Region    string
	AccessKeyID         string
	SecretAccessKeyFile string
	AllowOwnDisks       bool // lets a city that takes real money keep its only backups beside its data
}

// asFlags rewords the loader's errors for somebody who typed flags.
var asFlags = strings.NewReplacer(
	"backup.endpoint, region, access_key_id and secret_access_key_file", "the other --backup flags",
	"backup.url", "--backup-url",
	"backup.endpoint", "--backup-endpoint",
)

// planBackup gives each node its [backup] table and the files that it names.
func (d *deployment) planBackup() error {
	options := d.Backup
	if (options.AccessKeyID == "") != (options.SecretAccessKeyFile == "") {
		return errors.New("--backup-access-key-id and --backup-secret-key-file go together; give both")
	}
	var secret string
	if options.SecretAccessKeyFile != "" {
		var err error
		secret, err = configs.ReadSecret("--backup-secret-key-file", options.SecretAccessKeyFile)
		if err != nil {
			return err
		}
	}
	if err := d.findBackupKey(); err != nil {
		return err
	}
	for _, node := range d.nodes {
		if err := d.planStore(node, secret); err != nil {
			return err
		}
	}
	return nil
}

func (d *deployment) planStore(node *plannedNode, secret string) error {
	settings := node.table("backup")
	earlier := configs.Backup{URL: text(settings, "url"), Endpoint: text(settings, "endpoint")}
	if err := d.chooseStore(node, settings); err != nil {
		return err
	}
	if secret != "" {
		node.setSecret(settings, "secret_access_key", storeSecretFile, secret)
	}
	if text(settings, "key_file") == "" {
		settings["key_file"] = backupKeyFile
	}
	if settings["key_file"] == backupKeyFile {
		if err := d.giveBackupKey(node); err != nil {
			return err
		}
	}

	store := configs.Backup{URL: text(settings, "url"), Endpoint: text(settings, "endpoint")}
	configFile, err := filepath.Abs(filepath.Join(node.dir, nodeFile))
	if err != nil {
		return err
	}
	if err := store.CheckStore(configFile, node.dataDir()); err != nil {
		return errors.New(asFlags.Replace(strings.ReplaceAll(err.Error(), configFile+": ", "")))
	}
	hasS3Flags := d.Backup.Endpoint != "" || d.Backup.Region != "" || secret != ""
	if store.Directory != "" && hasS3Flags {
		return errors.New("an endpoint, a region and an access key are for S3, so give --backup-url s3://BUCKET/PREFIX too")
	}
	isRelative := store.Directory != "" && !strings.HasPrefix(store.URL, "file:") && !path.IsAbs(store.URL)
	if !isRelative {
		node.storeDir = store.Directory
	}
	onOwnDisk := isRelative || isWithin(path.Dir(node.dataDir()), store.Directory) || d.isOnANode(store.Endpoint)
	wasAllowed := node.earlierMode == liveMode && earlier.URL == store.URL && earlier.Endpoint == text(settings, "endpoint")
	if onOwnDisk && node.mode == liveMode && !wasAllowed && !d.Backup.AllowOwnDisks {
		return fmt.Errorf("%s has a live key for Stripe, and its only backups would be on the nodes' own disks, in %s.\n"+
			"Name a store elsewhere with --backup-url or, if you accept losing every order with those disks, "+
			"add --allow-backups-on-own-disks", d.city.ID, store.Where())
	}
	d.report.Backup.Store = store.Where()
	d.report.Backup.OnOwnDisks = onOwnDisk
	d.report.Backup.isDirectory = store.Directory != ""
	d.report.Backup.KeyFile = d.backupKeyPath()
	if settings["key_file"] != backupKeyFile {
		d.report.Backup.KeyFile = text(settings, "key_file")
	}
	return nil
}

// isOnANode tells whether an S3 server runs on one of the city's own hosts.
func (d *deployment) isOnANode(endpoint string) bool {
	var hosts []string
	for _, host := range d.Hosts {
		hosts = append(hosts, host.Name)
	}
	return configs.IsServedFrom(endpoint, hosts)
}

// chooseStore lays the options over a node's [backup] table.
func (d *deployment) chooseStore(node *plannedNode, settings table) error {
	if d.Backup.URL != "" && !strings.HasPrefix(d.Backup.URL, "s3://") {
		for _, key := range []string{"endpoint", "region", "access_key_id", "secret_access_key", "secret_access_key_file"} {
			delete(settings, key)
		}
	}
	for key, value := range map[string]string{
		"url":           d.Backup.URL,
		"endpoint":      d.Backup.Endpoint,
		"region":        d.Backup.Region,
		"access_key_id": d.Backup.AccessKeyID,
	} {
		if value != "" {
			settings[key] = value
		}
	}
	switch dataDir := node.dataDir(); {
	case text(settings, "url") != "":
	case !path.IsAbs(dataDir):
		// Beside the nodes' directories, so that nodes on one machine share it, and it outlives their data.
		settings["url"] = path.Join("..", usualBackupsName)
	case path.Base(dataDir) == node.id:
		settings["url"] = fileURL(path.Join(path.Dir(dataDir), usualBackupsName))
	default:
		// The directory above one that the operator chose may well be closed to the node.
		return fmt.Errorf("%s has a data_dir of its own, %s, so say with --backup-url where its backups go", node.id, dataDir)
	}
	return nil
}

// giveBackupKey copies the city's keys to a node, unless that would lose the key that the node encrypts with.
func (d *deployment) giveBackupKey(node *plannedNode) error {
	file := filepath.Join(node.dir, backupKeyFile)
	own, err := os.ReadFile(file)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	if !bytes.Contains(d.backupKey, ageKey.Find(own)) {
		return fmt.Errorf("%s lacks the first key of %s, and backups may need it. Copy that line there", d.backupKeyPath(), file)
	}
	if !bytes.Equal(own, d.backupKey) {
		node.files[backupKeyFile] = d.backupKey
	}
	return nil
}

var ageKey = regexp.MustCompile(`(?m)^AGE-SECRET-KEY-\S+`)

func (d *deployment) backupKeyPath() string {
	return filepath.Join(d.Dir, authorityDir, d.city.ID+"."+backupKeyFile)
}

// findBackupKey takes the city's key from wherever it is, and makes one only if the city has never had any.
func (d *deployment) findBackupKey() error {
	places := []string{d.backupKeyPath()}
	isInUse := false
	for _, node := range d.nodes {
		places = append(places, filepath.Join(node.dir, backupKeyFile))
		isInUse = isInUse || node.table("backup")["key_file"] == backupKeyFile
	}
	for _, place := range places {
		key, err := os.ReadFile(place)
		if !errors.Is(err, os.ErrNotExist) {
			d.backupKey = key
			return err
		}
	}
	if isInUse {
		return fmt.Errorf("%s is missing, and a new key could not read the city's backups. Copy %s there from any node",
			d.backupKeyPath(), backupKeyFile)
	}
	identity, err := age.GenerateHybridIdentity()
	if err != nil {
		return err
	}
	d.backupKey = fmt.Appendf(nil, "# This key decrypts the backups of %s.\n%s\n", d.city.ID, identity)
	return nil
}

func (d *deployment) writeBackupKey() error {
	if exists(d.backupKeyPath()) || d.report.Backup.KeyFile != d.backupKeyPath() {
		return nil
	}
	return write(d.backupKeyPath(), d.backupKey)
}
