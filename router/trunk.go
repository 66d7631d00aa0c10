package router

import (
	"context"
	"errors"
	"io"
	"net"
	"time"

	"tiffin/httpd/serve"
)

// trunkPatience is how long a node may be frozen before its streams move elsewhere.
const trunkPatience = 5 * time.Second

var errNoTrunk = errors.New("it does not answer as a node does")

// openStrand sets the trunk up first, if there is none.
func (n *node) openStrand(ctx context.Context, timeout time.Duration) (net.Conn, error) {
	if trunk := n.trunk.Load(); trunk != nil && !trunk.IsClosed() {
		return trunk.Open()
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	if err := n.trunking.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer n.trunking.Release(1)
	trunk := n.trunk.Load()
	if trunk == nil || trunk.IsClosed() {
		conn, err := n.askForTrunk(ctx, timeout)
		if err != nil {
			return nil, err
		}
		trunk = new(serve.NewTrunk(conn, true, trunkPatience))
		n.trunk.Store(trunk)
	}
	return trunk.Open()
}

func (n *node) askForTrunk(ctx context.Context, timeout time.Duration) (net.Conn, error) {
	conn, err := n.connect(ctx, timeout)
	if err != nil {
		return nil, err
	}
	defer serve.CloseOnEnd(ctx, conn)()
	head := make([]byte, len(serve.TrunkHead))
	if _, err = io.WriteString(conn, "GET "+serve.TrunkPath+" HTTP/1.1\r\nHost: "+n.address+"\r\n\r\n"); err == nil {
		_, err = io.ReadFull(conn, head)
	}
	if err == nil && string(head) != serve.TrunkHead {
		err = errNoTrunk
	}
	if err != nil {
		_ = conn.Close()
	}
	return conn, err
}

func (n *node) dropTrunk() {
	if trunk := n.trunk.Swap(nil); trunk != nil {
		_ = trunk.Close()
	}
}
