package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"tiffin/configs"
	"tiffin/httpd/auth"
)

// TestMain puts this test binary on the PATH as tiffin, so that every process that a test
// starts runs under the race detector when the test does.
func TestMain(m *testing.M) {
	os.Setenv("GORACE", raceOptions)
	testscript.Main(m, map[string]func(){"tiffin": main})
}

func TestCommandLine(t *testing.T) {
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/script",
		RequireExplicitExec: true,
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "admits": admits},
	})
}

// exits CODE PROGRAM ARGS... runs a program that must end with that exit code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || strconv.Itoa(exit.ExitCode()) != args[0] {
		ts.Fatalf("want the exit code %s, got %v", args[0], cmp.Or(err, errors.New("success")))
	}
	if strings.Contains(ts.ReadFile("stderr"), raceReport) {
		ts.Fatalf("it had a data race")
	}
}

// admits SECRET-FILE CALLER CITIES... checks that a server would take the token just printed.
func admits(ts *testscript.TestScript, _ bool, args []string) {
	read := func(file string) string { return strings.TrimSpace(ts.ReadFile(file)) }
	verifier, err := auth.NewVerifier(configs.Auth{Secret: read(args[0])}, time.Now, nil)
	ts.Check(err)
	caller, err := verifier.Verify(read("stdout"))
	ts.Check(err)
	if got, want := fmt.Sprint(caller.Actor, caller.Cities), fmt.Sprintf("%s %v", args[1], args[2:]); got != want {
		ts.Fatalf("the token is for %s, not %s", got, want)
	}
}
