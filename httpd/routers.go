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
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/state"
)

// The handlers in this file do for many requests at once what a router would otherwise ask for one by one. They allow
// nothing that the ordinary handlers would refuse.

// maxAnswerBytes bounds the reply to a batch. Requests beyond it get an empty answer, and are sent again by themselves.
const maxAnswerBytes = 4 << 20

// batchRoutes gives the limit on a whole batch. Each request in it has the limit of its own operation.
var batchRoutes = []*api.Route{
	{Method: fasthttp.MethodPost, Path: api.PositionsPath, BodyLimit: api.MaxLargeBodyBytes},
	{Method: fasthttp.MethodPost, Path: api.OrdersPath, BodyLimit: api.MaxLargeBodyBytes},
}

// forRouters wraps a handler that is not an operation of the API.
func (s *Server) forRouters(handle func(*fasthttp.RequestCtx) error) fasthttp.RequestHandler {
	return func(ctx *fasthttp.RequestCtx) {
		defer func() {
			s.nameLeader(ctx)
			if s.hasFailed() {
				_ = recover() // A read that meets the damaged state may have panicked.
				serve.Refuse(ctx, errFailed)
			}
		}()
		if !s.node.Founded() {
			serve.Refuse(ctx, errNotFounded)
			return
		}
		if err := handle(ctx); err != nil {
			serve.Refuse(ctx, err)
		}
	}
}

func (s *Server) board(ctx *fasthttp.RequestCtx) error {
	now := s.node.Now()
	matches, cityRules := s.node.Marketplace.AllAvailability(now)
	board := api.Board{At: now, Rules: *cityRules, Restaurants: make([]api.BoardRestaurant, len(matches)), Zones: map[string][]byte{}}
	zonesDigest := sha256.New()
	for i := range matches {
		match := &matches[i]
		profile := &match.Restaurant.Profile
		standing := api.BoardRestaurant{
			Listing:      listing(match),
			Location:     profile.Location,
			RadiusMeters: profile.RadiusMeters,
			HasZone:      len(profile.Zone) > 0,
			LeadSeconds:  match.LeadSeconds,
		}
		standing.ETAMinutes = 0 // The router works it out for each point.
		board.Restaurants[i] = standing
		if standing.HasZone {
			board.Zones[match.ID] = profile.Zone
			zonesDigest.Write(slices.Concat([]byte(match.ID), s.node.Marketplace.ZoneDigest(match.Restaurant)))
		}
	}
	board.ZonesDigest = hex.EncodeToString(zonesDigest.Sum(nil))
	if board.ZonesDigest == serve.Query(ctx, "zones") {
		board.Zones = nil
	}
	return gob.NewEncoder(ctx).Encode(&board)
}

// batchedRequest is one request of a batch. Its fields point into the batch's body.
type batchedRequest struct{ token, id, body []byte }

// readBatchedRequest reads the first request of a batch, and returns the rest of the batch.
func readBatchedRequest(batch []byte) (request batchedRequest, rest []byte, err error) {
	rest = batch
	for _, field := range [...]*[]byte{&request.token, &request.id, &request.body} {
		*field, rest, err = msgp.ReadBytesZC(rest)
		if err != nil {
			return request, nil, refusal.New(refusal.InvalidRequest, "body: is no batch")
		}
	}
	return request, rest, nil
}

// batchHandler appends the answer to one request of a batch. It appends nothing unless the request simply succeeds.
type batchHandler func(text []byte, caller order.Actor, request batchedRequest) []byte

// answerBatch calls handle for each request whose caller is admitted and whose body fits the route, and counts each success.
func (s *Server) answerBatch(ctx *fasthttp.RequestCtx, counter *serve.ReplyCounter, route *api.Route, handle batchHandler) error {
	answers := ctx.Response.SwapBody(nil)[:0]
	answer := make([]byte, 0, 4<<10)
	batch := ctx.PostBody()
	for len(batch) > 0 {
		request, rest, err := readBatchedRequest(batch)
		if err != nil {
			return err
		}
		batch = rest

		answer = answer[:0]
		caller, err := s.verifier.Verify(string(request.token))
		admitted := err == nil && caller.MayEnter(s.config.City.ID) && s.checkAccess(&caller) == nil
		if admitted && len(request.body) <= route.BodyLimit && len(answers) < maxAnswerBytes {
			answer = handle(answer, caller.Actor, request)
		}
		answers = msgp.AppendBytes(answers, answer)
		if len(answer) > 0 {
			counter.Count(route.Status, time.Since(ctx.Time()))
		}
	}
	ctx.Response.SwapBody(answers)
	return nil
}

func (s *Server) takePositions(ctx *fasthttp.RequestCtx) error {
	if !s.node.Leads() {
		return errNotLeader
	}
	return s.answerBatch(ctx, s.metrics.positions, &api.ReportPosition.Route, s.takePosition)
}

func (s *Server) takePosition(text []byte, caller order.Actor, request batchedRequest) []byte {
	if caller.Role != order.Courier || caller.ID != string(request.id) {
		return text
	}
	position, err := api.ReportPosition.Decode(request.body)
	if err != nil {
		return text
	}
	at, err := position.Location("")
	if err != nil {
		return text
	}
	noted := s.node.TryReportPosition(caller.ID, at)
	if !noted {
		return text
	}
	return append(text, 1) // The reply has no body, so any byte will do to show the success.
}

func (s *Server) showOrders(ctx *fasthttp.RequestCtx) error {
	if !ctx.QueryArgs().GetBool("stale") {
		if err := s.node.CatchUp(context.Background()); err != nil {
			return err
		}
	}
	now := s.node.Now()
	showOrder := func(text []byte, caller order.Actor, request batchedRequest) []byte {
		id, err := order.ParseID(string(request.id))
		if err != nil {
			return text
		}
		var shown api.Order
		s.node.View(func(city *state.View) {
			if o := city.Order(id.Order); o != nil && len(o.Visible(caller, id)) > 0 {
				shown = view.Viewer{State: city, Actor: caller, Now: now}.Order(o)
			}
		})
		if shown.OrderID == "" {
			return text
		}
		return append(api.AppendJSON(text, shown), '\n')
	}
	return s.answerBatch(ctx, s.metrics.orders, &api.GetOrder.Route, showOrder)
}
