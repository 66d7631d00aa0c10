package configs_test

import (
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"tiffin/configs"
)

var (
	jwtSecret  = strings.Repeat("Jw", 20)
	paymentKey = strings.Repeat("Pk", 20)
)

// site is a temporary copy of the examples, with the secrets and certificates that they name.
type site struct {
	t   *testing.T
	dir string
}

func newSite(t *testing.T) site {
	t.Helper()
	s := site{t, t.TempDir()}
	if err := os.CopyFS(s.dir, os.DirFS("examples")); err != nil {
		t.Fatal(err)
	}
	s.write("jwt.secret", jwtSecret+"\n")
	s.write("stripe.secret", " "+paymentKey+"\n")
	s.write("ca.pem", authority().certificate)
	s.writePair("node", nodePair())
	s.writePair("router", routerPair())
	return s
}

func (s site) path(name string) string { return filepath.Join(s.dir, name) }

func (s site) read(name string) string {
	s.t.Helper()
	return string(must(os.ReadFile(s.path(name)))(s.t))
}

func (s site) write(name, text string) {
	s.t.Helper()
	if err := os.WriteFile(s.path(name), []byte(text), 0o600); err != nil {
		s.t.Fatal(err)
	}
}

// edit replaces the first occurrence of old, which must be there.
func (s site) edit(name, old, replacement string) {
	s.t.Helper()
	text := s.read(name)
	if !strings.Contains(text, old) {
		s.t.Fatalf("%s does not contain %q", name, old)
	}
	s.write(name, strings.Replace(text, old, replacement, 1))
}

func (s site) node() configs.Node {
	s.t.Helper()
	return must(configs.LoadNode(s.path("node.toml")))(s.t)
}

func (s site) router() configs.Router {
	s.t.Helper()
	return must(configs.LoadRouter(s.path("router.toml")))(s.t)
}

