package serve

import (
	"log/slog"
	"net"
	"testing"

	"github.com/valyala/fasthttp"
)

func TestWhoMayReadMetrics(t *testing.T) {
	for _, test := range []struct {
		listen, token, caller, authorization string
		want                                 int
	}{
		{"127.0.0.1:7003", "right", "127.0.0.1", "", 200},
		{":7003", "right", "127.0.0.1", "", 401},
		{"10.0.0.11:7002", "right", "10.0.0.5", "", 401},
		{"10.0.0.11:7002", "right", "10.0.0.5", "Bearer wrong", 401},
		{"10.0.0.11:7002", "right", "10.0.0.5", "Basic right", 401},
		{"10.0.0.11:7002", "right", "10.0.0.5", "Bearer right", 200},
		{":7003", "right", "203.0.113.9", "bearer right", 200},

		{":7003", "", "10.0.0.5", "", 200},
		{":7003", "", "100.100.1.1", "", 200},
		{":7003", "", "fd00::5", "", 200},
		{":7003", "", "203.0.113.9", "", 403},
		{":7003", "", "2001:db8::9", "Bearer ", 403},
	} {
		var request fasthttp.Request
		request.Header.Set(fasthttp.HeaderAuthorization, test.authorization)
		var ctx fasthttp.RequestCtx
		ctx.Init(&request, &net.TCPAddr{IP: net.ParseIP(test.caller)}, nil)
		GuardMetrics(Healthy, test.listen, test.token, slog.New(slog.DiscardHandler))(&ctx)
		if got := ctx.Response.StatusCode(); got != test.want {
			t.Errorf("%+v: got %d", test, got)
		}
	}
}
