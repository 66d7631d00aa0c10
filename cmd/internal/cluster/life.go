package cluster

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"tiffin/configs"
)

// life is one run of a process, from its start to its exit.
type life struct {
	os   *os.Process
	over chan struct{}

	// Set before over is closed.
	exitCode int // -1 if a signal ended it
	cause    string
}

func beginLife(binary string, args []string, logFile string) (*life, error) {
	log, err := os.OpenFile(logFile, os.O_CREATE|os.O_RDWR|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	logStart, _ := log.Seek(0, io.SeekEnd)
	command := exec.Command(binary, args...)
	command.Stdout, command.Stderr, command.SysProcAttr = log, log, childAttributes()
	// A shell that has a real deployment's keys must not lend them to this one.
	command.Env = slices.DeleteFunc(os.Environ(), configs.SetsSecret)

	l := &life{over: make(chan struct{})}
	started := make(chan error)
	go func() {
		// Linux kills the child when the thread that started it ends, so keep that thread.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer log.Close()
		err := command.Start()
		l.os = command.Process
		if started <- err; err != nil {
			return
		}
		_ = command.Wait() // ProcessState says the same
		l.exitCode, l.cause = command.ProcessState.ExitCode(), command.ProcessState.String()
		if words := lastWords(log, logStart); l.exitCode > 0 && words != "" {
			l.cause = words
		}
		close(l.over)
	}()
	return l, <-started
}

func (l *life) isOver() bool {
	select {
	case <-l.over:
		return true
	default:
		return false
	}
}

// signal does not mind a process that has just gone.
func (l *life) signal(sig syscall.Signal) error {
	if err := l.os.Signal(sig); !errors.Is(err, os.ErrProcessDone) {
		return err
	}
	return nil
}

// terminate asks the process to exit, and reports whether it did so in time.
func (l *life) terminate() bool {
	_ = l.signal(syscall.SIGTERM)
	_ = l.signal(syscall.SIGCONT) // a paused process cannot act on SIGTERM
	select {
	case <-l.over:
		return true
	case <-time.After(stopGrace):
		return false
	}
}

// lastWords is why a process says it exited: the start of what it printed after from
// that is not a log record, or else its last record.
func lastWords(log *os.File, from int64) string {
	const tailBytes, maxLines = 1 << 20, 8
	end, _ := log.Seek(0, io.SeekEnd)
	start := max(from, end-tailBytes)
	tail, _ := io.ReadAll(io.NewSectionReader(log, start, end-start))
	text := string(tail)
	if start > from {
		_, text, _ = strings.Cut(text, "\n")
	}
	var words []string
	var lastRecord string
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, "time=") || strings.HasPrefix(line, `{"time"`) {
			lastRecord = line
		} else if len(words) < maxLines {
			words = append(words, line)
		}
	}
	if len(words) == 0 {
		return strings.TrimSpace(lastRecord)
	}
	return strings.TrimSpace(strings.Join(words, ""))
}
