package bench

import (
	"bufio"
	"bytes"
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"strconv"
	"time"

	"tiffin/httpd/serve"

	"github.com/valyala/fasthttp"
)

// The load generator shares its cores with what it measures. It therefore writes requests as plain text, and
// decodes a reply only where it must.

const replyTimeout = 30 * time.Second

// connection is one client's connection.
type connection struct {
	rig      *rig
	socket   net.Conn
	reader   *bufio.Reader
	request  []byte
	reply    fasthttp.Response
	deadline time.Time
}

func (r *rig) dial() (net.Conn, error) {
	dialer := &net.Dialer{Timeout: replyTimeout, KeepAlive: -1}
	if r.tlsConfig != nil {
		return tls.DialWithDialer(dialer, "tcp", r.address, r.tlsConfig)
	}
	return dialer.Dial("tcp", r.address)
}

// request is all that varies between requests.
type request struct {
	method, path, token, key string
	body                     []byte
}

func (r *request) appendTo(text []byte) []byte {
	for _, part := range []string{r.method, " ", r.path, " HTTP/1.1\r\nHost: tiffin\r\n"} {
		text = append(text, part...)
	}
	if r.token != "" {
		text = append(text, "Authorization: Bearer "...)
		text = append(text, r.token...)
		text = append(text, "\r\n"...)
	}
	if r.key != "" {
		text = append(text, "Idempotency-Key: "...)
		text = append(text, r.key...)
		text = append(text, "\r\n"...)
	}
	if r.method != fasthttp.MethodGet {
		text = append(text, "Content-Type: application/json\r\nContent-Length: "...)
		text = strconv.AppendInt(text, int64(len(r.body)), 10)
		text = append(text, "\r\n"...)
	}
	text = append(text, "\r\n"...)
	return append(text, r.body...)
}

// call makes a request, and fails unless the reply has the given status. The body is valid until the next call.
func (conn *connection) call(r request, status int) (body []byte, err error) {
	if time.Since(conn.deadline) > serve.IdleTimeout/2 {
		conn.close() // the router may have closed it already
	}
	if conn.socket == nil {
		conn.socket, err = conn.rig.dial()
		if err != nil {
			conn.socket = nil
			return nil, err
		}
		conn.reader = bufio.NewReaderSize(conn.socket, 16<<10)
		conn.deadline = time.Time{}
	}
	if time.Until(conn.deadline) < replyTimeout/2 {
		conn.deadline = time.Now().Add(replyTimeout)
		_ = conn.socket.SetDeadline(conn.deadline)
	}
	conn.request = r.appendTo(conn.request[:0])
	_, err = conn.socket.Write(conn.request)
	if err == nil {
		err = conn.reply.Read(conn.reader)
	}
	if err != nil {
		conn.close()
		return nil, fmt.Errorf("%s %s: %w", r.method, r.path, err)
	}
	if conn.reply.StatusCode() != status {
		cause := fmt.Errorf("%s %s: %.300s", r.method, r.path, bytes.TrimSpace(conn.reply.Body()))
		return nil, &wrongStatus{conn.reply.StatusCode(), cause}
	}
	return conn.reply.Body(), nil
}

type wrongStatus struct {
	status int
	error
}

func (conn *connection) close() {
	if conn.socket != nil {
		_ = conn.socket.Close()
		conn.socket = nil
	}
}

// field returns the first JSON string of that name in a body, without decoding the body.
func field(body []byte, name string) string {
	_, rest, _ := bytes.Cut(body, []byte(`"`+name+`":"`))
	text, _, _ := bytes.Cut(rest, []byte(`"`))
	return string(text)
}

// listen opens a stream, and returns once the router has accepted it. It then passes each event to onEvent, until
// that returns false or ctx ends. If the stream ends first, it calls ended.
func (r *rig) listen(ctx context.Context, path, token string, onEvent func(event []byte) bool, ended func(error)) error {
	socket, err := r.dial()
	if err != nil {
		return err
	}
	lines := bufio.NewScanner(socket)
	lines.Buffer(make([]byte, 512), 1<<20)
	_ = socket.SetDeadline(time.Now().Add(replyTimeout))
	opening := request{method: fasthttp.MethodGet, path: path, token: token}
	_, _ = socket.Write(opening.appendTo(nil)) // if this fails, so does the read
	if !lines.Scan() || !bytes.HasPrefix(lines.Bytes(), []byte("HTTP/1.1 200")) {
		_ = socket.Close()
		return fmt.Errorf("GET %s: %q", path, lines.Text())
	}
	_ = socket.SetDeadline(time.Time{})
	go func() {
		defer socket.Close()
		stopWatching := context.AfterFunc(ctx, func() { _ = socket.Close() })
		defer stopWatching()
		for lines.Scan() {
			event, isEvent := bytes.CutPrefix(lines.Bytes(), []byte(`data: {"seq"`))
			if isEvent && !onEvent(event) {
				return
			}
		}
		if ctx.Err() == nil {
			ended(fmt.Errorf("the stream %s ended", path))
		}
	}()
	return nil
}
