package main

import (
	"fmt"
	"io"
	"runtime"
	"runtime/debug"

	"tiffin/configs"
	"tiffin/raftfsm/state"
)

type versionCommand struct {
	JSON bool `help:"Print {version, commit, goVersion, storageFormat}."`
}

type versionReport struct {
	Version       string `json:"version"`
	Commit        string `json:"commit"`
	GoVersion     string `json:"goVersion"`
	StorageFormat int    `json:"storageFormat"`
}

// Run prints what this build is.
func (c *versionCommand) Run() error {
	return printReport(versionReport{configs.Release(), builtFromCommit(), runtime.Version(), state.LatestVersion}, c.JSON)
}

// Print writes the report for a person.
func (r versionReport) Print(w io.Writer) error {
	_, err := fmt.Fprintf(w, "tiffin %s\ncommit          %s\ngo              %s\nstorage format  %d\n",
		r.Version, r.Commit, r.GoVersion, r.StorageFormat)
	return err
}

func builtFromCommit() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				return setting.Value
			}
		}
	}
	return "unknown"
}
