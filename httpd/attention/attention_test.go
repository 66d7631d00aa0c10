package attention

import (
	"slices"
	"strings"
	"testing"
	"time"

	"tiffin/cell/peer"
	"tiffin/configs"
	"tiffin/httpd/api"
)

var now = time.Date(2030, time.January, 7, 12, 0, 0, 0, time.UTC)

// deployment is everything that is judged without reading the state.
type deployment struct {
	api.Cell
	reports []*peer.Report
	router  Router
}

// sound returns a deployment that is just on the right side of every threshold.
func sound() *deployment {
	config := configs.DefaultNode()
	config.Payments.SecretKey = "sk_live_1"
	config.Payments.WebhookSecret = "whsec_1"
	d := &deployment{
		Cell:   api.Cell{City: "blr", Leader: "b1", CellVersion: 2, FailuresTolerable: 1},
		router: Router{PublishableKey: "pk_live_1", CertificateExpiresAt: now.AddDate(0, 0, 21), Now: now.Add(30 * time.Second)},
	}
	for _, id := range []string{"b1", "b2", "b3"} {
		d.Members = append(d.Members, api.Node{
			ID: id, Role: "follower", Release: "2.0", LatestCellVersion: 2, AppliedIndex: 40, LagEntries: 1000,
			DiskFreeBytes: 200, DiskBytes: 1000, StateBytes: 200, ClockSkewSeconds: -5,
			CertificateExpiresAt: now.AddDate(0, 0, 21), Forks: api.Forks{LastForkAt: now.AddDate(0, 0, -1)},
		})
		d.reports = append(d.reports, &peer.Report{
			ID:     id,
			Setup:  peer.SetupOf(&config),
			Backup: peer.Backup{Store: "s3://b", History: "h", Lag: 3 * time.Second, FullAt: now},
		})
	}
	return d
}

func (d *deployment) lose(member int) {
	d.Members[member] = api.Node{ID: d.Members[member].ID, Role: "down", Failure: "refused"}
	d.reports[member] = &peer.Report{}
	d.FailuresTolerable--
}

func (d *deployment) configureSecond(change func(*configs.Node)) {
	config := configs.DefaultNode()
	config.Payments.WebhookSecret = "whsec_1"
	change(&config)
	d.reports[1].Setup = peer.SetupOf(&config)
}

