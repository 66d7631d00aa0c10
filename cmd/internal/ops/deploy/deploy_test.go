package deploy

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"tiffin/configs"
)

var noon = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)

// office is an operator's machine, with the files that they give to init.
type office struct {
	t           *testing.T
	inputs, dir string
}

func newOffice(t *testing.T) office {
	o := office{t: t, inputs: t.TempDir(), dir: filepath.Join(t.TempDir(), "tiffin deploy")}
	must(t, os.CopyFS(o.inputs, os.DirFS("../../../../configs/examples")))
	return o
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func contains(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("%q is missing from\n%s", phrase, text)
		}
	}
}

// input writes a file, and returns its path.
func (o office) input(name, content string) string {
	must(o.t, os.WriteFile(filepath.Join(o.inputs, name), []byte(content), 0o600))
	return filepath.Join(o.inputs, name)
}

func (o office) read(name string) string {
	o.t.Helper()
	content, err := os.ReadFile(filepath.Join(o.dir, name))
	must(o.t, err)
	return string(content)
}

func (o office) edit(name string, change func(keys table)) {
	var keys table
	must(o.t, readTOML(filepath.Join(o.dir, name), &keys))
	change(keys)
	must(o.t, writeTOML(filepath.Join(o.dir, name), keys))
}

func (o office) cityWith(settings string) string {
	const city = "id = 'blr'\nnumber = 1\nname = 'B'\ntimezone = 'UTC'\nboundary = 'blr.geojson'\n"
	return o.input("city.toml", city+settings)
}

func (o office) secondCity() Options {
	o.input("maa.geojson", `{"type":"Polygon","coordinates":[[[80,12],[81,12],[81,13],[80,12]]]}`)
	city := o.input("maa.toml", "id = 'maa'\nnumber = 2\nname = 'M'\ncurrency = 'INR'\ntimezone = 'UTC'\nboundary = 'maa.geojson'\n")
	return Options{CityFile: city, Hosts: []Host{{"10.0.1.11", usualPort}}, Stripe: o.stripeKey("sk_test_1")}
}

func (o office) stripeKey(key string) StripeOptions { return StripeOptions{KeyFile: o.input(key, key)} }

// complete fills in a city of three hosts with a test key, unless there is a deployment already.
func (o office) complete(options Options) Options {
	options.Dir = o.dir
	if options.CityFile == "" {
		options.CityFile = filepath.Join(o.inputs, "blr.toml")
	}
	if !exists(o.dir) {
		options.Hosts = []Host{{"10.0.0.11", usualPort}, {"10.0.0.12", usualPort}, {"10.0.0.13", usualPort}}
		if options.Stripe == (StripeOptions{}) {
			options.Stripe = o.stripeKey("sk_test_1")
		}
	}
	return options
}

// init returns what was printed.
func (o office) init(options Options) string { o.t.Helper(); return o.initAt(noon, options) }

func (o office) initAt(now time.Time, options Options) string {
	o.t.Helper()
	report, err := Write(o.complete(options), now)
	must(o.t, err)
	var printed strings.Builder
	must(o.t, report.Print(&printed))
	return printed.String()
}

// refuses checks that init fails with the phrases, and changes no file.
func (o office) refuses(options Options, phrases ...string) string {
	o.t.Helper()
	before := o.everyFile()
	_, err := Write(o.complete(options), noon)
	if err == nil {
		o.t.Fatalf("init took %+v", options)
	}
	contains(o.t, err.Error(), phrases...)
	equal(o.t, "no file has changed", reflect.DeepEqual(o.everyFile(), before), true)
	return err.Error()
}

func (o office) everyFile() map[string]string {
	files := map[string]string{}
	paths, _ := filepath.Glob(filepath.Join(o.dir, "*", "*"))
	for _, path := range paths {
		content, _ := os.ReadFile(path)
		files[path] = string(content)
	}
	return files
}

func (o office) node(id string) configs.Node {
	o.t.Helper()
	node, err := configs.LoadNode(filepath.Join(o.dir, id, nodeFile))
	must(o.t, err)
	return node
}

func (o office) router() configs.Router {
	o.t.Helper()
	router, err := configs.LoadRouter(filepath.Join(o.dir, routerDir, routerFile))
	must(o.t, err)
	return router
}

