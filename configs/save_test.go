package configs_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"tiffin/configs"
)

func (s site) save(name string, config any) {
	s.t.Helper()
	if err := configs.Save(s.path(name), config); err != nil {
		s.t.Fatal(err)
	}
}

func TestSavedFilesLoadBackEqual(t *testing.T) {
	s := newSite(t)
	city := s.city()
	city.Name = `St. John's "East"`
	city.Rules = map[string]any{
		"maxItems": int64(40), "capture": "on_accept", "keepApart": []any{[]any{"hot", "frozen"}},
		"cancelRefundPercent": map[string]any{"COOKING": int64(50)},
	}
	s.save("blr.toml", city)
	wantEqual(t, must(configs.LoadCity(s.path("blr.toml")))(t), city)

	node := s.node()
	node.Auth = configs.Auth{Secret: jwtSecret + `'"\`}
	node.Raft.ElectionTimeout = configs.Duration(1500 * time.Millisecond)
	node.Raft.TrailingEntries = 0 // must not fall back to the default
	node.Testing.VirtualClock = time.Date(2030, 1, 2, 3, 4, 5, 6, time.UTC)
	s.save("node.toml", &node)
	wantEqual(t, s.node(), node)

	router := s.router()
	s.save("router.toml", router)
	wantEqual(t, s.router(), router)
}

func TestSaveLeavesOutWhatLivesElsewhere(t *testing.T) {
	s := newSite(t)
	node := s.node()
	s.save("node.toml", &node)
	for _, unwanted := range []string{jwtSecret, paymentKey, "Bengaluru", "testing", "virtual_clock"} {
		if strings.Contains(s.read("node.toml"), unwanted) {
			t.Errorf("the saved file contains %q", unwanted)
		}
	}
	wantEqual(t, s.node(), node)
}

func TestSaveMakesAnOpenFilePrivate(t *testing.T) {
	s := newSite(t)
	if err := os.Chmod(s.path("router.toml"), 0o644); err != nil {
		t.Fatal(err)
	}
	s.save("router.toml", s.router())
	wantEqual(t, must(os.Stat(s.path("router.toml")))(t).Mode().Perm(), 0o600)
}

func TestFailedSaveKeepsTheOldFile(t *testing.T) {
	s := newSite(t)
	before := s.read("blr.toml")
	for _, config := range []any{nil, (*configs.City)(nil), configs.Auth{}, configs.City{Rules: map[string]any{"f": t.Name}}} {
		wantError(t, configs.Save(s.path("blr.toml"), config), "blr.toml")
	}
	wantEqual(t, s.read("blr.toml"), before)
}
