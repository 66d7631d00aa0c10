package nemesis

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"tiffin/raftfsm/state"
)

// Release is a build of Tiffin for a cell to run on.
type Release struct {
	binary      string // empty: the running one
	cellVersion int    // the highest that it knows
}

// ThisRelease is the running build.
var ThisRelease = Release{cellVersion: state.LatestVersion}

// failedBefore gives, for each fault that an earlier release is known to fail, the cell version of the first that
// passes it.
var failedBefore = map[string]int{
	// Each of these can depose a leader whose lease still runs, which forks the log.
	deposeLeader:     state.Version2,
	resetConnections: state.Version2,
	delayVotes:       state.Version2,
	// Damage can look like a missing record, or stop a node with no message that explains it.
	flipState: state.Version2,
	flipCount: state.Version2,
	flipLog:   state.Version2,
}

// hookedSince gives, for each fault that an earlier release has no hook for, the cell version of the first that has.
var hookedSince = map[string]int{diverge: state.Version2, providerRejects: state.Version2}

// OpenRelease runs a binary to find out which release it is.
func OpenRelease(ctx context.Context, path string) (Release, error) {
	const answerTime = 10 * time.Second
	// A bare name would be looked for on the PATH.
	binary, err := filepath.Abs(path)
	if err != nil {
		return Release{}, err
	}
	if _, err := exec.LookPath(binary); err != nil {
		return Release{}, fmt.Errorf("%s cannot be run: %w", path, rootCause(err))
	}
	ctx, cancel := context.WithTimeout(ctx, answerTime)
	defer cancel()
	command := exec.CommandContext(ctx, binary, "version", "--json")
	command.WaitDelay = time.Second
	printed, err := command.Output()
	if err != nil {
		return Release{}, fmt.Errorf(`%s is not a build of tiffin for this machine: "version --json" ended with: %w`, path, err)
	}
	var report struct {
		StorageFormat int `json:"storageFormat"`
	}
	if err := json.Unmarshal(printed, &report); err != nil || report.StorageFormat < state.Version1 {
		return Release{}, fmt.Errorf(`%s is not a build of tiffin: "version --json" gives no storage format`, path)
	}
	if report.StorageFormat > state.LatestVersion {
		return Release{}, fmt.Errorf("%s is a later release than this one, so run its own chaos command", path)
	}
	return Release{binary: binary, cellVersion: report.StorageFormat}, nil
}

// rootCause drops the wrappers that would only name the path again.
func rootCause(err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err
}

// withoutKnownFailures leaves out the faults that the release is known to fail.
func (r Release) withoutKnownFailures(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return r.cellVersion < failedBefore[name] })
}

// withoutMissingHooks leaves out the faults that the release cannot be told to have.
func (r Release) withoutMissingHooks(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return r.cellVersion < hookedSince[name] })
}

// CheckHasHooks refuses a fault that the release cannot be told to have.
func (r Release) CheckHasHooks(names []string) error {
	for _, name := range names {
		if r.cellVersion < hookedSince[name] {
			return fmt.Errorf("%s is too old for the fault %s", r.binary, name)
		}
	}
	return nil
}
