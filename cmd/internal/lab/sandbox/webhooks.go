package sandbox

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stripe/stripe-go/v85"
	"github.com/stripe/stripe-go/v85/webhook"
)

const (
	// deliveries is 2, so that a receiver that mishandles a duplicate is found out.
	deliveries      = 2
	deliveryTimeout = 10 * time.Second
)

// Webhooks says where events are sent. With no URLs, none are.
type Webhooks struct {
	URLs   []string
	Secret string
	// Transport defaults to a direct connection for each delivery.
	Transport http.RoundTripper
}

// SetWebhooks sets where later events are sent.
func (s *Sandbox) SetWebhooks(to Webhooks) error {
	for _, text := range to.URLs {
		address, err := url.Parse(text)
		if err != nil || address.Host == "" || (address.Scheme != "http" && address.Scheme != "https") {
			return fmt.Errorf("the webhook URL %q must start with http:// or https:// and name a host", text)
		}
	}
	if len(to.URLs) > 0 && to.Secret == "" {
		return errors.New("webhooks need a secret to be signed with")
	}
	if to.Transport == nil {
		to.Transport = &http.Transport{DisableKeepAlives: true}
	}
	s.webhooks.mu.Lock()
	defer s.webhooks.mu.Unlock()
	s.webhooks.to = to
	return nil
}

// sender delivers events in the background, and forgets those that do not arrive.
type sender struct {
	ctx      context.Context
	stop     context.CancelFunc
	underWay sync.WaitGroup

	mu sync.Mutex
	to Webhooks
}

func newSender() *sender {
	ctx, stop := context.WithCancel(context.Background())
	return &sender{ctx: ctx, stop: stop}
}

func (s *sender) close() {
	s.mu.Lock()
	s.to = Webhooks{}
	s.mu.Unlock()
	s.stop()
	s.underWay.Wait()
}

func (s *sender) send(eventType string, object jsontext.Value) {
	body := encode(map[string]any{
		"id":          "evt_" + rand.Text(),
		"object":      "event",
		"api_version": stripe.APIVersion,
		"created":     time.Now().Unix(),
		"type":        eventType,
		"data":        map[string]any{"object": object},
	})
	s.mu.Lock()
	defer s.mu.Unlock()
	to := s.to
	for _, address := range to.URLs {
		s.underWay.Go(func() {
			for range deliveries {
				to.deliver(s.ctx, address, body)
			}
		})
	}
}

func (to Webhooks) deliver(ctx context.Context, address string, body []byte) {
	ctx, cancel := context.WithTimeout(ctx, deliveryTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return
	}
	now := time.Now()
	request.Header.Set("Content-Type", "application/json")
	signature := webhook.ComputeSignature(now, body, to.Secret)
	request.Header.Set("Stripe-Signature", fmt.Sprintf("t=%d,v1=%x", now.Unix(), signature))
	if response, err := to.Transport.RoundTrip(request); err == nil {
		_ = response.Body.Close()
	}
}
