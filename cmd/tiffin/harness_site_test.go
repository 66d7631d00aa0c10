package main

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"maps"
	mathrand "math/rand/v2"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/pelletier/go-toml/v2"

	"tiffin/cmd/internal/ops/client"
	"tiffin/configs"
	"tiffin/httpd/api"
	"tiffin/raftfsm/order"
)

// site is a deployment as an operator makes one: from tiffin init, with TLS everywhere.
type site struct {
	t                *testing.T
	dir              string
	router, provider string // addresses
	processes        map[string]*running
	tiffin           *client.Client
	environment      []string
}

// freeHost reserves three consecutive ports, below the range of outgoing connections, and returns the first address.
// Like a local cluster, it reserves a TCP port by binding the UDP port with the same number.
func freeHost(t *testing.T) string {
	t.Helper()
	for {
		first, claimed := 10240+mathrand.IntN(20000), 0
		for ; claimed < 3; claimed++ {
			address := fmt.Sprint("127.0.0.1:", first+claimed)
			claim, err := net.ListenPacket("udp", address)
			if err != nil {
				break
			}
			t.Cleanup(func() { claim.Close() })
			if listener, err := net.Listen("tcp", address); err != nil || listener.Close() != nil {
				break
			}
		}
		if claimed == 3 {
			return fmt.Sprint("127.0.0.1:", first)
		}
	}
}

// newSite starts the sandbox and the router, and no node.
func newSite(t *testing.T, hosts ...string) *site {
	t.Helper()
	s := &site{t: t, dir: t.TempDir(), router: freeHost(t), provider: freeHost(t), processes: map[string]*running{}}
	s.processes["sandbox"] = launch(t, "sandbox", "--dir", s.path("sandbox"), "--listen", s.provider)
	s.init(cityFile, hosts, "--router-names", "127.0.0.1")
	// On a busy machine an election can take any time.
	s.edit("router/router.toml", map[string]any{
		"listen":          s.router,
		"monitor_listen":  freeHost(t),
		"retry_for":       "2m",
		"attempt_timeout": "20s",
	})
	config, err := configs.LoadRouter(s.path("router/router.toml"))
	must(t, err)
	trust, err := configs.Certificates{CAFile: config.TLS.CAFile}.Load()
	must(t, err)
	s.tiffin = client.Secured("https://"+s.router, config.Auth.Secret, trust)
	t.Cleanup(s.tiffin.Close)
	s.environment = []string{"TIFFIN_URL=https://" + s.router, "TIFFIN_CA=" + config.TLS.CAFile, "TIFFIN_TOKEN=" + s.operator().Token()}
	s.processes["router"] = launch(t, "router", "--config", s.path("router/router.toml"))
	s.processes["router"].await(func() error { return s.tiffin.Anyone().Do(http.MethodGet, "/livez", "", nil, nil) })
	return s
}

func (s *site) path(name string) string  { return filepath.Join(s.dir, name) }
func (s *site) config(id string) string  { return s.path(id + "/node.toml") }
func (s *site) operator() *client.Caller { return s.tiffin.As(order.Operator, "olu") }
func (s *site) logOf(process string) string {
	return readFile(s.t, filepath.Join(s.processes[process].dir, "stderr"))
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	return string(text)
}

func (s *site) init(city string, hosts []string, more ...string) string {
	s.t.Helper()
	args := []string{
		"init", "--dir", s.dir, "--city", city, "--hosts", strings.Join(hosts, ","),
		"--data-dir", s.path("data"), "--sandbox", "http://" + s.provider,
	}
	return s.run(append(args, more...)...)
}

func (s *site) edit(file string, changes map[string]any) {
	s.t.Helper()
	keys := map[string]any{}
	must(s.t, toml.Unmarshal([]byte(readFile(s.t, s.path(file))), &keys))
	maps.Copy(keys, changes)
	text, err := toml.Marshal(keys)
	must(s.t, errors.Join(err, os.WriteFile(s.path(file), text, 0o600)))
}

func (s *site) start(ids ...string) {
	for _, id := range ids {
		s.processes[id] = launch(s.t, "cell", "--config", s.config(id))
	}
}

func (s *site) kill(ids ...string) {
	for _, id := range ids {
		must(s.t, s.processes[id].process.Kill())
	}
	for _, id := range ids {
		<-s.processes[id].exited
	}
}

// try returns what a command printed to either stream, and its exit code.
func (s *site) try(args ...string) (printed string, code int) {
	command := exec.CommandContext(testContext(s.t), "tiffin", args...)
	command.Env = append(os.Environ(), s.environment...)
	output, _ := command.CombinedOutput()
	return string(output), command.ProcessState.ExitCode()
}

