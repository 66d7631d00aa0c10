package router

import (
	"errors"
	"io"
	"strings"
	"testing"
)

// passOn returns what a caller gets of a stream that arrives in pieces, and where it would resume.
func passOn(t *testing.T, stream string, pieceBytes int) (passed, position string) {
	var messages messageReader
	var out strings.Builder
	from := strings.NewReader(stream)
	for {
		unread := from.Len()
		err := messages.fill(io.LimitReader(from, int64(pieceBytes)))
		out.Write(messages.take())
		if errors.Is(err, io.EOF) {
			return out.String(), messages.position
		} else if err != nil || from.Len() == unread {
			t.Fatalf("stuck with %d bytes to go: %v", unread, err)
		}
	}
}

func FuzzMessageReader(f *testing.F) {
	f.Add("retry: 500\n: at 7+1\nid: 8\ndata: {}\n\n: ping\nid: 9\ndata: {", uint16(0))
	f.Add("event: position\ndata: "+strings.Repeat("x", 2*idleBufferBytes)+"\n\nid: 1\n: at 2\n\n", uint16(idleBufferBytes))
	f.Fuzz(func(t *testing.T, stream string, piece uint16) {
		passed, position := passOn(t, stream, int(piece)+1)
		endsMidLine := passed != "" && !strings.HasSuffix(passed, "\n")
		if !strings.HasPrefix(stream, passed) || endsMidLine || strings.Contains(stream[len(passed):], "\n\n") {
			t.Fatalf("passed on %q", passed)
		}
		ended := strings.LastIndex("\n\n"+passed, "\n\n")
		for line := range strings.Lines(passed[ended:]) {
			if !strings.HasPrefix(line, ":") && !strings.HasPrefix(line, "retry:") {
				t.Errorf("passed on %q of a message that has not ended", line)
			}
		}
		// Neither the size of the pieces nor what was held back may matter.
		if again, at := passOn(t, passed, len(passed)+1); again != passed || at != position {
			t.Errorf("in pieces: %q up to %q; at once: %q up to %q", passed, position, again, at)
		}
	})
}
