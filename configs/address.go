package configs

import (
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"strconv"
	"strings"
)

var hostName = regexp.MustCompile(`^[\w.-]*$`)

// splitAddress reports whether address is "host:port". The host may be empty.
func splitAddress(address string) (host string, port uint64, ok bool) {
	host, portText, err := net.SplitHostPort(address)
	if err != nil {
		return "", 0, false
	}
	port, err = strconv.ParseUint(portText, 10, 16)
	_, ipErr := netip.ParseAddr(host)
	return host, port, err == nil && (ipErr == nil || hostName.MatchString(host))
}

// checkListen checks an address to bind, where an empty host means every
// interface and port 0 any free port.
func (f *file) checkListen(key, address string) {
	if _, _, ok := splitAddress(address); !ok {
		f.refuse(key, `must be "host:port" with a port up to 65535, such as "127.0.0.1:8080" or ":8080"`)
	}
}

// checkDialable reports whether others can connect to address. Like the checks
// of URLs it does not repeat a bad value, which may hold a password.
func (f *file) checkDialable(key, address, form string) bool {
	host, port, ok := splitAddress(address)
	if !ok || port == 0 {
		f.refuse(key, "must be %s, with a port from 1 to 65535", form)
		return false
	}
	if host == "" || net.ParseIP(host).IsUnspecified() {
		f.refuse(key, "must name a host that others can connect to, not every interface as %q does", address)
		return false
	}
	return true
}

// HostPort is the address in a node's URL.
func HostPort(nodeURL string) string {
	_, address, _ := strings.Cut(nodeURL, "://")
	return address
}

// completeNodeURL checks the URL of a node's API, and gives it one spelling.
func (f *file) completeNodeURL(key string, nodeURL *string, security TLS) bool {
	const form = `"https://host:port", or without TLS "http://host:port"`
	scheme, address, _ := strings.Cut(strings.TrimRight(*nodeURL, "/"), "://")
	if scheme != "http" && scheme != "https" {
		f.refuse(key, "must be %s", form)
		return false
	}
	security.checkURL(f, key, scheme)
	*nodeURL = scheme + "://" + address
	return f.checkDialable(key, address, form)
}

// checkServiceURL checks the base URL of an outside service.
func (f *file) checkServiceURL(key, serviceURL, example string) {
	u, err := url.Parse(serviceURL)
	if err != nil || (u.Scheme != "http" && u.Scheme != "https") || u.Hostname() == "" ||
		u.User != nil || strings.ContainsAny(serviceURL, "?#") {
		f.refuse(key, "must be an http or https URL with no user name or query, such as %q", example)
	}
}
