package httpd

import (
	"context"
	"crypto/sha256"
	"encoding/gob"
	"encoding/hex"
	"slices"
	"time"

	"github.com/tinylib/msgp/msgp"
	"github.com/valyala/fasthttp"

	"tiffin/httpd/api"
	"tiffin/httpd/serve"
	"tiffin/httpd/view"
	"tiffin/raftfsm"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

// These do for many requests at once what a router would otherwise ask one by one. They grant nothing that those would not.

const mostAnswerBytes = 4 << 20

func (s *Server) forRouters(handle func(*fasthttp.RequestCtx) error) fasthttp.RequestHandler {
	return func(ctx *fasthttp.RequestCtx) {
		defer func() {
			if s.nameLeader(ctx); s.hasFailed() {
				_ = recover() // of a read that met the damage
				serve.Refuse(ctx, errFailed)
			}
		}()
		err := error(errNotFounded)
		if s.node.Founded() {
			err = handle(ctx)
		}
		if err != nil {
			serve.Refuse(ctx, err)
		}
	}
}

func (s *Server) board(ctx *fasthttp.RequestCtx) error {
	now := s.node.Now()
	matches, cityRules := s.node.RateAll(now)
	board, digest := api.Board{At: now, Rules: *cityRules, Restaurants: make([]api.Standing, len(matches)), Zones: map[string][]byte{}}, sha256.New()
	for i := range matches {
		m, profile := &matches[i], &matches[i].Restaurant.Profile
		board.Restaurants[i] = api.Standing{Listing: listing(m), Location: profile.Location, RadiusMeters: profile.RadiusMeters, HasZone: len(profile.Zone) > 0, LeadSeconds: m.LeadSeconds}
		if board.Restaurants[i].ETAMinutes = 0; len(profile.Zone) > 0 {
			board.Zones[m.ID] = profile.Zone
			digest.Write(slices.Concat([]byte(m.ID), s.node.ZoneDigest(m.Restaurant)))
		}
	}
	if board.ZonesDigest = hex.EncodeToString(digest.Sum(nil)); board.ZonesDigest == serve.Query(ctx, "zones") {
		board.Zones = nil
	}
	return gob.NewEncoder(ctx).Encode(&board)
}

// answerEach has answer append what a caller who is let in gets, or nothing.
func (s *Server) answerEach(ctx *fasthttp.RequestCtx, tally *serve.Tally, status int, answer func(text []byte, caller order.Actor, id, body []byte) []byte) error {
	answers, text := ctx.Response.SwapBody(nil)[:0], make([]byte, 0, 4<<10)
	for rest := ctx.PostBody(); len(rest) > 0; {
		var token, id, body []byte
		for _, part := range [...]*[]byte{&token, &id, &body} {
			var err error
			if *part, rest, err = msgp.ReadBytesZC(rest); err != nil {
				return refusal.New(refusal.InvalidRequest, "body: is no batch")
			}
		}
		text = text[:0]
		if caller, err := s.verifier.Verify(string(token)); err == nil && caller.MayEnter(s.config.City.ID) && s.checkAccess(&caller) == nil && len(answers) < mostAnswerBytes {
			text = answer(text, caller.Actor, id, body)
		}
		if answers = msgp.AppendBytes(answers, text); len(text) > 0 {
			tally.Count(status, time.Since(ctx.Time()))
		}
	}
	ctx.Response.SwapBody(answers)
	return nil
}

func (s *Server) takePositions(ctx *fasthttp.RequestCtx) error {
	if !s.node.Leads() {
		return errNotLeader
	}
	return s.answerEach(ctx, s.metrics.positions, fasthttp.StatusNoContent, func(text []byte, caller order.Actor, id, body []byte) []byte {
		var position api.Position
		if caller.Role != order.Courier || caller.ID != string(id) || api.Decode(body, &position) != nil {
			return text
		} else if at, err := position.Location(""); err != nil || !s.node.NotePosition(caller.ID, at) {
			return text
		}
		return append(text, 1)
	})
}

func (s *Server) showOrders(ctx *fasthttp.RequestCtx) error {
	if !ctx.QueryArgs().GetBool("stale") {
		if err := s.node.CatchUp(context.Background()); err != nil {
			return err
		}
	}
	now := s.node.Now()
	return s.answerEach(ctx, s.metrics.orders, fasthttp.StatusOK, func(text []byte, caller order.Actor, named, _ []byte) []byte {
		var shown api.Order
		if id, err := order.ParseID(string(named)); err == nil {
			s.node.View(func(state *raftfsm.State) {
				if o := state.Order(id.Order); o != nil && len(o.Visible(caller, id)) > 0 {
					shown = view.Viewer{State: state, Actor: caller, Now: now}.Order(o)
				}
			})
		}
		if shown.OrderID == "" {
			return text
		}
		return append(api.AppendJSON(text, shown), '\n')
	})
}
