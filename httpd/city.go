package httpd

import (
	"bytes"
	"context"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"tiffin/httpd/api"
	"tiffin/httpd/view"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/rules"
)

// clockStepTimeout is shorter than the Timeout of api.StepClock, so that the node answers before a router gives up.
const clockStepTimeout = 50 * time.Second

func init() {
	handle(api.GetRules, getRules)
	handle(api.PatchRules, patchRules)
	handle(api.PauseCity, pauseCity)
	handle(api.GetCityPause, getCityPause)
	handle(api.StepClock, stepClock)
}

func getRules(c *call, _ api.None) (rules.Rules, error) {
	return readLatest(c, func(v view.Viewer) (rules.Rules, error) { return *v.State.Rules(), nil })
}

func patchRules(c *call, body api.RawJSON) (rules.Rules, error) {
	// The patch is put in one canonical spelling, so that a repeat under the same key is the same request.
	patch := jsontext.Value(bytes.Clone(api.JSONText(body)))
	if err := patch.Format(jsontext.ReorderRawObjects(true)); err != nil {
		return rules.Rules{}, refusal.OfJSON(err)
	}
	outcome, err := c.submit(&command.PatchRules{Patch: patch})
	if err != nil {
		return rules.Rules{}, err
	}
	return readLocal(c, func(v view.Viewer) (rules.Rules, error) { return *v.State.RulesAt(outcome.RulesVersion), nil })
}

func pauseCity(c *call, body api.PauseBody) (api.PauseBody, error) {
	return body, c.setPause("", body)
}

func getCityPause(c *call, _ api.None) (catalog.Pause, error) {
	return readLatest(c, func(v view.Viewer) (catalog.Pause, error) {
		if pause := v.State.CityPause(); pause.HoldsAt(v.Now) {
			return pause, nil
		}
		return catalog.Pause{}, nil
	})
}

func stepClock(c *call, body api.Clock) (api.Stepped, error) {
	ctx, cancel := context.WithTimeout(c.Running, clockStepTimeout)
	defer cancel()
	step, err := c.node.StepClock(ctx, body.Now, !body.SkipDispatch)
	return api.Stepped{Now: step.Now, Couriers: step.Couriers}, err
}
