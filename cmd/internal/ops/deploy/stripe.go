package deploy

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"strings"

	"tiffin/configs"
)

const (
	sandboxKey        = "sk_test_local"
	stripeKeyFile     = "stripe.secret"
	webhookSecretFile = "stripe-webhook.secret"

	liveMode = "live"
)

// StripeOptions holds a city's keys for Stripe. Whatever is empty stays as it was.
type StripeOptions struct {
	KeyFile           string
	WebhookSecretFile string
	PublishableKey    string
	Sandbox           string // its URL, to use instead of Stripe
}

// stripeKind is one of the things that Stripe issues, which are easily mixed up.
type stripeKind struct {
	name, flag, prefix string
	pattern            *regexp.Regexp
}

var (
	secretKey      = stripeKind{"a secret key", "--stripe-key-file", "sk_ or rk_", regexp.MustCompile(`^[sr]k_\w+$`)}
	webhookSecret  = stripeKind{"a webhook secret", "--stripe-webhook-secret-file", "whsec_", regexp.MustCompile(`^whsec_[\w+/=-]+$`)}
	publishableKey = stripeKind{"a publishable key", "--stripe-publishable-key", "pk_", regexp.MustCompile(`^pk_\w+$`)}

	modeInKey = regexp.MustCompile(`^[srp]k_(live|test)_`)
)

// check never shows the value, which may be a secret.
func (k stripeKind) check(value string) error {
	if k.pattern.MatchString(value) {
		return nil
	}
	for _, other := range []stripeKind{secretKey, webhookSecret, publishableKey} {
		if other.pattern.MatchString(value) {
			return fmt.Errorf("%s: this is %s, which goes with %s. Give %s, which starts with %s", k.flag, other.name, other.flag, k.name, k.prefix)
		}
	}
	return fmt.Errorf("%s: give %s, which starts with %s, with no quotes or other text around it", k.flag, k.name, k.prefix)
}

// read returns "" if no file was named.
func (k stripeKind) read(file string) (string, error) {
	if file == "" {
		return "", nil
	}
	value, err := configs.ReadSecret(k.flag, file)
	if err != nil {
		return "", err
	}
	return value, k.check(value)
}

// modeOf returns "live" or "test", or "" if a key does not say.
func modeOf(key string) string {
	match := modeInKey.FindStringSubmatch(key)
	if match == nil || key == sandboxKey {
		return ""
	}
	return match[1]
}

// planPayments gives each node its [payments] table and the files that it names, and the router its publishable key.
func (d *deployment) planPayments() error {
	cell := &d.cells[len(d.cells)-1]
	key, keyErr := secretKey.read(d.Stripe.KeyFile)
	signingSecret, secretErr := webhookSecret.read(d.Stripe.WebhookSecretFile)
	problems := []error{keyErr, secretErr}
	if d.Stripe.PublishableKey != "" {
		cell.StripePublishableKey = strings.TrimSpace(d.Stripe.PublishableKey)
		problems = append(problems, publishableKey.check(cell.StripePublishableKey))
	}
	if err := errors.Join(problems...); err != nil {
		return err
	}
	for _, node := range d.nodes {
		if err := d.planProvider(node, key, signingSecret); err != nil {
			return err
		}
		if mode := modeOf(cell.StripePublishableKey); mode != "" && node.mode != "" && mode != node.mode {
			return fmt.Errorf("the secret key is a %s one and the publishable key a %s one, so every card would be refused. "+
				"Give a pair with %s and %s", node.mode, mode, secretKey.flag, publishableKey.flag)
		}
	}
	return nil
}

// planProvider points a node at the sandbox or at Stripe. Once there is a real key it removes every
// setting for the sandbox, or real orders would be paid with no money.
func (d *deployment) planProvider(node *plannedNode, key, signingSecret string) error {
	payments := node.table("payments")
	earlierKey := node.secret(payments, "secret_key")
	earlierSecret := node.secret(payments, "webhook_secret")
	node.earlierMode = modeOf(earlierKey)
	switch {
	case d.Stripe.Sandbox != "":
		key = sandboxKey
		delete(payments, "secret_key_file")
		maps.Copy(payments, table{"url": d.Stripe.Sandbox, "secret_key": sandboxKey, "calls_per_second": 0})
	case key != "":
		if earlierKey == sandboxKey {
			delete(payments, "url")
			delete(payments, "calls_per_second")
		}
		node.setSecret(payments, "secret_key", stripeKeyFile, key)
	case earlierKey == "" && payments["secret_key_file"] == stripeKeyFile:
		d.report.NeedsStripeKey = true
	}
	key = cmp.Or(key, earlierKey)
	node.mode = modeOf(key)

	// A webhook secret does not say which mode it is for, but an endpoint belongs to one.
	changesMode := node.earlierMode != "" && node.mode != "" && node.mode != node.earlierMode
	if changesMode && earlierSecret != "" && (signingSecret == "" || signingSecret == earlierSecret) {
		return fmt.Errorf("the secret key is now a %s one, but the webhook secret is still that of the %s endpoint. "+
			"Give the %[1]s endpoint's with %[3]s", node.mode, node.earlierMode, webhookSecret.flag)
	}
	if signingSecret != "" {
		node.setSecret(payments, "webhook_secret", webhookSecretFile, signingSecret)
	}
	if key != sandboxKey && payments["webhook_secret"] == nil && payments["webhook_secret_file"] == nil {
		d.report.NeedsWebhookSecret = true
	}
	return nil
}
