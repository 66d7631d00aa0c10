package serve

import (
	"bufio"
	"io"
	"log/slog"
	"net"
	"strings"
	"syscall"
	"testing"
)

// It lowers the whole process's limit, so it must not run in parallel.
func TestAServerOutlastsItsLimitOnOpenFiles(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(err)
	waiting, err := net.Dial("tcp", listener.Addr().String())
	must(err)
	defer waiting.Close()

	var usual syscall.Rlimit
	must(syscall.Getrlimit(syscall.RLIMIT_NOFILE, &usual))
	restoreLimit := func() { must(syscall.Setrlimit(syscall.RLIMIT_NOFILE, &usual)) }
	defer restoreLimit()
	must(syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Cur: 0, Max: usual.Max}))

	logged, log := io.Pipe()
	server := NewServer(Healthy, Limits{}, slog.New(slog.NewTextHandler(log, nil)))
	go func() { log.CloseWithError(server.Serve(listener)) }()
	warning, err := bufio.NewReader(logged).ReadString('\n')
	must(err)
	restoreLimit()

	_, err = io.WriteString(waiting, "GET / HTTP/1.1\r\nHost: tiffin\r\nConnection: close\r\n\r\n")
	must(err)
	reply, err := io.ReadAll(waiting)
	must(err)
	if !strings.Contains(warning, "too many open files") || !strings.HasPrefix(string(reply), "HTTP/1.1 200") {
		t.Errorf("it logged %q, and answered %q", warning, reply)
	}
	must(server.Shutdown(t.Context()))
}
