package httpd

import (
	"bytes"
	"context"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"tiffin/httpd/api"
	"tiffin/httpd/view"
	"tiffin/raftfsm"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/refusal"
)

const clockStepTimeout = 50 * time.Second

func getRules(c *call) (any, error) {
	return c.readLatest(func(v view.Viewer) (any, error) { return v.State.Rules(), nil })
}

func patchRules(c *call) (any, error) {
	// One spelling, so that a repeat under the same key is the same request.
	patch := jsontext.Value(bytes.Clone(api.JSONText(c.http.PostBody())))
	if err := patch.Format(jsontext.ReorderRawObjects(true)); err != nil {
		return nil, refusal.OfJSON(err)
	}
	outcome, err := c.submit(&raftfsm.PatchRules{Patch: patch})
	if err != nil {
		return nil, err
	}
	return c.look(func(v view.Viewer) (any, error) { return v.State.RulesAt(outcome.RulesVersion), nil })
}

func stepClock(c *call) (any, error) {
	var body api.Clock
	if err := c.decode(&body); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(c.Running, clockStepTimeout)
	defer cancel()
	step, err := c.node.StepClock(ctx, body.Now, !body.SkipDispatch)
	return api.Stepped{Now: step.Now, Couriers: step.Couriers}, err
}

func putCoupon(c *call) (any, error) {
	var body api.CouponBody
	if err := c.decode(&body); err != nil {
		return nil, err
	}
	terms, err := body.Terms()
	if err != nil {
		return nil, err
	}
	outcome, err := c.submit(&raftfsm.PutCoupon{Code: catalog.CouponCode(c.param("code")), Terms: terms})
	if err != nil {
		return nil, err
	}
	return view.Coupon(outcome.Coupon), nil
}

func getCoupon(c *call) (any, error) {
	return c.readLatest(func(v view.Viewer) (any, error) {
		coupon := v.State.Coupon(c.param("code"))
		if coupon == nil {
			return nil, refusal.New(refusal.NotFound, "code: there is no coupon %.100q", c.param("code"))
		}
		return view.Coupon(coupon), nil
	})
}
