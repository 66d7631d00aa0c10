package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

const (
	// manualAddress is where the manual's reader finds the demo. A test uses a free port instead.
	manualAddress = "127.0.0.1:8080"
	// blockTimeout ends a block that waits for something that never comes.
	blockTimeout = time.Minute
)

var (
	demoAddressPattern     = regexp.MustCompile(`API +http://(\S+)\n`)
	loopbackAddressPattern = regexp.MustCompile(`127\.0\.0\.1:\d+`)
)

// TestManual types each page's commands into a shell, and compares what they print with what the page shows.
func TestManual(t *testing.T) {
	t.Parallel()
	for _, path := range manualPaths(t) {
		page := readManualPage(t, path)
		if !slices.ContainsFunc(page.blocks, func(block shellBlock) bool { return block.directive != "skip" }) {
			continue
		}
		// Pages run one at a time, since some of them name fixed ports.
		t.Run(filepath.Base(path), func(t *testing.T) {
			blocks := slices.Concat(page.setUp(t), page.blocks)
			skipIfItsPortsAreTaken(t, blocks)
			shell := startShell(t)
			for _, block := range blocks {
				shell.run(block)
			}
		})
	}
}

// skipIfItsPortsAreTaken keeps a page that starts a city on fixed ports from sending its commands
// to something else that listens there, such as a developer's own demo.
func skipIfItsPortsAreTaken(t *testing.T, blocks []shellBlock) {
	for _, block := range blocks {
		if block.directive == "skip" || !strings.Contains(block.script, "tiffin init") {
			continue
		}
		for _, address := range append(loopbackAddressPattern.FindAllString(block.script, -1), manualAddress) {
			listener, err := net.Listen("tcp", address)
			if err != nil {
				t.Skipf("%s needs a port that is taken: %v", block.place, err)
			}
			must(t, listener.Close())
		}
	}
}

func TestShownOutputIsMatchedInOrder(t *testing.T) {
	const printed = "{\n  \"id\": \"17\",\n  \"total\": 2600\n}\n"
	for shown, want := range map[string]bool{
		`{"id": "17", "total": 2600}`: true,
		`{"id": "…", "total": 2600}`:  true,
		`"total": 2600 }`:             true,
		`{"id": "…", "total": 2601}`:  false,
		`{"id": "…", "total": 260}`:   false,
		`"total": 2600 … "id"`:        false,
	} {
		if got := showsOutput(shown, printed); got != want {
			t.Errorf("%s: got %v, want %v", shown, got, want)
		}
	}
}

// showsOutput reports whether printed contains shown. White space is ignored, and "…" stands for anything.
func showsOutput(shown, printed string) bool {
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), "") }
	pattern := strings.ReplaceAll(regexp.QuoteMeta(squeeze(shown)), "…", ".*")
	return regexp.MustCompile(pattern).MatchString(squeeze(printed))
}

// shell is one bash process, so that a block sees the variables that earlier blocks set.
type shell struct {
	t        *testing.T
	input    io.Writer
	prompts  *os.File // gets a line from the shell after each command
	filesDir string   // holds each block's script and output
	address  string   // of the demo, once it runs
}

func startShell(t *testing.T) *shell {
	workDir := t.TempDir()
	must(t, os.CopyFS(filepath.Join(workDir, "configs"), os.DirFS(filepath.Join(repositoryDir, "configs"))))
	s := &shell{t: t, filesDir: t.TempDir(), address: manualAddress}

	prompts, promptWriter, err := os.Pipe()
	must(t, err)
	defer promptWriter.Close()
	s.prompts = prompts

	bash := exec.Command("bash", "-e", "-o", "pipefail")
	bash.Dir = workDir
	bash.ExtraFiles = []*os.File{promptWriter}
	bash.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	s.input, err = bash.StdinPipe()
	must(t, err)
	must(t, bash.Start())

	t.Cleanup(func() {
		defer prompts.Close()
		group := -bash.Process.Pid
		_ = syscall.Kill(group, syscall.SIGTERM)
		// Whatever the shell started has inherited the pipe, which therefore ends with the last of them.
		_ = prompts.SetReadDeadline(time.Now().Add(blockTimeout))
		if _, err := io.ReadAll(prompts); err != nil {
			t.Errorf("a process is still running: %v", err)
			_ = syscall.Kill(group, syscall.SIGKILL)
		}
		_ = bash.Wait()
	})
	must(t, s.send("trap 'echo failed >&3' EXIT"))
	return s
}

func (s *shell) run(block shellBlock) {
	s.t.Helper()
	if block.directive == "skip" {
		return
	}
	script := strings.ReplaceAll(block.script, manualAddress, s.address)
	if block.directive == "background" {
		script = strings.Replace(script, "tiffin demo", "tiffin demo --port 0", 1)
	}
	scriptPath := filepath.Join(s.filesDir, block.place+".sh")
	outputPath := filepath.Join(s.filesDir, block.place+".out")
	must(s.t, os.WriteFile(scriptPath, []byte(script), 0o600))
	must(s.t, os.WriteFile(outputPath, nil, 0o600))

	err := s.send(commandFor(block.directive, scriptPath, outputPath))
	if err == nil && block.directive == "background" {
		err = s.awaitDemo(outputPath)
	}
	printed, _ := os.ReadFile(outputPath)
	if err != nil {
		s.t.Fatalf("%s: %v\n%s\nIt printed:\n%s", block.place, err, script, printed)
	}
	for _, shown := range block.outputs {
		if !showsOutput(strings.ReplaceAll(shown, manualAddress, s.address), string(printed)) {
			s.t.Errorf("%s: the page shows:\n%s\nIt printed:\n%s", block.place, shown, printed)
		}
	}
}

func commandFor(directive, scriptPath, outputPath string) string {
	source := fmt.Sprintf("source %q </dev/null >%q 2>&1", scriptPath, outputPath)
	switch directive {
	case "background":
		return source + " &"
	case "fails":
		return "set +e; (set -e; " + source + "); failure=$?; set -e; test $failure != 0"
	default:
		return source
	}
}

// send runs a command and waits for it. The shell exits at the first failure.
func (s *shell) send(command string) error {
	if _, err := fmt.Fprintf(s.input, "%s\necho ok >&3\n", command); err != nil {
		return err
	}
	_ = s.prompts.SetReadDeadline(time.Now().Add(blockTimeout))
	prompt, err := bufio.NewReader(s.prompts).ReadString('\n')
	if err != nil {
		return fmt.Errorf("the block did not finish: %w", err)
	}
	if prompt != "ok\n" {
		return errors.New("the block did not exit as the page says")
	}
	return nil
}

// awaitDemo learns the demo's address from what it prints once it is ready.
func (s *shell) awaitDemo(outputPath string) error {
	poll := time.NewTicker(20 * time.Millisecond)
	defer poll.Stop()
	deadline := time.After(blockTimeout)
	for {
		printed, err := os.ReadFile(outputPath)
		if err != nil {
			return err
		}
		if match := demoAddressPattern.FindSubmatch(printed); match != nil {
			s.address = string(match[1])
			return nil
		}
		select {
		case <-poll.C:
		case <-deadline:
			return errors.New("the demo did not become ready")
		}
	}
}
