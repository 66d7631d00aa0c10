package cell

import (
	"io"
	"net"
	"sync"
	"testing"
)

// port holds a member's address for a whole test, and forwards to its node while that
// runs. Were the address freed at a restart, another process could take it.
type port struct {
	listener net.Listener

	mu   sync.Mutex
	node string
}

func bindPort(t *testing.T) *port {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { listener.Close() })
	p := &port{listener: listener}
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go p.forward(conn)
		}
	}()
	return p
}

func (p *port) address() string { return p.listener.Addr().String() }

// forwardTo affects new connections only. With "" they are turned away.
func (p *port) forwardTo(node string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.node = node
}

func (p *port) dialNode() (net.Conn, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.node == "" {
		return nil, net.ErrClosed
	}
	return net.Dial("tcp", p.node)
}

func (p *port) forward(peer net.Conn) {
	defer peer.Close()
	node, err := p.dialNode()
	if err != nil {
		return
	}
	go func() {
		defer node.Close()
		_, _ = io.Copy(node, peer)
	}()
	_, _ = io.Copy(peer, node)
}
