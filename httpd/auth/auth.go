// Package auth mints and checks the bearer tokens that say who is calling.
package auth

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/maypok86/otter/v2"

	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

// Caller is what a token says.
type Caller struct {
	order.Actor
	Cities    []string // empty: every city
	ExpiresAt time.Time
}

// MayEnter tells whether the token holds in a city.
func (c *Caller) MayEnter(city string) bool {
	return len(c.Cities) == 0 || slices.Contains(c.Cities, city)
}

type claims struct {
	jwt.RegisteredClaims
	Role   string   `json:"role"`
	Cities []string `json:"cities,omitempty"`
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

// ErrExpired is the one refusal that rests on a clock.
var ErrExpired = unauthenticated("the token has expired")

const knownTokenBytes = 64 << 20

// Verifier checks tokens.
type Verifier struct {
	secret []byte
	parser *jwt.Parser
	now    func() time.Time
	known  *otter.Cache[string, Caller] // checking a token costs more than the position that it comes with
}

// NewVerifier accepts tokens that are signed with secret and have not expired by now().
func NewVerifier(secret string, now func() time.Time) *Verifier {
	return &Verifier{
		secret: []byte(secret),
		parser: jwt.NewParser(jwt.WithValidMethods([]string{"HS256"}), jwt.WithExpirationRequired(), jwt.WithTimeFunc(now)),
		now:    now,
		known: otter.Must(&otter.Options[string, Caller]{
			MaximumWeight: knownTokenBytes,
			Weigher:       func(token string, _ Caller) uint32 { return uint32(2*len(token) + 128) },
		}),
	}
}

// Verify returns the token's caller, or an unauthenticated refusal.
func (v *Verifier) Verify(token string) (Caller, error) {
	if caller, known := v.known.GetIfPresent(token); known && v.now().Before(caller.ExpiresAt) {
		return caller, nil
	}
	caller, err := v.parse(token)
	if err == nil {
		v.known.Set(strings.Clone(token), caller)
	}
	return caller, err
}

func (v *Verifier) parse(token string) (Caller, error) {
	var said claims
	_, err := v.parser.ParseWithClaims(token, &said, func(*jwt.Token) (any, error) { return v.secret, nil })
	switch {
	case errors.Is(err, jwt.ErrTokenExpired):
		return Caller{}, ErrExpired
	case errors.Is(err, jwt.ErrTokenNotValidYet):
		return Caller{}, unauthenticated("the token is not valid yet")
	case errors.Is(err, jwt.ErrTokenRequiredClaimMissing):
		return Caller{}, unauthenticated("the token has no exp claim")
	case errors.Is(err, jwt.ErrTokenSignatureInvalid):
		return Caller{}, unauthenticated("the token is not signed with HS256 and this deployment's secret")
	case err != nil:
		return Caller{}, unauthenticated("the token is not a valid JWT")
	}
	role, known := order.ParseRole(said.Role)
	if !known {
		return Caller{}, unauthenticated("the token's role must be customer, restaurant, courier, support or operator")
	}
	var c refusal.Checker
	if checkSubject(&c, said.Subject); c.Err() != nil {
		return Caller{}, unauthenticated("the token's sub must be one line of 1 to 200 characters")
	}
	if said.Cities != nil && len(said.Cities) == 0 {
		return Caller{}, unauthenticated("the token's cities claim is empty; leave it out to allow every city")
	}
	return Caller{Actor: order.Actor{Role: role, ID: said.Subject}, Cities: said.Cities, ExpiresAt: said.ExpiresAt.Time}, nil
}

func unauthenticated(cause string) error {
	return refusal.New(refusal.Unauthenticated, "Authorization: %s", cause)
}

// NotIn is the refusal of a token that is confined to other cities.
func NotIn(city string) error {
	return refusal.New(refusal.Forbidden, "Authorization: the token does not hold in the city %s", city)
}
