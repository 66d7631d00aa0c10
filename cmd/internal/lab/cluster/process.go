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

	"tiffin/cmd/internal/ops/client"
)

const (
	pollInterval = 20 * time.Millisecond
	probeTimeout = time.Second
	stopGrace    = 10 * time.Second
)

var errAlive = errors.New("it is still running")

// process is one member of the cluster, across its restarts. Its address never changes.
type process struct {
	id        string
	city      string // nodes only
	address   string
	readyPath string
	args      []string
	logFile   string

	mu         sync.Mutex
	binary     string // for its next start
	latest     *instance
	relaunched chan struct{} // wakes the supervisor
}

func (p *process) url() string { return "http://" + p.address }

// current returns the latest instance, which may have exited, or nil before the first.
func (p *process) current() *instance {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.latest
}

// launch starts a new instance, unless one is running or the cluster has stopped. It checks that under the lock, so
// that a restart cannot slip past Stop.
func (p *process) launch(running context.Context) (*instance, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if running.Err() != nil {
		return nil, fmt.Errorf("start %s: the cluster has stopped", p.id)
	}
	if p.latest != nil && !p.latest.hasExited() {
		return nil, fmt.Errorf("start %s: %w", p.id, errAlive)
	}
	next, err := startInstance(p.binary, p.args, p.logFile)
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

func (p *process) awaitReady(ctx context.Context, inst *instance) error {
	probe := p.direct("", probeTimeout).Anyone()
	for {
		err := probe.Do(http.MethodGet, p.readyPath, "", nil, nil)
		if err == nil && !inst.hasExited() {
			return nil
		}
		select {
		case <-inst.exited:
			return fmt.Errorf("%s did not start: %s (see %s)", p.id, inst.cause, p.logFile)
		case <-ctx.Done():
			//nolint:errorlint // err is only a hint
			return fmt.Errorf("%s is not ready (%v; see %s): %w", p.id, err, p.logFile, ctx.Err())
		case <-time.After(pollInterval):
		}
	}
}

// direct calls this process on a new connection each time. A pooled one may belong to
// an earlier instance.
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
	inst := p.current()
	if inst == nil || inst.hasExited() {
		return nil
	}
	if !inst.terminate() {
		_ = inst.signal(syscall.SIGKILL)
		<-inst.exited
		return fmt.Errorf("%s was killed, %v after SIGTERM (see %s)", p.id, stopGrace, p.logFile)
	}
	// A process that has only just begun dies of the signal, with no exit code.
	if inst.exitCode > 0 {
		return fmt.Errorf("%s did not stop cleanly: %s (see %s)", p.id, inst.cause, p.logFile)
	}
	return nil
}
