package configs_test

import (
	"strings"
	"testing"

	"tiffin/configs"
)

// refusal is one mistake made in an example file, and words that its error must have.
type refusal struct{ old, replacement, key, cause string }

func testRefusals[T any](t *testing.T, name string, load func(string) (T, error), refusals map[string]refusal) {
	t.Helper()
	for title, r := range refusals {
		t.Run(title, func(t *testing.T) {
			s := newSite(t)
			s.write("empty", "\n")
			s.write("short", "too short")
			s.write("same-number.toml", strings.Replace(s.read("blr.toml"), `"blr"`, `"mys"`, 1))
			s.write("same-id.toml", strings.Replace(s.read("blr.toml"), "number = 1", "number = 2", 1))
			s.edit(name, r.old, r.replacement)
			_, err := load(s.path(name))
			wantError(t, err, s.path(name), r.key, r.cause)
		})
	}
}

func wantError(t *testing.T, err error, words ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error; want one with %q", words)
	}
	t.Log(err)
	for _, word := range words {
		if !strings.Contains(err.Error(), word) {
			t.Errorf("the error lacks %q", word)
		}
	}
}

func TestCityRefusals(t *testing.T) {
	testRefusals(t, "blr.toml", configs.LoadCity, map[string]refusal{
		"misspelt key":     {"timezone =", "time_zone =", ":11: time_zone:", "currency, timezone, boundary"},
		"loaded field":     {"number = 1", "file = 'x'", ": file:", "unknown key"},
		"unquoted text":    {`"Bengaluru"`, "Bengaluru", ":9: name:", "straight quotes"},
		"legacy encoding":  {"Bengaluru", "K\xf8benhavn", ":9: name:", "UTF-8"},
		"no-break space":   {"number = 1", "number =\u00a01", ":7: number:", "no-break space"},
		"lone CR":          {"number = 1\n", "number = 1\r#", ":7: number:", "CR alone"},
		"repeated key":     {"number = 1", "number = 1\nnumber = 2", ":8: number:", "already"},
		"quoted number":    {"number = 1", `number = "1"`, ":7: number:", "whole number"},
		"no id":            {`id = "blr"`, "", ": id:", "missing"},
		"id with a dot":    {`"blr"`, `"b.lr"`, ": id:", "lower-case"},
		"id from a digit":  {`"blr"`, `"1blr"`, ": id:", "starting with a letter"},
		"long id":          {`"blr"`, `"` + strings.Repeat("b", 33) + `"`, ": id:", "1 to 32"},
		"no number":        {"number = 1", "", ": number:", "1 to 4095"},
		"high number":      {"number = 1", "number = 4096", ": number:", "1 to 4095"},
		"blank name":       {`"Bengaluru"`, `" "`, ": name:", "missing"},
		"no currency":      {`"INR"`, `""`, ": currency:", "missing"},
		"unknown currency": {`"INR"`, `"Rs"`, ": currency:", "ISO 4217"},
		"unknown zone":     {"Asia/Kolkata", "Asia/Bengaluru", ": timezone:", "IANA"},
		"the host's zone":  {"Asia/Kolkata", "Local", ": timezone:", "IANA"},
		"lost boundary":    {`"blr.geojson"`, `"lost.geojson"`, ": boundary:", "lost.geojson: no such file"},
		"rules as a value": {"number = 1", "number = 1\nrules = 3", ": rules:", "a table"},
	})
}

