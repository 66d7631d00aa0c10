package cell

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/s2"

	"tiffin/cell/backup/repository"
	"tiffin/cell/datadir"
	"tiffin/cell/repair"
	"tiffin/raftfsm"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/state"
)

// The street repeats itself, so that compression may break it up and a plain search would miss it.
const (
	street      = "Hidden Lane, off Hidden Lane, off Hidden Lane"
	laterStreet = "Somewhere Else Road"
	bankNumber  = "IN55 SECRET 0001"
)

// holds searches some bytes as they are, and as if a compressed record began at any of them.
func holds(content []byte, words string) bool {
	const longestRecord = 4096
	if bytes.Contains(content, []byte(words)) {
		return true
	}
	var decoded [longestRecord]byte
	for start := range content {
		if content[start] < 0x80 { // No order is short enough for its length to fit in one byte.
			continue
		}
		record := content[start:min(start+longestRecord, len(content))]
		if size, err := s2.DecodedLen(record); err != nil || size > longestRecord {
			continue
		}
		// What follows the record makes this fail, but only once all of the record has been decoded.
		clear(decoded[:])
		_, _ = s2.Decode(decoded[:], record)
		if bytes.Contains(decoded[:], []byte(words)) {
			return true
		}
	}
	return false
}

// filesWith names the files under a directory that hold some words.
func filesWith(t *testing.T, dir, words string) (names []string) {
	t.Helper()
	must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		var content []byte
		if err == nil && !entry.IsDir() {
			content, err = os.ReadFile(path)
		}
		if errors.Is(err, fs.ErrNotExist) { // The node may be running.
			return nil
		}
		if holds(bytes.TrimRight(content, "\x00"), words) {
			names = append(names, strings.TrimPrefix(path, dir+"/"))
		}
		return err
	}))
	return names
}

func wantNoTrace(t *testing.T, words string, members ...*member) {
	t.Helper()
	for _, m := range members {
		if names := filesWith(t, m.config.DataDir, words); len(names) > 0 {
			t.Errorf("%s has %q in %v", m.config.ID, words, names)
		}
	}
}

func (c *testCell) placeTo(text string) order.ID {
	c.t.Helper()
	request := placement(atHome)
	request.Command.(*command.Place).Cart.Address.Text = text
	id := c.submit(request).PlacedID
	c.awaitOrder(c.leader(), id, awaitsKitchen)
	return id
}

func (c *testCell) rejectAndSettle(id order.ID) {
	c.t.Helper()
	c.submit(raftfsm.Request{Actor: theKitchen, Command: &command.Act{ID: order.ChildID{Order: id, Seq: 1}, Action: order.Reject}})
	eventually(c.t, "the order is settled", func() bool { return orderOn(c.leader().Node, id).Settled() })
}

func (c *testCell) flushAll() {
	for _, m := range c.running() {
		c.catchUp(m)
		must(c.t, m.replica.Flush())
	}
}

// erase returns once the running nodes have finished an erasure.
func (c *testCell) erase(erasure command.Command) {
	c.t.Helper()
	c.submit(raftfsm.Request{Command: erasure})
	c.awaitErasures()
}

func (c *testCell) awaitErasures() {
	c.t.Helper()
	var last uint64
	c.leader().View(func(s *state.View) { last = s.LastErasure() })
	for _, m := range c.running() {
		eventually(c.t, m.config.ID+" has finished the erasure", func() bool { return m.Report().Erasures.Finished >= last })
	}
}

func TestAnErasureLeavesNothingInAnyNodesFiles(t *testing.T) {
	t.Parallel()
	c := startSteadyCell(t)
	c.openKitchen()
	id := c.placeTo(street)
	c.flushAll()
	c.rejectAndSettle(id)
	c.flushAll()
	leader, follower, absent := c.members[0], c.members[1], c.members[2]
	c.stop(absent)
	oldState, err := os.ReadFile(filepath.Join(absent.config.DataDir, datadir.StateFile))
	must(t, err)
	for _, name := range []string{datadir.DamagedFile, datadir.ForkedFile, "before-1/state.db", datadir.CheckDir + "/state.db"} {
		path := filepath.Join(absent.config.DataDir, name)
		must(t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, oldState, 0o600)))
	}
	if names := filesWith(t, absent.config.DataDir, street); len(names) != 6 {
		t.Fatalf("before the erasure, the street is only in %v", names)
	}

	c.erase(&command.Erase{CustomerID: theCustomer.ID})
	wantNoTrace(t, street, leader, follower)
	healths := leader.AwaitErasure(1, time.Minute)
	if healths[1].Report.Erasures.Finished != 1 || healths[2].Failure == "" {
		t.Errorf("with one node down, the members are %+v", healths)
	}

	// The others have dropped the log that it needs, so it is refilled.
	c.start(absent)
	c.awaitErasures()
	wantNoTrace(t, street, absent)

	// A bank account is erased in the same way, and this time nobody needs a refill.
	kitchenAccount := &command.PutBankAccount{Party: theKitchen, Account: state.BankAccount{Holder: "Dosa House", Number: bankNumber}}
	c.submit(raftfsm.Request{Command: kitchenAccount})
	c.flushAll()
	c.erase(&command.EraseBankAccounts{Party: theKitchen})
	wantNoTrace(t, bankNumber, c.members...)
	if follower.replica.Restores() != 0 || absent.replica.Restores() != 1 {
		t.Errorf("the followers were refilled %d and %d times", follower.replica.Restores(), absent.replica.Restores())
	}

	// A file that is kept after the erasure has nothing of it, and so outlasts a restart.
	c.crash(follower)
	keptLater := filepath.Join(follower.config.DataDir, datadir.DamagedFile)
	must(t, os.WriteFile(keptLater, nil, 0o600))
	c.start(follower)
	c.addCouriers(1)
	c.checkReplicas()
	if _, err := os.Stat(keptLater); err != nil || follower.Report().Erasures.Finished != 2 {
		t.Errorf("after a restart, the node reports %+v, and the file that was kept gives %v", follower.Report().Erasures, err)
	}
}

