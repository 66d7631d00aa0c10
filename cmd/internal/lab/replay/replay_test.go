package replay

import (
	"context"
	"errors"
	"io"
	"maps"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"tiffin/cmd/internal/lab/replay/mdrp"
)

// The village has one courier on hand for each order but two. The stew is ready only
// after cy's shift and waits for di, and supper is ordered when everyone has gone home.
const village = "testdata/village"

// fastOptions replays some days in this process.
func fastOptions(readyTimes ReadyTimes, out string, stderr io.Writer, days ...string) Options {
	return Options{Days: days, Out: out, Conduct: Conduct{ReadyTimes: readyTimes}, Fast: true, Stderr: stderr}
}

// playFast returns the report and the directory of the solution.
func playFast(t *testing.T, day string, readyTimes ReadyTimes) (*Report, string) {
	t.Helper()
	out := t.TempDir()
	report, err := Run(t.Context(), fastOptions(readyTimes, out, t.Output(), day))
	if err != nil {
		t.Fatal(err)
	}
	return report, out
}

func filesIn(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	for _, kind := range []string{"assignments", "orders", "couriers"} {
		text, err := os.ReadFile(filepath.Join(dir, "solution_info_"+kind+".txt"))
		if err != nil {
			t.Fatal(err)
		}
		files[kind] = string(text)
	}
	return files
}

func TestTheVillageIsServedAsSoonAsItCanBe(t *testing.T) {
	report, out := playFast(t, village, Known)
	// Ana is back at the mill for the bun only because she was advised to go there.
	const wantOrders = `order placement_time ready_time pickup_time dropoff_time courier
bun 40 42 43 52 ana
pie 10 20 20 30 bo
soup 5 15 15 29 ana
stew 100 140 155 164 di
`
	if got := filesIn(t, out)["orders"]; got != wantOrders {
		t.Errorf("got\n%swant\n%s", got, wantOrders)
	}
	if report.Orders != 5 || report.Delivered != 4 || report.ClickToDoorMinutes != 30 || report.JobsReleased != 0 {
		t.Errorf("got %+v", report)
	}
	// Food, tax, fee and tip for the soup, pie, bun and stew, and then for supper.
	const (
		delivered   = (1250 + 125 + 299) + (2232 + 183 + 299 + 50) + (3750 + 375 + 299 + 100) + (1725 + 91 + 299 + 150)
		undelivered = 3550 + 355 + 299 + 200
	)
	want := Accounts{Currency: "USD", DeliveredCost: delivered, Captured: delivered + undelivered, Refunded: undelivered}
	if report.Accounts != want {
		t.Errorf("got %+v, want %+v", report.Accounts, want)
	}
}

func TestACourierWhoseShiftEndsWhileWaitingGivesTheJobBack(t *testing.T) {
	report, out := playFast(t, village, Estimated)
	if report.Delivered != 4 || report.JobsReleased != 1 {
		t.Errorf("got %+v", report)
	}
	files := filesIn(t, out)
	if !strings.Contains(files["orders"], "stew 100 140 155 164 di\n") {
		t.Errorf("di did not take the stew:\n%s", files["orders"])
	}
	if strings.Count(files["couriers"], "\ncy ") != 1 || strings.Contains(files["assignments"], " cy ") {
		t.Errorf("cy should have one move and no trip:\n%s%s", files["couriers"], files["assignments"])
	}
}

func TestACrowdedDayGivesTheSameFeasibleSolutionEveryTime(t *testing.T) {
	day := crowdedDay(t)
	for _, readyTimes := range []ReadyTimes{Known, Estimated} {
		report, first := playFast(t, day, readyTimes)
		if report.Delivered < report.Orders/2 {
			t.Errorf("%s: only %d of %d were delivered", readyTimes, report.Delivered, report.Orders)
		}
		files := filesIn(t, first)
		checkFeasible(t, day, files)
		if _, second := playFast(t, day, readyTimes); !maps.Equal(files, filesIn(t, second)) {
			t.Errorf("%s: two runs differ:\n%v\n%v", readyTimes, files, filesIn(t, second))
		}
	}
}

