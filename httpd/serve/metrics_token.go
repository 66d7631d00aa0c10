package serve

import (
	"bytes"
	"crypto/subtle"
	"log/slog"
	"net"
	"net/netip"

	"github.com/valyala/fasthttp"

	"tiffin/configs"
	"tiffin/raftfsm/refusal"
)

// sharedAddresses is the range of RFC 6598, which overlay networks use. The internet does not route it.
var sharedAddresses = netip.MustParsePrefix("100.64.0.0/10")

// GuardMetrics protects the metrics of a monitor that listens beyond loopback. With a token, every caller must
// show it. A config without one is taken to rely on a private network, so only callers on such a network are served.
func GuardMetrics(metrics fasthttp.RequestHandler, listen, token string, log *slog.Logger) fasthttp.RequestHandler {
	host, _, err := net.SplitHostPort(listen)
	if err != nil || configs.IsLoopback(host) {
		return metrics
	}
	if token == "" {
		log.Warn("anybody on a private network can read the metrics; set metrics_token_file, as tiffin init does", "monitor_listen", listen)
		return Guarded(admitPrivateAddress, metrics)
	}
	return Guarded(func(ctx *fasthttp.RequestCtx) error {
		scheme, given, _ := bytes.Cut(ctx.Request.Header.Peek(fasthttp.HeaderAuthorization), []byte(" "))
		if !bytes.EqualFold(scheme, []byte("Bearer")) || subtle.ConstantTimeCompare(given, []byte(token)) != 1 {
			return refusal.New(refusal.Unauthenticated, "Authorization: the bearer token in metrics_token_file is required")
		}
		return nil
	}, metrics)
}

func admitPrivateAddress(ctx *fasthttp.RequestCtx) error {
	caller, _ := netip.AddrFromSlice(ctx.RemoteIP())
	caller = caller.Unmap()
	if caller.IsLoopback() || caller.IsPrivate() || caller.IsLinkLocalUnicast() || sharedAddresses.Contains(caller) {
		return nil
	}
	return refusal.New(refusal.Forbidden, "Authorization: metrics are served to a public address only if metrics_token_file is set")
}
