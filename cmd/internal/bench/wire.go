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

// The load shares its cores with what it measures, so it writes requests as plain text, and decodes no reply that it need not.

const replyTimeout = 30 * time.Second

// line is one client's connection.
type line struct {
	rig      *rig
	conn     net.Conn
	reader   *bufio.Reader
	request  []byte
	reply    fasthttp.Response
	deadline time.Time
}

func (r *rig) dial() (net.Conn, error) {
	dialer := &net.Dialer{Timeout: replyTimeout, KeepAlive: -1}
	if r.trust != nil {
		return tls.DialWithDialer(dialer, "tcp", r.address, r.trust)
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
		text = append(append(append(text, "Authorization: Bearer "...), r.token...), "\r\n"...)
	}
	if r.key != "" {
		text = append(append(append(text, "Idempotency-Key: "...), r.key...), "\r\n"...)
	}
	if r.method != fasthttp.MethodGet {
		text = append(strconv.AppendInt(append(text, "Content-Type: application/json\r\nContent-Length: "...), int64(len(r.body)), 10), "\r\n"...)
	}
	return append(append(text, "\r\n"...), r.body...)
}

// call returns the body of a reply that has the status. It is valid until the next call.
func (l *line) call(r request, status int) (body []byte, err error) {
	if time.Since(l.deadline) > serve.IdleTimeout/2 {
		l.close() // or the router may have
	}
	if l.conn == nil {
		if l.conn, err = l.rig.dial(); err != nil {
			l.conn = nil
			return nil, err
		}
		l.reader, l.deadline = bufio.NewReaderSize(l.conn, 16<<10), time.Time{}
	}
	if time.Until(l.deadline) < replyTimeout/2 {
		l.deadline = time.Now().Add(replyTimeout)
		_ = l.conn.SetDeadline(l.deadline)
	}
	l.request = r.appendTo(l.request[:0])
	if _, err = l.conn.Write(l.request); err == nil {
		err = l.reply.Read(l.reader)
	}
	if err != nil {
		l.close()
		return nil, fmt.Errorf("%s %s: %w", r.method, r.path, err)
	} else if l.reply.StatusCode() != status {
		return nil, &wrongStatus{l.reply.StatusCode(), fmt.Errorf("%s %s: %.300s", r.method, r.path, bytes.TrimSpace(l.reply.Body()))}
	}
	return l.reply.Body(), nil
}

type wrongStatus struct {
	status int
	error
}

func (l *line) close() {
	if l.conn != nil {
		_ = l.conn.Close()
		l.conn = nil
	}
}

// field is the text of the first JSON string of a name.
func field(body []byte, name string) string {
	_, rest, _ := bytes.Cut(body, []byte(`"`+name+`":"`))
	text, _, _ := bytes.Cut(rest, []byte(`"`))
	return string(text)
}

// listen opens a stream, and returns once the router has agreed. It then passes on each event until hear returns false or ctx ends.
func (r *rig) listen(ctx context.Context, path, token string, hear func(event []byte) bool, ended func(error)) error {
	conn, err := r.dial()
	if err != nil {
		return err
	}
	lines := bufio.NewScanner(conn)
	lines.Buffer(make([]byte, 512), 1<<20)
	_ = conn.SetDeadline(time.Now().Add(replyTimeout))
	_, _ = conn.Write((&request{method: fasthttp.MethodGet, path: path, token: token}).appendTo(nil)) // or the read fails
	if !lines.Scan() || !bytes.HasPrefix(lines.Bytes(), []byte("HTTP/1.1 200")) {
		_ = conn.Close()
		return fmt.Errorf("GET %s: %q", path, lines.Text())
	}
	_ = conn.SetDeadline(time.Time{})
	go func() {
		defer conn.Close()
		defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
		for lines.Scan() {
			if event, is := bytes.CutPrefix(lines.Bytes(), []byte(`data: {"seq"`)); is && !hear(event) {
				return
			}
		}
		if ctx.Err() == nil {
			ended(fmt.Errorf("the stream %s ended", path))
		}
	}()
	return nil
}