func TestNodeRefusals(t *testing.T) {
	const third = "[[members]]\nid = \"blr-3\"\nraft = \"10.0.0.13:7001\"\nurl = \"https://10.0.0.13:7000\""
	const clock = "[testing]\nvirtual_clock = "
	testRefusals(t, "node.toml", configs.LoadNode, map[string]refusal{
		"a name for a network": {"[webhooks]", "[webhooks]\nallow_networks = ['office']", ": webhooks.allow_networks:", "10.2.0.0/16"},
		"a broker as a URL":    {"[kafka]", "[kafka]\nbrokers = ['kafka://k:9092']", ": kafka.brokers:", "host:port"},
		"TLS without brokers":  {"[kafka]", "[kafka]\ntls = true", ": kafka.brokers:", "missing"},
		"a login without SASL": {"[kafka]", "[kafka]\nbrokers = ['k:9092']\nusername = 'me'", ": kafka.sasl:", "scram-sha-512"},
		"no certificate":       {"[kafka]", "[kafka]\nbrokers = ['k:9092']\nca_file = 'short'", ": kafka.ca_file:", "no PEM"},
		"no authority":         {`ca_file = "ca.pem"`, "", "tls.ca_file:", "all three"},
		"lost key":             {`"node.key"`, `"lost.key"`, "tls.key_file:", "no such file"},
		"another's key":        {`"node.key"`, `"router.key"`, "tls.cert_file", "does not match"},
		"monitor's port alone": {"127.0.0.1:7002", "7002", ": monitor_listen:", "host:port"},
		"unknown level":        {`#level = "info"`, `level = "loud"`, "log.level:", `"debug"`},
		"unknown format":       {`#format = "text"`, `format = "xml"`, "log.format:", `"json"`},
		"short other secret": {
			"#other_jwt_secret_files = ", "other_jwt_secret_files = ['short'] #",
			"auth.other_jwt_secret_files:", "at least 32 bytes",
		},
		"keys in the clear":   {`#jwks_url = "https`, `jwks_url = "http`, "auth.jwks_url:", "https URL"},
		"keys of no issuer":   {"#jwks_url", "jwks_url", "auth.issuer:", "auth.audience:"},
		"not a member":        {`"blr-1"`, `"blr-9"`, ": id:", `"blr-1" "blr-2" "blr-3"`},
		"lost city":           {`"blr.toml"`, `"lost.toml"`, ": city:", "lost.toml: no such file"},
		"no data directory":   {"data_dir", "#", ": data_dir:", "missing"},
		"port alone":          {`#listen = "0.0.0.0:7000"`, `listen = "7000"`, ": listen:", "host:port"},
		"two members":         {third, "", ": members:", "1, 3 or 5"},
		"repeated member":     {`"blr-3"`, `"blr-2"`, "members.id (entry 3)", "members.id (entry 2)"},
		"member with no id":   {`id = "blr-3"`, "", "members.id (entry 3)", "1 to 64"},
		"repeated address":    {"10.0.0.13:7001", "10.0.0.12:7001", "members.raft (entry 3)", "already used"},
		"one port for both":   {"10.0.0.13:7000", "10.0.0.13:7001", "members.url (entry 3)", "members.raft (entry 3)"},
		"every interface":     {"10.0.0.12:7001", "0.0.0.0:7001", "members.raft (entry 2)", "connect to"},
		"port out of range":   {"10.0.0.12:7001", "10.0.0.12:70001", "members.raft (entry 2)", "65535"},
		"URL with no scheme":  {"https://10.0.0.12", "10.0.0.12", "members.url (entry 2)", "http://host:port"},
		"URL with a path":     {"10.0.0.12:7000", "10.0.0.12:7000/v1", "members.url (entry 2)", "http://host:port"},
		"member's stray key":  {`id = "blr-2"`, `name = "blr-2"`, "members.name:", "id, raft, url"},
		"misspelt table":      {"[raft]", "[rafts]", ": rafts:", "unknown key"},
		"no secret":           {"jwt_secret_file", "#", "auth.jwt_secret:", "auth.jwt_secret_file"},
		"two secrets":         {"\n[auth]", "\n[auth]\njwt_secret = 'x'", "auth.jwt_secret:", "only one"},
		"short secret":        {`"jwt.secret"`, `"short"`, "auth.jwt_secret_file:", "at least 32 bytes"},
		"lost secret":         {`"jwt.secret"`, `"lost"`, "auth.jwt_secret_file:", "no such file"},
		"empty payment key":   {`"stripe.secret"`, `"empty"`, "payments.secret_key_file:", "is empty"},
		"no payment key":      {"secret_key_file", "#", "payments.secret_key:", "missing"},
		"bare provider":       {`#url = "https://`, `url = "`, "payments.url:", "https"},
		"lost webhook secret": {"[payments]", "[payments]\nwebhook_secret_file = 'lost'", "payments.webhook_secret_file:", "no such file"},
		"two webhook secrets": {
			"[payments]", "[payments]\nwebhook_secret = 'x'\nwebhook_secret_file = 'short'",
			"payments.webhook_secret:", "only one",
		},
		"negative endpoint rate": {"[payments]", "[payments]\nendpoint_calls_per_second = -1", "payments.endpoint_calls_per_second:", "not -1"},
		"whole multicapture":     {"[payments]", "[payments]\nmulticapture = true\npartial_capture = false", "payments.multicapture:", "false"},
		"negative call rate":     {"[payments]", "[payments]\ncalls_per_second = -1", "payments.calls_per_second:", "0 for no limit"},
		"negative minimum":       {"[payments]", "[payments]\nminimum_amount = -1", "payments.minimum_amount:", "minor units"},
		"capture in words":       {"[payments]", "[payments]\npartial_capture = 'no'", "payments.partial_capture:", "true or false"},
		"bare maps server":       {`#osrm_url = "http://`, `osrm_url = "`, "maps.osrm_url:", "http://10.0.0.20:5000"},
		"maps URL with query":    {"[maps]", "[maps]\nosrm_url = 'http://a?key=1'", "maps.osrm_url:", "query"},
		"no time for maps":       {"[maps]", "[maps]\ntimeout = '0s'", "maps.timeout:", "at least 10ms"},
		"hasty elections":        {"[raft]", "[raft]\nelection_timeout = '19ms'", "raft.election_timeout:", "at least 20ms"},
		"bare duration":          {"[raft]", "[raft]\nflush_interval = 100", "raft.flush_interval:", "with a unit"},
		"duration in words":      {"[raft]", "[raft]\nflush_interval = '1 second'", "raft.flush_interval:", "with a unit"},
		"fractional duration":    {"[raft]", "[raft]\nflush_interval = 0.1", "raft.flush_interval:", "with a unit"},
		"unquoted duration":      {"[raft]", "[raft]\nflush_interval = 100ms", "flush_interval:", "straight quotes"},
		"clock as a year":        {"[raft]", clock + "2030", "testing.virtual_clock:", "date and time"},
		"negative count":         {"[raft]", "[raft]\ntrailing_entries = -1", "raft.trailing_entries:", "minus sign"},
		"no snapshot entries":    {"[raft]", "[raft]\nsnapshot_entries = 0", "raft.snapshot_entries:", "at least 1"},
		"early clock":            {"[raft]", clock + "2019-12-31T23:59:59Z", "testing.virtual_clock:", "2020 to 2080"},
		"late clock":             {"[raft]", clock + "2081-01-01T00:00:00Z", "testing.virtual_clock:", "2020 to 2080"},
		"clock in no zone":       {"[raft]", clock + "2030-01-01T00:00:00", "testing.virtual_clock:", "offset"},
		"clock in words":         {"[raft]", clock + "'noon'", "testing.virtual_clock:", "offset"},
	})
}

