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

// CellName is the name in the certificates of a city's nodes. Peers check this name and not
// the host's, so a node can move to another host.
func CellName(city string) string { return city + ".cell.tiffin.internal" }

// TLS holds the certificates by which nodes and routers authenticate each other.
type TLS struct {
	Certificates
	AllowPlaintext bool `toml:"allow_plaintext,omitempty"` // permits plain TCP beyond loopback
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
	// If the city's file did not load, there is no name to check the certificate against.
	if len(f.problems) == before && name != CellName("") {
		if err := t.checkOwn(name); err != nil {
			f.refuse("tls.cert_file", "its peers would refuse it: %w", err)
		}
	}
}

// checkURL refuses a node's URL that is https without certificates, or http with them.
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

// IsLoopback tells whether a host name or address can be reached only from this machine.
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

// Identity loads the files. It returns nil if none are named.
func (c Certificates) Identity() (*Identity, error) {
	if c == (Certificates{}) {
		return nil, nil
	}
	current, err := c.Load()
	return &Identity{files: c, current: current, readAt: time.Now()}, err
}

// latest returns the TLS configuration, and rereads the files now and then. If they do not load,
// as happens while they are being replaced, it keeps the configuration that it has.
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

// ExpiresAt returns when the process's certificate expires, or the zero time if it has none.
func (i *Identity) ExpiresAt() time.Time {
	if i == nil {
		return time.Time{}
	}
	return i.latest().Certificates[0].Leaf.NotAfter
}

// Accept wraps an incoming connection in TLS. If names are given, the peer must show a certificate
// with one of them. The handshake happens during the first read.
func (i *Identity) Accept(conn net.Conn, names ...string) net.Conn {
	if i == nil {
		return conn
	}
	config := i.latest()
	if len(names) > 0 {
		config.ClientAuth = tls.RequireAndVerifyClientCert
		config.ClientCAs = config.RootCAs
		config.SessionTicketsDisabled = true
		isAllowed := func(name string) bool { return slices.Contains(names, name) }
		config.VerifyConnection = func(state tls.ConnectionState) error {
			theirs := state.PeerCertificates[0].DNSNames
			if !slices.ContainsFunc(theirs, isAllowed) {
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

// abruptConn closes without sending TLS's close alert, since that write would block on a frozen peer.
type abruptConn struct{ *tls.Conn }

func (c abruptConn) Close() error { return c.NetConn().Close() }
