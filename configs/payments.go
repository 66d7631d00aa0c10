package configs

import (
	"cmp"
	"strings"
)

// Payments says how to reach the payment provider, and what it can do. A file gives
// each secret either itself or as a file; after loading, the secret is there either way.
type Payments struct {
	URL               string `toml:"url"`
	SecretKey         string `toml:"secret_key,omitempty"`
	SecretKeyFile     string `toml:"secret_key_file,omitempty"`
	WebhookSecret     string `toml:"webhook_secret,omitempty"` // without one, webhooks are refused
	WebhookSecretFile string `toml:"webhook_secret_file,omitempty"`

	PartialCapture *bool `toml:"partial_capture,omitempty"` // nil means true
	CallsPerSecond int   `toml:"calls_per_second"`          // 0 means no limit
	MinimumAmount  int64 `toml:"minimum_amount,omitempty"`  // in minor units; 0 means the currency's usual one

	// Multicapture asks for holds that can be captured in parts. An account without that feature rejects the request.
	Multicapture           bool `toml:"multicapture,omitempty"`
	EndpointCallsPerSecond *int `toml:"endpoint_calls_per_second,omitempty"` // see EndpointLimit
}

// usualEndpointLimit is what Stripe allows each endpoint in a second, unless it has agreed to more.
const usualEndpointLimit = 25

// EndpointLimit is how many calls a second each of the provider's endpoints may get, or 0 for no limit.
// By default there is one unless the account has none either.
func (p *Payments) EndpointLimit() int {
	switch {
	case p.EndpointCallsPerSecond != nil:
		return *p.EndpointCallsPerSecond
	case p.CallsPerSecond == 0:
		return 0
	default:
		return usualEndpointLimit
	}
}

// AuthorisationsPerSecond is the most that both rate limits allow, or 0 if there is no limit.
func (p *Payments) AuthorisationsPerSecond() int {
	account, endpoint := p.CallsPerSecond, p.EndpointLimit()
	return min(cmp.Or(account, endpoint), cmp.Or(endpoint, account))
}

func (p *Payments) complete(f *file) {
	p.URL = strings.TrimRight(p.URL, "/")
	f.checkServiceURL("payments.url", p.URL, "https://api.stripe.com")
	f.loadSecret("payments.secret_key", &p.SecretKey, &p.SecretKeyFile)
	if p.WebhookSecretFile != "" || fromEnvironment("payments.webhook_secret") != "" {
		f.loadSecret("payments.webhook_secret", &p.WebhookSecret, &p.WebhookSecretFile)
	}
	if p.CallsPerSecond < 0 {
		f.refuse("payments.calls_per_second", "must be above 0, or 0 for no limit, not %d", p.CallsPerSecond)
	}
	if p.EndpointLimit() < 0 {
		f.refuse("payments.endpoint_calls_per_second", "must be above 0, or 0 for no limit, not %d", p.EndpointLimit())
	}
	if p.Multicapture && p.PartialCapture != nil && !*p.PartialCapture {
		f.refuse("payments.multicapture", "cannot be true while partial_capture is false")
	}
	if p.MinimumAmount < 0 {
		f.refuse("payments.minimum_amount", "must be a number of minor units above 0, not %d", p.MinimumAmount)
	}
}
