package router

import (
	"slices"

	"github.com/valyala/fasthttp"

	"tiffin/httpd/api"
)

// What a page of another origin may send and read. Tokens are never cookies, so no credentials are allowed.
const (
	allowedMethods = "GET, POST, PUT, PATCH, DELETE"
	allowedHeaders = "Authorization, Content-Type, If-None-Match, " + api.HeaderIdempotencyKey + ", " + api.HeaderLastEventID
	exposedHeaders = "Date, ETag, Location, Retry-After, Content-Disposition, " + api.HeaderRequestID
)

// allowedOrigin is "" unless the request comes from a page that may read the reply.
func (d *directory) allowedOrigin(ctx *fasthttp.RequestCtx) string {
	origin := string(ctx.Request.Header.Peek(fasthttp.HeaderOrigin))
	switch {
	case isForConsole(ctx):
		return ""
	case slices.Contains(d.origins, "*"):
		return "*"
	case slices.Contains(d.origins, origin):
		return origin
	}
	return ""
}

// withCORS lets the pages of the configured origins call the API.
func (r *Router) withCORS(answer fasthttp.RequestHandler) fasthttp.RequestHandler {
	return func(ctx *fasthttp.RequestCtx) {
		cities := r.cities.Load()
		if len(cities.origins) == 0 {
			answer(ctx)
			return
		}
		origin, header := cities.allowedOrigin(ctx), &ctx.Response.Header
		if origin != "" && ctx.IsOptions() && len(ctx.Request.Header.Peek(fasthttp.HeaderAccessControlRequestMethod)) > 0 {
			ctx.SetStatusCode(fasthttp.StatusNoContent)
			header.Set(fasthttp.HeaderAccessControlAllowMethods, allowedMethods)
			header.Set(fasthttp.HeaderAccessControlAllowHeaders, allowedHeaders)
			header.Set(fasthttp.HeaderAccessControlMaxAge, "7200")
		} else {
			answer(ctx)
		}
		// Even on a reply without an origin, or a cache would give that to a page.
		header.Add(fasthttp.HeaderVary, fasthttp.HeaderOrigin)
		if origin != "" {
			header.Set(fasthttp.HeaderAccessControlAllowOrigin, origin)
			header.Set(fasthttp.HeaderAccessControlExposeHeaders, exposedHeaders)
		}
	}
}
