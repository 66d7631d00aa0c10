package deploy

import (
	"fmt"
	"io"
	"path/filepath"
	"text/tabwriter"
	"time"
)

// keyStep is what a command has just done to the keys.
type keyStep string

const (
	keyAdded     keyStep = "added"
	keySwitched  keyStep = "switched"
	keysDropped  keyStep = "dropped"
	noKeyDropped keyStep = "unchanged"
	keysRevoked  keyStep = "revoked"
)

// KeysReport lists a deployment's keys.
type KeysReport struct {
	Step keyStep `json:"step,omitempty"`
	Keys []Key   `json:"keys"` // the signing key first
	// Lagging has a sentence for each process that is not known to accept the newest key, if they were asked.
	Lagging []string `json:"lagging,omitempty"`

	dir string
}

// Key is one key for tokens.
type Key struct {
	File      string    `json:"file"`
	Use       string    `json:"use"` // "signing", "next" or "old"
	RetiredAt time.Time `json:"retiredAt,omitzero"`
}

// Report lists the keys.
func (k *Keys) Report() *KeysReport {
	dir := filepath.Join(k.dir, routerDir)
	report := &KeysReport{dir: k.dir, Keys: []Key{{File: resolve(dir, k.signing.file), Use: "signing"}}}
	for _, key := range k.others {
		shown := Key{File: resolve(dir, key.file), Use: "old", RetiredAt: k.retiredAt[key.file]}
		if k.isNext(key) {
			shown.Use = "next"
		}
		report.Keys = append(report.Keys, shown)
	}
	return report
}

// Print lists the keys, and says what to do next.
func (r *KeysReport) Print(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "key\tuse")
	for _, key := range r.Keys {
		use := key.Use
		if !key.RetiredAt.IsZero() {
			use += ", since " + key.RetiredAt.Format(time.RFC3339)
		}
		fmt.Fprintf(table, "%s\t%s\n", key.File, use)
	}
	fmt.Fprintf(table, "\n%s\n", r.advice())
	for _, sentence := range r.Lagging {
		fmt.Fprintf(table, "  %s\n", sentence)
	}
	return table.Flush()
}

func (r *KeysReport) advice() string {
	const copyOut = "Copy every node's directory and the router's to their hosts, and "
	signWith := fmt.Sprintf("Give %s to whatever else signs tokens, and read %s again.", r.Keys[0].File, filepath.Join(r.dir, environmentFile))
	switch r.Step {
	case keyAdded:
		return copyOut + "reload each process.\nThen run \"tiffin keys rotate\" again, to sign with the next key."
	case keySwitched:
		return copyOut + "reload each process.\n" + signWith + "\nOld keys are accepted until you run \"tiffin keys drop\"."
	case keysDropped:
		return copyOut + "reload each process."
	case noKeyDropped:
		return "No key is old enough to be dropped."
	case keysRevoked:
		return "The leaked key works until you do this. " + copyOut + "restart each process.\n" + signWith +
			"\nThen check with \"tiffin keys\" that none was missed."
	}
	if len(r.Lagging) > 0 {
		return copyOut + "reload these:"
	}
	return "Every node and router accepts the newest key."
}
