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

var errNotCacheable = errors.New("only a 200 is kept")

// cache keeps the replies of public routes within a number of bytes, and lets concurrent misses share one request.
type cache struct {
	replies *otter.Cache[string, *cachedReply]
	life    time.Duration
	now     func() time.Time
}

type cachedReply struct {
	body               []byte
	etag, cacheControl string
	freshUntil         time.Time
}

// newCaches shares the memory out: half for menus, and a quarter each for lists and boards. The shares are
// separate so that a flood of requests for different points cannot evict menus or boards.
func newCaches(totalBytes int64, timing *timing) (map[api.Caching]*cache, *boards) {
	const (
		overheadBytes = 256
		menuLife      = 24 * time.Hour // a version of a menu never changes
	)
	if totalBytes == 0 {
		return nil, nil
	}
	newCache := func(life time.Duration, bytes int64) *cache {
		replies := otter.Must(&otter.Options[string, *cachedReply]{
			MaximumWeight: uint64(bytes),
			Weigher: func(key string, reply *cachedReply) uint32 {
				return uint32(len(key) + cap(reply.body) + overheadBytes)
			},
		})
		return &cache{replies: replies, life: life, now: func() time.Time { return timing.now() }}
	}
	cached := &boards{timing: timing}
	cached.freeBytes.Store(totalBytes / 4)
	byKind := map[api.Caching]*cache{
		api.CacheBriefly: newCache(api.BrowseLife, totalBytes/4),
		api.CacheForever: newCache(menuLife, totalBytes/2),
	}
	return byKind, cached
}

// answer replies from the cache, and calls forward on a miss. A request that waited for another's reply
// is forwarded itself if that reply is not cacheable, because a 404 may be older than the request.
func (c *cache) answer(ctx *fasthttp.RequestCtx, forward func()) {
	key := string(ctx.RequestURI())
	ifNoneMatch := string(ctx.Request.Header.Peek(fasthttp.HeaderIfNoneMatch))
	ctx.Request.Header.Del(fasthttp.HeaderIfNoneMatch)
	cached, found := c.replies.GetIfPresent(key)
	if !found || c.now().After(cached.freshUntil) {
		if found {
			c.replies.Invalidate(key)
		}
		asked := false
		load := func(context.Context, string) (*cachedReply, error) {
			asked = true
			return c.load(ctx, forward)
		}
		var err error
		cached, err = c.replies.Get(context.Background(), key, otter.LoaderFunc[string, *cachedReply](load))
		if err != nil {
			if !asked {
				forward()
			}
			return
		}
	}
	serve.SetJSONType(ctx)
	ctx.Response.Header.Set(fasthttp.HeaderCacheControl, cached.cacheControl)
	ctx.Response.SetBodyRaw(cached.body)
	if cached.etag != "" {
		serve.SetETag(ctx, cached.etag, ifNoneMatch)
	}
}

func (c *cache) load(ctx *fasthttp.RequestCtx, forward func()) (*cachedReply, error) {
	freshUntil := c.now().Add(c.life)
	forward()
	if ctx.Response.StatusCode() != fasthttp.StatusOK {
		return nil, errNotCacheable
	}
	header := &ctx.Response.Header
	return &cachedReply{
		body:         bytes.Clone(ctx.Response.Body()),
		etag:         string(header.Peek(fasthttp.HeaderETag)),
		cacheControl: string(header.Peek(fasthttp.HeaderCacheControl)),
		freshUntil:   freshUntil,
	}, nil
}
