package cell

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

// A connection between nodes opens with its channel, and then the length and the text of "CITY ORIGIN".
const (
	raftChannel  byte = 'R'
	peerChannel  byte = 'P'
	stateChannel byte = 'S'

	greetingTimeout = 5 * time.Second
)

// credentials is what a node shows its peers, and asks of them.
type credentials struct {
	identity *configs.Identity
	city     string
	// origin tells two cells of one city apart, as when one was restored from the other. It is "" on a node that is still empty.
	origin atomic.Pointer[string]
}

func (c *credentials) dial(ctx context.Context, channel byte, address string, timeout time.Duration) (net.Conn, error) {
	conn, err := c.identity.Dial(ctx, c.city, address, timeout)
	if err != nil {
		return nil, err
	}
	greeting := c.city + " " + *c.origin.Load()
	if _, err := conn.Write(append([]byte{channel, byte(len(greeting))}, greeting...)); err != nil {
		conn.Close()
		return nil, err
	}
	return conn, nil
}

func (c *credentials) accept(conn net.Conn) net.Conn {
	return c.identity.Accept(conn, configs.CellName(c.city))
}

// readGreeting also bounds the TLS handshake.
func (c *credentials) readGreeting(conn net.Conn) (channel byte, err error) {
	_ = conn.SetDeadline(time.Now().Add(greetingTimeout))
	var head [2]byte
	if _, err := io.ReadFull(conn, head[:]); err != nil {
		return 0, err
	}
	greeting := make([]byte, head[1])
	if _, err := io.ReadFull(conn, greeting); err != nil {
		return 0, err
	}
	switch city, origin, _ := strings.Cut(string(greeting), " "); {
	case city != c.city:
		return 0, fmt.Errorf("it is of another city, %.40q", city)
	case origin != "" && *c.origin.Load() != "" && origin != *c.origin.Load():
		return 0, fmt.Errorf("it is of another cell of %s: one of the two has been restored, recovered or founded anew, so empty the data_dir of whichever is outdated", city)
	}
	return head[0], conn.SetDeadline(time.Time{})
}