// exits ends the test unless a command ends with the code, having printed the words.
func (s *site) exits(want int, words string, args ...string) string {
	s.t.Helper()
	printed, code := s.try(args...)
	if code != want || !strings.Contains(strings.Join(strings.Fields(printed), " "), words) {
		s.t.Fatalf("tiffin %q ended with %d, not with %d and %q:\n%s", args, code, want, words, printed)
	}
	return printed
}

func (s *site) run(args ...string) string {
	s.t.Helper()
	return s.exits(0, "", args...)
}

// await repeats a command until it succeeds with the words.
func (s *site) await(words string, args ...string) {
	s.t.Helper()
	eventually(s.t, func() error {
		printed, code := s.try(args...)
		return unless(code == 0 && strings.Contains(strings.Join(strings.Fields(printed), " "), words), printed)
	})
}

func (s *site) cell() (cell api.Cell) {
	s.t.Helper()
	must(s.t, json.Unmarshal([]byte(s.run("members", "list", "--city", "blr", "--json")), &cell))
	return cell
}

func (s *site) do(method, path string, body any) {
	s.t.Helper()
	must(s.t, s.operator().Do(method, path, rand.Text(), body, nil))
}

// awaitOrder returns once the order is as wanted.
func (s *site) awaitOrder(id string, wanted func(api.Order) bool) {
	s.t.Helper()
	eventually(s.t, func() error {
		found, err := s.operator().Order(id)
		if err != nil {
			return err
		}
		return unless(wanted(found), fmt.Sprintf("%+v, %+v", found, found.Payment))
	})
}

// paidOrder places an order, and returns its id once the kitchen has it.
func (s *site) paidOrder() string {
	s.t.Helper()
	placed, err := orderDosa(testContext(s.t), s.tiffin, rand.Text())
	must(s.t, err)
	s.awaitOrder(placed.OrderID, func(o api.Order) bool { return o.Children[0].State == "PENDING_ACCEPT" })
	return placed.OrderID
}

func (s *site) capture(id string) string {
	s.t.Helper()
	s.do(http.MethodPost, "/orders/"+id+"/accept", nil)
	s.awaitOrder(id, func(o api.Order) bool { return o.Payment.Captured == dosaPrice })
	return id
}

// books returns the provider's record of an order's payments, as [{captured refunded voided}].
func (s *site) books(id string) string {
	s.t.Helper()
	var books struct {
		Payments []struct {
			Captured int64 `json:"captured"`
			Refunded int64 `json:"refunded"`
			Voided   bool  `json:"voided"`
		} `json:"payments"`
	}
	must(s.t, json.Unmarshal([]byte(s.fetch("http://"+s.provider+"/sandbox/payments?order="+id)), &books))
	return fmt.Sprint(books.Payments)
}

func (s *site) fetch(url string) string {
	s.t.Helper()
	reply, err := (&http.Client{Transport: &http.Transport{DisableKeepAlives: true}}).Get(url)
	must(s.t, err)
	defer reply.Body.Close()
	var body bytes.Buffer
	_, err = io.Copy(&body, reply.Body)
	must(s.t, err)
	return body.String()
}

// traffic is a stream of customers who never retry, so that any failure shows.
type traffic struct {
	t       *testing.T
	placed  atomic.Int64
	stopped atomic.Bool
	running sync.WaitGroup
}

func (s *site) startTraffic() *traffic {
	load := &traffic{t: s.t}
	s.t.Cleanup(func() { load.stop() })
	load.running.Go(func() {
		for !load.stopped.Load() {
			customer := s.tiffin.As(order.Customer, rand.Text())
			placed, err := customer.Place("k", api.Checkout{PaymentMethodID: "pm_card_visa", Cart: dosaCart()})
			if err == nil {
				load.placed.Add(1)
				_, err = customer.Order(placed.OrderID)
			}
			if err != nil {
				s.t.Errorf("a customer got: %v", err)
				load.stopped.Store(true)
			}
		}
	})
	return load
}

// awaitMore waits until some more orders have been placed.
func (l *traffic) awaitMore() {
	l.t.Helper()
	before := l.placed.Load()
	eventually(l.t, func() error {
		return unless(l.placed.Load() > before+5 || l.stopped.Load(), "no orders are being placed")
	})
}

func (l *traffic) stop() (placed int64) {
	l.stopped.Store(true)
	l.running.Wait()
	return l.placed.Load()
}
