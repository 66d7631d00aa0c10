package sandbox

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"go.uber.org/goleak"

	"tiffin/cell/payments/gateway"
)

const testKey = "sk_test_tiffin"

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// rig is a sandbox with the real gateway in front of it.
type rig struct {
	*testing.T
	sandbox   *Sandbox
	gateway   *gateway.Gateway
	url       string
	transport http.RoundTripper
}

func openRig(t *testing.T, dir, currency string) *rig {
	t.Helper()
	s, err := Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(s)
	t.Cleanup(func() {
		if err := s.Close(); err != nil {
			t.Error(err)
		}
		server.Close()
	})
	// On a kept connection net/http would itself retry a call whose reply was dropped.
	r := &rig{T: t, sandbox: s, url: server.URL, transport: &http.Transport{DisableKeepAlives: true}}
	if dir == "" {
		r.transport = s.Transport()
	}
	r.gateway, err = gateway.New(gateway.Options{URL: r.url, SecretKey: testKey, Currency: currency, Transport: r.transport})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func bothWays(t *testing.T, test func(*rig)) {
	t.Run("on disk over a socket", func(t *testing.T) { test(openRig(t, t.TempDir(), "INR")) })
	t.Run("in memory in process", func(t *testing.T) { test(openRig(t, "", "INR")) })
}

type step func(context.Context, gateway.Call) (gateway.Result, error)

// expect makes a call that must get a final answer, and gives its intent id.
func (r *rig) expect(refusal string, step step, call gateway.Call) string {
	r.Helper()
	result, err := step(r.Context(), call)
	if err != nil || result.Refusal != refusal {
		r.Fatalf("%+v gave %+v, %v; want the refusal %q", call, result, err, refusal)
	}
	return result.IntentID
}

func (r *rig) expectError(mention string, step step, call gateway.Call) {
	r.Helper()
	if result, err := step(r.Context(), call); err == nil || !strings.Contains(err.Error(), mention) {
		r.Fatalf("%+v gave %+v, %v; want an error that mentions %q", call, result, err, mention)
	}
}

// expectBooks checks that an order has exactly one payment.
func (r *rig) expectBooks(order string, authorised, captured, refunded int64, voided bool) {
	r.Helper()
	books, err := r.sandbox.Books(order)
	if err != nil || len(books.Payments) != 1 {
		r.Fatalf("order %s has %+v, %v; want one payment", order, books, err)
	}
	got := books.Payments[0]
	want := Payment{got.ID, order, got.Currency, authorised, captured, refunded, voided}
	if !slices.Equal(books.Payments, []Payment{want}) {
		r.Fatalf("got %+v, want %+v", got, want)
	}
}

// holdOf asks for 1000 on a card.
func holdOf(order, method string) gateway.Call {
	return gateway.Call{Key: order + ":authorise", OrderID: order, Amount: 1000, MethodID: method}
}

func callOn(intentID, key string, amount int64) gateway.Call {
	return gateway.Call{Key: intentID + ":" + key, Amount: amount, IntentID: intentID}
}

// wireReply is a reply as a client without the gateway sees it.
type wireReply struct {
	ID       string   `json:"id"`
	Status   string   `json:"status"`
	Error    apiError `json:"error"`
	code     int
	body     string
	replayed bool
}

// send takes a route such as "GET /livez", and headers as name and value in turn.
func (r *rig) send(route, body string, headers ...string) wireReply {
	r.Helper()
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequestWithContext(r.Context(), method, r.url+path, strings.NewReader(body))
	if err != nil {
		r.Fatal(err)
	}
	request.Header.Set("Authorization", "Bearer "+testKey)
	for header := range slices.Chunk(headers, 2) {
		request.Header.Set(header[0], header[1])
	}
	response, err := r.transport.RoundTrip(request)
	if err != nil {
		r.Fatal(err)
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	if err != nil {
		r.Fatal(err)
	}
	var got wireReply
	if err := json.Unmarshal(data, &got); err != nil {
		r.Fatalf("%s gave %q: %v", route, data, err)
	}
	got.code, got.body = response.StatusCode, string(data)
	got.replayed = response.Header.Get("Idempotent-Replayed") == "true"
	return got
}
