package serve

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/valyala/fasthttp"

	"tiffin/httpd/api"
	"tiffin/httpd/auth"
	"tiffin/raftfsm/refusal"
)

// Param returns a copy of a path parameter, not decoded.
func Param(ctx *fasthttp.RequestCtx, name string) string {
	value, _ := ctx.UserValue(name).(string)
	return strings.Clone(value)
}

// Query returns a copy of a query parameter.
func Query(ctx *fasthttp.RequestCtx, name string) string { return string(ctx.QueryArgs().Peek(name)) }

// Admit checks what can be checked without knowing the city: the token, its role
// and the idempotency key. A public route has the zero Caller.
func Admit(ctx *fasthttp.RequestCtx, route *api.Route, verifier *auth.Verifier) (auth.Caller, error) {
	if route.Roles == nil {
		return auth.Caller{}, nil
	}
	caller, err := Identify(ctx, route, verifier)
	switch {
	case err != nil:
		return caller, err
	case !slices.Contains(route.Roles, caller.Role):
		return caller, refusal.New(refusal.Forbidden, "Authorization: the role %s may not use this route", caller.Role)
	}
	switch key := IdempotencyKey(ctx); {
	case len(key) > api.MaxKeyBytes:
		return caller, refusal.New(refusal.TooLarge, "%s: has more than %d bytes", api.HeaderIdempotencyKey, api.MaxKeyBytes)
	case len(key) == 0 && route.NeedsKey:
		return caller, refusal.New(refusal.InvalidRequest, "%s: this header is required", api.HeaderIdempotencyKey)
	}
	return caller, nil
}

// IdempotencyKey returns the caller's key without any quotes around it. It is valid until the handler returns.
func IdempotencyKey(ctx *fasthttp.RequestCtx) []byte {
	key := ctx.Request.Header.Peek(api.HeaderIdempotencyKey)
	if len(key) >= 2 && key[0] == '"' && key[len(key)-1] == '"' {
		return key[1 : len(key)-1]
	}
	return key
}

var errNoToken = refusal.New(refusal.Unauthenticated, "Authorization: a bearer token is required")

// Identify verifies a request's token and returns its caller. A stream may carry the token in its query.
func Identify(ctx *fasthttp.RequestCtx, route *api.Route, verifier *auth.Verifier) (auth.Caller, error) {
	scheme, token, _ := bytes.Cut(ctx.Request.Header.Peek(fasthttp.HeaderAuthorization), []byte(" "))
	if bytes.EqualFold(scheme, []byte("Bearer")) {
		return verifier.Verify(string(bytes.TrimSpace(token)))
	}
	if token := Query(ctx, "access_token"); route.Stream && token != "" {
		return verifier.Verify(token)
	}
	return auth.Caller{}, errNoToken
}

// Limit reads the query parameter limit. It returns usual if there is none, and never more than most.
func Limit(ctx *fasthttp.RequestCtx, usual, most int) (int, error) {
	text := Query(ctx, "limit")
	if text == "" {
		return usual, nil
	}
	limit, err := strconv.Atoi(text)
	if err != nil || limit < 1 {
		return 0, refusal.New(refusal.InvalidRequest, "limit: must be a whole number from 1, not %.40q", text)
	}
	return min(limit, most), nil
}
