package configs

import (
	"net"
	"net/url"
	"regexp"
	"strings"
)

// Console configures a router's pages.
type Console struct {
	TileURL    string `toml:"tile_url,omitempty"` // of a map's background, with {z}, {x} and {y}
	TileCredit string `toml:"tile_credit,omitempty"`
	DemoURL    string `toml:"demo_url,omitempty"` // of the controls of `tiffin demo`, which sets it
}

// originPattern matches an origin as a browser spells it. Such text is also safe to put in a header.
var originPattern = regexp.MustCompile(`^[a-z][a-z0-9+.-]*://([a-z0-9_.-]+|\[[0-9a-f:]+\])(:[0-9]+)?$`)

// originOf splits a URL into its origin and what follows. Both are "" unless it starts with a scheme and a host.
func originOf(text string) (origin, rest string) {
	parsed, err := url.Parse(strings.TrimSpace(text))
	if err != nil || parsed.User != nil {
		return "", ""
	}
	origin = strings.ToLower(parsed.Scheme + "://" + parsed.Host)
	defaultPorts := map[string]string{"http": ":80", "https": ":443"}
	origin = strings.TrimSuffix(origin, defaultPorts[parsed.Scheme])
	if !originPattern.MatchString(origin) {
		return "", ""
	}
	return origin, parsed.Path + parsed.RawQuery + parsed.Fragment
}

// TileOrigin is the scheme and host of the tile server, or "" without one.
func (c Console) TileOrigin() string {
	origin, _ := originOf(c.TileURL)
	return origin
}

func (c Console) check(f *file, listen string) {
	complete := strings.Contains(c.TileURL, "{z}") && strings.Contains(c.TileURL, "{x}") && strings.Contains(c.TileURL, "{y}")
	if c.TileURL != "" && (!complete || !strings.HasPrefix(c.TileOrigin(), "http")) {
		f.refuse("console.tile_url",
			`must name one host, and have {z}, {x} and {y}, as in "https://tiles.example.com/{z}/{x}/{y}.png"`)
	}
	if host, _, _ := net.SplitHostPort(listen); c.DemoURL != "" && !IsLoopback(host) {
		f.refuse("console.demo_url", "gives a token to whoever asks, so it needs a listen address on loopback")
	}
}

func completeOrigins(f *file, origins []string) {
	for i, given := range origins {
		if origin, rest := originOf(given); origin != "" && (rest == "" || rest == "/") {
			origins[i] = origin
		} else if given != "*" {
			f.refuse("cors_origins",
				`%.80q must be a scheme and a host with no path, such as "https://app.example.com", or "*" for every site`, given)
		}
	}
}
