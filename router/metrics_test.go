package router

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"tiffin/configs"
	"tiffin/httpd/api"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

func (r *testRouter) scrape() string {
	r.t.Helper()
	got := r.open("GET /metrics", "", "Authorization", bearer(r.t, order.Operator))
	equal(r.t, "status of the metrics", got.status, http.StatusOK)
	return got.text(r.t)
}

func (r *testRouter) wantMetric(line string) {
	r.t.Helper()
	if !strings.Contains(r.scrape(), "\n"+line+"\n") {
		r.t.Errorf("the metrics lack %s", line)
	}
}

// selfSigned is one certificate for the router and for blr's nodes, which is its own authority.
func selfSigned(t testing.TB, until time.Time) configs.Certificates {
	public, private, err := ed25519.GenerateKey(rand.Reader)
	must(t, err)
	template := &x509.Certificate{DNSNames: []string{configs.RouterName, configs.CellName("blr")}, NotAfter: until}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	must(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	must(t, err)
	path := filepath.Join(t.TempDir(), "all.pem")
	text := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed})
	text = append(text, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...)
	must(t, os.WriteFile(path, text, 0o600))
	return configs.Certificates{CAFile: path, CertFile: path, KeyFile: path}
}

func TestMetricsAndProfilesAreForOperatorsOfEveryCity(t *testing.T) {
	r := startRouter(t, nil, cellOf("blr", 1, deadNode(t)))
	for _, line := range []string{"GET /metrics", "GET /debug/pprof/", "GET /debug/pprof/goroutine"} {
		for _, token := range []string{"", "Bearer forged"} {
			r.open(line, "", "Authorization", token).wantProblem(t, http.StatusUnauthorized, refusal.Unauthenticated, "Authorization")
		}
		for _, token := range []string{bearer(t, order.Customer), bearer(t, order.Support), bearerOf(t, order.Operator, "olu", "blr")} {
			r.open(line, "", "Authorization", token).wantProblem(t, http.StatusForbidden, refusal.Forbidden, "Authorization")
		}
		got := r.open(line, "", "Authorization", bearer(t, order.Operator))
		equal(t, line, got.status == http.StatusOK && got.text(t) != "", true)
	}
}

func TestTheMonitorShowsEveryMetricThatAlertsUse(t *testing.T) {
	until := time.Now().Add(time.Hour)
	files := selfSigned(t, until)
	identity, err := files.Identity()
	must(t, err)
	node := startNodeOn(t, identity.Listen(listen(t), configs.RouterName), says(""), says("over TLS"))
	node.url = "https://" + configs.HostPort(node.url)
	config := configOf(cellOf("blr", 1, node))
	config.TLS.Certificates = files
	r := startConfigured(t, config, nil)
	r.open(aRead, "").wantText(t, "over TLS")
	r.wantMetric(`tiffin_router_replies_total{city="blr",status="200"} 1`)
	r.wantMetric(fmt.Sprint(`tiffin_certificate_expiry_timestamp_seconds{use="tls"} `, float64(until.Unix())))

	server, listener := r.Monitor(), listen(t)
	go func() { _ = server.Serve(listener) }()
	defer func() { must(t, server.Shutdown(t.Context())) }()
	monitor := &testRouter{t: t, address: listener.Addr().String(), client: r.client}
	monitor.open("GET /debug/pprof/", "").wantProblem(t, http.StatusNotFound, refusal.NotFound, "path")
	shown := monitor.open("GET /metrics", "").text(t)

	alerts, err := os.ReadFile("../configs/prometheus/alerts.yml")
	must(t, err)
	names := regexp.MustCompile(`tiffin_(router|certificate)_\w+`).FindAllString(string(alerts), -1)
	equal(t, "alerts use some", len(names) > 0, true)
	for _, name := range names {
		equal(t, name, regexp.MustCompile(`(?m)^`+name+`[ {]`).MatchString(shown), true)
	}
}

func TestTheDebugLogHasRepliesAndNoToken(t *testing.T) {
	node := startNode(t, hangsUp, streams("HTTP/1.1 ??\r\n\r\n"), streams(api.StreamHead+event("1")), refuses(refusal.Unauthenticated, ""))
	r := startRouter(t, nil, cellOf("blr", 1, deadNode(t), node))
	r.open(aStream, "").wantEvents(t, event("1"))
	r.open("GET /restaurants/blr.dosa?access_token=hush", "", "Authorization", "Bearer hush").text(t)
	r.open("GET /orders/x/events?access_token=hush", "").text(t)
	for _, broken := range []string{
		aStream + " HTTP/9\r\n\r\n",
		aStream + "\r\n\r\n",
		aStream + "\x01 HTTP/1.1\r\nHost: router\r\n\r\n",
		aStream + " HTTP/1.1\r\nHost: router\r\nAuthorization: Bearer hush\x01\r\n\r\n",
		aStream + " HTTP/1.1\r\n\r\n",
		aStream + " HTTP/1.1\r\nHost: router\r\nno colon\r\n\r\n",
		aStream + " HTTP/1.1\r\nHost: [\r\n\r\n",
		aStream + " HTTP/1.1\r\nHost: router\r\nContent-Length: x\r\n\r\n",
		aStream + " HTTP/1.1\r\nHost: router\r\nAuthorization : Bearer hush\r\n\r\n",
		aStream + " HTTP/1.1\r\nCookie: " + strings.Repeat("x", 9<<10) + "\r\n\r\n",
	} {
		conn := r.dial()
		equal(t, "refused", conn.send(broken).status >= http.StatusBadRequest, true)
		must(t, conn.Conn.(*net.TCPConn).CloseWrite())
		_, _ = io.Copy(io.Discard, conn) // the router logs a broken connection before it closes it
	}
	logged := r.logged.String()
	if strings.Contains(logged, "hush") || !strings.Contains(logged, "path=/restaurants/blr.dosa/events status=200") {
		t.Errorf("the log must have the replies and no token:\n%s", logged)
	}
}
