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

// download passes a node's chunks on as they come. Unlike a stream, it cannot go on from another node.
func (r *Router) download(ctx *fasthttp.RequestCtx, city *city, id []byte) {
	request := fasthttp.AcquireRequest()
	defer fasthttp.ReleaseRequest(request)
	serve.CopyHead(request, ctx, id)

	running := r.front.Running
	terms := search{retryFor: r.timing.retryFor, attemptTimeout: r.timing.attemptTimeout}
	switch from, result := city.openFeed(running, terms, request, &ctx.Response); {
	case from != nil:
		head := r.completeHead(ctx, api.BackupHead, string(id))
		r.front.Streams.TakeOver(ctx, func(caller net.Conn) {
			defer from.conn.Close()
			defer serve.CloseOnEnd(running, from.conn)()
			defer serve.CloseOnEnd(running, caller)()
			reply := io.MultiReader(strings.NewReader(head), bytes.NewReader(from.messages.buffer), serve.Patient{Conn: from.conn, For: api.BackupPatience})
			_, _ = io.Copy(serve.Patient{Conn: caller, For: r.timing.callerTimeout}, reply) // the caller sees that the last chunk is missing
		}, func() { _ = from.conn.Close() })
	case result == answered:
		holdBack(&ctx.Response.Header)
	default:
		refuseUnavailable(ctx, city)
	}
}