func TestAPeersFileIsWipedAsItArrives(t *testing.T) {
	t.Parallel()
	c := startCell(t, 1)
	c.openKitchen()
	c.rejectAndSettle(c.placeTo(street))
	c.flushAll()
	sender := c.members[0]
	// A copy that is open keeps the sender from wiping its own file.
	release := make(chan struct{})
	defer close(release)
	isOpen := make(chan struct{})
	go func() {
		_ = sender.replica.Dump(func(raftfsm.Contents) error {
			close(isOpen)
			<-release
			return errors.New("given up")
		}, nil)
	}()
	receive(t, "the copy to open", isOpen)
	c.submit(raftfsm.Request{Command: &command.Erase{CustomerID: theCustomer.ID}})
	eventually(t, "it waits for the copy", func() bool { return strings.Contains(sender.Report().Erasures.WaitingFor, "still reading") })
	var sent bytes.Buffer
	must(t, sender.replica.Export(&sent))
	if !holds(sent.Bytes(), street) {
		t.Fatal("there is nothing to wipe")
	}

	dir := t.TempDir()
	receiver, err := raftfsm.Open(raftfsm.Options{Path: filepath.Join(dir, datadir.StateFile)})
	must(t, err)
	must(t, errors.Join(receiver.Restore(io.NopCloser(&sent)), receiver.Close()))
	if names := filesWith(t, dir, street); len(names) > 0 {
		t.Errorf("the street has arrived in %v", names)
	}
}

func TestNoRestoreBringsAnErasedCustomerBack(t *testing.T) {
	t.Parallel()
	storeDir := t.TempDir()
	c := startCell(t, 1, withStore(t, func() string { return storeDir }))
	c.openKitchen()
	only := c.members[0]
	c.awaitBackup(only)
	erased := c.placeTo(street)
	var whileUnderWay logtime.Time
	only.View(func(s *state.View) { whileUnderWay = s.Now() })
	file := only.backUp(t)
	eventually(t, "time has moved on", func() bool { return only.Now() > whileUnderWay })
	c.rejectAndSettle(erased)
	c.erase(&command.Erase{CustomerID: theCustomer.ID})
	later := c.placeTo(laterStreet)
	laterFile := only.backUp(t)
	c.awaitBackup(only)
	var history string
	only.View(func(s *state.View) { history = s.Origin() })
	c.stop(only)

	fromStore := func(at logtime.Time) func() (*repair.NewCell, error) {
		return func() (*repair.NewCell, error) {
			return repair.RestoreFromStore(t.Context(), only.config, repository.Target{At: at, History: history}, silently)
		}
	}
	fromFile := func() (*repair.NewCell, error) {
		return repair.Restore(t.Context(), only.config, bytes.NewReader(file), silently)
	}
	for i, restore := range []func() (*repair.NewCell, error){fromStore(0), fromStore(whileUnderWay), fromFile} {
		isLatest := i == 0
		only.config.DataDir = t.TempDir()
		made, err := restore()
		must(t, err)
		wantNoTrace(t, street, only)
		c.start(only)
		c.catchUp(only)
		if !orderOn(only.Node, erased).AddressErased || (made.ErasuresRepeated == 0) != isLatest {
			t.Errorf("restore %d made %+v, with the order %+v", i, made, orderOn(only.Node, erased))
		}
		if isLatest && orderOn(only.Node, later).Quote.Address.Text != laterStreet {
			t.Error("an order that was placed after the erasure has lost its address")
		}
		c.awaitErasures()
		c.stop(only)
	}

	notes, err := filepath.Glob(filepath.Join(storeDir, "*", "notes", "erasures", "*"))
	must(t, err)
	must(t, os.WriteFile(slices.Min(notes), []byte("spoilt"), 0o600))
	only.config.DataDir = t.TempDir()
	_, err = repair.Restore(t.Context(), only.config, bytes.NewReader(laterFile), silently)
	if err != nil {
		t.Errorf("a state from after the erasure needs no note of it, but Restore = %v", err)
	}
	only.config.DataDir = t.TempDir()
	_, err = fromFile()
	if !errors.Is(err, repair.ErrErasuresUnknown) || len(filesIn(t, only.config.DataDir)) > 0 {
		t.Errorf("with a note that cannot be read, Restore = %v", err)
	}
	_, err = repair.Drill(t.Context(), only.config, repository.Target{History: history}, silently)
	if !strings.Contains(fmt.Sprint(err), "the store has faults") {
		t.Errorf("with a note that cannot be read, Drill = %v", err)
	}
	must(t, os.RemoveAll(filepath.Dir(notes[0])))
	_, err = fromStore(whileUnderWay)()
	if !errors.Is(err, repair.ErrErasuresUnknown) || !strings.Contains(err.Error(), "is missing") {
		t.Errorf("with the notes deleted, RestoreFromStore = %v", err)
	}

	must(t, os.RemoveAll(storeDir))
	made, err := fromFile()
	if err != nil || !strings.Contains(strings.Join(made.Warnings, ""), "erase again") {
		t.Errorf("with an empty store, Restore = %+v, %v", made, err)
	}
}

