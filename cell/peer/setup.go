package peer

import (
	"strings"

	"tiffin/configs"
)

// Setup is what a node's config says about whether it is fit for real orders. It has no secret.
type Setup struct {
	IsKnown bool // false for a node of the first release

	HasWebhookSecret bool
	HasTestKey       bool // its key for the payment provider moves no real money
	UsesStripe       bool // and not a stand-in, such as the sandbox
	IsForTesting     bool // it has a virtual clock or a file of faults
}

// SetupOf sums up a node's config.
func SetupOf(config *configs.Node) Setup {
	key := config.Payments.SecretKey
	return Setup{
		IsKnown:          true,
		HasWebhookSecret: config.Payments.WebhookSecret != "",
		HasTestKey:       strings.HasPrefix(key, "sk_test_") || strings.HasPrefix(key, "rk_test_"),
		UsesStripe:       config.Payments.URL == configs.DefaultNode().Payments.URL,
		IsForTesting:     !config.Testing.VirtualClock.IsZero() || config.Testing.FaultsFile != "",
	}
}
