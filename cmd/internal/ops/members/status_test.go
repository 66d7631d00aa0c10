package members

import (
	"slices"
	"strings"
	"testing"

	"tiffin/httpd/api"
)

func TestStatusTellsOfAnUpgradeAndOfReplicasThatDiffer(t *testing.T) {
	node := func(id string, latest int, fork string) api.Node {
		return api.Node{ID: id, Role: "follower", LatestCellVersion: latest, Forks: api.Forks{Fork: fork}}
	}
	status := &Status{Cities: []CityStatus{
		{Cell: api.Cell{City: "blr", Leader: "b1", CellVersion: 1, Members: []api.Node{node("b1", 1, ""), node("b2", 2, ""), node("b3", 2, "")}}},
		{Cell: api.Cell{City: "del", Leader: "d1", CellVersion: 2, Members: []api.Node{node("d1", 2, "no_majority")}}},
		{Cell: api.Cell{City: "lis", Leader: "l1", CellVersion: 2, Members: []api.Node{node("l1", 2, "")}}},
	}}
	status.Cities[0].Members[0].ProviderError = "the provider answered 400"
	var printed strings.Builder
	if err := status.Print(&printed); err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]bool{
		"blr: 2 of its 3 nodes have been upgraded": true,
		"del: d1 differs from a peer":              true,
		"blr: the payment provider rejects b1's":   true,
		"the provider answered 400":                true,
		"lis:":                                     false,
	} {
		if strings.Contains(printed.String(), text) != want {
			t.Errorf("%q should be there: %t, in\n%s", text, want, &printed)
		}
	}
	if cities := status.WithoutMajority(); !slices.Equal(cities, []string{"del"}) {
		t.Errorf("got %v", cities)
	}
}

func TestStatusTellsANewCellFromOneThatHasLostItsLeader(t *testing.T) {
	for applied, isNew := range map[uint64]bool{0: true, 40: false} {
		city := CityStatus{Cell: api.Cell{City: "blr", CellVersion: 1, Members: []api.Node{
			{ID: "b1", Role: "joining", LatestCellVersion: 2, AppliedIndex: applied},
			{ID: "b2", Role: "down", Failure: "refused"},
			{ID: "b3", Role: "down", Failure: "refused"},
		}}}
		notes := strings.Join(city.notes(), "\n")
		for text, want := range map[string]bool{
			"a new cell waits for all its nodes before its first election": isNew,
			"upgraded":    !isNew,
			"catching up": !isNew,
			"b2 is down":  true,
		} {
			if strings.Contains(notes, text) != want {
				t.Errorf("with %d entries applied, %q should be there: %t, in\n%s", applied, text, want, notes)
			}
		}
	}
}
