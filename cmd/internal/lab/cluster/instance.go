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

// instance is one run of a process, from its start to its exit.
type instance struct {
	os     *os.Process
	exited chan struct{}

	// These are set before exited is closed.
	exitCode int // -1 if a signal ended it
	cause    string
}

func startInstance(binary string, args []string, logFile string) (*instance, error) {
	log, err := os.OpenFile(logFile, os.O_CREATE|os.O_RDWR|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	logStart, _ := log.Seek(0, io.SeekEnd)
	command := exec.Command(binary, args...)
	command.Stdout = log
	command.Stderr = log
	command.SysProcAttr = childAttributes()
	command.Env = childEnvironment()

	inst := &instance{exited: make(chan struct{})}
	started := make(chan error)
	go func() {
		// Linux kills the child when the thread that started it ends, so keep that thread.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer log.Close()
		err := command.Start()
		inst.os = command.Process
		started <- err
		if err != nil {
			return
		}
		_ = command.Wait() // ProcessState says the same
		inst.exitCode = command.ProcessState.ExitCode()
		inst.cause = command.ProcessState.String()
		if message := exitMessage(log, logStart); inst.exitCode > 0 && message != "" {
			inst.cause = message
		}
		close(inst.exited)
	}()
	return inst, <-started
}

// childEnvironment leaves out a real deployment's secrets, which the shell may hold.
func childEnvironment() []string { return slices.DeleteFunc(os.Environ(), configs.SetsSecret) }

func (inst *instance) hasExited() bool {
	select {
	case <-inst.exited:
		return true
	default:
		return false
	}
}

// signal sends a signal. It is no error if the process has just exited.
func (inst *instance) signal(sig syscall.Signal) error {
	if err := inst.os.Signal(sig); !errors.Is(err, os.ErrProcessDone) {
		return err
	}
	return nil
}

// terminate asks the process to exit, and reports whether it did so in time.
func (inst *instance) terminate() bool {
	_ = inst.signal(syscall.SIGTERM)
	_ = inst.signal(syscall.SIGCONT) // a paused process cannot act on SIGTERM
	select {
	case <-inst.exited:
		return true
	case <-time.After(stopGrace):
		return false
	}
}

// exitMessage returns why a process says that it exited. It reads the log from the given offset, and returns
// the first lines that are not log records, or else the last log record.
func exitMessage(log *os.File, from int64) string {
	const (
		tailBytes = 1 << 20
		maxLines  = 8
	)
	end, _ := log.Seek(0, io.SeekEnd)
	start := max(from, end-tailBytes)
	tail, _ := io.ReadAll(io.NewSectionReader(log, start, end-start))
	text := string(tail)
	if start > from {
		_, text, _ = strings.Cut(text, "\n")
	}
	var message []string
	var lastRecord string
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, "time=") || strings.HasPrefix(line, `{"time"`) {
			lastRecord = line
		} else if len(message) < maxLines {
			message = append(message, line)
		}
	}
	if len(message) == 0 {
		return strings.TrimSpace(lastRecord)
	}
	return strings.TrimSpace(strings.Join(message, ""))
}
