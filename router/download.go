package router

import (
	"bytes"
	"io"
	"net"
	"strings"

	"github.com/valyala/fasthttp"

	"tiffin/httpd/api"
	"tiffin/httpd/serve"
)

// download relays a backup from a node as it arrives. Unlike an event stream, it cannot resume from another node.
func (r *Router) download(ctx *fasthttp.RequestCtx, city *city, id []byte) {
	request := fasthttp.AcquireRequest()
	defer fasthttp.ReleaseRequest(request)
	serve.CopyHead(request, ctx, id)

	running := r.server.Running
	policy := retryPolicy{retryFor: r.timing.retryFor, attemptTimeout: r.timing.attemptTimeout}
	from, result := city.openUpstream(running, policy, request, &ctx.Response)
	switch {
	case from != nil:
		head := r.completeHead(ctx, api.BackupHead, string(id))
		r.server.Streams.TakeOver(ctx, func(caller net.Conn) {
			defer from.conn.Close()
			defer serve.CloseOnEnd(running, from.conn)()
			defer serve.CloseOnEnd(running, caller)()
			rest := serve.TimeoutConn{Conn: from.conn, Timeout: api.BackupIdleTimeout}
			reply := io.MultiReader(strings.NewReader(head), bytes.NewReader(from.messages.buffer), rest)
			// After a failure the last chunk is missing, which tells the caller.
			_, _ = io.Copy(serve.TimeoutConn{Conn: caller, Timeout: r.timing.callerTimeout}, reply)
		}, func() { _ = from.conn.Close() })
	case result == answered:
		removeInternalHeaders(&ctx.Response.Header)
	default:
		refuseUnavailable(ctx, city)
	}
}
