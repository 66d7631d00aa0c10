package serve

import (
	"crypto/sha256"
	"fmt"
	"sync"

	"github.com/valyala/fasthttp"
)

// File is content that is built into the binary. A browser keeps it, but asks each time whether a release has changed it.
type File struct {
	mediaType, etag string
	plain           []byte
	gzipped         func() []byte
}

// NewFile prepares content of a media type for serving. It is compressed when first needed.
func NewFile(mediaType string, content []byte) *File {
	digest := sha256.Sum256(content)
	return &File{
		mediaType: mediaType,
		etag:      fmt.Sprintf(`W/"%x"`, digest[:12]),
		plain:     content,
		gzipped:   sync.OnceValue(func() []byte { return fasthttp.AppendGzipBytes(nil, content) }),
	}
}

// Answer sends the file, or a 304 if the caller already has it.
func (f *File) Answer(ctx *fasthttp.RequestCtx) {
	header := &ctx.Response.Header
	header.SetContentType(f.mediaType)
	header.SetCanonical(contentTypeOptions, noSniff)
	header.Set(fasthttp.HeaderCacheControl, "no-cache")
	header.Set(fasthttp.HeaderVary, fasthttp.HeaderAcceptEncoding)
	ctx.Response.SetBodyRaw(f.plain)
	if ctx.Request.Header.HasAcceptEncoding("gzip") {
		header.SetContentEncoding("gzip")
		ctx.Response.SetBodyRaw(f.gzipped())
	}
	SetETag(ctx, f.etag, string(ctx.Request.Header.Peek(fasthttp.HeaderIfNoneMatch)))
}