func (s site) city() configs.City {
	return configs.City{
		ID: "blr", Number: 1, Name: "Bengaluru", Currency: "INR", Timezone: "Asia/Kolkata",
		Boundary: s.path("blr.geojson"), File: s.path("blr.toml"), BoundaryGeoJSON: []byte(s.read("blr.geojson")),
	}
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func wantEqual[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestExampleNode(t *testing.T) {
	s := newSite(t)
	members := []configs.Member{
		{ID: "blr-1", Raft: "10.0.0.11:7001", URL: "https://10.0.0.11:7000"},
		{ID: "blr-2", Raft: "10.0.0.12:7001", URL: "https://10.0.0.12:7000"},
		{ID: "blr-3", Raft: "10.0.0.13:7001", URL: "https://10.0.0.13:7000"},
	}
	wantEqual(t, s.node(), configs.Node{
		ID: "blr-1", CityFile: s.path("blr.toml"), City: s.city(), DataDir: "/var/lib/tiffin/blr-1", File: s.path("node.toml"),
		Backup: configs.Backup{Retention: configs.Duration(168 * time.Hour), FullEvery: configs.Duration(6 * time.Hour)},
		Listen: "10.0.0.11:7000", RaftListen: "10.0.0.11:7001", Members: members,
		MonitorListen: "127.0.0.1:7002", TLS: configs.TLS{Certificates: s.certificates("node")}, Log: configs.Log{Level: "info", Format: "text"},
		Webhooks: configs.Webhooks{Timeout: configs.Duration(15 * time.Second), Concurrency: 32}, Kafka: configs.Kafka{Topic: "tiffin.events"},
		Auth: configs.Auth{Secret: jwtSecret, SecretFile: s.path("jwt.secret")},
		Payments: configs.Payments{
			URL: "https://api.stripe.com", SecretKey: paymentKey, SecretKeyFile: s.path("stripe.secret"),
			PartialCapture: new(true), CallsPerSecond: 100,
		},
		Maps: configs.Maps{Timeout: configs.Duration(time.Second)},
		Raft: configs.DefaultNode().Raft, Limits: configs.DefaultNode().Limits,
	})

	s.edit("node.toml", `id = "blr-1"`, `id = "blr-3"`)
	wantEqual(t, s.node().Self(), members[2])
}

func TestExampleRouter(t *testing.T) {
	s := newSite(t)
	wantEqual(t, s.router(), configs.Router{
		Listen: "127.0.0.1:8080", RetryFor: configs.Duration(4 * time.Second), AttemptTimeout: configs.Duration(2 * time.Second), CacheMiB: 256,
		MonitorListen: "127.0.0.1:7003",
		TLS:           configs.TLS{Certificates: s.certificates("router")},
		Log:           configs.Log{Level: "info", Format: "text"},
		Limits:        configs.DefaultRouter().Limits,
		Auth:          configs.Auth{Secret: jwtSecret, SecretFile: s.path("jwt.secret")},
		Cells: []configs.Cell{{
			CityFile: s.path("blr.toml"), City: s.city(),
			Nodes: []string{"https://10.0.0.11:7000", "https://10.0.0.12:7000", "https://10.0.0.13:7000"},
		}},
	})
}

func TestExamplesShowTheRealDefaults(t *testing.T) {
	s := newSite(t)
	node, router := s.node(), s.router()
	commentedSetting := regexp.MustCompile(`(?m)^#(\w)`)
	for _, name := range []string{"node.toml", "router.toml"} {
		s.write(name, commentedSetting.ReplaceAllString(s.read(name), "$1"))
	}
	node.Listen, node.RaftListen = "0.0.0.0:7000", "0.0.0.0:7001"
	node.NewCityUntil = time.Date(2030, 1, 31, 12, 0, 0, 0, time.UTC)
	node.Maps.OSRMURL = "http://10.0.0.20:5000"
	s.write("jwt.old.secret", paymentKey)
	node.Auth.OtherSecretFiles, node.Auth.OtherSecrets = []string{s.path("jwt.old.secret")}, []string{paymentKey}
	node.Auth.JWKSURL, node.Auth.Issuer, node.Auth.Audience = "https://id.example.com/jwks.json", "https://id.example.com/", "tiffin"
	s.write("metrics.token", jwtSecret)
	node.MetricsTokenFile, node.MetricsToken = s.path("metrics.token"), jwtSecret
	router.MetricsTokenFile, router.MetricsToken = s.path("metrics.token"), jwtSecret
	s.writePair("https", routerPair())
	router.HTTPS = configs.HTTPS{CertFile: s.path("https.pem"), KeyFile: s.path("https.key")}
	router.Auth, router.Limits.AddressHeader = node.Auth, "X-Forwarded-For"
	router.CORSOrigins, router.Cells[0].StripePublishableKey = []string{"https://app.example.com"}, "pk_test_example"
	router.Console = configs.Console{
		TileURL:    "https://tiles.example.com/{z}/{x}/{y}.png",
		TileCredit: "© OpenStreetMap contributors",
		DemoURL:    "http://127.0.0.1:40000",
	}
	wantEqual(t, s.node(), node)
	wantEqual(t, s.router(), router)
}

// setting is a key that a kind of file may have.
type setting struct {
	heading, key string
	value        reflect.Type
}

func settingsOf(table reflect.Type, heading string) (settings []setting) {
	for _, field := range reflect.VisibleFields(table) {
		switch key, _, _ := strings.Cut(field.Tag.Get("toml"), ","); {
		case key == "" || key == "-":
		case field.Type.Kind() == reflect.Struct && field.Type != reflect.TypeFor[time.Time]():
			settings = append(settings, settingsOf(field.Type, "["+key+"]")...)
		case field.Type.Kind() == reflect.Slice && field.Type.Elem().Kind() == reflect.Struct:
			settings = append(settings, settingsOf(field.Type.Elem(), "[["+key+"]]")...)
		default:
			settings = append(settings, setting{heading, key, field.Type})
		}
	}
	return settings
}

var settingsByFile = map[string][]setting{
	"node.toml":   settingsOf(reflect.TypeFor[configs.Node](), ""),
	"router.toml": settingsOf(reflect.TypeFor[configs.Router](), ""),
}

func TestExamplesNameEveryKey(t *testing.T) {
	s := newSite(t)
	for name, settings := range settingsByFile {
		for _, each := range settings {
			if _, rest, _ := strings.Cut(s.read(name), each.heading); !regexp.MustCompile(`\b` + each.key + `\b`).MatchString(rest) {
				t.Errorf("%s does not explain %s %s", name, each.heading, each.key)
			}
		}
	}
}

func TestAMistakeInAnyKeyNamesIt(t *testing.T) {
	s := newSite(t)
	for _, each := range settingsByFile["router.toml"] {
		s.write("router.toml", each.heading+"\n"+each.key+" = [[1]]")
		_, err := configs.LoadRouter(s.path("router.toml"))
		wantError(t, err, each.key+": must be")
	}
}

func TestLoadAuthTakesEveryKeyOfBothKindsOfFile(t *testing.T) {
	s := newSite(t)
	t.Setenv("TIFFIN_AUTH_JWT_SECRET", jwtSecret)
	for name, settings := range settingsByFile {
		for _, each := range settings {
			line := must(toml.Marshal(map[string]any{each.key: reflect.New(each.value).Interface()}))(t)
			if !strings.HasPrefix(string(line), each.key+" = ") {
				t.Fatalf("%s was written as %q", each.key, line)
			}
			s.write(name, each.heading+"\n"+string(line))
			if _, err := configs.LoadAuth(s.path(name)); err != nil {
				t.Error(err)
			}
		}
	}
}

func TestFilesSavedByNotepad(t *testing.T) {
	for name, saveAs := range map[string]encoding.Encoding{
		"UTF-8":          unicode.UTF8,
		"UTF-8 with BOM": unicode.UTF8BOM,
		"UTF-16 LE":      unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		"UTF-16 BE":      unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			s.edit("blr.toml", "Bengaluru", "ಬೆಂಗಳೂರು")
			want := s.node()
			want.City.BoundaryGeoJSON = []byte(strings.ReplaceAll(s.read("blr.geojson"), "\n", "\r\n"))
			for _, file := range []string{"node.toml", "blr.toml", "blr.geojson", "jwt.secret", "stripe.secret", "ca.pem", "node.pem", "node.key"} {
				s.write(file, must(saveAs.NewEncoder().String(strings.ReplaceAll(s.read(file), "\n", "\r\n")))(t))
			}
			wantEqual(t, s.node(), want)
		})
	}
}

