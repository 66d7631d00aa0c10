package router

import (
	"context"
	"errors"
	"io"
	"net"
	"time"

	"tiffin/httpd/serve"
)

// sessionTimeout is how long a node may be frozen before its streams move elsewhere.
const sessionTimeout = 5 * time.Second

var errNoSession = errors.New("it does not answer as a node does")

// openStream opens a stream on the node's session. It sets the session up first if there is none.
func (n *node) openStream(ctx context.Context, timeout time.Duration) (net.Conn, error) {
	if session := n.session.Load(); session != nil && !session.IsClosed() {
		return session.Open()
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	if err := n.sessionSetup.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer n.sessionSetup.Release(1)
	session := n.session.Load()
	if session == nil || session.IsClosed() {
		conn, err := n.requestSession(ctx, timeout)
		if err != nil {
			return nil, err
		}
		session = new(serve.NewSession(conn, true, sessionTimeout))
		n.session.Store(session)
	}
	return session.Open()
}

func (n *node) requestSession(ctx context.Context, timeout time.Duration) (net.Conn, error) {
	conn, err := n.connect(ctx, timeout)
	if err != nil {
		return nil, err
	}
	defer serve.CloseOnEnd(ctx, conn)()
	head := make([]byte, len(serve.SessionHead))
	_, err = io.WriteString(conn, "GET "+serve.SessionPath+" HTTP/1.1\r\nHost: "+n.address+"\r\n\r\n")
	if err == nil {
		_, err = io.ReadFull(conn, head)
	}
	if err == nil && string(head) != serve.SessionHead {
		err = errNoSession
	}
	if err != nil {
		_ = conn.Close()
	}
	return conn, err
}

func (n *node) closeSession() {
	session := n.session.Swap(nil)
	if session != nil {
		_ = session.Close()
	}
}
