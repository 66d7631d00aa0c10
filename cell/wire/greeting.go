package wire

import (
	"context"
	"fmt"
	"io"
	"net"
	"strings"
	"sync/atomic"
	"time"

	"tiffin/configs"
)

// Channel says what a connection carries. A connection opens with a greeting: the channel's byte,
// a byte for the length of the text, and the text "CITY ORIGIN".
type Channel byte

// The channels. Their values are part of the protocol between releases.
const (
	RaftChannel  Channel = 'R' // hashicorp/raft's own requests
	PeerChannel  Channel = 'P' // the calls of package peer
	StateChannel Channel = 'S' // a state file, sent by package refill
)

const greetingTimeout = 5 * time.Second

// Credentials is what a node shows its peers, and demands of them.
type Credentials struct {
	identity *configs.Identity
	city     string
	origin   atomic.Pointer[string]
}

// NewCredentials returns credentials without an origin. The identity is nil without TLS.
func NewCredentials(identity *configs.Identity, city string) *Credentials {
	c := &Credentials{identity: identity, city: city}
	c.SetOrigin("")
	return c
}

// Identity is the node's certificate, or nil without TLS.
func (c *Credentials) Identity() *configs.Identity { return c.identity }

// Origin tells two cells of one city apart, as when one was restored from the other.
// It is "" on a node that is still empty.
func (c *Credentials) Origin() string { return *c.origin.Load() }

// SetOrigin makes the node refuse peers of any other origin.
func (c *Credentials) SetOrigin(origin string) { c.origin.Store(&origin) }

// Dial connects to a peer and sends the greeting. It needs no [Port], so it works before Raft has started.
func (c *Credentials) Dial(ctx context.Context, channel Channel, address string, timeout time.Duration) (net.Conn, error) {
	conn, err := c.identity.Dial(ctx, c.city, address, timeout)
	if err != nil {
		return nil, err
	}
	text := c.city + " " + c.Origin()
	greeting := append([]byte{byte(channel), byte(len(text))}, text...)
	if _, err := conn.Write(greeting); err != nil {
		conn.Close()
		return nil, err
	}
	return conn, nil
}

// secure wraps an accepted connection in TLS, if the node uses it.
func (c *Credentials) secure(conn net.Conn) net.Conn {
	return c.identity.Accept(conn, configs.CellName(c.city))
}

// readGreeting refuses a peer of another cell. Its deadline also covers the TLS handshake.
func (c *Credentials) readGreeting(conn net.Conn) (Channel, error) {
	_ = conn.SetDeadline(time.Now().Add(greetingTimeout))
	var head [2]byte
	if _, err := io.ReadFull(conn, head[:]); err != nil {
		return 0, err
	}
	text := make([]byte, head[1])
	if _, err := io.ReadFull(conn, text); err != nil {
		return 0, err
	}
	city, origin, _ := strings.Cut(string(text), " ")
	if city != c.city {
		return 0, fmt.Errorf("it is of another city, %.40q", city)
	}
	if own := c.Origin(); origin != "" && own != "" && origin != own {
		return 0, fmt.Errorf("it is of another cell of %s: one of the two has been restored, recovered or founded anew, "+
			"so empty the data_dir of whichever is outdated", city)
	}
	return Channel(head[0]), conn.SetDeadline(time.Time{})
}
