package conform

import (
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"tiffin/router/openapi"
)

func newChecker(t *testing.T) *Checker {
	t.Helper()
	c, err := New(openapi.Document)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func request(line, body string) Request {
	method, path, _ := strings.Cut(line, " ")
	target, _ := url.Parse(path)
	return Request{Method: method, URL: target, Header: http.Header{}, Body: []byte(body)}
}

func TestEveryBodyHasAnExampleThatFitsItsSchema(t *testing.T) {
	c := newChecker(t)
	for _, op := range append(slices.Clone(c.operations), c.webhook) {
		bodies := maps.Clone(op.Responses)
		if op.RequestBody != nil {
			bodies["its request"] = op.RequestBody
		}
		for which, described := range bodies {
			for mediaType, form := range described.Content {
				text, _ := json.Marshal(form.Example)
				if plain, is := form.Example.(string); is {
					text = []byte(plain)
				}
				if form.Schema != nil && form.Example == nil {
					t.Errorf("%s, %s: %s has no example", op.ID, which, mediaType)
				} else if err := c.checkBody(described, mediaType, text); err != nil {
					t.Errorf("%s, %s: %v", op.ID, which, err)
				}
			}
		}
	}
}

// wantFault checks that err mentions fault or, if fault is empty, that there is no error.
func wantFault(t *testing.T, what string, err error, fault string) {
	t.Helper()
	if (err == nil) != (fault == "") || err != nil && !strings.Contains(err.Error(), fault) {
		t.Errorf("%s: got %v, want the fault %q", what, err, fault)
	}
}

func TestAnAlteredReplyIsCaught(t *testing.T) {
	const (
		courier = `{"id":"blr.a","name":"A","status":"OFFERED","childIds":[],"flags":[],"capacity":4,"suggestion":null,
			"offer":{"offerId":"1","expiresAt":"2030-01-07T12:00:30.000Z","childIds":["1-1"],"pay":0,"stops":[]}}`
		problem = `{"title":"Gone","status":410,"code":"offer_expired","detail":"offerId: too late"}`
		event   = "id: 1\ndata: " + `{"seq":1,"event":"PLACED","orderId":"1","childId":null,"state":null,` +
			`"at":"2030-01-07T12:00:00.000Z","etaMinutes":null,"etaRangeMinutes":null}` + "\n\n"

		read, accept, follow = "GET /couriers/blr.a", "POST /couriers/blr.a/offers/1/accept", "GET /orders/1/events"
	)
	swap := func(text, old, by string) string { return strings.Replace(text, old, by, 1) }
	c := newChecker(t)
	for what, sent := range map[string]struct {
		request           string
		status            int
		kind, body, fault string
	}{
		"a true reply":              {read, 200, jsonType, courier, ""},
		"a missing field":           {read, 200, jsonType, swap(courier, `"capacity":4,`, ""), "missing property 'capacity'"},
		"a wrong type":              {read, 200, jsonType, swap(courier, `4`, `"4"`), "want integer"},
		"a null":                    {read, 200, jsonType, swap(courier, `[]`, `null`), "want array"},
		"an unknown field":          {read, 200, jsonType, swap(courier, `{`, `{"speed":1,`), "'speed' not allowed"},
		"an unknown field deeper":   {read, 200, jsonType, swap(courier, `"pay"`, `"bonus":1,"pay"`), "'bonus' not allowed"},
		"an unknown name":           {read, 200, jsonType, swap(courier, "OFFERED", "ASLEEP"), "must be one of"},
		"a bad time":                {read, 200, jsonType, swap(courier, "2030-01-07T", ""), "date-time"},
		"an undescribed status":     {read, 201, jsonType, courier, "no reply with the status 201"},
		"another content type":      {read, 200, "text/plain", courier, "content type"},
		"a body where none belongs": {"POST /couriers/blr.a/position", 204, jsonType, "{}", "no body"},
		"an undescribed route":      {"GET /couriers", 200, jsonType, "{}", "not described"},
		"a true problem":            {accept, 410, problemType, problem, ""},
		"another route's code":      {accept, 410, problemType, swap(problem, "offer_expired", "quote_expired"), "offer_expired"},
		"a problem with more":       {accept, 410, problemType, swap(problem, `{`, `{"hint":"",`), "'hint' not allowed"},
		"a missing header":          {accept, 503, problemType, swap(problem, "offer_expired", "unavailable"), "Retry-After"},
		"a true stream":             {follow, 200, streamType, ": at 0\n\n" + event, ""},
		"an event without its seq":  {follow, 200, streamType, event + swap(event, `"seq":1,`, ""), "missing property 'seq'"},
		"another stream's message":  {follow, 200, streamType, "event: suggestion\ndata: {\"suggestion\":null}\n\n", "oneOf"},
	} {
		reply := Reply{Status: sent.status, Header: http.Header{"Content-Type": {sent.kind}}, Body: []byte(sent.body)}
		wantFault(t, what, c.CheckReply(request(sent.request, ""), reply), sent.fault)
	}
	if unseen := c.Unseen(); slices.Contains(unseen, "getCourier") || !slices.Contains(unseen, "acceptOffer") {
		t.Errorf("getCourier has succeeded and acceptOffer has not, but the unseen are %v", unseen)
	}
}

func TestARequestThatTheFileDoesNotOfferIsCaught(t *testing.T) {
	c := newChecker(t)
	for _, sent := range []struct{ request, body, fault string }{
		{"POST /orders/1/accept", "", ""},
		{"POST /orders/1/accept", `{"unavailableLines":[1]}`, ""},
		{"POST /orders/1/accept", `{"reason":"yes"}`, "'reason' not allowed"},
		{"POST /orders/1/ready-time", "", "missing property 'readyAt'"},
		{"POST /orders/1/cook", `{"reason":"yes"}`, "takes no body"},
		{"POST /orders", `{"quoteId":"1"}`, "requires Idempotency-Key"},
		{"GET /restaurants?lat=1", "", "requires lng"},
		{"GET /orders/1?fresh=true", "", "no parameter for fresh"},
		{"PATCH /cities/blr/rules", `{"cancelRefundPercent":{"READY":10}}`, ""},
	} {
		wantFault(t, sent.request+" "+sent.body, c.CheckRequest(request(sent.request, sent.body)), sent.fault)
	}
}
