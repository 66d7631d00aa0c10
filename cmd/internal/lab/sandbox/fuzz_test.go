package sandbox

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
)

// FuzzForms calls the parsers and not what they return, since some cards make that stall on purpose.
func FuzzForms(f *testing.F) {
	s, err := Open("")
	if err != nil {
		f.Fatal(err)
	}
	defer s.Close()
	parsers := []func(*http.Request, *form) bool{
		func(r *http.Request, f *form) bool { return s.parseAuthorise(r, f) != nil },
		func(r *http.Request, f *form) bool { return parseCapture(r, f) != nil },
		func(r *http.Request, f *form) bool { return parseCancel(r, f) != nil },
		func(r *http.Request, f *form) bool { return parseRefund(r, f) != nil },
		func(r *http.Request, f *form) bool { return parseCustomer(r, f) != nil },
		func(r *http.Request, f *form) bool { return parseRetrieve(r, f) != nil },
		func(r *http.Request, f *form) bool { return parseIntentList(r, f) != nil },
		func(r *http.Request, f *form) bool { return parseSearch(r, f) != nil },
		func(r *http.Request, f *form) bool { return parseRefundList(r, f) != nil },
		func(r *http.Request, f *form) bool { return parseDisputeList(r, f) != nil },
	}
	for i, body := range []string{
		"amount=100&currency=inr&confirm=true&capture_method=manual&payment_method=pm_card_visa&metadata[order]=1",
		"amount_to_capture=9007199254740992", "%zz", "payment_intent=pi_1&amount=5",
		"metadata[%ff]=1", "expand[]=latest_charge",
		"limit=100&created[gte]=0", `query=metadata["order"]:"1"&limit=1`, "payment_intent=", "",
	} {
		f.Add(uint8(i), body)
	}
	f.Fuzz(func(t *testing.T, pick uint8, body string) {
		problemWith := func(body string) *reply {
			request := httptest.NewRequest(http.MethodPost, "/", strings.NewReader(body))
			parameters := readForm(request)
			understood := parsers[int(pick)%len(parsers)](request, parameters)
			if !understood && parameters.finish() == nil {
				t.Fatalf("%q is neither understood nor refused", body)
			}
			return parameters.finish()
		}
		if problem := problemWith(body); problem != nil {
			var answer struct {
				Error apiError `json:"error"`
			}
			err := json.Unmarshal(problem.body, &answer)
			if err != nil || problem.status != http.StatusBadRequest || answer.Error.Message == "" {
				t.Errorf("refused with %d %s: %v", problem.status, problem.body, err)
			}
		} else if problemWith(body+"&misspelt=1") == nil {
			t.Error("an unknown parameter was passed over")
		}
	})
}
