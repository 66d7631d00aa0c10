package nemesis

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"tiffin/cell/faults"
	"tiffin/cmd/internal/chaos/workload"
	"tiffin/httpd/api"
)

const stateFile = "state.db"

func (e *episode) fillDisk() (string, error) {
	node, words := e.anyNode(), syscall.ENOSPC.Error()
	e.mayDie[node] = []string{words}
	if err := e.set(node, func(s *faults.Settings) { s.Disk = faults.DiskFull }); err != nil {
		return node, err
	}
	return e.awaitDeath(words, node)
}

func (e *episode) stickDisk() (string, error) {
	if err := e.set(e.leader, func(s *faults.Settings) { s.Disk = faults.DiskStuck }); err != nil {
		return e.leader, err
	}
	return e.leader, e.awaitStatus(e.leader, "has stepped aside", func(status api.NodeStatus) bool { return status.DiskStuck })
}

// damageState kills a node, spoils its file, and starts it until it has set the file aside.
func (e *episode) damageState() (string, error) {
	node, err := e.kill(e.anyNode())
	file := filepath.Join(e.dataDirs[node], stateFile)
	var sound []byte
	if err == nil {
		sound, err = os.ReadFile(file)
	}
	if err != nil {
		return node, err
	}
	// The first leaves every record readable, and only a checksum can tell.
	how, spoilt := "one letter changed", bytes.ReplaceAll(sound, []byte(workload.DishName), []byte("K"+workload.DishName[1:]))
	if keep := 2 * os.Getpagesize(); e.IntN(2) == 0 {
		how, spoilt = "all but its header lost", slices.Concat(sound[:keep], make([]byte, e.IntN(len(sound)-keep)))
	}
	target, aside := node+", "+how, file+".damaged"
	if err := os.RemoveAll(aside); err != nil {
		return target, err
	}
	if err := os.WriteFile(file, spoilt, 0o600); err != nil {
		return target, err
	}
	e.mayDie[node] = append(e.mayDie[node], "is damaged")
	if err := e.revive(node); err != nil {
		return target, err
	}
	return target, await(node+" has noticed the damage", func() bool {
		_, err := os.Stat(aside)
		return err == nil
	})
}

// remove kills a node, and deletes one of its files or, with "", all.
func (e *episode) remove(name string) (string, error) {
	node, err := e.kill(e.anyNode())
	if err != nil {
		return node, err
	}
	path := filepath.Join(e.dataDirs[node], name)
	if _, err := os.Stat(path); err != nil {
		return node, err
	}
	return node, os.RemoveAll(path)
}
