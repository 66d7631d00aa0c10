package attention

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile("../../" + path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// alertRules returns the text of each rule, which starts with its name.
func alertRules(t *testing.T) []string {
	return strings.Split(read(t, "configs/prometheus/alerts.yml"), "- alert: ")[1:]
}

func TestEveryCodeHasARuleAndARowInTheRunbook(t *testing.T) {
	rules, runbook := alertRules(t), read(t, "docs/runbook.md")
	for _, kind := range Kinds {
		metric := "city:concern:max"
		if slices.Contains(RouterKinds, kind) {
			metric = "tiffin_router_concern"
		}
		selector := metric + `{code="` + kind.Code + `"}`
		if kind == cellClockWrong {
			selector = "tiffin_cell_time_seconds"
		}
		i := slices.IndexFunc(rules, func(rule string) bool { return strings.Contains(rule, selector) })
		if i < 0 {
			t.Errorf("no alert reads %s", selector)
		} else if !strings.Contains(rules[i], "runbook: "+kind.Runbook+"\n") {
			t.Errorf("the alert for %s does not send its reader to %s", kind.Code, kind.Runbook)
		}
		if !strings.Contains(runbook, "`"+kind.Code+"`") {
			t.Errorf("the runbook lacks %s", kind.Code)
		}
	}
}

func TestEveryRuleReadsKnownCodesAndIsTestedBothWays(t *testing.T) {
	tests := read(t, "configs/prometheus/alerts_test.yml")
	for _, rule := range alertRules(t) {
		name, _, _ := strings.Cut(rule, "\n")
		for _, match := range regexp.MustCompile(`code="(.*?)"`).FindAllStringSubmatch(rule, -1) {
			if !slices.ContainsFunc(Kinds, func(kind *Kind) bool { return kind.Code == match[1] }) {
				t.Errorf("%s reads the code %s, which does not exist", name, match[1])
			}
		}
		if !regexp.MustCompile(`alertname: ` + name + `\s+eval_time: \w+\s+exp_alerts:\s+- `).MatchString(tests) {
			t.Errorf("no test has %s fire", name)
		}
		if !regexp.MustCompile(`alertname: ` + name + `, eval_time: \w+, exp_alerts: \[]`).MatchString(tests) {
			t.Errorf("no test has %s stay quiet", name)
		}
	}
}