func TestEachFaultIsListedAndNothingElse(t *testing.T) {
	for name, test := range map[string]struct {
		fault  func(*deployment)
		codes  string
		detail string
	}{
		"nothing":     {func(*deployment) {}, "", ""},
		"a lost node": {func(d *deployment) { d.lose(1) }, "node_down no_node_to_spare", "b2 is down: refused"},
		"a lost quorum": {func(d *deployment) {
			d.lose(1)
			d.lose(2)
			d.Leader = ""
			d.Members[0].DiskFreeBytes = 10
		}, "no_leader node_down node_down disk_almost_full", "takes no orders"},
		"a new cell": {func(d *deployment) {
			d.lose(1)
			d.lose(2)
			d.Leader, d.CellVersion = "", 1
			d.Members[0].Role, d.Members[0].AppliedIndex = "joining", 1
			d.reports[0].Backup = peer.Backup{Store: "s3://b"}
		}, "no_leader node_down node_down", "a new cell waits for all its nodes"},
		"a wiped cell": {func(d *deployment) {
			d.Leader = ""
			for i := range d.Members {
				d.Members[i].Role, d.Members[i].AppliedIndex = "joining", 0
			}
			d.Members[1].FoundingObjection = "blr has existed. Restore it"
		}, "founding_refused no_leader", "will not found a new city: blr has existed\n"},
		"a wiped node that has yet to hear the others": {func(d *deployment) {
			d.Members[1].Role, d.Members[1].AppliedIndex = "joining", 0
			d.Members[1].FoundingObjection = "blr has existed. Restore it"
		}, "node_joining", ""},
		"a cell of one":   {func(d *deployment) { d.Members, d.FailuresTolerable = d.Members[:1], 0 }, "", ""},
		"a cell of two":   {func(d *deployment) { d.Members, d.FailuresTolerable = d.Members[:2], 0 }, "no_node_to_spare even_members", ""},
		"a low disk":      {func(d *deployment) { d.Members[2].DiskFreeBytes, d.Members[2].StateBytes = 199, 1 }, "disk_low", "b3's disk"},
		"a big state":     {func(d *deployment) { d.Members[2].StateBytes = 201 }, "disk_low", "copy of its state"},
		"a full disk":     {func(d *deployment) { d.Members[2].DiskFreeBytes = 49 }, "disk_almost_full", "49 B (4%) free"},
		"a stuck disk":    {func(d *deployment) { d.Members[2].Role = "stuck" }, "disk_stuck", ""},
		"a slow clock":    {func(d *deployment) { d.Members[1].ClockSkewSeconds = -90 }, "clock_wrong", "b2's clock is 1m30s behind"},
		"a fast clock":    {func(d *deployment) { d.Members[1].ClockSkewSeconds = 6 }, "clock_wrong", "6s ahead of"},
		"a lagging node":  {func(d *deployment) { d.Members[1].LagEntries++ }, "node_lagging", "1001 entries"},
		"a joining node":  {func(d *deployment) { d.Members[1].Role, d.Members[1].LagEntries = "joining", 5000 }, "node_joining", ""},
		"a fork":          {func(d *deployment) { d.Members[1].LastForkAt = now.Add(-time.Hour) }, "replica_forked", "11:00:00Z"},
		"no majority":     {func(d *deployment) { d.Members[1].Fork = "no_majority" }, "no_majority", ""},
		"a certificate":   {func(d *deployment) { d.Members[1].CertificateExpiresAt = now.AddDate(0, 0, 20) }, "certificate_expiring", "01-27"},
		"half an upgrade": {func(d *deployment) { d.Members[1].LatestCellVersion = 3 }, "upgrade_unfinished", "1 of its 3 nodes"},
		"a version due":   {func(d *deployment) { d.CellVersion = 1 }, "upgrade_unfinished", "leaves version 1"},
		"mixed releases":  {func(d *deployment) { d.Members[1].Release = "2.1" }, "upgrade_unfinished", "2 different releases"},
		"pauses":          {func(d *deployment) { d.PaymentsPaused, d.OrdersPaused = true, true }, "payments_paused city_paused", ""},
		"set aside":       {func(d *deployment) { d.Backlog.OrdersSetAside = 2 }, "orders_set_aside", "set aside: 2"},
		"rejections":      {func(d *deployment) { d.Members[0].ProviderError = "bad key" }, "provider_rejects_requests", "bad key"},

		"a failing store": {func(d *deployment) {
			d.reports[0].Backup.Failure, d.reports[2].Backup.Failure = "denied", "denied"
		}, "backup_failing", "s3://b is failing: denied (on b1, b3)"},
		"a slow store":      {func(d *deployment) { d.reports[0].Backup.Lag += time.Second }, "backup_behind", "4s behind"},
		"no full state":     {func(d *deployment) { d.reports[0].Backup.FullAt = time.Time{} }, "backup_without_full_state", ""},
		"a failed check":    {func(d *deployment) { d.reports[0].Backup.CheckFailure = "cut short" }, "backup_check_failed", "cut short"},
		"an overdue check":  {func(d *deployment) { d.reports[0].Backup.CheckOverdue = true }, "backup_check_overdue", ""},
		"no store":          {func(d *deployment) { d.reports[1].Backup = peer.Backup{} }, "no_backup", "(on b2)"},
		"one store its own": {func(d *deployment) { d.reports[1].Backup.OnOwnDisk = true }, "", ""},
		"no store elsewhere": {func(d *deployment) {
			for _, report := range d.reports {
				report.Backup.OnOwnDisk = true
			}
		}, "backup_on_own_disks", ""},

		"a test key": {func(d *deployment) {
			d.configureSecond(func(c *configs.Node) { c.Payments.SecretKey = "rk_test_1" })
		}, "test_payments", "a test key"},
		"the sandbox": {func(d *deployment) {
			d.configureSecond(func(c *configs.Node) { c.Payments.SecretKey, c.Payments.URL = "sk_test_1", "http://sandbox.invalid" })
		}, "test_payments", "the sandbox"},
		"no webhook secret": {func(d *deployment) {
			d.configureSecond(func(c *configs.Node) { c.Payments.WebhookSecret = "" })
		}, "no_webhook_secret", "(on b2)"},
		"faults": {func(d *deployment) {
			d.configureSecond(func(c *configs.Node) { c.Testing.FaultsFile = "faults" })
		}, "testing_settings", ""},

		"no publishable key":     {func(d *deployment) { d.router.PublishableKey = "" }, "no_publishable_key", ""},
		"a test publishable key": {func(d *deployment) { d.router.PublishableKey = "pk_test_1" }, "no_publishable_key", "a test key"},
		"a router's certificate": {func(d *deployment) { d.router.CertificateExpiresAt = now }, "router_certificate_expiring", ""},
		"all clocks wrong alike": {func(d *deployment) { d.router.Now = now.Add(time.Hour) }, "cell_clock_wrong", "1h0m0s behind the router's"},
		"a router's config":      {func(d *deployment) { d.router.ConfigRefused = true }, "router_config_refused", ""},
	} {
		d := sound()
		test.fault(d)
		list := NewList("blr")
		list.AddCell(&d.Cell, now)
		list.AddReports(d.reports)
		list.AddRouter(d.router, now)
		list.CompareClocks(d.router, now)
		var codes, details []string
		for _, concern := range slices.Concat(list.Concerns().NeedsAttention, list.Concerns().BeforeGoingLive) {
			codes = append(codes, concern.Code)
			details = append(details, concern.Detail)
		}
		if strings.Join(codes, " ") != test.codes || !strings.Contains(strings.Join(details, "\n"), test.detail) {
			t.Errorf("%s: got %q with %q, want %q with %q", name, codes, details, test.codes, test.detail)
		}
	}
}
