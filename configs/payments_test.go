package configs_test

import (
	"cmp"
	"strings"
	"testing"

	"tiffin/configs"
)

func TestPaymentSettingsSurviveSaving(t *testing.T) {
	for _, payments := range []configs.Payments{
		{}, // partial capture, and no rate limit in spite of the default
		{PartialCapture: new(false), CallsPerSecond: 25, MinimumAmount: 4200, WebhookSecret: "whsec_inline"},
		{Multicapture: true, CallsPerSecond: 100, EndpointCallsPerSecond: new(0)},
	} {
		s := newSite(t)
		node := s.node()
		payments.URL, payments.SecretKey = "http://127.0.0.1:8090", paymentKey
		node.Payments = payments
		s.save("node.toml", node)
		payments.PartialCapture = cmp.Or(payments.PartialCapture, new(true))
		wantEqual(t, s.node().Payments, payments)
	}
}

func TestAWebhookSecretStaysInItsFile(t *testing.T) {
	const secret = "whsec_apart"
	s := newSite(t)
	s.write("webhook.secret", secret+"\n")
	s.edit("node.toml", "[payments]", "[payments]\nwebhook_secret_file = 'webhook.secret'")
	s.save("node.toml", s.node())
	wantEqual(t, strings.Contains(s.read("node.toml"), secret), false)
	wantEqual(t, s.node().Payments.WebhookSecret, secret)
}

func TestTheLowerRateLimitBoundsAuthorisations(t *testing.T) {
	for want, payments := range map[int]configs.Payments{
		25:  configs.DefaultNode().Payments,
		10:  {CallsPerSecond: 10},
		100: {CallsPerSecond: 100, EndpointCallsPerSecond: new(0)},
		40:  {EndpointCallsPerSecond: new(40)},
		0:   {},
	} {
		wantEqual(t, payments.AuthorisationsPerSecond(), want)
	}
}
