package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/go-json-experiment/json"

	"tiffin/cmd/internal/lab/chaos"
	"tiffin/cmd/internal/ops/verify"
	"tiffin/raftfsm/order"
)

func TestAChaosRunPassesAndLeavesOnlyItsPage(t *testing.T) {
	t.Parallel()
	here, err := os.Getwd()
	must(t, err)
	out, err := filepath.Rel(here, t.TempDir()) // relative, as the default is
	must(t, err)
	var report chaos.Report
	printed := launch(t, "chaos", "--duration=3s", "--seed=1", "--rate=3", "--faults=crash-after-flush", "--out", out, "--json").finish()
	must(t, json.Unmarshal([]byte(printed), &report))
	page, err := os.ReadFile(report.Page)
	must(t, err)
	left, _ := filepath.Glob(filepath.Join(out, "*", "*"))
	if !report.Passed || report.Faults["crash-after-flush"] == 0 || !bytes.Contains(page, []byte("crash-after-flush")) || len(left) != 1 {
		t.Errorf("it left %v, and said %s", left, printed)
	}
}

func runVerify(t *testing.T, args ...string) (report verify.Report) {
	t.Helper()
	printed, err := exec.Command("tiffin", append([]string{"verify", "--json"}, args...)...).Output()
	if decodeErr := json.Unmarshal(printed, &report); decodeErr != nil || report.Sound != (err == nil) {
		t.Fatalf("it ended with %v, and said %s", err, printed)
	}
	return report
}

func TestVerifyReadsALiveCityAndAStoppedNode(t *testing.T) {
	t.Parallel()
	ctx, cell := testContext(t), startCell(t)
	_, err := orderDosa(ctx, cell.Client(), "lunch")
	must(t, err)
	info := cell.Info()
	live := []string{"--url", info.Router, "--city=blr", "--token", cell.Client().As(order.Operator, "olu").Token()}
	// With so short a log, a follower may be sent a later state instead of the checkpoint.
	eventually(t, func() error {
		report := runVerify(t, live...)
		return unless(report.Sound && report.Orders == 1 && len(report.Replicas) == 3, "the live city is not sound")
	})

	node := info.Nodes[0]
	dataDir := filepath.Join(filepath.Dir(node.Config), "..", "data", node.ID)
	if report := runVerify(t, dataDir); report.Sound || !strings.Contains(report.Problems[0].Detail, "in use") {
		t.Errorf("with the node running: %+v", report)
	}
	must(t, cell.Signal(node.ID, syscall.SIGTERM))
	if report := runVerify(t, live...); report.Sound || report.Orders != 1 || !strings.Contains(report.Problems[0].Detail, node.ID) {
		t.Errorf("with a node down: %+v", report)
	}
	if report := runVerify(t, dataDir); !report.Sound || report.Orders != 1 || report.LogEntries == 0 {
		t.Errorf("stopped: %+v", report)
	}

	state := filepath.Join(dataDir, "state.db")
	sound, err := os.ReadFile(state)
	must(t, err)
	must(t, os.WriteFile(state, bytes.ReplaceAll(sound, []byte("Masala"), []byte("Marsal")), 0o600))
	if report := runVerify(t, state); report.Sound || !strings.Contains(report.Problems[0].Detail, "damaged") {
		t.Errorf("damaged: %+v", report)
	}
}

func TestChaosSaysWhyItCannotUpgradeFromAFile(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	files := []struct {
		name, script, want string
	}{
		{"missing", "", "cannot be run: no such file"},
		{"silent", "exit 0", "is not a build of tiffin"},
		{"failing", "exit 3", "is not a build of tiffin"},
		{"later", `echo '{"storageFormat": 1000}'`, "is a later release"},
	}
	for _, file := range files {
		path := filepath.Join(dir, file.name)
		if file.script != "" {
			// Another test's fork could inherit a file that this process wrote, which could then not be run.
			runIn(t, dir, "sh", "-c", `printf '#!/bin/sh\n%s\n' "$1" > "$0" && chmod +x "$0"`, path, file.script)
		}
		printed, err := exec.Command("tiffin", "chaos", "--upgrade-from", path, "--out", dir).CombinedOutput()
		if err == nil || !strings.Contains(string(printed), "--upgrade-from: "+path+" "+file.want) {
			t.Errorf("%s: it ended with %v, and said %s", file.name, err, printed)
		}
	}
}
