package router

import (
	"bytes"

	"github.com/valyala/fasthttp"

	"tiffin/router/apipage"
	"tiffin/router/console"
)

func isForConsole(ctx *fasthttp.RequestCtx) bool {
	return bytes.HasPrefix(ctx.URI().PathOriginal(), []byte(console.Path))
}

func (r *Router) showConsole(ctx *fasthttp.RequestCtx) { r.cities.Load().console.Answer(ctx) }

func toConsole(ctx *fasthttp.RequestCtx) { redirect(ctx, console.Path) }

func redirect(ctx *fasthttp.RequestCtx, path string) {
	// ctx.Redirect would write out a scheme and a host, which a load balancer may have changed.
	ctx.Response.Header.Set(fasthttp.HeaderLocation, path)
	ctx.SetStatusCode(fasthttp.StatusFound)
}

// orAddLastSlash redirects a page's path that lacks its last slash. The mux cannot register both forms of a path.
func orAddLastSlash(notFound fasthttp.RequestHandler) fasthttp.RequestHandler {
	return func(ctx *fasthttp.RequestCtx) {
		path := string(ctx.Path()) + "/"
		if path == console.Path || path == apipage.Path {
			redirect(ctx, path)
		} else {
			notFound(ctx)
		}
	}
}
