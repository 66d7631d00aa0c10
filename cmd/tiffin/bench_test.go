package main

import (
	"testing"

	"github.com/go-json-experiment/json"

	"tiffin/cmd/internal/lab/bench"
)

// This only shows that each workload runs. The measurements are too short to mean anything.
func TestEveryWorkloadOfABenchGetsCorrectReplies(t *testing.T) {
	t.Parallel()
	s := newSite(t, freeHost(t))
	noLimits := map[string]any{"requests_per_second": 0, "staff_requests_per_second": 0, "address_requests_per_second": 0}
	s.edit("router/router.toml", map[string]any{"limits": noLimits})
	s.reload("router")
	s.start("blr-1")
	s.await("1 of 1", "status")
	printed := launch(t, "bench", "--json", "--rounds", "1", "--duration", "300ms", "--hold", "500ms",
		"--rate", "10", "--restaurants", "10", "--couriers", "100", "--streams", "20",
		"--attach", "https://"+s.router, "--config", s.config("blr-1")).finish()
	var report bench.Report
	must(t, json.Unmarshal([]byte(printed), &report))
	const onlyByName = 4 // those which start cells of their own
	if len(report.Results) != len(bench.Names())-onlyByName {
		t.Errorf("there are %d results", len(report.Results))
	}
	for _, result := range report.Results {
		if result.Wrong > 0 || result.Correct == 0 && result.Workload == "lifecycles" {
			t.Errorf("%+v", result)
		}
	}
}
