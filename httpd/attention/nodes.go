package attention

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"tiffin/cell/peer"
)

// mostBackupLag is the promised 2 seconds, and one more for a single slow request to the store.
const mostBackupLag = 3 * time.Second

// AddReports looks at the configs and the backup stores of the nodes that have answered.
func (l *List) AddReports(reports []*peer.Report) {
	reports = slices.DeleteFunc(slices.Clone(reports), func(report *peer.Report) bool { return !report.Setup.IsKnown })
	for kind, describe := range nodeChecks {
		l.addForNodes(kind, reports, describe)
	}
	hasStore := func(report *peer.Report) bool { return report.Backup.Store != "" }
	hasStoreElsewhere := func(report *peer.Report) bool { return hasStore(report) && !report.Backup.OnOwnDisk }
	if slices.ContainsFunc(reports, hasStore) && !slices.ContainsFunc(reports, hasStoreElsewhere) {
		l.add(backupOnOwnDisks, "", "the only backups are on the cell's own hosts, and would be lost with them")
	}
}

// addForNodes lists what describe says of each node. Nodes of which it says the same share one concern.
func (l *List) addForNodes(kind *Kind, reports []*peer.Report, describe func(*peer.Report) string) {
	var details []string
	nodes := map[string][]string{}
	for _, report := range reports {
		detail := describe(report)
		if detail == "" {
			continue
		}
		if nodes[detail] == nil {
			details = append(details, detail)
		}
		nodes[detail] = append(nodes[detail], report.ID)
	}
	for _, detail := range details {
		l.add(kind, "", "%s (on %s)", detail, strings.Join(nodes[detail], ", "))
	}
}

// nodeChecks describes each kind of concern about a node. A check returns "" if the node has no such concern.
var nodeChecks = map[*Kind]func(*peer.Report) string{
	testPayments: func(r *peer.Report) string {
		if r.Setup.UsesStripe {
			return when(r.Setup.HasTestKey, "the key for Stripe is a test key, so no real money is taken")
		}
		return when(r.Setup.HasTestKey, "the payment provider is the sandbox, so no real money is taken")
	},
	noWebhookSecret: func(r *peer.Report) string {
		return when(!r.Setup.HasWebhookSecret, "there is no webhook secret, so Stripe cannot tell of disputes and failed refunds")
	},
	testingSettings: func(r *peer.Report) string {
		return when(r.Setup.IsForTesting, "testing settings are on, which stop the clock or let faults be injected")
	},
	noBackup: func(r *peer.Report) string {
		return when(r.Backup.Store == "", "there is no backup store, so losing the cell would lose its orders")
	},
	backupFailing: func(r *peer.Report) string {
		return when(r.Backup.Failure != "", "the backup to %s is failing: %s", r.Backup.Store, r.Backup.Failure)
	},
	backupBehind: func(r *peer.Report) string {
		return when(r.Backup.Lag > mostBackupLag, "the backup in %s is %s behind", r.Backup.Store, r.Backup.Lag.Round(time.Second))
	},
	backupIncomplete: func(r *peer.Report) string {
		hasReadStore := r.Backup.History != ""
		return when(hasReadStore && r.Backup.FullAt.IsZero(),
			"the backup in %s has no full state yet, so nothing can be restored from it", r.Backup.Store)
	},
	backupCheckFailed: func(r *peer.Report) string {
		return when(r.Backup.CheckFailure != "", "the backup in %s failed its check at %s: %s",
			r.Backup.Store, r.Backup.CheckedAt.Format(time.RFC3339), r.Backup.CheckFailure)
	},
	backupCheckOverdue: func(r *peer.Report) string {
		return when(r.Backup.CheckOverdue, "the check of the backup in %s is overdue", r.Backup.Store)
	},
}

func when(applies bool, format string, args ...any) string {
	if !applies {
		return ""
	}
	return fmt.Sprintf(format, args...)
}
