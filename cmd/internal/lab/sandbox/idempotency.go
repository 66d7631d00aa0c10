package sandbox

import (
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

const (
	maxKeyBytes = 255
	keyLife     = 24 * time.Hour
)

// operation is a write whose parameters have been parsed. It must check everything
// before it changes anything, since a refusal is a reply and rolls nothing back.
type operation interface {
	apply(records) (reply, error)
}

// firstReply is what an idempotency key remembers.
type firstReply struct {
	Request string         `json:"request"`
	Status  int            `json:"status"`
	Body    jsontext.Value `json:"body"`
	At      time.Time      `json:"at"`
}

// write makes the handler for one kind of operation. As at Stripe, a request with
// malformed parameters does not use up its key.
func (s *Sandbox) write(parse func(r *http.Request, f *form) operation) handler {
	return func(r *http.Request) (reply, error) {
		f := readForm(r)
		digest := sha256.Sum256([]byte(r.URL.Path + "?" + f.values.Encode()))
		op := parse(r, f)
		if problem := f.finish(); problem != nil {
			return *problem, nil
		}
		if s.account.Load().Restricted {
			op = rejection{}
		}
		return s.perform(r.Header.Get("Idempotency-Key"), hex.EncodeToString(digest[:16]), op)
	}
}

// perform runs an operation under its idempotency key. It ignores the caller's context: a call runs to its end, and
// keeps its key busy, whether or not anybody is still waiting for it.
func (s *Sandbox) perform(key, request string, op operation) (reply, error) {
	if len(key) > maxKeyBytes {
		return badRequest("", "", "An idempotency key can have at most 255 characters."), nil
	}
	if key != "" {
		if _, busy := s.running.LoadOrStore(key, nil); busy {
			return invalid("idempotency_key_in_use", "", "Another request with this idempotency key is in progress.").
				reply(http.StatusConflict), nil
		}
		defer s.running.Delete(key)
	}
	var answer reply
	err := s.store.update(func(t tx) (err error) {
		answer, err = applyOnce(records{t}, key, request, op)
		return err
	})
	if err != nil {
		return reply{}, err
	}
	if answer.slow {
		select {
		case <-s.after(slowCardDelay):
		case <-s.closed:
		}
	}
	return answer, nil
}

// applyOnce applies an operation unless its key has a reply already. It stores the reply in the same transaction as
// the effect, so that a crash cannot keep one without the other.
func applyOnce(r records, key, request string, op operation) (reply, error) {
	if key == "" {
		return op.apply(r)
	}
	first, err := load[firstReply](r, repliesTable, key)
	switch {
	case err != nil:
		return reply{}, err
	case first == nil || time.Since(first.At) > keyLife:
		// The key is free.
	case first.Request == request:
		return reply{status: first.Status, body: first.Body, replayed: true}, nil
	default:
		return apiError{Type: "idempotency_error", Message: "This idempotency key was first used with other parameters."}.
			reply(http.StatusBadRequest), nil
	}
	answer, err := op.apply(r)
	if err != nil {
		return reply{}, err
	}
	stored := firstReply{Request: request, Status: answer.status, Body: answer.body, At: time.Now()}
	return answer, r.put(repliesTable, key, encode(stored))
}
