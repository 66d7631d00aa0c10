// Package console serves the ops console and the pages for customers, kitchens and couriers. They are one
// app that calls only the public API. Its source is in web, and `make generate` builds that into dist.
package console

import (
	"embed"
	"io/fs"
	"mime"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/valyala/fasthttp"

	"tiffin/configs"
	"tiffin/httpd/serve"
	"tiffin/raftfsm/refusal"
)

// Path is where the pages are.
const Path = "/console/"

//go:embed dist
var dist embed.FS

var files = sync.OnceValue(func() map[string]*serve.File {
	files := map[string]*serve.File{}
	entries, _ := dist.ReadDir("dist")
	for _, entry := range entries {
		content, _ := fs.ReadFile(dist, "dist/"+entry.Name())
		files[entry.Name()] = serve.NewFile(mime.TypeByExtension(path.Ext(entry.Name())), content)
	}
	return files
})

// sections is how the paths of the app's screens start.
var sections = []string{"", "cities", "orders", "customer", "kitchen", "courier"}

// settings is what the pages must know that the API does not tell.
type settings struct {
	Demo       bool   `json:"demo"`
	TileURL    string `json:"tileUrl"`
	TileCredit string `json:"tileCredit"`
}

// Console answers under Path.
type Console struct {
	settings settings
	policy   string
	demo     *demo // nil outside the demo
}

// New makes the console of a router's configuration.
func New(config *configs.Router) *Console {
	c := &Console{policy: policy(config), demo: newDemo(config.Console.DemoURL)}
	c.settings = settings{Demo: c.demo != nil, TileURL: config.Console.TileURL, TileCredit: config.Console.TileCredit}
	return c
}

// policy allows no inline script or style, and no other host but those that are configured.
func policy(config *configs.Router) string {
	scripts, images, calls, frames := "'self'", "'self' data:", "'self'", "'none'"
	if origin := config.Console.TileOrigin(); origin != "" {
		images += " " + origin
	}
	if slices.ContainsFunc(config.Cells, func(cell configs.Cell) bool { return cell.StripePublishableKey != "" }) {
		const stripe = "https://js.stripe.com https://*.js.stripe.com"
		scripts, calls, frames = scripts+" "+stripe, calls+" https://api.stripe.com", stripe+" https://hooks.stripe.com"
	}
	return "default-src 'none'; script-src " + scripts + "; style-src 'self'; img-src " + images + "; connect-src " + calls +
		"; frame-src " + frames + "; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
}

// Answer serves a screen, a file or, in the demo, one of its controls.
func (c *Console) Answer(ctx *fasthttp.RequestCtx) {
	name := serve.Param(ctx, "name")
	section, _, _ := strings.Cut(name, "/")
	if slices.Contains(sections, section) {
		name = "index.html"
	}
	switch file := files()[name]; {
	case section == "demo" && c.demo != nil && ctx.IsPost():
		c.demo.passOn(ctx, "/"+name)
	case name == "settings.json" && !ctx.IsPost():
		serve.Reply(ctx, fasthttp.StatusOK, c.settings)
		ctx.Response.Header.Set(fasthttp.HeaderCacheControl, "no-cache")
	case file != nil && !ctx.IsPost():
		file.Answer(ctx)
	default:
		serve.Refuse(ctx, refusal.New(refusal.NotFound, "path: there is no page %.100q", ctx.URI().PathOriginal()))
	}
	ctx.Response.Header.Set(fasthttp.HeaderContentSecurityPolicy, c.policy)
	ctx.Response.Header.Set(fasthttp.HeaderReferrerPolicy, "strict-origin") // which tile servers ask for
}
