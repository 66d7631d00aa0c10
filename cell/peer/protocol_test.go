package peer

import (
	"context"
	"errors"
	"log/slog"
	"reflect"
	"slices"
	"sync"
	"testing"

	"tiffin/cell/wire"
	"tiffin/configs"
	"tiffin/raftfsm/audit"
	"tiffin/raftfsm/state"
)

// linkTo returns a link to a port on this host that answers with handlers.
func linkTo(t *testing.T, handlers Handlers) *Link {
	t.Helper()
	port, err := wire.Listen(t.Context(), wire.Options{
		Listen:      "127.0.0.1:0",
		Credentials: wire.NewCredentials(nil, "pune"),
		Log:         slog.New(slog.DiscardHandler),
	})
	if err != nil {
		t.Fatal(err)
	}
	var workers sync.WaitGroup
	Serve(t.Context(), port, &workers, handlers)
	t.Cleanup(func() {
		port.Close()
		workers.Wait()
	})
	return &Link{port: port, address: port.ListenAddr().String()}
}

func TestTheNamesOnTheWireNeverChange(t *testing.T) {
	if Outvoted != "odd" || NoMajority != "no_majority" {
		t.Errorf("the kinds of fork are %q and %q", Outvoted, NoMajority)
	}
	for _, name := range []string{"ReadIndex", "Positions", "Clock", "Past", "Testify", "Audit", "Digest", "Report"} {
		if _, found := reflect.TypeFor[*service]().MethodByName(name); !found || serviceName != "Peer" {
			t.Errorf("Peer.%s is not served", name)
		}
	}
	for message, fields := range map[reflect.Type][]string{
		reflect.TypeFor[Member]():         {"Member", "Voter"},
		reflect.TypeFor[History]():        {"Term", "HasHistory", "Leads", "Members"},
		reflect.TypeFor[LeaderCheck]():    {"LeaderGone", "LastIndex"},
		reflect.TypeFor[Audit]():          {"Node", "Pending", "Failure", "Report"},
		reflect.TypeFor[audit.Report]():   {"AppliedIndex", "Hash", "Orders", "LiveOrders", "Events", "Entries", "Violations", "Listed"},
		reflect.TypeFor[configs.Member](): {"ID", "Raft", "URL"},
		reflect.TypeFor[state.Digest]():   {"Index", "Sum"},
		reflect.TypeFor[Status](): {
			"Role", "Leader", "Term", "Applied", "SnapshotIndex", "Restores",
			"ClockSkew", "DiskStuck", "Fork", "LastForkAt", "CellVersion",
		},
		reflect.TypeFor[Report](): {
			"ID", "Release", "Status", "Members", "Catching", "HasBelonged", "LatestVersion", "StateCompared",
			"DiskFreeBytes", "DiskBytes", "StateBytes", "CertificateExpiresAt",
		},
	} {
		for _, name := range fields {
			if _, found := message.FieldByName(name); !found {
				t.Errorf("%s has no field %s", message, name)
			}
		}
	}
}

func TestACallerWhoGivesUpMidCallLeavesTheConnectionOpen(t *testing.T) {
	ctx, giveUp := context.WithCancel(t.Context())
	answer := make(chan struct{})
	link := linkTo(t, Handlers{
		ReadIndex: func(context.Context) (uint64, error) {
			giveUp()
			<-answer
			return 1, nil
		},
		History: func(context.Context) History { return History{Members: []Member{{Voter: true}}} },
	})
	defer close(answer)
	history, err := link.History(t.Context())
	if err != nil || !slices.Equal(history.Members, []Member{{Voter: true}}) {
		t.Fatalf("History gave %+v, %v", history, err)
	}
	shared := link.client
	if _, err := link.ReadIndex(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("ReadIndex gave %v", err)
	}
	if shared == nil || link.client != shared {
		t.Error("the connection was dropped, and with it the calls of all other readers")
	}
}
