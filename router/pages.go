package router

import (
	"bytes"

	"github.com/valyala/fasthttp"

	"tiffin/router/console"
)

func isForConsole(ctx *fasthttp.RequestCtx) bool {
	return bytes.HasPrefix(ctx.URI().PathOriginal(), []byte(console.Path))
}

func (r *Router) showConsole(ctx *fasthttp.RequestCtx) { r.cities.Load().console.Answer(ctx) }

func toConsole(ctx *fasthttp.RequestCtx) {
	// Redirect would spell out a scheme and a host, which a load balancer may have changed.
	ctx.Response.Header.Set(fasthttp.HeaderLocation, console.Path)
	ctx.SetStatusCode(fasthttp.StatusFound)
}

// orToConsole forgives a missing last slash. The mux cannot hold that path beside the console's own.
func orToConsole(notFound fasthttp.RequestHandler) fasthttp.RequestHandler {
	return func(ctx *fasthttp.RequestCtx) {
		if string(ctx.Path())+"/" == console.Path {
			toConsole(ctx)
		} else {
			notFound(ctx)
		}
	}
}
