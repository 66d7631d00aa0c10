package router

import (
	"bytes"
	"context"
	"errors"
	"time"

	"github.com/maypok86/otter/v2"
	"github.com/valyala/fasthttp"

	"tiffin/httpd/api"
	"tiffin/httpd/serve"
)

var errNotKept = errors.New("only a 200 is kept")

// cache keeps the replies of one public route within a number of bytes, and lets concurrent misses share one request.
type cache struct {
	replies *otter.Cache[string, *keptReply]
	life    time.Duration
	now     func() time.Time
}

type keptReply struct {
	body               []byte
	etag, cacheControl string
	freshUntil         time.Time
}

// newCaches gives lists and menus half each, so that a flood of points cannot push the menus out.
func newCaches(totalBytes int64, timing *timing) map[string]*cache {
	const overheadBytes, forGood = 256, 24 * time.Hour
	caches := map[string]*cache{}
	for route, life := range map[string]time.Duration{"browse": api.BrowseLife, "getMenu": forGood} {
		if totalBytes >= 2 {
			caches[route] = &cache{life: life, now: func() time.Time { return timing.now() }, replies: otter.Must(&otter.Options[string, *keptReply]{
				MaximumWeight: uint64(totalBytes / 2),
				Weigher:       func(key string, reply *keptReply) uint32 { return uint32(len(key) + len(reply.body) + overheadBytes) },
			})}
		}
	}
	return caches
}

// answer calls forward on a miss. Whoever waited for a reply that is not kept asks for themselves:
// a 404 may be older than their own request.
func (c *cache) answer(ctx *fasthttp.RequestCtx, forward func()) {
	key, known := string(ctx.RequestURI()), string(ctx.Request.Header.Peek(fasthttp.HeaderIfNoneMatch))
	ctx.Request.Header.Del(fasthttp.HeaderIfNoneMatch)
	kept, found := c.replies.GetIfPresent(key)
	if !found || c.now().After(kept.freshUntil) {
		if found {
			c.replies.Invalidate(key)
		}
		asked := false
		var err error
		kept, err = c.replies.Get(context.Background(), key, otter.LoaderFunc[string, *keptReply](func(context.Context, string) (*keptReply, error) {
			asked = true
			return c.load(ctx, forward)
		}))
		if err != nil {
			if !asked {
				forward()
			}
			return
		}
	}
	ctx.SetContentType("application/json")
	ctx.Response.Header.Set("X-Content-Type-Options", "nosniff")
	ctx.Response.Header.Set(fasthttp.HeaderCacheControl, kept.cacheControl)
	ctx.Response.SetBodyRaw(kept.body)
	if kept.etag != "" {
		serve.Tag(ctx, kept.etag, known)
	}
}

func (c *cache) load(ctx *fasthttp.RequestCtx, forward func()) (*keptReply, error) {
	freshUntil := c.now().Add(c.life)
	if forward(); ctx.Response.StatusCode() != fasthttp.StatusOK {
		return nil, errNotKept
	}
	header := &ctx.Response.Header
	return &keptReply{
		body: bytes.Clone(ctx.Response.Body()), freshUntil: freshUntil,
		etag: string(header.Peek(fasthttp.HeaderETag)), cacheControl: string(header.Peek(fasthttp.HeaderCacheControl)),
	}, nil
}