func TestNoCheckOfTheBackupRestoresAStateFromBeforeAnErasure(t *testing.T) {
	t.Parallel()
	c := startCell(t, 1, withSharedStore(t))
	only := c.members[0]
	eventually(t, "the first state is checked", func() bool { return !only.Backup().CheckedAt.IsZero() })

	// The test holds the place of a check that is under way.
	must(t, only.shipper.BetweenChecks(t.Context(), func() error {
		c.submit(raftfsm.Request{Command: &command.Erase{CustomerID: theCustomer.ID}})
		eventually(t, "it waits for the check", func() bool { return strings.Contains(only.Report().Erasures.WaitingFor, "a check") })
		return nil
	}))
	c.awaitErasures()

	var erasedAt uint64
	only.View(func(s *state.View) { erasedAt = s.LastErasureEntry() })
	store, err := repository.Open(only.config)
	must(t, err)
	defer store.Close()
	history := only.Backup().History
	must(t, store.PutCheck(t.Context(), history, repository.Check{})) // This makes a check due.
	must(t, only.shipper.Upkeep(t.Context()))
	var check repository.Check
	eventually(t, "there is a new check", func() bool {
		check, err = store.LastCheck(t.Context(), history)
		return err == nil && check.State != 0
	})
	if check.State < erasedAt || check.Failure != "" {
		t.Errorf("after the erasure at %d, the check was %+v", erasedAt, check)
	}
}

func TestAnErasureDropsNoLogThatTheStoreLacks(t *testing.T) {
	t.Parallel()
	c := startCell(t, 1, withSharedStore(t))
	only := c.members[0]
	c.awaitBackup(only)
	c.stop(only)
	storeDir := only.config.Backup.Directory
	must(t, errors.Join(os.Rename(storeDir, storeDir+".away"), os.WriteFile(storeDir, nil, 0o600)))
	c.start(only)
	c.addCouriers(1)
	unshipped := only.Status().Applied
	c.submit(raftfsm.Request{Command: &command.Erase{CustomerID: theCustomer.ID}})
	eventually(t, "it blames the store", func() bool {
		report := only.Report().Erasures
		return report.IsFailing && strings.Contains(report.WaitingFor, "keeps its log")
	})
	if first, _ := only.raft.Logs.FirstIndex(); first > unshipped {
		t.Errorf("the log begins at %d, and the store lacks %d", first, unshipped)
	}

	must(t, errors.Join(os.Remove(storeDir), os.Rename(storeDir+".away", storeDir)))
	c.awaitErasures()
	c.loseAllDisks()
	c.restoreLatest(only)
}

func TestARecoveryKeepsOldFilesThatHaveNothingErased(t *testing.T) {
	t.Parallel()
	c := startCell(t, 1)
	c.erase(&command.Erase{CustomerID: theCustomer.ID})
	only := c.members[0]
	c.stop(only)
	made, err := repair.Recover(only.config, silently, func(repair.Survivor) error { return nil })
	must(t, err)
	c.start(only)
	c.awaitErasures()
	if _, err := os.Stat(made.OldFiles); err != nil {
		t.Error(err)
	}
}
