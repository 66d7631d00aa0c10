package router

import (
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/tinylib/msgp/msgp"

	"tiffin/httpd/api"
)

func TestABatchAnswersWhatItCanAndTheRestGoAlone(t *testing.T) {
	arrived, release := make(chan struct{}), make(chan struct{})
	var node *fakeNode
	node = startNode(t, func(w http.ResponseWriter, r *http.Request) {
		close(arrived)
		<-release
		says("first")(w, r)
	}, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != api.OrdersPath {
			says("alone")(w, r)
			return
		}
		seen := node.seen()
		var answer []byte
		if strings.Contains(seen[len(seen)-1].body, "good") {
			answer = []byte("together")
		}
		_, _ = w.Write(msgp.AppendBytes(nil, answer))
	})
	r := startRouter(t, nil, cellOf("blr", 1, node))
	read := "GET /orders/" + orderIn(1)
	var first sync.WaitGroup
	first.Go(func() {
		text, _ := io.ReadAll(r.open(read, "", "Authorization", "Bearer slow").body)
		equal(t, "the first reply", string(text), "first")
	})
	defer first.Wait()
	defer close(release)
	<-arrived
	r.open(read, "", "Authorization", "Bearer good").wantText(t, "together")
	r.open(read, "", "Authorization", "Bearer bad").wantText(t, "alone")
	// A stale read needs no leader, so it must not wait in a batch with reads that do.
	r.open(read+"?stale=true", "", "Authorization", "Bearer good").wantText(t, "alone")
}
