package sandbox

import (
	"net/http"
	"strings"
)

const testKeyPrefix = "sk_test_"

// ServeHTTP serves Stripe's routes, the sandbox's own and /livez. It drops a reply by
// panicking with http.ErrAbortHandler.
func (s *Sandbox) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.routes.ServeHTTP(w, r)
}

// handler answers a request. An error is a failure of the sandbox itself.
type handler func(*http.Request) (reply, error)

func (s *Sandbox) newRoutes() *http.ServeMux {
	routes := http.NewServeMux()
	for pattern, handle := range map[string]handler{
		"POST /v1/payment_intents":              s.asStripe(s.write(s.parseAuthorise)),
		"POST /v1/payment_intents/{id}/capture": s.asStripe(s.write(parseCapture)),
		"POST /v1/payment_intents/{id}/cancel":  s.asStripe(s.write(parseCancel)),
		"POST /v1/refunds":                      s.asStripe(s.write(parseRefund)),
		"POST /v1/customers":                    s.asStripe(s.write(parseCustomer)),
		"GET /v1/payment_intents/{id}":          s.asStripe(s.read(parseRetrieve)),
		"GET /v1/payment_intents":               s.asStripe(s.read(parseIntentList)),
		"GET /v1/payment_intents/search":        s.asStripe(s.read(parseSearch)),
		"GET /v1/refunds":                       s.asStripe(s.read(parseRefundList)),
		"GET /v1/disputes":                      s.asStripe(s.read(parseDisputeList)),
		"POST /sandbox/disputes":                s.openDispute,
		"POST /sandbox/disputes/{id}/win":       s.moveDispute(winning),
		"POST /sandbox/disputes/{id}/lose":      s.moveDispute(losing),
		"POST /sandbox/disputes/{id}/escalate":  s.moveDispute(escalating),
		"PUT /sandbox/account":                  s.putAccount,
		"POST /sandbox/authenticate":            s.authenticate,
		"POST /sandbox/refunds/{id}/succeed":    s.settleRefund(refundSucceeded),
		"POST /sandbox/refunds/{id}/fail":       s.settleRefund(refundFailed),
		"GET /sandbox/payments":                 s.showBooks,
		"GET /livez":                            live,
		"/":                                     unknownRoute,
	} {
		routes.Handle(pattern, handle)
	}
	return routes
}

func (handle handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxBodyBytes)
	answer, err := handle(r)
	if err != nil {
		answer = apiError{Type: "api_error", Message: "The sandbox failed: " + err.Error()}.
			reply(http.StatusInternalServerError)
	}
	if answer.dropped {
		panic(http.ErrAbortHandler)
	}
	w.Header().Set("Content-Type", "application/json")
	if answer.replayed {
		w.Header().Set("Idempotent-Replayed", "true")
	}
	w.WriteHeader(answer.status)
	_, _ = w.Write(answer.body) // a caller that has gone will ask again
}

// asStripe checks the key, and then the rate limits. Neither refusal uses up an idempotency key.
func (s *Sandbox) asStripe(next handler) handler {
	return func(r *http.Request) (reply, error) {
		key, found := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer "+testKeyPrefix)
		if !found || key == "" {
			return invalid("", "", "Send a test key, as in Authorization: Bearer "+testKeyPrefix+"sandbox.").
				reply(http.StatusUnauthorized), nil
		}
		if !s.account.Load().admits(r.Pattern) {
			return invalid("rate_limit", "", "Too many requests have come too quickly.").reply(http.StatusTooManyRequests), nil
		}
		return next(r)
	}
}

func live(*http.Request) (reply, error) {
	return success(struct{}{}), nil
}

func unknownRoute(r *http.Request) (reply, error) {
	return invalid("", "", "Unrecognised request URL ("+r.Method+": "+r.URL.Path+").").reply(http.StatusNotFound), nil
}
