package configs_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"

	"tiffin/configs"
)

// leavesTheSite matches text that could name a file outside the test's own directory.
var leavesTheSite = regexp.MustCompile(`["']\s*/|\.\.|\\`)

const (
	// The mark becomes a secret only once the text is mutated, so that the secret stays whole.
	secretMark = "@@"
	fuzzedAuth = "[auth]\njwt_secret = '@@'\n"
)

// secretSetting is a line that gives a secret under its own key, whatever else is wrong with it.
var secretSetting = regexp.MustCompile(`(?m)^(\s*(?:jwt_secret|secret_key|webhook_secret|password)(?:_file)?\s*=[^@\n]*)` + secretMark)

func fuzzLoad[T any](f *testing.F, load func(string) (T, error), seeds ...string) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if leavesTheSite.MatchString(strings.ReplaceAll(text, "\x00", "")) {
			t.Skip()
		}
		s := newSite(t)
		s.write("fuzzed.toml", secretSetting.ReplaceAllString(text, "${1}"+jwtSecret))
		config, err := load(s.path("fuzzed.toml"))
		if err != nil {
			if message := err.Error(); !strings.HasPrefix(message, s.path("fuzzed.toml")+":") {
				t.Errorf("the error does not name the file: %v", err)
			} else if strings.Contains(message, jwtSecret[:8]) || strings.Contains(message, paymentKey[:8]) {
				t.Errorf("the error shows a secret: %v", err)
			}
			return
		}
		if err := configs.Save(s.path("fuzzed.toml"), config); err != nil {
			t.Fatal(err)
		}
		// As text, an empty list equals an absent one.
		again := must(load(s.path("fuzzed.toml")))(t)
		wantEqual(t, string(must(toml.Marshal(again))(t)), string(must(toml.Marshal(config))(t)))
	})
}

func FuzzLoadCity(f *testing.F) {
	const city = "id = 'blr'\nnumber = 1\nname = 'B'\ncurrency = 'inr'\ntimezone = 'Asia/Kolkata'\nboundary = 'blr.geojson'\n"
	fuzzLoad(f, configs.LoadCity, city, city+"[rules]\ndelivery_fee = 25\nholidays = ['2030-12-25']\n", "\ufeffname = Bengaluru\r\n")
}

func FuzzLoadRouter(f *testing.F) {
	const cell = "[[cells]]\ncity = 'blr.toml'\nnodes = ['http://127.0.0.1:7000/']\n"
	fuzzLoad(f, configs.LoadRouter,
		"retry_for = '4s'\n"+fuzzedAuth+cell,
		cell+"[auth]\njwt_secret = @@",
		cell+"[auth]\njwt_secret_file = '@@'")
}

func FuzzLoadNode(f *testing.F) {
	const node = "id = 'a'\ncity = 'blr.toml'\ndata_dir = 'data'\n" + fuzzedAuth +
		"[[members]]\nid = 'a'\nraft = '127.0.0.1:7001'\nurl = 'http://127.0.0.1:7000'\n[payments]\nsecret_key_file = 'stripe.secret'\n"
	fuzzLoad(f, configs.LoadNode, node, node+"webhook_secret = \"@@\n",
		node+"[webhooks]\nallow_networks = ['127.0.0.1']\ntimeout = '1s'\n"+
			"[kafka]\nbrokers = ['127.0.0.1:9092']\nsasl = 'PLAIN'\nusername = 'u'\npassword = '@@'\n")
}
