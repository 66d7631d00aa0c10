package cluster

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// These tests cover the ways in which a start is refused. Clusters that do start are
// tested with the real binary, in cmd/tiffin.

const (
	goodCity     = "id = 'a'\nnumber = 1\nname = 'A'\ncurrency = 'EUR'\ntimezone = 'UTC'\nboundary = 'a.geojson'\n"
	goodBoundary = `{"type": "Polygon", "coordinates": [[[0, 0], [1, 0], [1, 1], [0, 0]]]}`
)

func write(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

func optionsFor(t *testing.T, boundary string, cities ...string) Options {
	t.Helper()
	dir := t.TempDir()
	write(t, dir, "a.geojson", boundary)
	options := Options{Binary: filepath.Join(dir, "tiffin"), Dir: filepath.Join(dir, "cluster")}
	for i, city := range cities {
		options.CityFiles = append(options.CityFiles, write(t, dir, fmt.Sprintf("city-%d.toml", i+1), city))
	}
	return options
}

func wantRefusal(t *testing.T, options Options, parts ...string) error {
	t.Helper()
	c, err := Start(t.Context(), options)
	if err == nil {
		t.Fatalf("the cluster started (and stopped with %v)", c.Stop())
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("%q is missing from: %v", part, err)
		}
	}
	return err
}

func TestABadCityIsNamedBeforeAnythingIsMade(t *testing.T) {
	for want, options := range map[string]Options{
		"city-1.toml: currency:":           optionsFor(t, goodBoundary, strings.Replace(goodCity, "EUR", "EURO", 1)),
		"city-1.toml: boundary:":           optionsFor(t, `{"type": "Point", "coordinates": [0, 0]}`, goodCity),
		"city-1.toml: rules.offerSeconds:": optionsFor(t, goodBoundary, goodCity+"[rules]\nofferSeconds = 0"),
		"city-1.toml: rules.speed:":        optionsFor(t, goodBoundary, goodCity+"[rules]\nspeed = 1"),
		"city-2.toml: id:":                 optionsFor(t, goodBoundary, goodCity, goodCity),
		"city-2.toml: number:":             optionsFor(t, goodBoundary, goodCity, strings.Replace(goodCity, "'a'", "'b'", 1)),
	} {
		_ = wantRefusal(t, options, want)
		if _, err := os.Stat(options.Dir); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s the directory was made", want)
		}
	}
}

func TestATakenPortSuggestsAnother(t *testing.T) {
	listener, err := net.Listen("tcp", loopback(0))
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	options := optionsFor(t, goodBoundary, goodCity)
	options.Port = listener.Addr().(*net.TCPAddr).Port
	_ = wantRefusal(t, options, fmt.Sprintf("port %d is already in use", options.Port), "--port")
}

func TestADirectoryServesOneClusterAtATime(t *testing.T) {
	options := optionsFor(t, goodBoundary, goodCity)
	options.Prepare = func() error { return errors.New("prepared") }
	_, claim, err := claimDirectory(options.Dir)
	if err != nil {
		t.Fatal(err)
	}
	_ = wantRefusal(t, options, options.Dir+" is in use")
	_ = claim.Close()
	_ = wantRefusal(t, options, "prepared")
	_ = wantRefusal(t, options, "prepared") // a failed start lets go too
}

func TestAFailedStartQuotesTheProcess(t *testing.T) {
	options := optionsFor(t, goodBoundary, goodCity)
	for _, message := range []string{"the disk is full", "the file is damaged"} {
		write(t, filepath.Dir(options.Binary), "tiffin", `#!/bin/sh
case "$3" in *a-2.toml) echo 'time=now msg=routine'; echo '`+message+`' >&2; exit 1;; esac
exec sleep 600
`)
		_ = wantRefusal(t, options, "a-2 did not start: "+message+" (see ", "a-2.log")
	}
}

func TestClaimedPortsAreNotGivenTwice(t *testing.T) {
	// Enough that a random choice alone would almost surely repeat itself.
	given := map[string]bool{}
	for range 600 {
		address, claim, err := claimFreePort()
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = claim.Close() })
		port := claim.(net.PacketConn).LocalAddr().(*net.UDPAddr).Port
		if given[address] || port >= firstEphemeralPort() {
			t.Fatalf("%s was given twice, or is ephemeral", address)
		}
		given[address] = true
	}
}
