package fsmtest

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tiffin/raftfsm/state"
)

var rewrite = flag.Bool("rewrite", false, "write what the transcripts' commands give as their expected output")

const indent = "    "

// In a transcript, a command starts at the margin and its output follows, indented.
// Lines that start with # are comments. Each file has a city of its own.
func TestTranscripts(t *testing.T) { playAll(t, "../command/testdata/*.txt", state.LatestVersion) }

func TestTranscriptsOfVersion1(t *testing.T) {
	playAll(t, "../command/testdata/version1/*.txt", state.Version1)
}

func playAll(t *testing.T, pattern string, version int) {
	paths, err := filepath.Glob(pattern)
	if err != nil || len(paths) == 0 {
		t.Fatalf("no transcripts: %v", err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			want, err := os.ReadFile(path)
			must(t, err)
			got := play(newScriptOfVersion(t, inMemory, version), string(want))
			if *rewrite {
				must(t, os.WriteFile(path, []byte(got), 0o600))
				return
			}
			gotLines := strings.Split(got, "\n")
			wantLines := strings.Split(string(want), "\n")
			for i := range min(len(gotLines), len(wantLines)) {
				if gotLines[i] != wantLines[i] {
					t.Fatalf("%s:%d:\n got %s\nwant %s", path, i+1, gotLines[i], wantLines[i])
				}
			}
		})
	}
}

// play returns a transcript with the output that its commands give now.
func play(s *script, transcript string) string {
	var out strings.Builder
	changes := newReporter(s)
	for line := range strings.Lines(transcript) {
		if strings.HasPrefix(line, indent) {
			continue
		}
		line = strings.TrimSpace(line)
		out.WriteString(line + "\n")
		if line == "" || line[0] == '#' {
			continue
		}
		for _, output := range append(describeResult(s.run(line)), changes.report()...) {
			out.WriteString(indent + s.withNames(output) + "\n")
		}
	}
	return out.String()
}
