package configs

import "strings"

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
	if p.MinimumAmount < 0 {
		f.refuse("payments.minimum_amount", "must be a number of minor units above 0, not %d", p.MinimumAmount)
	}
}
