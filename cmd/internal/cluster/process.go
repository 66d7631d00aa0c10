package cluster

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync"
	"syscall"
	"time"

	"github.com/valyala/fasthttp"

	"tiffin/cmd/internal/client"
)

const (
	pollInterval = 20 * time.Millisecond
	probeTimeout = time.Second
	stopGrace    = 10 * time.Second
)

var errAlive = errors.New("it is still running")

// process is one member of the cluster, across its lives. Its address never changes.
type process struct {
	id        string
	city      string // nodes only
	address   string
	readyPath string
	binary    string
	args      []string
	logFile   string

	mu         sync.Mutex
	latest     *life
	relaunched chan struct{} // wakes the supervisor
}

func (p *process) url() string { return "http://" + p.address }

// current is the latest life, which may be over, or nil before the first.
func (p *process) current() *life {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.latest
}

// launch begins a new life, unless one is under way or running has ended. Checking that
// under the lock is what keeps a restart from slipping past Stop.
func (p *process) launch(running context.Context) (*life, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if running.Err() != nil {
		return nil, fmt.Errorf("start %s: the cluster has stopped", p.id)
	}
	if p.latest != nil && !p.latest.isOver() {
		return nil, fmt.Errorf("start %s: %w", p.id, errAlive)
	}
	next, err := beginLife(p.binary, p.args, p.logFile)
	if err != nil {
		return nil, fmt.Errorf("start %s: %w", p.id, err)
	}
	p.latest = next
	select {
	case p.relaunched <- struct{}{}:
	default:
	}
	return next, nil
}

func (p *process) awaitReady(ctx context.Context, l *life) error {
	probe := p.direct("", probeTimeout).Anyone()
	for {
		err := probe.Do(http.MethodGet, p.readyPath, "", nil, nil)
		if err == nil && !l.isOver() {
			return nil
		}
		select {
		case <-l.over:
			return fmt.Errorf("%s did not start: %s (see %s)", p.id, l.cause, p.logFile)
		case <-ctx.Done():
			return fmt.Errorf("%s is not ready (%v; see %s): %w", p.id, err, p.logFile, ctx.Err()) //nolint:errorlint // err is only a hint
		case <-time.After(pollInterval):
		}
	}
}

// direct calls this process on a new connection each time. A pooled one may belong to
// an earlier life.
func (p *process) direct(jwtSecret string, timeout time.Duration) *client.Client {
	return client.Over(func(request *fasthttp.Request, response *fasthttp.Response) error {
		conn, err := net.DialTimeout("tcp", p.address, timeout)
		if err != nil {
			return err
		}
		defer conn.Close()
		_ = conn.SetDeadline(time.Now().Add(timeout))
		if _, err := request.WriteTo(conn); err != nil {
			return err
		}
		return response.Read(bufio.NewReader(conn))
	}, jwtSecret)
}

func (p *process) stop() error {
	l := p.current()
	if l == nil || l.isOver() {
		return nil
	}
	if !l.terminate() {
		_ = l.signal(syscall.SIGKILL)
		<-l.over
		return fmt.Errorf("%s was killed, %v after SIGTERM (see %s)", p.id, stopGrace, p.logFile)
	}
	// A process that has only just begun dies of the signal, with no exit code.
	if l.exitCode > 0 {
		return fmt.Errorf("%s did not stop cleanly: %s (see %s)", p.id, l.cause, p.logFile)
	}
	return nil
}
