package demo

import (
	"context"
	"errors"
	"math/rand/v2"
	"net/http"
	"time"

	"tiffin/cmd/internal/ops/client"
	"tiffin/httpd/api"
)

const retryPause = 500 * time.Millisecond

// isOutage tells whether an error is a passing failure, such as an election or a dead router, and not a refusal.
func isOutage(err error) bool {
	problem, answered := errors.AsType[*api.Problem](err)
	return err != nil && (!answered || problem.Status == http.StatusServiceUnavailable)
}

// retry repeats a call through an outage, until it is answered or ctx ends.
func retry(ctx context.Context, call func() error) error {
	for {
		if err := call(); !isOutage(err) || !pause(ctx, retryPause) {
			return err
		}
	}
}

// retryForReply is retry for a call that returns a reply.
func retryForReply[Reply any](ctx context.Context, call func() (Reply, error)) (reply Reply, err error) {
	err = retry(ctx, func() error {
		reply, err = call()
		return err
	})
	return reply, err
}

// listen hands each event of a stream to onEvent, resuming after any outage, until that
// returns false, the stream is refused or ctx ends.
func listen(ctx context.Context, caller *client.Caller, path string, after uint64, onEvent func(api.Event) bool) error {
	return retry(ctx, func() error {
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
			after = event.Seq
			if !onEvent(event) {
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

// jitter varies a duration by up to a quarter either way.
func jitter(d time.Duration) time.Duration { return d*3/4 + rand.N(d/2+1) }
