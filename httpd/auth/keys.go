package auth

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"time"

	"github.com/MicahParks/keyfunc/v3"
	"github.com/golang-jwt/jwt/v5"
	"github.com/maypok86/otter/v2"
	"golang.org/x/time/rate"

	"tiffin/configs"
)

const (
	knownTokenBytes = 128 << 20
	// keyLife is how often the identity provider's keys are fetched, and how long a verified token is cached.
	// A withdrawn key may therefore be accepted for up to twice this long.
	keyLife = 5 * time.Minute
	// A token that names an unknown key has the keys fetched again, but no more often than this.
	fetchSpacing = 5 * time.Second
	fetchTimeout = time.Second
)

var (
	providerMethods = []string{"RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA"}

	errNoProviderKey = errors.New("the identity provider lists no such key")
)

// keyring holds one configuration's keys, and a cache of the tokens that they have verified.
type keyring struct {
	config   configs.Auth
	secrets  jwt.VerificationKeySet
	provider keyfunc.Keyfunc // nil if there is no identity provider
	stop     context.CancelFunc
	known    *otter.Cache[string, knownToken] // verifying a courier's token costs more than recording their position
}

type knownToken struct {
	Caller
	until time.Time
}

// newKeyring succeeds even if the identity provider is down. The keyring goes on asking for the provider's
// keys, and meanwhile accepts the deployment's own tokens.
func newKeyring(config configs.Auth, log *slog.Logger) (_ *keyring, err error) {
	k := &keyring{config: config, known: otter.Must(&otter.Options[string, knownToken]{
		MaximumWeight: knownTokenBytes,
		Weigher:       func(token string, _ knownToken) uint32 { return uint32(len(token) + 256) },
	})}
	for _, secret := range append([]string{config.Secret}, config.OtherSecrets...) {
		k.secrets.Keys = append(k.secrets.Keys, []byte(secret))
	}
	var ctx context.Context
	ctx, k.stop = context.WithCancel(context.Background())
	if config.JWKSURL != "" {
		k.provider, err = keyfunc.NewDefaultOverrideCtx(ctx, []string{config.JWKSURL}, keyfunc.Override{
			Client:            &http.Client{Timeout: fetchTimeout},
			HTTPTimeout:       fetchTimeout,
			RefreshInterval:   keyLife,
			RefreshUnknownKID: rate.NewLimiter(rate.Every(fetchSpacing), 1),
			RateLimitWaitMax:  fetchTimeout,
			RefreshErrorHandlerFunc: func(string) func(context.Context, error) {
				return func(_ context.Context, err error) {
					log.Warn("could not fetch the identity provider's keys", "cause", err)
				}
			},
		})
	}
	return k, err
}

func (k *keyring) lacksProviderKeys() bool {
	if k.provider == nil {
		return false
	}
	keys, _ := k.provider.Storage().KeyReadAll(context.Background())
	return len(keys) == 0
}

// keyFor chooses the key by the token's algorithm, so that a public key can never be used as a shared secret.
func (k *keyring) keyFor(token *jwt.Token) (any, error) {
	if token.Method == jwt.SigningMethodHS256 {
		return k.secrets, nil
	}
	// Without a key's id, the library would try them all.
	if id, _ := token.Header["kid"].(string); id != "" {
		if key, err := k.provider.Keyfunc(token); err == nil {
			return key, nil
		}
	}
	return nil, errNoProviderKey
}

func (k *keyring) methods() []string {
	if k.provider == nil {
		return []string{"HS256"}
	}
	return append([]string{"HS256"}, providerMethods...)
}