// asFirstRelease takes away what the first release's init did not write.
func (o office) asFirstRelease() {
	for _, config := range []string{"router/router.toml", "blr-1/node.toml", "blr-2/node.toml", "blr-3/node.toml"} {
		o.edit(config, func(keys table) {
			delete(keys, "backup")
			delete(keys, "new_city_until")
			delete(keys, "metrics_token_file")
		})
	}
	for path := range o.everyFile() {
		if strings.HasSuffix(path, backupKeyFile) || strings.HasSuffix(path, metricsTokenFile) {
			must(o.t, os.Remove(path))
		}
	}
}

func TestACityFileIsCheckedAsNodesWillCheckIt(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	const rupees = "currency = 'INR'\n[rules]\n"
	for settings, want := range map[string]string{
		rupees + "deliveryFee = 2.50":                    "rules.deliveryFee: money is a whole number of minor units",
		rupees + "deliveryFee = 2.5":                     "for ₹2.50 write deliveryFee = 250",
		rupees + "courier_pay = 30.00":                   "for ₹30.00 write courier_pay = 3000",
		rupees + "minimumOrder = '99.90'":                "for ₹99.90 write minimumOrder = 9990",
		rupees + "cashLimit = nan":                       "rules.cashLimit: money is",
		"currency = 'JPY'\n[rules]\ndeliveryFee = 300.0": "for ¥300 write deliveryFee = 300",
		rupees + "deliveryFees = 250":                    "rules.deliveryFees: unknown",
		rupees + "offerSeconds = 0":                      "rules.offerSeconds:",
		"currency = 'IQD'":                               "cannot be charged exactly",
	} {
		o.refuses(Options{CityFile: o.cityWith(settings)}, "city.toml", want)
	}
	o.init(Options{CityFile: o.cityWith(rupees + "deliveryFee = 250")})
}

func TestANewCityCanBeFoundedForThirtyDays(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	o.init(Options{})
	hosts := []Host{{"10.0.0.11", usualPort}, {"10.0.0.12", usualPort}, {"10.0.0.14", usualPort}}
	o.initAt(noon.AddDate(1, 0, 0), Options{Hosts: hosts})
	for _, id := range []string{"blr-1", "blr-4"} {
		equal(t, id, o.node(id).NewCityUntil.Format(time.RFC3339), "2030-01-31T12:00:00Z")
	}
}

func TestARunWithNoFlagsChangesNothing(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	o.init(Options{
		RouterNames: []string{"10.0.0.21"},
		Stripe:      StripeOptions{KeyFile: o.input("k", "sk_live_1"), WebhookSecretFile: o.input("w", "whsec_1"), PublishableKey: "pk_live_1"},
		Backup:      BackupOptions{URL: "s3://bucket/tiffin", AccessKeyID: "id", SecretAccessKeyFile: o.input("s", "hidden")},
	})
	nodeBefore, routerBefore := o.node("blr-1"), o.router()
	if printed := o.initAt(noon.Add(time.Hour), Options{}); strings.Contains(printed, "restart it,") {
		t.Errorf("init printed:\n%s", printed)
	}
	equal(t, "the node", o.node("blr-1"), nodeBefore)
	equal(t, "the router", o.router(), routerBefore)
}

func TestADeploymentOfTheFirstReleaseGainsABackupAndAMetricsToken(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	o.init(Options{RouterNames: []string{"10.0.0.21"}, DataDir: "/srv/tiffin"})
	o.asFirstRelease()
	contains(t, o.init(Options{}), "restart it, one node at a time", "only with a token", "no protection")
	node := o.node("blr-2")
	equal(t, "the store", node.Backup.Directory, "/srv/tiffin/backups")
	equal(t, "new_city_until", node.NewCityUntil.Format(time.RFC3339), "2030-01-01T12:00:00Z")
	token := strings.TrimSpace(o.read("prometheus/metrics.token"))
	equal(t, "the tokens", []string{node.MetricsToken, o.router().MetricsToken}, []string{token, token})
}

