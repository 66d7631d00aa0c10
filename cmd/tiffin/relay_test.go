package main

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"syscall"
	"testing"

	"tiffin/cmd/internal/lab/consumers"
	"tiffin/configs"
	"tiffin/httpd/api"
	"tiffin/raftfsm/order"
)

// firstSeen returns the ids of each order's messages, without repeats.
func firstSeen(received []consumers.Received) map[string][]string {
	ids := map[string][]string{}
	for _, message := range received {
		if !slices.Contains(ids[message.OrderID], message.ID) {
			ids[message.OrderID] = append(ids[message.OrderID], message.ID)
		}
	}
	return ids
}

func TestKafkaGetsEveryEventThroughAnOutageAndAFailover(t *testing.T) {
	t.Parallel()
	// Until the broker starts, nothing answers on its port.
	port, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer port.Close()
	ctx := testContext(t)
	cell := startCell(t, func(node *configs.Node) { node.Kafka.Brokers = []string{port.Addr().String()} })
	operator := cell.Client().As(order.Operator, "olu")
	placeSome := func(round string) {
		for i := range 10 {
			_, err := orderDosa(ctx, cell.Client(), fmt.Sprint(round, i))
			must(t, err)
		}
	}
	killLeader := func() {
		leader, err := cell.Leader(ctx, "blr")
		must(t, err)
		must(t, cell.Signal(leader, syscall.SIGKILL))
		must(t, cell.Restart(ctx, leader))
	}
	lag := func() (api.Consumer, error) {
		var kafka api.Consumer
		return kafka, operator.Do(http.MethodGet, "/cities/blr/kafka", "", nil, &kafka)
	}

	placeSome("while it is down")
	killLeader()
	if kafka, err := retry(ctx, lag); err != nil || kafka.Cursor != "0" || kafka.LagEvents < 10 {
		t.Fatalf("with no broker: %+v, %v", kafka, err)
	}
	broker, err := consumers.StartKafka(port, port.Addr())
	must(t, err)
	defer broker.Close()
	placeSome("once it is up")
	killLeader()
	placeSome("under a third leader")

	eventually(t, func() error {
		feed, err := consumers.Pull(operator, "/cities/blr/feed", "")
		received, malformed := broker.Received()
		must(t, malformed)
		got, want := fmt.Sprint(firstSeen(received)), fmt.Sprint(firstSeen(feed))
		return unless(err == nil && len(feed) == 60 && got == want, fmt.Sprintf("Kafka has %s\nand the feed %s (%v)", got, want, err))
	})
}

func TestANotificationOutlivesItsLeader(t *testing.T) {
	t.Parallel()
	ctx, cell := testContext(t), startCell(t)
	endpoints := consumers.NewEndpoints()
	server := httptest.NewServer(endpoints)
	defer server.Close()
	do := func(role order.Role, method, path string, body any) {
		_, err := retry(ctx, func() (bool, error) { return true, cell.Client().As(role, shopID).Do(method, path, path, body, nil) })
		must(t, err)
	}
	webhook := api.WebhookBody{URL: server.URL + "/push", Secret: endpoints.Secret, Events: []string{"NOTIFICATION"}}
	do(order.Operator, http.MethodPut, "/cities/blr/webhooks/push", webhook)
	placed, err := orderDosa(ctx, cell.Client(), "lunch")
	must(t, err)
	token := cell.Client().As(order.Customer, "asha").Token()
	nextNotification := followNotifications(ctx, t, cell.Info().Router+"/orders/"+placed.OrderID+"/events?access_token="+token)
	eventually(t, func() error {
		_, err := cell.Client().As(order.Restaurant, shopID).Act(placed.OrderID, order.Accept, api.ActionBody{})
		return err
	})

	// One leader dies within the window, and the next once the customer has been told.
	var heard []string
	for _, kind := range []string{"accepted", "cancelled"} {
		leader, err := cell.Leader(ctx, "blr")
		must(t, err)
		must(t, cell.Signal(leader, syscall.SIGKILL))
		must(t, cell.Restart(ctx, leader))
		if kind == "cancelled" {
			do(order.Support, http.MethodPost, "/orders/"+placed.OrderID+"/cancel", nil)
		}
		latest := nextNotification()
		heard = append(heard, latest)
		if !strings.Contains(latest, `"kind":"`+kind) {
			t.Fatalf("want %s last, but the stream has %q", kind, heard)
		}
	}
	eventually(t, func() error {
		ids := firstSeen(endpoints.At("/push"))[placed.OrderID]
		same := slices.EqualFunc(ids, heard, func(id, text string) bool { return strings.Contains(text, `"id":"`+id+`"`) })
		return unless(same, fmt.Sprintf("the webhook has %v, and the stream %q", ids, heard))
	})
}

func followNotifications(ctx context.Context, t *testing.T, url string) (next func() string) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	must(t, err)
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	t.Cleanup(func() { response.Body.Close() })
	lines := bufio.NewScanner(response.Body)
	return func() string {
		for lines.Scan() {
			if lines.Text() == "event: notification" && lines.Scan() {
				return lines.Text()
			}
		}
		return fmt.Sprint("the end of the stream: ", lines.Err())
	}
}
