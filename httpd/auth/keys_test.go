package auth

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"tiffin/configs"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

var asha = order.Actor{Role: order.Customer, ID: "asha"}

func minted(t testing.TB, secret string) string {
	return must(Mint(secret, Caller{Actor: asha, ExpiresAt: noon.Add(time.Hour)}))(t)
}

func wantValid(t *testing.T, v *Verifier, token string) {
	t.Helper()
	if caller, err := v.Verify(token); err != nil || caller.Actor != asha {
		t.Errorf("got %+v, %v", caller, err)
	}
}

func wantRefused(t *testing.T, v *Verifier, token, cause string) {
	t.Helper()
	_, err := v.Verify(token)
	refused, ok := errors.AsType[*refusal.Error](err)
	if !ok || refused.Code != refusal.Unauthenticated || !strings.Contains(refused.Detail, cause) {
		t.Errorf("got %v, want %q", err, cause)
	}
}

func use(t *testing.T, v *Verifier, keys configs.Auth) {
	t.Helper()
	if err := v.Use(keys); err != nil {
		t.Fatal(err)
	}
}

// providerKey is a signing key of an identity provider.
type providerKey struct {
	id     string
	method jwt.SigningMethod
	signer crypto.Signer
	fields string // of its JWK
}

var encode = base64.RawURLEncoding.EncodeToString

func rsaKey(t testing.TB, id string) providerKey {
	key := must(rsa.GenerateKey(rand.Reader, 2048))(t)
	return providerKey{id, jwt.SigningMethodRS256, key, fmt.Sprintf(`"kty":"RSA","n":%q,"e":"AQAB"`, encode(key.N.Bytes()))}
}

func curveKey(t testing.TB, id string) providerKey {
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))(t)
	point := must(key.PublicKey.Bytes())(t)
	fields := fmt.Sprintf(`"kty":"EC","crv":"P-256","x":%q,"y":%q`, encode(point[1:33]), encode(point[33:]))
	return providerKey{id, jwt.SigningMethodES256, key, fields}
}

func (k providerKey) sign(t testing.TB, changes jwt.MapClaims) string {
	return signed(t, k.method, k.id, k.signer, changes)
}

func signed(t testing.TB, method jwt.SigningMethod, id string, key any, changes jwt.MapClaims) string {
	payload := jwt.MapClaims{"sub": "asha", "role": "customer", "exp": noon.Add(time.Hour).Unix(), "iss": "provider", "aud": "tiffin"}
	maps.Copy(payload, changes)
	token := jwt.NewWithClaims(method, payload)
	if id != "" {
		token.Header["kid"] = id
	}
	return must(token.SignedString(key))(t)
}

type provider struct {
	config  configs.Auth
	keys    atomic.Pointer[[]providerKey]
	fetches atomic.Int64
}

// startProvider answers 503 while it lists no keys.
func startProvider(t testing.TB, keys ...providerKey) *provider {
	p := &provider{}
	p.list(keys...)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		p.fetches.Add(1)
		var listed []string
		for _, key := range *p.keys.Load() {
			listed = append(listed, fmt.Sprintf(`{"kid":%q,%s}`, key.id, key.fields))
		}
		if listed == nil {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		fmt.Fprintf(w, `{"keys":[%s]}`, strings.Join(listed, ","))
	}))
	t.Cleanup(server.Close)
	p.config = configs.Auth{Secret: secret, JWKSURL: server.URL, Issuer: "provider", Audience: "tiffin"}
	return p
}

func (p *provider) list(keys ...providerKey) { p.keys.Store(&keys) }

func TestASecretIsReplacedWithoutAGap(t *testing.T) {
	const next = "the secret that takes over from it"
	old, fresh := minted(t, secret), minted(t, next)
	v := verifierOf(t, configs.Auth{Secret: secret}, &noon)
	wantValid(t, v, old)
	wantRefused(t, v, fresh, "not signed")

	use(t, v, configs.Auth{Secret: next, OtherSecrets: []string{secret}})
	wantValid(t, v, old)
	wantValid(t, v, fresh)

	use(t, v, configs.Auth{Secret: next})
	wantRefused(t, v, old, "not signed")
	wantValid(t, v, fresh)

	if v.Use(configs.Auth{Secret: secret, JWKSURL: "no URL"}) == nil {
		t.Error("keys with a bad URL were taken")
	}
	wantValid(t, v, fresh)
}

func TestARememberedTokenStillExpires(t *testing.T) {
	now, token := noon.Add(time.Hour-time.Second), minted(t, secret)
	v := verifierOf(t, configs.Auth{Secret: secret}, &now)
	wantValid(t, v, token)
	now = now.Add(time.Second)
	wantRefused(t, v, token, "expired")
}

