package cell

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"tiffin/cell/internal/powercut"
)

const watchedProcess = "TIFFIN_TEST_WATCHES_SYNCS"

// SIGKILL leaves the page cache, and so proves nothing about fsync. Here every node loses, at one
// instant and amid writes, all that it had not synced.
func TestEveryAcknowledgedWriteSurvivesAPowerCut(t *testing.T) {
	// Watching cannot be undone, so it gets a process of its own.
	if os.Getenv(watchedProcess) == "" {
		t.Parallel()
		again := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$", "-test.timeout=5m")
		again.Env = append(os.Environ(), watchedProcess+"=1")
		if output, err := again.CombinedOutput(); err != nil {
			t.Fatalf("%v:\n%s", err, output)
		}
		return
	}
	disk, err := powercut.Watch()
	must(t, err)
	random := rand.New(rand.NewPCG(1, 0))
	for _, size := range []int{1, 3} {
		c := newCell(t, size, withEagerSnapshots)
		for _, m := range c.members {
			m.config.DataDir = filepath.Join(m.config.DataDir, "new") // so that its own name needs syncing too
		}
		c.start(c.members...)
		for round := range 8 {
			if size > 1 && round%3 == 2 {
				c.start(c.leaveBehind()) // and the cut may come while it takes a snapshot in
			}
			c.writeUntilCut(disk, 1+random.IntN(150))
			c.crash(c.members...)
			for _, m := range c.members {
				must(t, disk.Revert(filepath.Dir(m.config.DataDir)))
			}
			disk.Restore()
			c.start(c.members...)
			c.checkReplicas()
		}
	}
}

// writeUntilCut counts a write as acknowledged only if that was so before the cut.
func (c *testCell) writeUntilCut(disk *powercut.Disk, writes int) {
	var mu sync.Mutex
	var writers sync.WaitGroup
	leader := c.leader().Node
	before := len(c.couriers)
	for writer := range 4 {
		writers.Go(func() {
			for n, cut := 0, false; !cut; n++ {
				id := fmt.Sprint("pune.writer-", before, "-", writer, "-", n)
				_, err := leader.Submit(c.t.Context(), putCourier(id))
				mu.Lock()
				if err == nil && writes > 0 {
					c.couriers = append(c.couriers, id)
				}
				writes--
				if writes == 0 {
					disk.Cut()
				}
				cut = writes <= 0
				mu.Unlock()
			}
		})
	}
	writers.Wait()
}
