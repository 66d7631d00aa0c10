package console

import (
	"net/url"
	"time"

	"github.com/valyala/fasthttp"

	"tiffin/configs"
	"tiffin/httpd/serve"
	"tiffin/raftfsm/refusal"
)

const demoTimeout = 10 * time.Second

// demo is the way to the controls of `tiffin demo`, which make tokens and kill leaders for whoever asks.
type demo struct {
	url    string
	client fasthttp.Client
}

func newDemo(url string) *demo {
	if url == "" {
		return nil
	}
	return &demo{url: url, client: fasthttp.Client{MaxIdemponentCallAttempts: 1}}
}

// passOn keeps out the pages of other sites that are open in the same browser. They cannot send JSON
// without asking first, and if they point a name of theirs at this machine, the request bears that name.
func (d *demo) passOn(ctx *fasthttp.RequestCtx, path string) {
	host := url.URL{Host: string(ctx.Host())}
	if !configs.IsLoopback(host.Hostname()) || string(ctx.Request.Header.ContentType()) != "application/json" {
		serve.Refuse(ctx, refusal.New(refusal.Forbidden, "request: the demo's controls take application/json, at localhost or 127.0.0.1"))
		return
	}
	request := fasthttp.AcquireRequest()
	defer fasthttp.ReleaseRequest(request)
	request.SetRequestURI(d.url + path)
	request.Header.SetMethod(fasthttp.MethodPost)
	request.Header.SetContentType("application/json")
	request.SetBodyRaw(ctx.PostBody())
	if d.client.DoTimeout(request, &ctx.Response, demoTimeout) != nil {
		ctx.Response.Reset()
		serve.Refuse(ctx, refusal.New(refusal.Unavailable, "request: the demo does not answer"))
	}
}
