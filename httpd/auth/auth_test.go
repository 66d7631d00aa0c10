package auth

import (
	"errors"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"tiffin/configs"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

const secret = "a secret that only these tests use"

var noon = time.Date(2030, time.January, 7, 12, 0, 0, 0, time.UTC)

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func verifierOf(t testing.TB, keys configs.Auth, now *time.Time) *Verifier {
	v := must(NewVerifier(keys, func() time.Time { return *now }, slog.New(slog.DiscardHandler)))(t)
	t.Cleanup(v.Close)
	return v
}

func verifyAt(t testing.TB, now time.Time, token string) (Caller, error) {
	return verifierOf(t, configs.Auth{Secret: secret}, &now).Verify(token)
}

func TestAMintedTokenHoldsUntilItExpires(t *testing.T) {
	want := Caller{Actor: order.Actor{Role: order.Support, ID: "sam"}, Cities: []string{"blr"}, ExpiresAt: noon}
	token, err := Mint(secret, want)
	if err != nil {
		t.Fatal(err)
	}
	got, err := verifyAt(t, noon.Add(-time.Second), token)
	if err != nil || got.Actor != want.Actor || !slices.Equal(got.Cities, want.Cities) || !got.ExpiresAt.Equal(noon) {
		t.Errorf("got %+v, %v", got, err)
	}
	if !got.MayEnter("blr") || got.MayEnter("lis") || !new(Caller).MayEnter("lis") {
		t.Error("a token must hold in its cities only, and everywhere if it names none")
	}
	if _, err := verifyAt(t, noon, token); err == nil {
		t.Error("it held at the instant of its expiry")
	}
}

func TestABadTokenIsRefusedWithItsCause(t *testing.T) {
	sign := func(method jwt.SigningMethod, key any, changes jwt.MapClaims) string {
		payload := jwt.MapClaims{"sub": "asha", "role": "customer", "exp": noon.Unix() + 60}
		maps.Copy(payload, changes)
		token, err := jwt.NewWithClaims(method, payload).SignedString(key)
		if err != nil {
			t.Fatal(err)
		}
		return token
	}
	saying := func(claim string, value any) string {
		return sign(jwt.SigningMethodHS256, []byte(secret), jwt.MapClaims{claim: value})
	}
	if _, err := verifyAt(t, noon, saying("iss", "another library")); err != nil {
		t.Fatalf("a sound token is refused: %v", err)
	}
	for name, bad := range map[string]struct{ token, cause string }{
		"empty":           {"", "not a valid JWT"},
		"another key":     {sign(jwt.SigningMethodHS256, []byte("other"), nil), "not signed"},
		"another method":  {sign(jwt.SigningMethodHS512, []byte(secret), nil), "not signed"},
		"unsigned":        {sign(jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType, nil), "not signed"},
		"expired":         {saying("exp", noon.Unix()-1), "expired"},
		"endless":         {saying("exp", nil), "no exp"},
		"not valid yet":   {saying("nbf", noon.Unix()+30), "not valid yet"},
		"no role":         {saying("role", nil), "role"},
		"the cell's role": {saying("role", "system"), "role"},
		"no subject":      {saying("sub", nil), "sub"},
		"two lines":       {saying("sub", "a\nb"), "sub"},
		"no cities":       {saying("cities", []string{}), "cities"},
		"cities as text":  {saying("cities", "blr"), "not a valid JWT"},
	} {
		_, err := verifyAt(t, noon, bad.token)
		refused, ok := errors.AsType[*refusal.Error](err)
		if !ok || refused.Code != refusal.Unauthenticated || !strings.Contains(refused.Detail, bad.cause) {
			t.Errorf("%s: got %v, want %q", name, err, bad.cause)
		}
	}
}

func TestNoTokenIsMintedForAnImpossibleSubject(t *testing.T) {
	for _, who := range []order.Actor{{Role: order.Customer}, {Role: order.Restaurant, ID: "dosa"}, {Role: order.Courier, ID: "blr.a b"}} {
		if _, err := Mint(secret, Caller{Actor: who, ExpiresAt: noon}); err == nil || !strings.HasPrefix(err.Error(), "sub: ") {
			t.Errorf("%s: got %v", who, err)
		}
	}
}