func TestRouterRefusals(t *testing.T) {
	before := func(city, nodes string) string {
		return "\n[[cells]]\ncity = '" + city + "'\nnodes = " + nodes + "\n[[cells]]"
	}
	testRefusals(t, "router.toml", configs.LoadRouter, map[string]refusal{
		"repeated id":     {"\n[[cells]]", before("same-id.toml", "['https://a:1']"), "cells.city (entry 2)", `city id "blr"`},
		"repeated number": {"\n[[cells]]", before("same-number.toml", "['https://a:1']"), "cells.city (entry 2)", "city number 1"},
		"repeated node":   {"10.0.0.13", "10.0.0.11", "cells.nodes (entry 1, node 3)", "already used"},
		"no nodes":        {"nodes = ", "#", "cells.nodes (entry 1)", "missing"},
		"nodes as text":   {"nodes = ", "nodes = 'https://a:1' #", "cells.nodes:", "a list"},
		"plain node":      {"https://10.0.0.12", "http://10.0.0.12", "cells.nodes (entry 1, node 2)", "must start with https://"},
		"no certificates": {tlsFiles("router"), "", "cells.nodes (entry 1, node 1)", "[tls] needs"},
		"half a pair":     {`#cert_file = "https.pem"`, `cert_file = "router.pem"`, "https.cert_file:", "give both"},
		"negative limit":  {"#streams = 50", "streams = -1", ": limits:", "0 for no limit"},
		"limit in words": {
			"#address_requests_per_second = 2000", "address_requests_per_second = 'many'",
			"limits.address_requests_per_second:", "whole number",
		},
		"hasty timeout":  {`#client_timeout = "30s"`, `client_timeout = "1ms"`, "limits.client_timeout:", "at least 10ms"},
		"no cells":       {"[[cells]]\ncity = \"blr.toml\"\nnodes", "#", ": cells:", "missing"},
		"no time to try": {`#attempt_timeout = "2s"`, `attempt_timeout = "0s"`, ": attempt_timeout:", "at least"},
		"origin and path": {
			`#cors_origins = ["https://app.example.com`, `cors_origins = ["https://app.example.com/shop`,
			"cors_origins:", "no path",
		},
		"bare origin":    {`#cors_origins = ["https://`, `cors_origins = ["`, "cors_origins:", "a scheme"},
		"tiles of a.b.c": {`#tile_url = "https://`, `tile_url = "https://{s}.`, "console.tile_url:", "one host"},
		"tiles' policy":  {`#tile_url = "https://tiles`, `tile_url = "https://a;script-src*`, "console.tile_url:", "one host"},
		"secret key": {
			`#stripe_publishable_key = "pk_`, `stripe_publishable_key = "sk_`,
			"cells.stripe_publishable_key (entry 1)", "never give a secret",
		},
		"a public demo":   {"\n[console]", "\nlisten = ':8080'\n[console]\ndemo_url = 'http://127.0.0.1:1'", "console.demo_url:", "loopback"},
		"key under table": {"\n[auth]", "\n[auth]\nlisten = ':80'", "auth.listen:", "under auth are jwt_secret, jwt_secret_file"},
	})
}

