package bench

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"

	"github.com/go-json-experiment/json"
)

type peerRun = func(context.Context, *Options, *Result) (*Peer, error)

// runScript runs a peer's script, and returns the figures in its last line of output.
func runScript(ctx context.Context, options *Options, script string, clients int) (map[string]any, error) {
	process := exec.CommandContext(ctx, "bash", filepath.Join(options.Peers, script),
		strconv.Itoa(clients), wholeSeconds(options))
	process.Env = append(os.Environ(), "MEMBERS="+strconv.Itoa(options.Couriers))
	// A script stops its servers in a trap, which runs only once the child that it waits for has ended.
	process.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	process.Cancel = func() error { return syscall.Kill(-process.Process.Pid, syscall.SIGTERM) }
	output, err := process.Output()
	if failed, is := errors.AsType[*exec.ExitError](err); is {
		return nil, fmt.Errorf("%s: %s", script, bytes.TrimSpace(failed.Stderr))
	}
	if err != nil {
		return nil, err
	}
	var figures map[string]any
	output = bytes.TrimSpace(output)
	lastLine := output[bytes.LastIndexByte(output, '\n')+1:]
	err = json.Unmarshal(lastLine, &figures)
	return figures, err
}

func wholeSeconds(options *Options) string {
	return strconv.Itoa(max(int(options.Duration.Seconds()), 1))
}

func peerOf(name string, figures map[string]any, rate, prefix string) (*Peer, error) {
	peer := &Peer{Name: name}
	peer.PerSecond, _ = figures[rate].(float64)
	peer.P50, _ = figures[prefix+"p50_ms"].(float64)
	peer.P99, _ = figures[prefix+"p99_ms"].(float64)
	if peer.PerSecond == 0 {
		return nil, fmt.Errorf("the script for %s gave no %s", name, rate)
	}
	return peer, nil
}

func postgres(clients int) peerRun {
	return func(ctx context.Context, options *Options, _ *Result) (*Peer, error) {
		figures, err := runScript(ctx, options, "postgres.sh", clients)
		if err != nil {
			return nil, err
		}
		return peerOf("PostgreSQL", figures, "orders_per_s", "")
	}
}

func redis(command string) peerRun {
	return func(ctx context.Context, options *Options, _ *Result) (*Peer, error) {
		// The script takes five measurements, so each is kept short.
		brief := *options
		brief.Duration /= 3
		figures, err := runScript(ctx, &brief, "redis-geo.sh", manyClients)
		if err != nil {
			return nil, err
		}
		return peerOf("Redis "+command, figures, command+"_per_s", command+"_")
	}
}
