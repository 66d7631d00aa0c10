package sandbox

import (
	"strings"
	"testing"
)

const (
	createRoute = "POST /v1/payment_intents"
	// holdForm ends where the payment method goes.
	holdForm = "amount=1000&currency=inr&capture_method=manual&confirm=true&metadata[order_id]=1&payment_method="
	visaForm = holdForm + "pm_card_visa"
)

func TestBadRequestsChangeNothing(t *testing.T) {
	with := func(old, replacement string) string { return strings.Replace(visaForm, old, replacement, 1) }
	onDiskAndInMemory(t, func(r *rig) {
		for _, c := range []struct {
			route, body string
			headers     []string
			status      int
			code, param string
		}{
			{createRoute, visaForm, []string{"Authorization", ""}, 401, "", ""},
			{createRoute, visaForm, []string{"Authorization", "Bearer pk_test_1"}, 401, "", ""},
			{createRoute, visaForm, []string{"Idempotency-Key", strings.Repeat("k", 256)}, 400, "", ""},
			{createRoute, visaForm + "&colour=red", nil, 400, "parameter_unknown", "colour"},
			{createRoute + "?colour=red", visaForm, nil, 400, "parameter_unknown", "colour"},
			{createRoute, with("amount=1000&", ""), nil, 400, "parameter_missing", "amount"},
			{createRoute, with("1000", "0"), nil, 400, "parameter_invalid_integer", "amount"},
			{createRoute, with("1000", "10.5"), nil, 400, "parameter_invalid_integer", "amount"},
			{createRoute, with("1000", "9223372036854775807"), nil, 400, "amount_too_large", "amount"},
			{createRoute, with("1000&currency=inr", "1050&currency=isk"), nil, 400, "", "amount"},
			{createRoute, with("inr", "gold"), nil, 400, "", "currency"},
			{createRoute, with("manual", "automatic"), nil, 400, "", "capture_method"},
			{createRoute, visaForm + "%ff", nil, 400, "", "payment_method"},
			{createRoute, visaForm + "&%zz", nil, 400, "", ""},
			{createRoute, visaForm + "&metadata[a]=" + strings.Repeat("a", 501), nil, 400, "", "metadata[a]"},
			{createRoute, visaForm + strings.Repeat("a", maxBodyBytes), nil, 413, "", ""},
			{"GET /v1/payment_intents/pi_0", "", nil, 404, "resource_missing", "intent"},
			{"POST /v1/payment_intents/%ff/capture", "", nil, 404, "resource_missing", "intent"},
			{"POST /v1/payment_intents/pi_0/cancel", "", nil, 404, "resource_missing", "intent"},
			{"POST /v1/refunds", "payment_intent=pi_0", nil, 400, "resource_missing", "payment_intent"},
			{createRoute, with("1000&currency=inr", "1005&currency=kwd"), nil, 400, "", "amount"},
			{createRoute, visaForm + "&off_session=true&setup_future_usage=off_session", nil, 400, "", "setup_future_usage"},
			{createRoute, visaForm + "&expand[]=customer", nil, 400, "", "expand[]"},
			{"GET /v1/payment_intents?limit=101", "", nil, 400, "parameter_invalid_integer", "limit"},
			{"GET /v1/payment_intents/search?query=amount>1", "", nil, 400, "", "query"},
			{"GET /v1/refunds?payment_intent=pi_0", "", nil, 400, "resource_missing", "payment_intent"},
			{"POST /sandbox/authenticate", `{"clientSecret":"pi_0"}`, nil, 400, "", ""},
			{"POST /sandbox/authenticate", `{"clientSecret":"","succeed":true}`, nil, 404, "resource_missing", "clientSecret"},
			{"POST /sandbox/refunds/re_0/fail", "", nil, 404, "resource_missing", "id"},
			{"POST /v1/charges", "", nil, 404, "", ""},
		} {
			got := r.send(c.route, c.body, c.headers...)
			if got.code != c.status || got.Error.Type != "invalid_request_error" ||
				got.Error.Code != c.code || got.Error.Param != c.param {
				r.Errorf("%s %.150s gave %d %s", c.route, c.body, got.code, got.body)
			}
		}
		if books, err := r.sandbox.Books(""); err != nil || len(books.Payments) != 0 {
			r.Errorf("got %+v, %v; want empty books", books, err)
		}
	})
}

const askForMulticapture = "&payment_method_options[card][request_multicapture]=if_available"

func TestMulticapture(t *testing.T) {
	r := openRig(t, "", "INR")
	intentRoute := createRoute + "/" + r.send(createRoute, holdForm+"pm_sandbox_multicapture"+askForMulticapture).ID
	for _, c := range []struct {
		action, body, status, code string
		captured                   int64
	}{
		{"capture", "amount_to_capture=300&final_capture=false", "requires_capture", "", 300},
		{"capture", "amount_to_capture=400&final_capture=false", "requires_capture", "", 700},
		{"capture", "amount_to_capture=301&final_capture=false", "", "amount_too_large", 700},
		{"cancel", "", "", wrongState, 700},
		{"capture", "amount_to_capture=0", "succeeded", "", 700},
		{"capture", "", "", wrongState, 700},
	} {
		if got := r.send(intentRoute+"/"+c.action, c.body); got.Status != c.status || got.Error.Code != c.code {
			t.Fatalf("%s %s gave %s", c.action, c.body, got.body)
		}
		r.expectBooks("1", 1000, c.captured, 0, false)
	}
}

func TestMulticaptureNeedsBothTheCardAndTheRequest(t *testing.T) {
	for _, form := range []string{holdForm + "pm_sandbox_multicapture", visaForm + askForMulticapture} {
		r := openRig(t, "", "INR")
		captureRoute := createRoute + "/" + r.send(createRoute, form).ID + "/capture"
		if got := r.send(captureRoute, "amount_to_capture=300&final_capture=false"); got.Error.Param != "final_capture" {
			t.Errorf("after %s a first capture of several gave %s", form, got.body)
		}
		r.send(captureRoute, "")
		r.expectBooks("1", 1000, 1000, 0, false)
	}
}
