package main

import (
	"maps"
	"os"
	"path/filepath"
	"testing"

	"github.com/go-json-experiment/json"
)

func replayVillage(t *testing.T, flags ...string) (files map[string]string) {
	t.Helper()
	out := t.TempDir()
	printed := launch(t, append([]string{"replay", "../internal/lab/replay/testdata/village", "--out", out, "--json"}, flags...)...).finish()
	var report map[string]any
	must(t, json.Unmarshal([]byte(printed), &report))
	if minutes, _ := report["clickToDoorMinutes"].(float64); report["orders"] != 5.0 || report["delivered"] != 4.0 || minutes <= 0 {
		t.Errorf("with %v it reports %s", flags, printed)
	}
	entries, err := os.ReadDir(out)
	must(t, err)
	files = map[string]string{}
	for _, entry := range entries {
		text, err := os.ReadFile(filepath.Join(out, entry.Name()))
		must(t, err)
		files[entry.Name()] = string(text)
	}
	return files
}

func TestAReplayGivesTheSameFilesThroughACellAndFast(t *testing.T) {
	t.Parallel()
	if full, fast := replayVillage(t), replayVillage(t, "--fast"); len(full) != 4 || !maps.Equal(full, fast) {
		t.Errorf("through a cell:\n%v\nfast:\n%v", full, fast)
	}
}