func TestLoadAuthRefusals(t *testing.T) {
	testRefusals(t, "router.toml", configs.LoadAuth, map[string]refusal{
		"misspelt key": {"jwt_secret_file", "jwt_file", "auth.jwt_file:", "jwt_secret, jwt_secret_file"},
		"no secret":    {"jwt_secret_file", "#", "auth.jwt_secret:", "missing"},
	})
}

func TestAllProblemsAreReportedTogether(t *testing.T) {
	s := newSite(t)
	s.edit("blr.toml", `"INR"`, `"Rs"`)
	s.edit("node.toml", "data_dir", "#")
	s.write("jwt.secret", "short")
	_, err := configs.LoadNode(s.path("node.toml"))
	wantError(t, err, "blr.toml: currency:", "node.toml: data_dir:", "node.toml: auth.jwt_secret_file:")
}

func TestUnreadableFile(t *testing.T) {
	s := newSite(t)
	_, err := configs.LoadNode(s.path("lost.toml"))
	wantError(t, err, s.path("lost.toml"), "no such file")
	_, err = configs.LoadRouter(s.dir)
	wantError(t, err, s.dir, "is a directory")
}

func TestErrorsNeverShowASecret(t *testing.T) {
	for title, mistake := range map[string]string{
		"unquoted":             "jwt_secret = SECRET",
		"unterminated":         `jwt_secret = "SECRET`,
		"bad escape":           `jwt_secret = "SECRET\q"`,
		"in a list":            "jwt_secret = ['SECRET']",
		"given twice":          "jwt_secret = 'SECRET'\njwt_secret = 'SECRET'",
		"beside a bad line":    "jwt_secret = 'SECRET'\n= 1",
		"beside an odd key":    "jwt_secret = 'SECRET'\nodd = 1",
		"under a misspelt key": "jwt_secert = 'SECRET'",
		"as its own file":      "jwt_secret_file = 'SECRET'",
		"with a file too":      "jwt_secret = 'SECRET'\njwt_secret_file = 'jwt.secret'",
		"alone on a line":      "SECRET",
		"padded, on a line":    "SECRET==",
		"as a key":             "SECRET = 1",
		"too short":            "jwt_secret = '" + jwtSecret[:31] + "'",
		"as another's file":    "other_jwt_secret_files = ['SECRET']",
		"in the keys' URL":     "jwks_url = 'https://user:SECRET@id.example.com'",
		"in a URL":             "[[members]]\nurl = 'http://user:SECRET@host:1'",
	} {
		t.Run(title, func(t *testing.T) {
			s := newSite(t)
			s.edit("node.toml", `jwt_secret_file = "jwt.secret"`, strings.ReplaceAll(mistake, "SECRET", jwtSecret))
			_, err := configs.LoadNode(s.path("node.toml"))
			wantError(t, err, "node.toml")
			if strings.Contains(err.Error(), jwtSecret[:4]) {
				t.Error("the error shows the secret")
			}
		})
	}
}
