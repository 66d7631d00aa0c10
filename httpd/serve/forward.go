package serve

import (
	"github.com/valyala/fasthttp"

	"tiffin/httpd/api"
)

// forwardedHeaders are the caller's headers that a node sees.
var forwardedHeaders = []string{
	fasthttp.HeaderAccept,
	fasthttp.HeaderAuthorization,
	fasthttp.HeaderContentType,
	fasthttp.HeaderIfNoneMatch,
	api.HeaderIdempotencyKey,
	api.HeaderLastEventID,
	api.HeaderStripeSignature,
}

// CopyHead copies a caller's request into one for a node, except for its host and body, and adds the request id.
func CopyHead(request *fasthttp.Request, ctx *fasthttp.RequestCtx, id []byte) {
	// The node must see the path as it was routed here, neither decoded nor tidied.
	uri := request.URI()
	uri.DisablePathNormalizing = true
	uri.SetPathBytes(ctx.URI().PathOriginal())
	uri.SetQueryStringBytes(ctx.URI().QueryString())

	request.Header.SetMethodBytes(ctx.Method())
	request.Header.SetNoDefaultContentType(true)
	for _, name := range forwardedHeaders {
		if value := ctx.Request.Header.Peek(name); len(value) > 0 {
			request.Header.SetBytesV(name, value)
		}
	}
	request.Header.SetBytesV(api.HeaderRequestID, id)
}
