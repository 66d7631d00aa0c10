package wire

import (
	"bytes"
	"io"
	"net"
	"slices"
	"testing"
	"time"
)

// saidConn is a connection whose peer has said all that it will.
type saidConn struct {
	net.Conn
	said io.Reader
}

func (c saidConn) Read(into []byte) (int, error) { return c.said.Read(into) }
func (saidConn) SetDeadline(time.Time) error     { return nil }

func FuzzGreeting(f *testing.F) {
	seeds := []string{
		"", "R", "R\x00", "R\x09pune ours", "P\x05pune and more", "S\x04pune",
		"P\x0bpune theirs", "R\x08goa ours", "R\xffpune ours",
	}
	for _, said := range seeds {
		f.Add([]byte(said), true)
		f.Add([]byte(said), false)
	}
	f.Fuzz(func(t *testing.T, said []byte, founded bool) {
		own := NewCredentials(nil, "pune")
		if founded {
			own.SetOrigin("ours")
		}
		rest := bytes.NewReader(said)
		channel, err := own.readGreeting(saidConn{said: rest})

		var text []byte
		if len(said) >= 2 && len(said) >= 2+int(said[1]) {
			text = said[2 : 2+int(said[1])]
		}
		isOfThisCell := slices.Contains([]string{"pune", "pune ", "pune ours"}, string(text))
		isOfThisCity := bytes.HasPrefix(text, []byte("pune "))
		welcome := isOfThisCell || (isOfThisCity && !founded)
		if welcome != (err == nil) {
			t.Fatalf("the greeting %q gave %v", text, err)
		}
		if welcome && (channel != Channel(said[0]) || rest.Len() != len(said)-2-len(text)) {
			t.Errorf("it gave the channel %q, and left %d bytes", channel, rest.Len())
		}
	})
}
