package chaos

import (
	"cmp"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
)

var plant = flag.Bool("plant", false, "build each planted bug, and see a chaos run catch it")

// A planted bug exists only here, as edits that the go command lays over the source for one build.
type plantedBug struct {
	name     string
	edits    []edit
	faults   string
	caughtBy string
	saying   string // optional: a pattern that the violation matches, for a check that can fail in many ways
}

type edit struct{ file, from, to string }

// overlay writes the edited files, and returns the path of a file for go build -overlay.
// It fails if the code has moved away from a bug, which would otherwise go unnoticed until it is planted.
func (b plantedBug) overlay(t *testing.T) (path string) {
	dir := t.TempDir()
	replace := map[string]string{}
	for _, e := range b.edits {
		source, err := filepath.Abs(filepath.Join("../../../..", e.file))
		must(t, err)
		// A second edit of a file builds on the first.
		text, err := os.ReadFile(cmp.Or(replace[source], source))
		must(t, err)
		if places := strings.Count(string(text), e.from); places != 1 {
			t.Fatalf("%s has %q in %d places", e.file, e.from, places)
		}
		replace[source] = filepath.Join(dir, filepath.Base(source))
		must(t, os.WriteFile(replace[source], []byte(strings.Replace(string(text), e.from, e.to, 1)), 0o600))
	}
	text, err := json.Marshal(map[string]any{"Replace": replace})
	must(t, err)
	path = filepath.Join(dir, "overlay.json")
	must(t, os.WriteFile(path, text, 0o600))
	return path
}

// violationIn is the first finding that shows the bug, or "".
func (b plantedBug) violationIn(report Report) string {
	for _, result := range report.Checks {
		for _, violation := range result.Listed {
			if result.Name == b.caughtBy && regexp.MustCompile(b.saying).MatchString(violation) {
				return violation
			}
		}
	}
	return ""
}

func TestPlantedBugs(t *testing.T) { testPlanted(t, plantedBugs, "20s") }

func TestPlantedBugsInMoney(t *testing.T) { testPlanted(t, plantedMoneyBugs, "10s") }

func testPlanted(t *testing.T, bugs []plantedBug, duration string) {
	for _, bug := range bugs {
		t.Run(bug.name, func(t *testing.T) {
			overlay := bug.overlay(t)
			if !*plant {
				return
			}
			binary := filepath.Join(t.TempDir(), "tiffin")
			output, err := exec.Command("go", "build", "-overlay", overlay, "-o", binary, "tiffin/cmd/tiffin").CombinedOutput()
			if err != nil {
				t.Fatalf("%v:\n%s", err, output)
			}

			run := exec.Command(binary, "chaos", "--seed=1", "--duration", duration, "--faults", bug.faults, "--out", t.TempDir(), "--json")
			output, err = run.Output()
			var report Report
			must(t, json.Unmarshal(output, &report))
			violation := bug.violationIn(report)
			if err == nil || violation == "" {
				t.Fatalf("%s did not catch it, and the run ended with %v:\n%s", bug.caughtBy, err, output)
			}
			t.Logf("%s: %s", bug.caughtBy, violation)
		})
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
