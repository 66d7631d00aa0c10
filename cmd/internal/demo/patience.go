package demo

import (
	"context"
	"errors"
	"math/rand/v2"
	"net/http"
	"time"

	"tiffin/cmd/internal/client"
	"tiffin/httpd/api"
)

const retryPause = 500 * time.Millisecond

// isOutage tells a failure that passes, such as an election or a dead router, from a refusal.
func isOutage(err error) bool {
	problem, answered := errors.AsType[*api.Problem](err)
	return err != nil && (!answered || problem.Status == http.StatusServiceUnavailable)
}

// insist repeats a call through an outage, until it is answered or ctx ends.
func insist(ctx context.Context, call func() error) error {
	for {
		if err := call(); !isOutage(err) || !pause(ctx, retryPause) {
			return err
		}
	}
}

// insistOn is insist for a call with a reply.
func insistOn[Reply any](ctx context.Context, call func() (Reply, error)) (reply Reply, err error) {
	err = insist(ctx, func() error {
		reply, err = call()
		return err
	})
	return reply, err
}

// listen hands each event of a stream to hear, resuming after any outage, until hear
// returns false, the stream is refused or ctx ends.
func listen(ctx context.Context, caller *client.Caller, path string, after uint64, hear func(api.Event) bool) error {
	return insist(ctx, func() error {
		stream, err := caller.Stream(ctx, path, after)
		if err != nil {
			return err
		}
		defer stream.Close()
		for {
			event, err := stream.Next()
			if err != nil {
				return err
			}
			if after = event.Seq; !hear(event) {
				return nil
			}
		}
	})
}

// pause reports whether the time passed before ctx ended.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

// about varies a duration by up to a quarter either way.
func about(d time.Duration) time.Duration { return d*3/4 + rand.N(d/2+1) }
