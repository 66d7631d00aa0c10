package configs

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"sync"
	"time"
)

// RouterName is the name in a router's certificate. Operators' tools use one like it to reach a node.
const RouterName = "router.tiffin.internal"

// CellName is the name in the certificates of a city's nodes. They are checked by it, so a host can move.
func CellName(city string) string { return city + ".cell.tiffin.internal" }

// TLS is how nodes and routers know each other.
type TLS struct {
	Certificates
	AllowPlaintext bool `toml:"allow_plaintext,omitempty"` // beyond loopback
}

// isOn tells whether there are certificates.
func (t TLS) isOn() bool { return t.Certificates != Certificates{} }

func (t *TLS) complete(f *file, name string) {
	if !t.isOn() {
		return
	}
	before := len(f.problems)
	for _, key := range [][2]string{{"ca_file", t.CAFile}, {"cert_file", t.CertFile}, {"key_file", t.KeyFile}} {
		f.require("tls."+key[0], key[1], "all three files, as tiffin init writes them")
	}
	if len(f.problems) == before {
		t.Certificates.complete(f, "tls")
	}
	// A city that did not load leaves no name to hold the certificate to.
	if len(f.problems) == before && name != CellName("") {
		if err := t.checkOwn(name); err != nil {
			f.refuse("tls.cert_file", "its peers would refuse it: %w", err)
		}
	}
}

// checkURL refuses a node's URL whose scheme says otherwise than the certificates do.
func (t TLS) checkURL(f *file, key, scheme string) {
	if t.isOn() && scheme != "https" {
		f.refuse(key, "must start with https://, since [tls] names certificates")
	} else if !t.isOn() && scheme == "https" {
		f.refuse(key, "starts with https://, so [tls] needs ca_file, cert_file and key_file")
	}
}

func (t TLS) checkListen(f *file, key, address string) {
	host, _, ok := splitAddress(address)
	if ok && !t.isOn() && !t.AllowPlaintext && !IsLoopback(host) {
		f.refuse(key, "%s is beyond loopback, and would be served without TLS. Give [tls] its files, as tiffin init does, "+
			"or set tls.allow_plaintext = true on a network that you trust", address)
	}
}

// IsLoopback tells whether a name or an address is this machine's alone.
func IsLoopback(host string) bool {
	ip, _ := netip.ParseAddr(host)
	return host == "localhost" || ip.IsLoopback()
}

// rereadAfter is how soon renewed files take effect, with no restart.
const rereadAfter = 5 * time.Second

// Identity is a process's certificate, and whom it trusts. The nil Identity speaks plain TCP.
type Identity struct {
	files Certificates

	mu      sync.Mutex
	current *tls.Config
	readAt  time.Time
}

// Identity returns nil if there are no files.
func (c Certificates) Identity() (*Identity, error) {
	if c == (Certificates{}) {
		return nil, nil
	}
	current, err := c.Load()
	return &Identity{files: c, current: current, readAt: time.Now()}, err
}

// latest keeps what it has while the files are half replaced.
func (i *Identity) latest() *tls.Config {
	i.mu.Lock()
	defer i.mu.Unlock()
	if time.Since(i.readAt) >= rereadAfter {
		if next, err := i.files.Load(); err == nil {
			i.current = next
		}
		i.readAt = time.Now()
	}
	return i.current.Clone()
}

// ExpiresAt is the end of its own certificate, or zero without one.
func (i *Identity) ExpiresAt() time.Time {
	if i == nil {
		return time.Time{}
	}
	return i.latest().Certificates[0].Leaf.NotAfter
}

// Accept secures a connection that has come in, which must show a certificate with one of the names, if any are given.
// The handshake is part of its first read.
func (i *Identity) Accept(conn net.Conn, names ...string) net.Conn {
	if i == nil {
		return conn
	}
	config := i.latest()
	if len(names) > 0 {
		config.ClientAuth, config.ClientCAs, config.SessionTicketsDisabled = tls.RequireAndVerifyClientCert, config.RootCAs, true
		config.VerifyConnection = func(state tls.ConnectionState) error {
			if theirs := state.PeerCertificates[0].DNSNames; !slices.ContainsFunc(theirs, func(name string) bool { return slices.Contains(names, name) }) {
				return fmt.Errorf("its certificate is for %v, and none of %v", theirs, names)
			}
			return nil
		}
	}
	return abruptConn{tls.Server(conn, config)}
}

// Listen is Accept for every connection of a listener.
func (i *Identity) Listen(listener net.Listener, names ...string) net.Listener {
	if i == nil {
		return listener
	}
	return securedListener{listener, i, names}
}

type securedListener struct {
	net.Listener
	identity *Identity
	names    []string
}

func (l securedListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return l.identity.Accept(conn, l.names...), nil
}

// Dial connects to a node of a city.
func (i *Identity) Dial(ctx context.Context, city, address string, timeout time.Duration) (net.Conn, error) {
	dialer := &net.Dialer{Timeout: timeout}
	if i == nil {
		return dialer.DialContext(ctx, "tcp", address)
	}
	config := i.latest()
	config.ServerName = CellName(city)
	conn, err := (&tls.Dialer{NetDialer: dialer, Config: config}).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	return abruptConn{conn.(*tls.Conn)}, nil
}

// abruptConn closes without a farewell, which would wait for a frozen peer.
type abruptConn struct{ *tls.Conn }

func (c abruptConn) Close() error { return c.NetConn().Close() }
