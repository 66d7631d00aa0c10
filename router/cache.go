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

// newCaches gives menus half, and lists and boards a quarter each, so that a flood of points can push neither of the others out.
func newCaches(totalBytes int64, timing *timing) (map[string]*cache, *boards) {
	const overheadBytes, forGood = 256, 24 * time.Hour
	if totalBytes == 0 {
		return nil, nil
	}
	newCache := func(life time.Duration, bytes int64) *cache {
		return &cache{life: life, now: func() time.Time { return timing.now() }, replies: otter.Must(&otter.Options[string, *keptReply]{
			MaximumWeight: uint64(bytes),
			Weigher:       func(key string, reply *keptReply) uint32 { return uint32(len(key) + cap(reply.body) + overheadBytes) },
		})}
	}
	kept := &boards{timing: timing}
	kept.room.Store(totalBytes / 4)
	return map[string]*cache{"browse": newCache(api.BrowseLife, totalBytes/4), "getMenu": newCache(forGood, totalBytes/2)}, kept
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
	serve.IsJSON(ctx)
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
