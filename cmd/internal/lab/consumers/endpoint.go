package consumers

import (
	"crypto/rand"
	"encoding/base64"
	"io"
	"net/http"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"tiffin/httpd/api"
)

// NewSecret makes a webhook's secret.
func NewSecret() string { return "whsec_" + base64.StdEncoding.EncodeToString([]byte(rand.Text())) }

// Verified checks a webhook's signature and decodes its message, as a receiver should.
func Verified(request *http.Request, body []byte, secret string) (message api.Message, err error) {
	verifier, err := standardwebhooks.NewWebhook(secret)
	if err == nil {
		err = verifier.Verify(body, request.Header)
	}
	if err == nil {
		err = json.Unmarshal(body, &message)
	}
	return message, err
}

// Endpoints takes webhooks at any path, and keeps those that are signed with its secret.
type Endpoints struct {
	Secret string

	mu       sync.Mutex
	received map[string][]Received
}

// NewEndpoints returns endpoints with a new secret.
func NewEndpoints() *Endpoints {
	return &Endpoints{Secret: NewSecret(), received: map[string][]Received{}}
}

func (e *Endpoints) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	body, _ := io.ReadAll(request.Body) // one that was cut short fails its signature
	message, err := Verified(request, body, e.Secret)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.received[request.URL.Path] = append(e.received[request.URL.Path], receive(message))
}

// At returns all the messages that have come to a path.
func (e *Endpoints) At(path string) []Received {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Clone(e.received[path])
}
