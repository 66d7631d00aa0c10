package configs_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"io"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"tiffin/configs"
)

const blrName = "blr.cell.tiffin.internal"

var (
	authority  = sync.OnceValue(newAuthority)
	nodePair   = sync.OnceValue(func() pair { return authority().issue(blrName, nil) })
	routerPair = sync.OnceValue(func() pair { return authority().issue(configs.RouterName, onlyFor(x509.ExtKeyUsageClientAuth)) })
)

// pair is a certificate and its key.
type pair struct {
	certificate, key string // in PEM
	template         *x509.Certificate
	signer           ed25519.PrivateKey
}

func newAuthority() pair {
	return pair{}.issue("authority", func(c *x509.Certificate) { c.IsCA, c.BasicConstraintsValid, c.ExtKeyUsage = true, true, nil })
}

func onlyFor(use x509.ExtKeyUsage) func(*x509.Certificate) {
	return func(c *x509.Certificate) { c.ExtKeyUsage = []x509.ExtKeyUsage{use} }
}

// issue has the certificate sign itself if the issuer is the zero pair.
func (p pair) issue(name string, adjust func(*x509.Certificate)) pair {
	template := &x509.Certificate{
		Subject:     pkix.Name{CommonName: name},
		DNSNames:    []string{name},
		NotBefore:   time.Now().AddDate(0, 0, -2),
		NotAfter:    time.Now().AddDate(1, 0, 0),
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth},
	}
	if adjust != nil {
		adjust(template)
	}
	public, private, keyErr := ed25519.GenerateKey(rand.Reader)
	if p.template == nil {
		p = pair{template: template, signer: private}
	}
	signed, signErr := x509.CreateCertificate(rand.Reader, template, p.template, public, p.signer)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	if err := errors.Join(keyErr, signErr, err); err != nil {
		panic(err)
	}
	encode := func(kind string, data []byte) string {
		return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: data}))
	}
	return pair{encode("CERTIFICATE", signed), encode("PRIVATE KEY", key), template, private}
}

func (s site) writePair(stem string, p pair) {
	s.t.Helper()
	s.write(stem+".pem", p.certificate)
	s.write(stem+".key", p.key)
}

func (s site) certificates(stem string) configs.Certificates {
	return configs.Certificates{CAFile: s.path("ca.pem"), CertFile: s.path(stem + ".pem"), KeyFile: s.path(stem + ".key")}
}

func (s site) identity(stem string, p pair) *configs.Identity {
	s.writePair(stem, p)
	return must(s.certificates(stem).Identity())(s.t)
}

// tlsFiles is the lines of an example that name its certificates.
func tlsFiles(stem string) string {
	return "ca_file = \"ca.pem\"\ncert_file = \"" + stem + ".pem\"\nkey_file = \"" + stem + ".key\""
}

func TestWithoutTLSANodeListensOnlyOnLoopback(t *testing.T) {
	for host, beyond := range map[string]bool{
		"127.0.0.1": false, "[::1]": false, "localhost": false,
		"": true, "0.0.0.0": true, "[::]": true, "10.0.0.11": true, "localhost.example.com": true,
	} {
		for key, other := range map[string]string{"listen": "raft_listen", "raft_listen": "listen"} {
			s := newSite(t)
			s.edit("node.toml", tlsFiles("node"), "")
			plaintext := strings.ReplaceAll(s.read("node.toml"), "https://10.", "http://10.")
			s.write("node.toml", key+" = '"+host+":1'\n"+other+" = '127.0.0.1:2'\n"+plaintext)
			if beyond {
				_, err := configs.LoadNode(s.path("node.toml"))
				wantError(t, err, ": "+key+": "+host+":1 is beyond loopback", "tls.allow_plaintext")
				s.edit("node.toml", "#allow_plaintext = false", "allow_plaintext = true")
			}
			wantEqual(t, s.node().TLS, configs.TLS{AllowPlaintext: beyond})
		}
	}
}

