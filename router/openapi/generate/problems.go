package main

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/invopop/jsonschema"

	"tiffin/httpd/api"
	"tiffin/raftfsm/refusal"
)

var retryAfter = api.Parameter{Name: "Retry-After", Type: api.PositiveInteger, Description: "How many seconds to wait.", Required: true}

// problemHeaders has the headers that come with a problem, by its status.
var problemHeaders = map[int][]api.Parameter{
	http.StatusUnauthorized:       {{Name: "WWW-Authenticate", Description: "It is always `Bearer`.", Required: true}},
	http.StatusTooManyRequests:    {retryAfter},
	http.StatusServiceUnavailable: {retryAfter},
}

// codesOf returns every code with which a route can refuse: those that it declares, and those that follow from its traits.
func codesOf(route *api.Route) []refusal.Code {
	codes := []refusal.Code{refusal.InvalidRequest, refusal.RequestTimeout, refusal.TooLarge, refusal.Internal}
	codes = append(codes, route.Errors...)
	if route.Roles != nil {
		codes = append(codes, refusal.Unauthenticated, refusal.Forbidden)
	}
	if !route.ByRouter {
		codes = append(codes, refusal.NotFound, refusal.RateLimited, refusal.Unavailable)
		if route.Method != http.MethodGet {
			codes = append(codes, refusal.OutcomeUnknown)
		}
	}
	if takesKey(route) {
		codes = append(codes, refusal.KeyReused)
	}
	return codes
}

// problems describes a route's error responses, by status.
func (g *generator) problems(route *api.Route) map[int]response {
	byStatus := map[int][]refusal.Code{}
	for _, code := range codesOf(route) {
		status := api.ProblemOf(&refusal.Error{Code: code}).Status
		byStatus[status] = append(byStatus[status], code)
	}
	responses := map[int]response{}
	for status, codes := range byStatus {
		responses[status] = g.problem(codes)
	}
	return responses
}

// problem describes the response for some codes that have the same status. Lists of one or two codes recur in many
// operations, so those become components.
func (g *generator) problem(codes []refusal.Code) response {
	var names, lines []string
	for _, code := range codes {
		meaning, _ := api.ExplainProblem(code)
		if meaning == "" {
			g.fail("the code %s is missing from problemKinds", code)
		}
		names = append(names, capitalised(camelCase(string(code))))
		lines = append(lines, fmt.Sprintf("- `%s`: %s.", code, meaning))
	}

	_, example := api.ExplainProblem(codes[0])
	body := g.jsonReply(*example)
	body.Schema.Properties = jsonschema.NewProperties()
	body.Schema.Properties.Set("code", stringEnum(codes))
	described := response{
		Description: strings.Join(lines, "\n"),
		Headers:     g.headers(problemHeaders[example.Status]...),
		Content:     content{"application/problem+json": body},
	}
	if len(codes) > 2 {
		return described
	}
	name := strings.Join(names, "Or")
	g.responses[name] = described
	return response{Ref: "#/components/responses/" + name}
}
