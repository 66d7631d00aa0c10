package apitest

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/tinylib/msgp/msgp"
	"github.com/valyala/fasthttp"

	"tiffin/httpd/api"
)

// replyToPartOf sends the start of a request, and returns the reply that comes while the rest is still awaited.
func replyToPartOf(t *testing.T, url, request string) (status int, body string) {
	t.Helper()
	conn, err := net.Dial("tcp", strings.TrimPrefix(url, "http://"))
	must(t, err)
	defer conn.Close()
	must(t, conn.SetDeadline(time.Now().Add(testTimeout)))
	_, err = io.WriteString(conn, request)
	must(t, err)
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	must(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	must(t, err)
	return response.StatusCode, string(text)
}

func TestABodyOverItsRoutesLimitIsRefusedBeforeItHasArrived(t *testing.T) {
	t.Parallel()
	c := startEmpty(t)
	const head = " HTTP/1.1\r\nHost: tiffin\r\n"
	announcing := func(request string, size int) string {
		return fmt.Sprintf("%s%sContent-Length: %d\r\n\r\n", request, head, size)
	}
	for request, want := range map[string]string{
		announcing(position, 1025):                                      "body: passes the limit of 1024 bytes",
		announcing("GET /restaurants?lat=1&lng=2", 1025):                "body: passes the limit of 1024 bytes",
		announcing("POST /orders/1/notes", 16385):                       "body: passes the limit of 16384 bytes",
		announcing("POST /quotes?_=1", 262145):                          "body: passes the limit of 262144 bytes",
		announcing("PUT http://tiffin/restaurants/blr.a/menu", 1048577): "body: passes the limit of 1048576 bytes",
		announcing("PUT /restaurants/blr.a/menus", 16385):               "no route with this method and path",
		position + head + "Transfer-Encoding: chunked\r\n\r\n401\r\n":   "body: passes the limit",
	} {
		for _, url := range []string{c.routerURL, c.nodeURL} {
			if status, body := replyToPartOf(t, url, request); status != 413 || !strings.Contains(body, want) {
				t.Errorf("%q: got %d %s, want %q", request, status, body, want)
			}
		}
	}
}

func paddedTo(size int, body string) string { return body + strings.Repeat(" ", size-len(body)) }

func TestABodyAtItsRoutesLimitIsTaken(t *testing.T) {
	t.Parallel()
	c := start(t)
	longestReason := `{"text":"` + strings.Repeat(`\ud83c\udf5b`, 500) + `"}`
	c.play(c.place(dosaCart, visa), []step{
		{kiran, position, paddedTo(1<<10, `{"lat":12.97,"lng":77.59}`), 204, ""},
		{support, "POST /orders/{order}/notes", paddedTo(16<<10, longestReason), 201, ""},
		{asha, "POST /quotes", paddedTo(256<<10, dosaCart), 201, ""},
		{dosa, putMenu, paddedTo(1<<20, dosaMenu), 200, ""},
	})
	chunk := paddedTo(0x8000, dosaCart)
	chunked := "POST /quotes HTTP/1.1\r\nHost: tiffin\r\nAuthorization: Bearer " + c.token(asha) +
		"\r\nTransfer-Encoding: chunked\r\n\r\n8000\r\n" + chunk + "\r\n0\r\n\r\n"
	if status, body := replyToPartOf(t, c.routerURL, chunked); status != 201 {
		t.Errorf("a cart in chunks got %d %s", status, body)
	}
}

func TestARequestInABatchHasTheLimitOfItsOwnRoute(t *testing.T) {
	t.Parallel()
	c := start(t)
	const here = `{"lat":12.97,"lng":77.59}`
	c.as(kiran).do(position, here).is(204, "")
	for size, taken := range map[int]bool{1024: true, 1025: false} {
		var batch []byte
		for _, field := range []string{c.token(kiran), kiran.ID, paddedTo(size, here)} {
			batch = msgp.AppendBytes(batch, []byte(field))
		}
		var ctx fasthttp.RequestCtx
		ctx.Request.Header.SetMethod(http.MethodPost)
		ctx.Request.SetRequestURI(api.PositionsPath)
		ctx.Request.SetBody(batch)
		c.handler(&ctx)
		answer, _, err := msgp.ReadBytesZC(ctx.Response.Body())
		must(t, err)
		if taken != (len(answer) > 0) {
			t.Errorf("a position of %d bytes got the answer %v", size, answer)
		}
	}
}