func TestPrometheusIsGivenEveryProcess(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	o.init(Options{RouterNames: []string{"api.example.com", "10.0.0.21", "10.0.0.22"}})
	o.init(o.secondCity())
	contains(t, o.read("prometheus/prometheus.yml"),
		`["10.0.0.11:7002", "10.0.0.12:7002", "10.0.0.13:7002"]`+"\n        labels: { city: \"blr\" }",
		`["10.0.1.11:7002"]`+"\n        labels: { city: \"maa\" }")
	contains(t, o.read("prometheus/routers.yml"), `["10.0.0.21:7003", "10.0.0.22:7003"]`)
	equal(t, "the second city's token", o.node("maa-1").MetricsToken, o.router().MetricsToken)

	public := newOffice(t)
	public.init(Options{RouterNames: []string{"api.example.com"}})
	for _, file := range []string{"router/https.pem", "router/https.key"} {
		must(t, write(filepath.Join(o.dir, file), []byte(public.read(file))))
	}
	o.init(Options{})
	contains(t, o.read("prometheus/routers.yml"), `["10.0.0.21:7003", "10.0.0.22:7003"]`)

	const own = "- targets: [\"10.0.0.23:7003\"]\n"
	must(t, write(filepath.Join(o.dir, "prometheus/routers.yml"), []byte(own)))
	o.init(Options{RouterNames: []string{"api.example.com"}})
	equal(t, "the operator's list", o.read("prometheus/routers.yml"), own)
}

func TestStripesKeysAreTakenAsAnyEditorSavesThem(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	contains(t, o.init(Options{}), "no secret for Stripe's webhook")
	o.init(Options{Stripe: StripeOptions{
		KeyFile:           o.input("utf-16", "\xff\xfer\x00k\x00_\x002\x00\r\x00\n\x00"),
		WebhookSecretFile: o.input("marked", "\ufeffwhsec_a+b=\r\n"),
		PublishableKey:    "pk_test_1",
	}})
	payments := o.node("blr-3").Payments
	equal(t, "the keys", []string{payments.SecretKey, payments.WebhookSecret}, []string{"rk_2", "whsec_a+b="})
	equal(t, "the publishable key", o.router().Cells[0].StripePublishableKey, "pk_test_1")
}

func TestStripesKeysMustFitTogether(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	testSecret, liveSecret := o.input("w1", "whsec_hidden1"), o.input("w2", "whsec_hidden2")
	testKey, liveKey := o.input("k1", "sk_test_hidden"), o.input("k2", "rk_live_hidden")
	o.init(Options{
		Stripe: StripeOptions{KeyFile: testKey, WebhookSecretFile: testSecret, PublishableKey: "pk_test_1"},
		Backup: BackupOptions{URL: "s3://bucket"},
	})
	for want, given := range map[string]StripeOptions{
		"--stripe-key-file: this is a webhook secret":        {KeyFile: testSecret, WebhookSecretFile: testKey},
		"--stripe-key-file: this is a publishable key":       {KeyFile: o.input("p", "pk_test_1")},
		"--stripe-publishable-key: this is a secret key":     {PublishableKey: "sk_test_hidden"},
		"--stripe-key-file: cannot read":                     {KeyFile: "sk_test_hidden"},
		"no quotes or other text":                            {KeyFile: o.input("e", "KEY=sk_test_hidden")},
		"is a test one and the publishable key a live one":   {PublishableKey: "pk_live_1"},
		"is a live one and the publishable key a test one":   {KeyFile: liveKey, WebhookSecretFile: liveSecret},
		"webhook secret is still that of the test endpoint":  {KeyFile: liveKey, PublishableKey: "pk_live_1"},
		"Give the live endpoint's with --stripe-webhook-sec": {KeyFile: liveKey, PublishableKey: "pk_live_1", WebhookSecretFile: testSecret},
	} {
		if said := o.refuses(Options{Stripe: given}, want); strings.Contains(said, "hidden") {
			t.Errorf("a secret is shown: %s", said)
		}
	}
	o.init(Options{Stripe: StripeOptions{KeyFile: liveKey, WebhookSecretFile: liveSecret, PublishableKey: "pk_live_1"}})
	equal(t, "the webhook secret", o.node("blr-1").Payments.WebhookSecret, "whsec_hidden2")
}

func TestAMetricsTokenThatIsDeletedEverywhereIsReplaced(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	o.init(Options{})
	old := o.router().MetricsToken
	copies, err := filepath.Glob(filepath.Join(o.dir, "*", metricsTokenFile))
	must(t, err)
	for _, file := range copies {
		must(t, os.Remove(file))
	}
	contains(t, o.init(Options{}), "restart it", "Give Prometheus")
	token := o.router().MetricsToken
	equal(t, "it is the old one", token == old, false)
	equal(t, "a node's", o.node("blr-3").MetricsToken, token)
	equal(t, "Prometheus's", o.read("prometheus/metrics.token"), token+"\n")
}