func TestAProvidersTokens(t *testing.T) {
	keys := []providerKey{rsaKey(t, "r"), curveKey(t, "e")}
	v := verifierOf(t, startProvider(t, keys...).config, &noon)
	wantValid(t, v, minted(t, secret))
	for _, key := range keys {
		wantValid(t, v, key.sign(t, nil))
		wantValid(t, v, key.sign(t, jwt.MapClaims{"aud": []string{"shop", "tiffin"}}))
		for _, claim := range []string{"iss", "aud"} {
			wantRefused(t, v, key.sign(t, jwt.MapClaims{claim: "another"}), "iss or aud")
			wantRefused(t, v, key.sign(t, jwt.MapClaims{claim: nil}), "iss or aud")
		}
		wantRefused(t, v, key.sign(t, jwt.MapClaims{"exp": noon.Unix()}), "expired")
		wantRefused(t, v, signed(t, key.method, "", key.signer, nil), "kid")
		wantRefused(t, v, curveKey(t, key.id).sign(t, nil), "not signed")
		wantRefused(t, verifierOf(t, configs.Auth{Secret: secret}, &noon), key.sign(t, nil), "not signed")

		public := must(x509.MarshalPKIXPublicKey(key.signer.Public()))(t)
		for _, asSecret := range [][]byte{public, pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: public})} {
			wantRefused(t, v, signed(t, jwt.SigningMethodHS256, key.id, asSecret, nil), "not signed")
		}
	}
}

func TestUnknownKeysDoNotFloodTheProvider(t *testing.T) {
	p := startProvider(t, curveKey(t, "known"))
	v := verifierOf(t, p.config, &noon)
	for i := range 20 {
		wantRefused(t, v, curveKey(t, fmt.Sprint(i)).sign(t, nil), "kid")
	}
	// The spacing goes by the real clock, so a stalled machine may fit in more than two.
	if fetches := p.fetches.Load(); fetches < 2 || fetches > 5 {
		t.Errorf("the keys were fetched %d times", fetches)
	}
}

func TestARotatedKeyIsFetchedAndTheWithdrawnOneLapses(t *testing.T) {
	now, first, second := noon, curveKey(t, "first"), curveKey(t, "second")
	p := startProvider(t, first)
	v, old := verifierOf(t, p.config, &now), first.sign(t, nil)
	wantValid(t, v, old)
	p.list(second)
	wantValid(t, v, second.sign(t, nil))
	now = now.Add(keyLife)
	wantRefused(t, v, old, "kid")
}

func TestAProviderThatIsDownAtTheStartIsAskedAgain(t *testing.T) {
	p, key := startProvider(t), curveKey(t, "e")
	v := verifierOf(t, p.config, &noon)
	wantValid(t, v, minted(t, secret))
	p.list(key)
	wantValid(t, v, key.sign(t, nil))
}

func TestAReloadKeepsTheKeysOfAProviderThatIsDown(t *testing.T) {
	first, second := curveKey(t, "first"), curveKey(t, "second")
	p := startProvider(t, first)
	v := verifierOf(t, p.config, &noon)
	p.list()
	use(t, v, p.config)
	wantValid(t, v, first.sign(t, nil))
	p.list(second)
	wantValid(t, v, second.sign(t, nil))

	p.list(first)
	use(t, v, p.config)
	wantRefused(t, v, second.sign(t, nil), "kid")
	use(t, v, startProvider(t).config)
	wantRefused(t, v, first.sign(t, nil), "kid")
}

// FuzzVerify tries arbitrary text as a token, and arbitrary claims under a valid signature.
func FuzzVerify(f *testing.F) {
	key := curveKey(f, "e")
	v := verifierOf(f, configs.Auth{Secret: secret}, &noon)
	f.Add(minted(f, "another secret"), `{"sub":"asha","role":"customer","exp":4e9,"iat":1.5}`)
	f.Add(key.sign(f, nil), `{"sub":"a\nb","role":"operator","exp":1e300,"cities":[]}`)
	f.Add("e30.e30.", `{"sub":"sam","role":"support","exp":"4000000000","cities":["blr"],"aud":[1]}`)
	f.Fuzz(func(t *testing.T, text, payload string) {
		wantRefused(t, v, text, "")

		unsigned := encode([]byte(`{"alg":"HS256"}`)) + "." + encode([]byte(payload))
		token := unsigned + "." + encode(must(jwt.SigningMethodHS256.Sign(unsigned, []byte(secret)))(t))
		caller, err := v.Verify(token)
		if err != nil {
			wantRefused(t, v, token, "")
			return
		}
		_, known := order.ParseRole(caller.Role.String())
		badSubject := caller.ID == "" || strings.ContainsAny(caller.ID, "\r\n")
		emptyCities := caller.Cities != nil && len(caller.Cities) == 0
		if !known || badSubject || !caller.ExpiresAt.After(noon) || emptyCities {
			t.Errorf("%s passed as %+v", payload, caller)
		}
	})
}
