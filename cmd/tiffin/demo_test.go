package main

import (
	"errors"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/go-json-experiment/json"

	"tiffin/cmd/internal/lab/cluster"
	"tiffin/cmd/internal/ops/client"
	"tiffin/httpd/api"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

func readInfo(dir string) (info cluster.Info, err error) {
	text, err := os.ReadFile(filepath.Join(dir, "demo.json"))
	if err != nil {
		return info, err
	}
	return info, json.Unmarshal(text, &info)
}

func startDemo(t *testing.T, dir string, args ...string) (demo *running, info cluster.Info, router *client.Client) {
	t.Helper()
	demo = launch(t, append([]string{"demo", "--dir", dir, "--port", "0"}, args...)...)
	demo.await(func() (err error) {
		info, err = readInfo(dir)
		return err
	})
	router = client.New(info.Router, info.JWTSecret)
	t.Cleanup(router.Close)
	return demo, info, router
}

func TestTheDemoRestartsANodeAndCarriesOnFromItsDirectory(t *testing.T) {
	t.Parallel()
	ctx, dir := testContext(t), t.TempDir()
	failOnRaces(t, filepath.Join(dir, "logs", "*.log"))
	demo, info, router := startDemo(t, dir, "--city", cityFile)
	if len(info.Nodes) != 3 || info.Nodes[0].City != "blr" || info.Nodes[0].ID != "blr-1" {
		t.Fatalf("got %+v", info)
	}
	page, err := retry(ctx, func() (api.Listings, error) { return router.Anyone().Browse(12.97, 77.59, "") })
	if err != nil || len(page.Restaurants) > 0 {
		t.Errorf("the city is not empty: %+v, %v", page, err)
	}
	openShop(t, router)
	placed, err := orderDosa(ctx, router, "lunch")
	must(t, err)

	victim := info.Nodes[0]
	must(t, syscall.Kill(victim.PID, syscall.SIGKILL))
	demo.await(func() error {
		now, err := readInfo(dir)
		must(t, err) // it is replaced in one step
		return unless(now.Nodes[0].PID != victim.PID, "demo.json still has the dead node")
	})
	checkTokenOpensStatus(t, victim)

	demo.stop()
	if _, err := readInfo(dir); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("demo.json outlives the processes that it names: %v", err)
	}

	demo, later, router := startDemo(t, dir, "--city", cityFile)
	if again, err := orderDosa(ctx, router, "lunch"); err != nil || again.OrderID != placed.OrderID || later.JWTSecret != info.JWTSecret {
		t.Errorf("order %s is now %s (%v), or the secret has changed", placed.OrderID, again.OrderID, err)
	}
	demo.await(func() error {
		_, err := router.As(order.Restaurant, shopID).Act(placed.OrderID, order.Accept, api.ActionBody{})
		if client.CodeOf(err) == refusal.AlreadyDecided { // an earlier try whose answer was lost
			return nil
		}
		return err
	})
	// The capture needs the sandbox to remember the first run's authorisation.
	demo.await(func() error {
		read, err := router.As(order.Customer, "asha").Order(placed.OrderID)
		return errors.Join(err, unless(err == nil && read.Payment.Captured == dosaPrice, "the order is not captured"))
	})
	demo.stop()
}

func TestTheDemoComesBackAfterItsDataIsLost(t *testing.T) {
	t.Parallel()
	ctx, dir := testContext(t), t.TempDir()
	demo, _, router := startDemo(t, dir, "--city", cityFile)
	openShop(t, router)
	placed, err := orderDosa(ctx, router, "lunch")
	must(t, err)
	demo.stop()
	must(t, os.RemoveAll(filepath.Join(dir, "data")))

	demo, _, router = startDemo(t, dir, "--city", cityFile)
	if again, err := orderDosa(ctx, router, "lunch"); err != nil || again.OrderID != placed.OrderID {
		t.Errorf("order %s is now %s (%v)", placed.OrderID, again.OrderID, err)
	}
	if printed := demo.printed(); !strings.Contains(printed, "blr has lost its data") {
		t.Errorf("the demo said nothing of the restore:\n%s", printed)
	}
	demo.stop()

	must(t, errors.Join(os.RemoveAll(filepath.Join(dir, "data")), os.RemoveAll(filepath.Join(dir, "backups"))))
	printed, err := exec.CommandContext(ctx, "tiffin", "demo", "--dir", dir, "--port", "0", "--city", cityFile).CombinedOutput()
	if err == nil || !strings.Contains(string(printed), "To start afresh, delete") {
		t.Errorf("with no backup either, it ended with %v, and said %s", err, printed)
	}
}

func checkTokenOpensStatus(t *testing.T, node cluster.NodeInfo) {
	t.Helper()
	token := launch(t, "token", "--config", node.Config, "--role", "operator", "--sub", "olu").finish()
	request, err := http.NewRequestWithContext(testContext(t), http.MethodGet, node.URL+"/status", nil)
	must(t, err)
	request.Header.Set("Authorization", "Bearer "+strings.TrimSpace(token))
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	defer response.Body.Close()
	var status api.NodeStatus
	if err := json.UnmarshalRead(response.Body, &status); err != nil || status.ID != node.ID || status.AppliedIndex == 0 {
		t.Errorf("got %s, %+v, %v", response.Status, status, err)
	}
}

func TestTheBuiltInDemoDeliversAnOrder(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	failOnRaces(t, filepath.Join(dir, "logs", "*.log"))
	demo, info, _ := startDemo(t, dir)
	if len(info.Nodes) != 6 {
		t.Errorf("want two cities of three nodes, got %+v", info.Nodes)
	}
	demo.await(func() error {
		return unless(strings.Contains(demo.printed(), "s after ordering"), "nothing is delivered")
	})
	demo.stop()
}
