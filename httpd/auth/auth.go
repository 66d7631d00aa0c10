// Package auth mints and checks the bearer tokens that say who is calling.
package auth

import (
	"errors"
	"fmt"
	"log/slog"
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"tiffin/configs"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

// Caller is the identity that a token carries.
type Caller struct {
	order.Actor
	Cities    []string  // empty if the token is valid in every city
	IssuedAt  time.Time // zero if the token does not say
	ExpiresAt time.Time
}

// MayEnter reports whether the token is valid in a city.
func (c *Caller) MayEnter(city string) bool {
	return len(c.Cities) == 0 || slices.Contains(c.Cities, city)
}

type claims struct {
	jwt.RegisteredClaims
	// IssuedAt has a fraction, to tell a token made just after a revocation from one made just before.
	IssuedAt float64  `json:"iat,omitempty"`
	Role     string   `json:"role"`
	Cities   []string `json:"cities,omitempty"`
}

// Mint signs a token with HS256.
func Mint(secret string, caller Caller) (string, error) {
	var c refusal.Checker
	checkSubject(&c, caller.ID)
	if caller.Role == order.Restaurant || caller.Role == order.Courier {
		catalog.CheckID(&c, "sub", caller.ID)
	}
	if refused, ok := errors.AsType[*refusal.Error](c.Err()); ok {
		return "", errors.New(refused.Detail)
	}
	return jwt.NewWithClaims(jwt.SigningMethodHS256, claims{
		RegisteredClaims: jwt.RegisteredClaims{Subject: caller.ID, ExpiresAt: jwt.NewNumericDate(caller.ExpiresAt)},
		IssuedAt:         float64(time.Now().UnixMilli()) / 1000,
		Role:             caller.Role.String(),
		Cities:           caller.Cities,
	}).SignedString([]byte(secret))
}

func checkSubject(c *refusal.Checker, subject string) {
	c.Name("sub", subject, 200)
	if strings.ContainsAny(subject, "\r\n") {
		c.Fail("sub", "must be one line")
	}
}

// ErrExpired refuses an expired token. Callers can single it out, since it depends on the verifier's clock.
var ErrExpired = unauthenticated("the token has expired")

// Verifier checks tokens.
type Verifier struct {
	keys atomic.Pointer[keyring]
	now  func() time.Time
	log  *slog.Logger
}

// NewVerifier accepts tokens that are signed with one of the keys and have not expired by now().
func NewVerifier(keys configs.Auth, now func() time.Time, log *slog.Logger) (*Verifier, error) {
	v := &Verifier{now: now, log: log}
	return v, v.Use(keys)
}

// Use replaces the keys. Only one call may run at a time.
func (v *Verifier) Use(keys configs.Auth) error {
	next, err := newKeyring(keys, v.log)
	if err != nil {
		return fmt.Errorf("auth.jwks_url: %w", err)
	}
	previous := v.keys.Load()
	if previous != nil && previous.config.JWKSURL == keys.JWKSURL && next.lacksProviderKeys() {
		// A reload while the provider is down must not turn all of its users away.
		next.stop()
		next.provider = previous.provider
		next.stop = previous.stop
	} else if previous != nil {
		defer previous.stop()
	}
	v.keys.Store(next)
	return nil
}

// Close stops following the identity provider's keys.
func (v *Verifier) Close() { v.keys.Load().stop() }

// Verify returns the token's caller, or an unauthenticated refusal.
func (v *Verifier) Verify(token string) (Caller, error) {
	keys := v.keys.Load()
	now := v.now()
	if known, ok := keys.known.GetIfPresent(token); ok && now.Before(known.ExpiresAt) && now.Before(known.until) {
		return known.Caller, nil
	}
	caller, err := v.parse(token, keys)
	if err == nil {
		keys.known.Set(strings.Clone(token), knownToken{caller, now.Add(keyLife)})
	}
	return caller, err
}

func (v *Verifier) parse(token string, keys *keyring) (Caller, error) {
	var payload claims
	parsed, err := jwt.ParseWithClaims(token, &payload, keys.keyFor,
		jwt.WithValidMethods(keys.methods()), jwt.WithExpirationRequired(), jwt.WithTimeFunc(v.now))
	switch {
	case errors.Is(err, errNoProviderKey):
		return Caller{}, unauthenticated("the token's kid is not among the identity provider's keys")
	case errors.Is(err, jwt.ErrTokenExpired):
		return Caller{}, ErrExpired
	case errors.Is(err, jwt.ErrTokenNotValidYet):
		return Caller{}, unauthenticated("the token is not valid yet")
	case errors.Is(err, jwt.ErrTokenRequiredClaimMissing):
		return Caller{}, unauthenticated("the token has no exp claim")
	case errors.Is(err, jwt.ErrTokenSignatureInvalid):
		return Caller{}, unauthenticated("the token is not signed with HS256 and this deployment's secret, or by its identity provider")
	case err != nil:
		return Caller{}, unauthenticated("the token is not a valid JWT")
	}
	fromProvider := parsed.Method != jwt.SigningMethodHS256
	if fromProvider && (payload.Issuer != keys.config.Issuer || !slices.Contains(payload.Audience, keys.config.Audience)) {
		return Caller{}, unauthenticated("the token's iss or aud is not this deployment's")
	}
	role, known := order.ParseRole(payload.Role)
	if !known {
		return Caller{}, unauthenticated("the token's role must be customer, restaurant, courier, support or operator")
	}
	var c refusal.Checker
	checkSubject(&c, payload.Subject)
	if c.Err() != nil {
		return Caller{}, unauthenticated("the token's sub must be one line of 1 to 200 characters")
	}
	if payload.Cities != nil && len(payload.Cities) == 0 {
		return Caller{}, unauthenticated("the token's cities claim is empty; leave it out to allow every city")
	}
	caller := Caller{Actor: order.Actor{Role: role, ID: payload.Subject}, Cities: payload.Cities, ExpiresAt: payload.ExpiresAt.Time}
	if payload.IssuedAt > 0 {
		caller.IssuedAt = time.UnixMilli(int64(math.Round(payload.IssuedAt * 1000)))
	}
	return caller, nil
}

func unauthenticated(cause string) error {
	return refusal.New(refusal.Unauthenticated, "Authorization: %s", cause)
}

// NotIn is the refusal of a token that is confined to other cities.
func NotIn(city string) error {
	return refusal.New(refusal.Forbidden, "Authorization: the token does not hold in the city %s", city)
}
