package members

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"tiffin/cmd/internal/ops/client"
)

// surveyOf asks a router that gives each city's cell as some JSON, or as unavailable if it has none.
// Where nodes differ, their replies are separated by "|", and the router gives each in turn.
func surveyOf(t *testing.T, cells map[string]string, cities ...string) (status *Status, printed string) {
	t.Helper()
	var asked atomic.Int64
	router := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		cell, answers := cells[strings.Split(r.URL.Path, "/")[2]]
		if !answers {
			w.Header().Set("Content-Type", "application/problem+json")
			w.WriteHeader(http.StatusServiceUnavailable)
			cell = `{"status":503,"code":"unavailable"}`
		}
		replies := strings.Split(cell, "|")
		_, _ = io.WriteString(w, replies[int(asked.Add(1)-1)%len(replies)])
	}))
	defer router.Close()
	connection := client.New(router.URL, "")
	defer connection.Close()
	status, err := Survey(connection.Anyone(), cities)
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	if err := status.Print(&text); err != nil {
		t.Fatal(err)
	}
	return status, text.String()
}

func TestStatusPrintsWhatTheNodeListsWithItsAdvice(t *testing.T) {
	status, printed := surveyOf(t, map[string]string{
		"blr": `{"city":"blr","leader":"b1","members":[{"id":"b1"}],
			"needsAttention":[
				{"code":"disk_low","detail":"b1's disk is low","advice":"Make room."},
				{"code":"disk_low","detail":"b2's disk\nis low","advice":"Make room."}],
			"beforeGoingLive":[{"code":"no_fees","detail":"the fees are 0","advice":"Set them."}]}`,
		"lis": `{"city":"lis","leader":"l1","members":[{"id":"l1"}],"ordersPaused":true,"needsAttention":[],"beforeGoingLive":[]}`,
	}, "blr", "lis")
	const want = `
blr: b1's disk is low
blr: b2's disk is low
    Make room. [disk_low]

Before blr goes live:
- the fees are 0
    Set them. [no_fees]
`
	if !strings.HasSuffix(printed, "0s\n"+want) {
		t.Errorf("it printed\n%s", printed)
	}
	status.Ignore([]string{"no_fees"})
	if codes := status.Codes(); !slices.Equal(codes, []string{"disk_low"}) {
		t.Errorf("the codes that are left are %q", codes)
	}
}

func TestStatusSaysWhatItCanOfTheFirstReleaseAndOfASilentCity(t *testing.T) {
	status, printed := surveyOf(t, map[string]string{
		"blr": `{"city":"blr","leader":"b1","members":[
			{"id":"b1","diskFreeBytes":1,"diskBytes":100},{"id":"b2","fork":"no_majority"},{"id":"b3","failure":"refused"}]}`,
	}, "blr", "del")
	for _, line := range []string{"blr: b3 is down: refused", "blr: b1's disk is almost full", "del: no node answers"} {
		if !strings.Contains(printed, line) {
			t.Errorf("%q is not in\n%s", line, printed)
		}
	}
	if !slices.Equal(status.WithoutMajority(), []string{"blr"}) || !slices.Equal(status.Leaderless(), []string{"del"}) {
		t.Errorf("%q have no majority, and %q no leader", status.WithoutMajority(), status.Leaderless())
	}
}

func TestStatusLooksPastNodesThatKnowOfNoLeader(t *testing.T) {
	const members = `"members":[{"id":"b1"},{"id":"b2"},{"id":"b3"}]}`
	const cutOff, leading = `{"city":"blr",` + members, `{"city":"blr","leader":"b3",` + members
	for replies, wantLeader := range map[string]string{cutOff: "", cutOff + "|" + cutOff + "|" + leading: "b3"} {
		status, printed := surveyOf(t, map[string]string{"blr": replies}, "blr")
		if status.Cities[0].Leader != wantLeader {
			t.Errorf("want the leader %q, and it printed\n%s", wantLeader, printed)
		}
	}
}