func TestARealDay(t *testing.T) {
	const shared = "../../../../../shared"
	day := filepath.Join(shared, "data/mdrp/0o100t100s1p100")
	if _, err := os.Stat(day); err != nil {
		t.Skipf("the Grubhub days are not beside the repository: %v", err)
	}
	report, out := playFast(t, day, Known)
	if report.Orders != 505 || report.UndeliveredPercent > 1 {
		t.Errorf("got %+v", report)
	}
	checkFeasible(t, day, filesIn(t, out))

	t.Run("the independent checker agrees", func(t *testing.T) {
		if _, err := exec.LookPath("python3"); err != nil {
			t.Skip(err)
		}
		checker := filepath.Join(shared, "tools/check_day.py")
		text, err := exec.CommandContext(t.Context(), "python3", checker, day, out).CombinedOutput()
		if err != nil {
			t.Fatalf("the checker failed: %v\n%s", err, text)
		}
		var checked mdrp.Figures
		if err := json.Unmarshal(text, &checked); err != nil {
			t.Fatalf("the checker says %s: %v", text, err)
		}
		// The checker gives distances in whole metres.
		reported := report.Figures
		reported.MetersPerOrder = math.RoundToEven(reported.MetersPerOrder)
		if checked != reported {
			t.Errorf("the checker says %+v, and the report %+v", checked, reported)
		}
	})
}

func TestAnUnwritableOutIsRefusedBeforeTheDayIsPlayed(t *testing.T) {
	var stderr strings.Builder
	report, err := Run(t.Context(), fastOptions(Known, village+"/orders.txt/out", &stderr, village))
	if report != nil || err == nil || !strings.HasPrefix(err.Error(), "--out: ") || stderr.Len() > 0 {
		t.Errorf("got %+v, %v, with the progress %q", report, err, stderr.String())
	}
}

func TestAnInterruptedDayLeavesNoSolution(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	out := t.TempDir()
	report, err := Run(ctx, fastOptions(Known, out, io.Discard, village))
	if entries, _ := os.ReadDir(out); report != nil || !errors.Is(err, context.Canceled) || len(entries) > 0 {
		t.Errorf("got %+v, %v and the files %v", report, err, entries)
	}
}

func TestSeveralDaysAreReportedTogetherUnderChangedRules(t *testing.T) {
	crowded := crowdedDay(t)
	out := t.TempDir()
	usual, _ := playFast(t, crowded, Known)
	options := fastOptions(Known, out, t.Output(), village, crowded)
	options.Rules = map[string]any{"maxBundle": 1}
	report, err := Run(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	first, second := report.Days[0], report.Days[1]
	meanOfDays := mdrp.Mean(first.ClickToDoorMinutes+second.ClickToDoorMinutes, 2)
	if report.Orders != 5+usual.Orders || report.ClickToDoorMinutes != meanOfDays || second.Figures == usual.Figures {
		t.Errorf("got %+v, and with bundles %+v", report, usual.Figures)
	}
	checkFeasible(t, crowded, filesIn(t, filepath.Join(out, second.Name)))
	page, err := os.ReadFile(filepath.Join(out, "report.html"))
	if err != nil || !strings.Contains(string(page), "maxBundle") {
		t.Errorf("the page does not name the rule: %v", err)
	}
	options.Rules = map[string]any{"maxBundel": 1}
	if _, err := Run(t.Context(), options); err == nil || !strings.Contains(err.Error(), "maxBundel") {
		t.Errorf("a misspelt rule gave %v", err)
	}
}

func TestCouriersMayDeclineAndIgnoreSuggestions(t *testing.T) {
	day := crowdedDay(t)
	out := t.TempDir()
	conduct := Conduct{ReadyTimes: Estimated, DeclinePercent: 20, IgnoreSuggestions: true}
	options := Options{Days: []string{day}, Out: out, Conduct: conduct, Fast: true, Stderr: t.Output()}
	report, err := Run(t.Context(), options)
	if err != nil || report.OffersDeclined < report.Delivered/10 || report.Delivered < report.Orders/2 {
		t.Fatalf("got %+v, %v", report, err)
	}
	checkFeasible(t, day, filesIn(t, out))
}
