package serve

import (
	"crypto/sha256"
	"fmt"
	"sync"

	"github.com/valyala/fasthttp"
)

// File is content that is built into the binary. A browser keeps it, but asks each time whether a release has changed it.
type File struct {
	kind, etag string
	plain      []byte
	packed     func() []byte
}

// NewFile takes a media type.
func NewFile(kind string, content []byte) *File {
	digest := sha256.Sum256(content)
	return &File{
		kind: kind, etag: fmt.Sprintf(`W/"%x"`, digest[:12]), plain: content,
		packed: sync.OnceValue(func() []byte { return fasthttp.AppendGzipBytes(nil, content) }),
	}
}

// Answer sends the file, or says that the caller has it.
func (f *File) Answer(ctx *fasthttp.RequestCtx) {
	header := &ctx.Response.Header
	header.SetContentType(f.kind)
	header.SetCanonical(noSniffing[0], noSniffing[1])
	header.Set(fasthttp.HeaderCacheControl, "no-cache")
	header.Set(fasthttp.HeaderVary, fasthttp.HeaderAcceptEncoding)
	if ctx.Response.SetBodyRaw(f.plain); ctx.Request.Header.HasAcceptEncoding("gzip") {
		header.SetContentEncoding("gzip")
		ctx.Response.SetBodyRaw(f.packed())
	}
	Tag(ctx, f.etag, string(ctx.Request.Header.Peek(fasthttp.HeaderIfNoneMatch)))
}
