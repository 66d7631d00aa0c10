package main

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"tiffin/raftfsm/logtime"
)

func TestAMomentIsReadAsPeopleTypeItButNeverGuessed(t *testing.T) {
	t.Parallel()
	want := logtime.Of(time.Date(2030, 1, 31, 14, 0, 0, 0, time.UTC))
	for _, text := range []string{
		"2030-01-31T14:00:00Z", "2030-01-31t14:00:00.000z", "2030-01-31T19:30:00+05:30", "2030-01-31T19:30+05:30",
		"2030-01-31 19:30:00 +0530", " 2030-01-31 19:30 +05:30 ", "2030-01-31 14:00:00 UTC", "2030-01-31 09:00:00-05", want.String(),
	} {
		if got, err := parseMoment(text); err != nil || got != want {
			t.Errorf("%q is %s (%v)", text, got, err)
		}
	}
	for _, text := range []string{"2030-01-31T14:00:00", "2030-01-31", "31/01/2030 14:00Z", "2030-01-31 19:30 IST", "yesterday"} {
		if got, err := parseMoment(text); err == nil {
			t.Errorf("%q was taken for %s", text, got)
		}
	}
}

func TestACityThatInitMadeIsRestoredFromItsStoreAndNeverFoundedAgain(t *testing.T) {
	t.Parallel()
	s := newSite(t, freeHost(t))
	restore := []string{"restore", "--config", s.config("blr-1")}
	s.exits(1, "no backup of this city", append(restore, "--latest")...)
	s.start("blr-1")
	openShop(t, s.tiffin)
	s.paidOrder()
	between := time.Now().Format(time.RFC3339Nano)
	s.await("It restored 1 orders", append(restore, "--latest", "--drill")...)
	s.paidOrder()
	s.await("It restored 2 orders", append(restore, "--latest", "--drill")...)
	s.exits(1, "stop the node first", append(restore, "--latest")...)
	s.kill("blr-1")
	must(t, os.RemoveAll(s.path("data/blr-1")))

	s.exits(1, "blr has existed", "cell", "--config", s.config("blr-1"))
	s.exits(1, "has not come yet", append(restore, "--at", "2070-01-01T00:00:00Z")...)
	s.exits(0, "It restored 1 orders", append(restore, "--at", between, "--drill")...)
	s.exits(0, "with 2 orders", append(restore, "--latest")...)

	pieces, err := filepath.Glob(s.path("data/backups/blr/log/*/*/*.age"))
	must(t, err)
	must(t, os.Truncate(pieces[0], 100))
	s.exits(1, "A restore can go as far as", append(restore, "--at", between, "--drill")...)
}
