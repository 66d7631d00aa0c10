package replay

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"log/slog"
	"sync"

	"github.com/valyala/fasthttp"

	"tiffin/cell"
	"tiffin/cmd/internal/lab/sandbox"
	"tiffin/cmd/internal/ops/client"
	"tiffin/configs"
	"tiffin/httpd"
)

// startInProcess runs one node, its HTTP handlers and the sandbox without network or disk.
func startInProcess(ctx context.Context, city configs.City, stderr io.Writer) (*deployment, error) {
	// No address here is ever dialled or bound.
	config := configs.DefaultNode()
	config.ID = cityID + "-1"
	config.City = city
	config.Members = []configs.Member{{ID: config.ID, Raft: "node.invalid:1", URL: "http://node.invalid:2"}}
	config.Auth.Secret = rand.Text() + rand.Text()
	config.Payments = configs.Payments{URL: "http://sandbox.invalid", SecretKey: "sk_test_replay"}
	config.Testing.VirtualClock = dayStart

	box, err := sandbox.Open("")
	if err != nil {
		return nil, err
	}
	log := slog.New(slog.NewTextHandler(stderr, &slog.HandlerOptions{Level: slog.LevelError}))
	node, err := cell.Start(cell.Options{
		Config:   config,
		Log:      log,
		Format:   httpd.MessageFormat(&config.City),
		InMemory: true,
		Provider: box.Transport(),
	})
	if err != nil {
		return nil, errors.Join(err, box.Close())
	}
	stop := func() error { return errors.Join(node.Close(), box.Close()) }
	if err := node.WaitReady(ctx); err != nil {
		return nil, errors.Join(err, stop())
	}
	server, err := httpd.New(node, config, log)
	if err != nil {
		return nil, errors.Join(err, stop())
	}
	transport := handlerTransport(server.Handler())
	return &deployment{client: client.Over(transport, config.Auth.Secret), concurrency: 1, books: box.Books, stop: stop}, nil
}

// handlerTransport is a transport that hands each request straight to a handler.
func handlerTransport(handler fasthttp.RequestHandler) client.Transport {
	idle := sync.Pool{New: func() any { return new(fasthttp.RequestCtx) }}
	return func(request *fasthttp.Request, response *fasthttp.Response) error {
		call := idle.Get().(*fasthttp.RequestCtx)
		defer idle.Put(call)
		call.Init(request, nil, nil)
		handler(call)
		call.Response.CopyTo(response)
		call.Response.Reset()
		call.ResetUserValues()
		return nil
	}
}
