package nemesis

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"tiffin/cell/faults"
	"tiffin/cmd/internal/lab/chaos/workload"
	"tiffin/httpd/api"
)

const stateFile = "state.db"

func (e *episode) fillDisk() (string, error) {
	node := e.anyNode()
	message := syscall.ENOSPC.Error()
	e.expectedExits[node] = []string{message}
	if err := e.set(node, func(s *faults.Settings) { s.Disk = faults.DiskFull }); err != nil {
		return node, err
	}
	return e.awaitDeath(message, node)
}

func (e *episode) hangDisk() (string, error) {
	if err := e.set(e.leader, func(s *faults.Settings) { s.Disk = faults.DiskStuck }); err != nil {
		return e.leader, err
	}
	return e.leader, e.awaitStatus(e.leader, "has stepped aside", func(status api.NodeStatus) bool {
		return status.DiskStuck
	})
}

// damageState kills a node, corrupts its state file, and restarts it until it has set the file aside.
func (e *episode) damageState() (string, error) {
	node, err := e.kill(e.anyNode())
	if err != nil {
		return node, err
	}
	file := filepath.Join(e.dataDirs[node], stateFile)
	original, err := os.ReadFile(file)
	if err != nil {
		return node, err
	}
	how, damaged := e.damage(original)
	target := node + ", " + how
	aside := file + ".damaged"
	if err := os.RemoveAll(aside); err != nil {
		return target, err
	}
	if err := os.WriteFile(file, damaged, 0o600); err != nil {
		return target, err
	}
	e.expectedExits[node] = append(e.expectedExits[node], "is damaged")
	if err := e.ensureRunning(node); err != nil {
		return target, err
	}
	return target, await(node+" has noticed the damage", func() bool {
		_, err := os.Stat(aside)
		return err == nil
	})
}

// damage returns a corrupted copy of a state file, and says how it was corrupted.
func (e *episode) damage(original []byte) (how string, damaged []byte) {
	if e.IntN(2) == 0 {
		header := original[:2*os.Getpagesize()]
		zeros := make([]byte, e.IntN(len(original)-len(header)))
		return "all but its header lost", slices.Concat(header, zeros)
	}
	// This leaves every record readable, so only a checksum can find it.
	misspelt := "K" + workload.DishName[1:]
	return "one letter changed", bytes.ReplaceAll(original, []byte(workload.DishName), []byte(misspelt))
}

// remove kills a node, and deletes one of its files or, if name is empty, all of them.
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
