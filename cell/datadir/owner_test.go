package datadir

import (
	"path/filepath"
	"strings"
	"testing"

	raftboltdb "github.com/hashicorp/raft-boltdb/v2"

	"tiffin/configs"
)

func TestALogIsClaimedForOneCityAndOneMember(t *testing.T) {
	logs, err := raftboltdb.NewBoltStore(filepath.Join(t.TempDir(), LogFile))
	if err != nil {
		t.Fatal(err)
	}
	defer logs.Close()
	owner := configs.Node{ID: "n1", City: configs.City{ID: "pune", Number: 7, Currency: "INR"}}
	for range 2 {
		if err := Claim(logs, owner); err != nil {
			t.Fatal(err)
		}
	}
	otherCity, otherMember := owner, owner
	otherCity.City.Number = 8
	otherMember.ID = "n2"
	for phrase, config := range map[string]configs.Node{"pune (number 7, INR)": otherCity, "the member n1": otherMember} {
		if err := Claim(logs, config); err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("Claim gave %v, want %q in it", err, phrase)
		}
	}
}
