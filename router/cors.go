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

// allowedOrigin returns the value for Access-Control-Allow-Origin, or "" if the caller's page may not read the reply.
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
		origin := cities.allowedOrigin(ctx)
		header := &ctx.Response.Header
		isPreflight := ctx.IsOptions() && len(ctx.Request.Header.Peek(fasthttp.HeaderAccessControlRequestMethod)) > 0
		if origin != "" && isPreflight {
			ctx.SetStatusCode(fasthttp.StatusNoContent)
			header.Set(fasthttp.HeaderAccessControlAllowMethods, allowedMethods)
			header.Set(fasthttp.HeaderAccessControlAllowHeaders, allowedHeaders)
			header.Set(fasthttp.HeaderAccessControlMaxAge, "7200")
		} else {
			answer(ctx)
		}
		// A reply to a request without an origin needs Vary too, or a cache would serve it to a page.
		header.Add(fasthttp.HeaderVary, fasthttp.HeaderOrigin)
		if origin != "" {
			header.Set(fasthttp.HeaderAccessControlAllowOrigin, origin)
			header.Set(fasthttp.HeaderAccessControlExposeHeaders, exposedHeaders)
		}
	}
}
