// Package apipage serves the OpenAPI file as a page that can be browsed. The page is Swagger UI,
// built into the binary so that it works on a network with no way out.
package apipage

import (
	"embed"
	"fmt"
	"mime"
	"path"
	"sync"

	swaggerui "github.com/swaggest/swgui/v5/static"
	"github.com/valyala/fasthttp"

	"tiffin/httpd/serve"
	"tiffin/raftfsm/refusal"
)

// Path is where the page is.
const Path = "/docs/"

// policy allows no inline script or style, and no other host.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

//go:embed static
var static embed.FS

// files are found by their path below Path. They are unpacked on first use, since most routers never serve them.
var files = sync.OnceValue(func() map[string]*serve.File {
	return map[string]*serve.File{
		"":                     ownFile("index.html"),
		"start.js":             ownFile("start.js"),
		"swagger-ui.css":       swaggerFile("swagger-ui.css"),
		"swagger-ui-bundle.js": swaggerFile("swagger-ui-bundle.js"),
	}
})

// Answer serves the page or one of its files. The route's "name" parameter is the path below Path.
func Answer(ctx *fasthttp.RequestCtx) {
	file, found := files()[serve.Param(ctx, "name")]
	if !found {
		serve.Refuse(ctx, refusal.New(refusal.NotFound, "path: there is no page %.100q", ctx.URI().PathOriginal()))
		return
	}
	file.Answer(ctx)
	ctx.Response.Header.Set(fasthttp.HeaderContentSecurityPolicy, policy)
}

func ownFile(name string) *serve.File {
	return newFile(name, embedded(static.ReadFile("static/"+name)))
}

func swaggerFile(name string) *serve.File {
	packed := embedded(swaggerui.FS.ReadFile(name + ".gz"))
	return newFile(name, embedded(fasthttp.AppendGunzipBytes(nil, packed)))
}

func newFile(name string, content []byte) *serve.File {
	return serve.NewFile(mime.TypeByExtension(path.Ext(name)), content)
}

// embedded unwraps the reading of a built-in file, which fails only if the build is broken.
func embedded(content []byte, err error) []byte {
	if err != nil {
		panic(fmt.Errorf("a file of the API's page is missing from the build: %w", err))
	}
	return content
}
