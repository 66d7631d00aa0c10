package snapshots

import (
	"strings"
	"testing"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/raft"

	"tiffin/cell/internal/citytest"
)

func openStore(t *testing.T) *Store {
	t.Helper()
	store, err := Open(t.TempDir(), hclog.NewNullLogger())
	citytest.Must(t, err)
	return store
}

func begin(t *testing.T, store *Store, index, term uint64) raft.SnapshotSink {
	t.Helper()
	_, network := raft.NewInmemTransport("")
	sink, err := store.Create(raft.SnapshotVersionMax, index, term, raft.Configuration{}, 1, network)
	citytest.Must(t, err)
	return sink
}

func TestASnapshotThatHasBeenOvertakenIsNotStored(t *testing.T) {
	store := openStore(t)
	overtaken := begin(t, store, 5, 2)
	citytest.Must(t, begin(t, store, 9, 2).Close())
	if err := overtaken.Close(); err == nil || !strings.Contains(err.Error(), "overtaken") {
		t.Errorf("Close gave %v", err)
	}
}

func TestAStaleLogIsCutBackToTheSnapshot(t *testing.T) {
	store, logs := openStore(t), raft.NewInmemStore()
	citytest.Must(t, logs.StoreLogs([]*raft.Log{{Index: 1, Term: 1}, {Index: 2, Term: 1}}))
	citytest.Must(t, begin(t, store, 9, 2).Close())
	citytest.Must(t, store.AlignLog(logs))
	first, _ := logs.FirstIndex()
	last, _ := logs.LastIndex()
	if first != 9 || last != 9 {
		t.Errorf("the log has the entries %d to %d, want only 9", first, last)
	}
}
