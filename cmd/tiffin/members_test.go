package main

import (
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"tiffin/cmd/internal/ops/client"
	"tiffin/configs"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

func TestOneNodeGrowsToThreeAndADeadOneIsReplacedWithNoFailedRequest(t *testing.T) {
	t.Parallel()
	hosts := []string{freeHost(t), freeHost(t), freeHost(t), freeHost(t)}
	s := newSite(t, hosts[0])
	s.start("blr-1")
	openShop(t, s.tiffin)
	load := s.startTraffic()
	load.awaitMore()
	s.exits(0, "blr blr-1 1 of 1 0 0", "status")

	router := s.path("router/router.toml")
	edited := strings.Replace(readFile(t, router), "[[cells]]", "[[cells]]\nstripe_publishable_key = 'pk_test_1'", 1)
	must(t, os.WriteFile(router, []byte(edited), 0o600))
	s.init(cityFile, hosts[:3])
	if !strings.Contains(readFile(t, router), "pk_test_1") {
		t.Error("init has dropped a key that it does not set")
	}
	s.exits(1, "start it first", "members", "add", "--city", "blr", "blr-2", hosts[1])
	s.start("blr-2", "blr-3")
	s.await("blr-2", "members", "add", "--city", "blr", "blr-2", hosts[1])
	s.await("blr can lose 1 more", "members", "add", "--city", "blr", "blr-3", hosts[2])
	load.awaitMore()

	// The router's own list still has only the first node.
	s.await("", "transfer-leader", "--city", "blr", "blr-3")
	load.awaitMore()
	s.kill("blr-3")
	load.awaitMore()
	s.exits(0, "blr: blr-3 is down", "status")
	s.exits(1, "too few members are running", "members", "remove", "--city", "blr", "blr-2")

	next := s.init(cityFile, []string{hosts[0], hosts[1], hosts[3]})
	if !strings.Contains(next, "tiffin members remove --city blr blr-3\n  tiffin members add --city blr blr-4 "+hosts[3]) {
		t.Fatalf("init does not say how to go on:\n%s", next)
	}
	s.start("blr-4")
	s.run("members", "remove", "--city", "blr", "blr-3")
	s.await("blr can lose 1 more", "members", "add", "--city", "blr", "blr-4", hosts[3])
	s.await("", "transfer-leader", "--city", "blr", "blr-1")
	s.kill("blr-1")
	load.awaitMore()
	s.start("blr-1")

	placed := load.stop()
	s.await(fmt.Sprintf(`"sound": true, "orders": %d,`, placed), "verify", "--city", "blr", "--json")
	if members := s.cell().Members; len(members) != 3 || members[2].ID != "blr-4" || !members[2].Voter {
		t.Errorf("the members are %+v", members)
	}
	s.processes["blr-3"] = launch(t, "cell", "--config", s.config("blr-3.retired"))
	<-s.processes["blr-3"].exited
	if said := s.logOf("blr-3"); !strings.Contains(said, "has been removed from its cell") {
		t.Errorf("a node that was removed ended with:\n%s", said)
	}
}

func (s *site) reload(process string) {
	s.t.Helper()
	outcomes := func() int { return strings.Count(s.logOf(process), "the config was") }
	before := outcomes()
	must(s.t, s.processes[process].process.Signal(syscall.SIGHUP))
	s.processes[process].await(func() error { return unless(outcomes() > before, "it has not reloaded") })
}

func (s *site) writeCity(id string, number int, west float64) string {
	boundary := fmt.Sprintf(`{"type":"Polygon","coordinates":[[[%[1]g,12.9],[%[2]g,12.9],[%[2]g,13],[%[1]g,12.9]]]}`, west, west+0.1)
	must(s.t, os.WriteFile(s.path(id+".geojson"), []byte(boundary), 0o600))
	city := configs.City{ID: id, Number: number, Name: id, Currency: "INR", Timezone: "Asia/Kolkata", Boundary: id + ".geojson"}
	must(s.t, configs.Save(s.path(id+".toml"), city))
	return s.path(id + ".toml")
}

func TestACityJoinsAndKeysRotateWhileAStreamStaysOpen(t *testing.T) {
	t.Parallel()
	first, second := freeHost(t), freeHost(t)
	s := newSite(t, first)
	s.start("blr-1")
	openShop(t, s.tiffin)
	id := s.paidOrder()
	stream, err := s.operator().Stream(testContext(t), "/orders/"+id+"/events", 2)
	must(t, err)
	defer stream.Close()

	s.exits(1, "maa overlaps blr", "init", "--dir", s.dir, "--hosts", second, "--city", s.writeCity("maa", 2, 77.55))
	s.exits(1, "blr has the number 1 already", "init", "--dir", s.dir, "--hosts", second, "--city", s.writeCity("maa", 1, 80.2))
	s.init(s.writeCity("maa", 2, 80.2), []string{second})
	s.start("maa-1")
	s.reload("router")
	s.await("maa maa-1 1 of 1", "status")

	newSecret := strings.Repeat("a new key ", 4) + "."
	for _, process := range []string{"blr-1", "router"} {
		file := map[string]string{"blr-1": "blr-1/node.toml", "router": "router/router.toml"}[process]
		s.edit(file, map[string]any{
			"auth": map[string]any{"jwt_secret": newSecret, "other_jwt_secret_files": []string{"jwt.secret"}},
			"log":  map[string]any{"level": "debug"},
		})
		s.reload(process)
	}
	s.do(http.MethodPost, "/orders/"+id+"/accept", nil)
	if event, err := stream.Next(); err != nil || event.Event != "ACCEPTED" {
		t.Fatalf("after the reloads the stream gave %+v, %v", event, err)
	}
	s.wantOneRequestIDFromRouterToApply("/orders/" + id + "/accept")
	s.wantTheMetricsThatAlertsUse()

	s.edit("blr-1/node.toml", map[string]any{"auth": map[string]any{"jwt_secret": newSecret}})
	s.reload("blr-1")
	if _, err := s.operator().Order(id); client.CodeOf(err) != refusal.Unauthenticated {
		t.Errorf("a token of the withdrawn key got %v", err)
	}
	token := s.run("token", "--config", s.path("router/router.toml"), "--role", "support", "--sub", "sam")
	s.exits(0, "ACCEPTED", "order", id, "--token", token)
	oldSecret := strings.TrimSpace(readFile(t, s.path("router/jwt.secret")))
	for process := range s.processes {
		for _, secret := range []string{newSecret, oldSecret, "sk_test_local", s.operator().Token()} {
			if strings.Contains(s.logOf(process), secret) {
				t.Errorf("the log of %s has the secret %s", process, secret)
			}
		}
	}
	s.wantNodeAdmitsOnlyItsCellAndRouters(first)
}

func (s *site) wantOneRequestIDFromRouterToApply(path string) {
	s.t.Helper()
	found := regexp.MustCompile(`request=(\S+) method=POST path=` + path).FindStringSubmatch(s.logOf("router"))
	if found == nil {
		s.t.Errorf("the router logged:\n%s", s.logOf("router"))
		return
	}
	appliedThenReplied := regexp.MustCompile(`msg=applied .*request=` + found[1] + ` command=Act(?s).*msg=replied .*request=` + found[1])
	if !appliedThenReplied.MatchString(s.logOf("blr-1")) {
		s.t.Errorf("the router logged:\n%s\nand the node:\n%s", s.logOf("router"), s.logOf("blr-1"))
	}
}

func (s *site) wantTheMetricsThatAlertsUse() {
	s.t.Helper()
	s.do(http.MethodPut, "/cities/blr/webhooks/idle", map[string]any{
		"url":    "https://hooks.invalid/",
		"secret": "whsec_" + strings.Repeat("A", 32),
		"events": []string{"FAILED_DELIVERY"},
	})
	node, err := configs.LoadNode(s.config("blr-1"))
	must(s.t, err)
	router, err := configs.LoadRouter(s.path("router/router.toml"))
	must(s.t, err)
	shown := s.fetch("http://"+node.MonitorListen+"/metrics") + s.fetch("http://"+router.MonitorListen+"/metrics")
	for _, name := range regexp.MustCompile(`tiffin_\w+`).FindAllString(readFile(s.t, "../../configs/prometheus/alerts.yml"), -1) {
		if !regexp.MustCompile(`(?m)^` + name + `[{ ]`).MatchString(shown) {
			s.t.Errorf("an alert uses %s, which nothing shows", name)
		}
	}
	if ready := s.fetch("http://" + node.MonitorListen + "/readyz"); ready != "ok\n" {
		s.t.Errorf("the monitor's /readyz gave %s", ready)
	}
}

func (s *site) wantNodeAdmitsOnlyItsCellAndRouters(host string) {
	s.t.Helper()
	for holder, admitted := range map[string]bool{
		"":              false,
		"maa-1/node":    false,
		"router/https":  false,
		"router/router": true,
		"blr-1/node":    true,
	} {
		files := configs.Certificates{CAFile: s.path("router/ca.pem")}
		if holder != "" {
			files.CertFile, files.KeyFile = s.path(holder+".pem"), s.path(holder+".key")
		}
		security, err := files.Load()
		must(s.t, err)
		node := client.Secured("https://"+host, "", security)
		if err := node.Anyone().Do(http.MethodGet, "/livez", "", nil, nil); (err == nil) != admitted {
			s.t.Errorf("the certificate %q got %v", holder, err)
		}
		err = node.As(order.Operator, "olu").Do(http.MethodGet, "/debug/pprof/heap", "", nil, nil)
		if admitted && client.CodeOf(err) != refusal.Unauthenticated {
			s.t.Errorf("a profile without a valid token gave %v", err)
		}
		node.Close()
	}
}
