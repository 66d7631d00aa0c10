package apitest

import (
	"context"
	"crypto/tls"
	"encoding/pem"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl/plain"

	"tiffin/configs"
)

// secureBroker starts a broker that needs TLS and a login, and has the topics events and push.
func secureBroker(t *testing.T) (configs.Kafka, *kgo.Client) {
	donor := httptest.NewTLSServer(nil) // only for its certificate, which is valid for 127.0.0.1
	donor.Close()
	broker, err := kfake.NewCluster(
		kfake.NumBrokers(1),
		kfake.SeedTopics(1, "events", "push"),
		kfake.TLS(&tls.Config{Certificates: donor.TLS.Certificates}),
		kfake.EnableSASL(),
		kfake.Superuser("PLAIN", "tiffin", "pw"),
		kfake.Superuser("SCRAM-SHA-256", "tiffin", "pw"),
		kfake.Superuser("SCRAM-SHA-512", "tiffin", "pw"),
	)
	must(t, err)
	t.Cleanup(broker.Close)
	config := configs.Kafka{
		Brokers:            broker.ListenAddrs(),
		Topic:              "events",
		NotificationsTopic: "push",
		TLS:                true,
		Username:           "tiffin",
		Password:           "pw",
	}
	config.CAFile = filepath.Join(t.TempDir(), "ca.pem")
	must(t, os.WriteFile(config.CAFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: donor.Certificate().Raw}), 0o600))
	trust, err := config.Load()
	must(t, err)
	reader, err := kgo.NewClient(
		kgo.SeedBrokers(config.Brokers...),
		kgo.DialTLSConfig(trust),
		kgo.SASL(plain.Auth{User: "tiffin", Pass: "pw"}.AsMechanism()),
		kgo.ConsumeTopics("events", "push"),
	)
	must(t, err)
	t.Cleanup(reader.Close)
	return config, reader
}

func TestEventsReachKafkaOverTLSWithEachLogin(t *testing.T) {
	t.Parallel()
	for _, mechanism := range []string{configs.SASLPlain, configs.SASLScram256, configs.SASLScram512} {
		config, reader := secureBroker(t)
		config.SASL = mechanism
		c := start(t, func(node *configs.Node) { node.Kafka = config })
		id := c.place(dosaCart, declined)

		ctx, cancel := context.WithTimeout(t.Context(), testTimeout)
		defer cancel()
		types := map[string]string{}
		for count := 0; count < 4 && ctx.Err() == nil; {
			reader.PollFetches(ctx).EachRecord(func(record *kgo.Record) {
				count++
				types[record.Topic] += string(record.Headers[1].Value) + " "
				message := reply{t: t, status: 200, body: string(record.Value)}
				message.is(200, `{"id":"`+string(record.Headers[0].Value)+`","data":{"orderId":"`+string(record.Key)+`"}}`)
			})
		}
		if types["events"] != "order.placed order.payment_declined order.cancelled " || types["push"] != "customer.notification " {
			t.Errorf("%s: of order %s came %v", mechanism, id, types)
		}
		c.as(operator).awaitReply("/cities/blr/kafka", `{"name":"kafka","cursor":"4","lagEvents":0}`)
		c.as(operator).do("DELETE /cities/blr/kafka", "").refuses(409, "wrong_state", "path")
	}
}

func TestKafkasCursorStaysWhileTheBrokerRefuses(t *testing.T) {
	t.Parallel()
	config, _ := secureBroker(t)
	config.SASL, config.Password = configs.SASLScram256, "a wrong one"
	c := start(t, func(node *configs.Node) { node.Kafka = config })
	c.place(dosaCart, visa)
	attempts := c.as(operator).awaitReply("/cities/blr/kafka/attempts?failed&limit=1", `{"attempts":[{"id":"blr-1"}]}`)
	failure := attempts.text("attempts.0.failure")
	c.as(operator).get("/cities/blr/kafka").is(200, `{"cursor":"0","lagEvents":2}`)
	t.Log(failure)
	if strings.Contains(failure, config.Password) {
		t.Errorf("the password is in %q", failure)
	}
}

func TestKafkasCursorCanBeMovedAndOnceKafkaIsGoneForgotten(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	t.Run("with a broker", func(t *testing.T) {
		config, _ := secureBroker(t)
		config.SASL, config.Password = configs.SASLPlain, "a wrong one"
		c := start(t, func(node *configs.Node) { node.Kafka, node.DataDir = config, dir })
		c.place(dosaCart, visa)
		c.as(operator).awaitReply("/cities/blr/kafka", `{"cursor":"0"}`)
		c.as(operator).do("POST /cities/blr/kafka/replay", `{"cursor":"blr-1"}`).is(200, `{"cursor":"1","lagEvents":1}`)
	})
	startEmpty(t, func(node *configs.Node) { node.DataDir = dir }).play("", []step{
		{operator, "GET /cities/blr/kafka", "", 200, `{"cursor":"1"}`},
		{operator, "DELETE /cities/blr/kafka", "", 204, ""},
		{operator, "GET /cities/blr/kafka", "", 404, `{"code":"not_found"}`},
	})
}
