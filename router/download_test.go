package router

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"tiffin/httpd/api"
	"tiffin/raftfsm/refusal"
)

const aDownload = "GET /cities/blr/backup"

func chunk(data string) string { return fmt.Sprintf("%x\r\n%s\r\n", len(data), data) }

func TestADownloadIsPassedOnWhole(t *testing.T) {
	large := strings.Repeat("\x00\xff\r\n\n", 400<<10)
	node := startNode(t, refuses(refusal.Unavailable, ""), streams(api.BackupHead+chunk("first")+chunk(large)+chunk("")))
	got := startRouter(t, nil, cellOf("blr", 1, deadNode(t), node)).open(aDownload, "", "Authorization", "Bearer x")
	got.wantText(t, "first"+large)
	equal(t, "content type", got.header.Get("Content-Type"), api.BackupType)
	equal(t, "token", node.seen()[1].header.Get("Authorization"), "Bearer x")
	equal(t, "request id", got.header.Get(api.HeaderRequestID), node.seen()[1].header.Get(api.HeaderRequestID))
}

func TestADownloadThatIsCutShortIsAnError(t *testing.T) {
	for _, sent := range []string{"", chunk("first"), chunk("first") + chunk("second")[:6]} {
		node := startNode(t, streams(api.BackupHead+sent))
		got := startRouter(t, nil, cellOf("blr", 1, node)).open(aDownload, "")
		if text, err := io.ReadAll(got.body); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("after %q: got %q, %v", sent, text, err)
		}
		equal(t, "downloads begun", len(node.seen()), 1)
	}
}

func TestADownloadThatCannotStart(t *testing.T) {
	r := startRouter(t, fiveRounds, cellOf("blr", 1, startNode(t, refuses(refusal.Forbidden, ""), refuses(refusal.Unavailable, ""))))
	r.open(aDownload, "").wantProblem(t, http.StatusForbidden, refusal.Forbidden, "node")
	r.open(aDownload, "").wantProblem(t, http.StatusServiceUnavailable, refusal.Unavailable, "city")
}