func TestACertificateThatPeersWouldRefuseIsRefusedAtLoad(t *testing.T) {
	for name, c := range map[string]struct {
		pair  pair
		cause string
	}{
		"another city's":      {authority().issue(configs.CellName("del"), nil), "del.cell.tiffin.internal"},
		"a router's":          {routerPair(), configs.RouterName},
		"every city's":        {authority().issue(configs.CellName("*"), nil), "*.cell.tiffin.internal"},
		"another authority's": {newAuthority().issue(blrName, nil), "unknown authority"},
		"expired":             {authority().issue(blrName, func(c *x509.Certificate) { c.NotAfter = time.Now().Add(-time.Hour) }), "expired"},
		"only a server's":     {authority().issue(blrName, onlyFor(x509.ExtKeyUsageServerAuth)), "usage"},
		"only a client's":     {authority().issue(blrName, onlyFor(x509.ExtKeyUsageClientAuth)), "usage"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			s.writePair("node", c.pair)
			_, err := configs.LoadNode(s.path("node.toml"))
			wantError(t, err, "tls.cert_file: its peers would refuse it", c.cause)
		})
	}
	s := newSite(t)
	s.writePair("router", nodePair())
	_, err := configs.LoadRouter(s.path("router.toml"))
	wantError(t, err, "tls.cert_file:", configs.RouterName)
}

func TestALostCityIsNotBlamedOnTheCertificate(t *testing.T) {
	s := newSite(t)
	s.edit("node.toml", `"blr.toml"`, `"lost.toml"`)
	_, err := configs.LoadNode(s.path("node.toml"))
	wantError(t, err, ": city:")
	wantEqual(t, strings.Contains(err.Error(), "tls."), false)
}

// greet sends a byte from caller to a server that admits blr's nodes and routers, and returns the first failure.
func greet(t *testing.T, server, caller *configs.Identity, city string) error {
	listener := server.Listen(must(net.Listen("tcp", "127.0.0.1:0"))(t), blrName, configs.RouterName)
	defer listener.Close()
	heard := make(chan error, 1)
	go func() {
		conn, err := listener.Accept()
		if err == nil {
			defer conn.Close()
			_, err = io.ReadFull(conn, make([]byte, 1))
		}
		heard <- err
	}()
	conn, err := caller.Dial(t.Context(), city, listener.Addr().String(), time.Minute)
	if err != nil {
		return err
	}
	defer conn.Close()
	_, _ = io.WriteString(conn, "hello, node") // a refusal may already have closed it
	return <-heard
}

func TestAnIdentityAdmitsOnlyItsOwnCityAndRouters(t *testing.T) {
	s := newSite(t)
	node, router := s.identity("node", nodePair()), s.identity("router", routerPair())
	wantEqual(t, greet(t, node, node, "blr"), nil)
	wantEqual(t, greet(t, node, router, "blr"), nil)
	wantEqual(t, greet(t, nil, nil, "blr"), nil)

	anonymous := must(configs.Certificates{CAFile: s.path("ca.pem")}.Identity())(t)
	foreign := s.identity("foreign", newAuthority().issue(blrName, nil))
	wantError(t, greet(t, node, s.identity("del", authority().issue(configs.CellName("del"), nil)), "blr"), "its certificate is for [del.")
	wantError(t, greet(t, node, foreign, "blr"), "unknown authority")
	wantError(t, greet(t, node, anonymous, "blr"), "didn't provide a certificate")
	wantError(t, greet(t, node, nil, "blr"), "TLS handshake")
	wantError(t, greet(t, node, router, "del"), "not del.cell.tiffin.internal")
	wantError(t, greet(t, foreign, router, "blr"), "unknown authority")
}

func TestRenewedFilesAreUsedOnceTheyAreWhole(t *testing.T) {
	s := newSite(t)
	node := s.identity("node", nodePair())
	first, later := node.ExpiresAt(), time.Now().AddDate(2, 0, 0).Truncate(time.Second)
	renewed := authority().issue(blrName, func(c *x509.Certificate) { c.NotAfter = later })

	s.write("node.pem", renewed.certificate)
	node.Age()
	wantEqual(t, node.ExpiresAt(), first)
	wantEqual(t, greet(t, node, node, "blr"), nil)

	s.write("node.key", renewed.key)
	node.Age()
	wantEqual(t, node.ExpiresAt().Unix(), later.Unix())
}