func TestPathsStartFromTheFileThatHoldsThem(t *testing.T) {
	s := newSite(t)
	if err := os.CopyFS(s.path("cities"), os.DirFS("examples")); err != nil {
		t.Fatal(err)
	}
	s.edit("node.toml", `"blr.toml"`, `"cities/blr.toml"`)
	s.edit("node.toml", "/var/lib/tiffin/blr-1", "./data")
	t.Chdir(s.path("cities"))

	node := must(configs.LoadNode("../node.toml"))(t)
	wantEqual(t, node.DataDir, s.path("data"))
	wantEqual(t, node.City.Boundary, s.path("cities/blr.geojson"))
}

func TestLoadingTidiesValues(t *testing.T) {
	s := newSite(t)
	s.edit("blr.toml", `"INR"`, `"inr"`)
	s.edit("node.toml", "https://10.0.0.11:7000", "https://[fd00::11]:7000/")
	s.edit("node.toml", "[raft]", "[testing]\nvirtual_clock = 2030-01-01T05:30:00+05:30")
	s.edit("node.toml", "[maps]", "[maps]\nosrm_url = 'https://maps.example/bicycle/'")

	s.edit("router.toml", "#cors_origins = ",
		`cors_origins = ["HTTPS://App.Example.com:443/", "capacitor://localhost", "http://[::1]:3000", "*"] #`)
	wantEqual(t, s.router().CORSOrigins, []string{"https://app.example.com", "capacitor://localhost", "http://[::1]:3000", "*"})

	node := s.node()
	wantEqual(t, node.Maps.OSRMURL, "https://maps.example/bicycle")
	wantEqual(t, node.City.Currency, "INR")
	wantEqual(t, node.Self().URL, "https://[fd00::11]:7000")
	wantEqual(t, node.Listen, "[fd00::11]:7000")
	wantEqual(t, node.Testing.VirtualClock, time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC))
}

func TestLoadAuthNeedsNoOtherFile(t *testing.T) {
	s := newSite(t)
	for _, name := range []string{"stripe.secret", "blr.toml", "ca.pem", "node.key", "router.key"} {
		if err := os.Remove(s.path(name)); err != nil {
			t.Fatal(err)
		}
	}
	s.edit("router.toml", "#retry_for", "retry_for")
	for _, name := range []string{"node.toml", "router.toml"} {
		wantEqual(t, must(configs.LoadAuth(s.path(name)))(t).Secret, jwtSecret)
	}
}
