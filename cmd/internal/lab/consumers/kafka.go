package consumers

import (
	"context"
	"fmt"
	"net"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"tiffin/configs"
	"tiffin/httpd/api"
)

// Kafka is a broker in this process with the default topic, and a reader of that.
type Kafka struct {
	broker  *kfake.Cluster
	reader  *kgo.Client
	reading sync.WaitGroup

	mu       sync.Mutex
	received []Received
	failure  error
}

// proxiedListener reports the address of the proxy in front of it as its own. The broker then tells its clients to
// dial the proxy.
type proxiedListener struct {
	net.Listener
	front net.Addr
}

func (f proxiedListener) Addr() net.Addr { return f.front }

// StartKafka starts a broker on a listener that clients reach by way of front. Its own reader dials the listener
// directly.
func StartKafka(listener net.Listener, front net.Addr) (*Kafka, error) {
	const partitions = 4
	topic := configs.DefaultNode().Kafka.Topic
	broker, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(partitions, topic),
		kfake.ListenFn(func(string, string) (net.Listener, error) { return proxiedListener{listener, front}, nil }))
	if err != nil {
		return nil, err
	}
	k := &Kafka{broker: broker}
	k.reader, err = kgo.NewClient(kgo.SeedBrokers(front.String()), kgo.ConsumeTopics(topic),
		kgo.Dialer(func(ctx context.Context, network, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, listener.Addr().String())
		}))
	if err != nil {
		broker.Close()
		return nil, err
	}
	k.reading.Go(func() {
		for {
			fetches := k.reader.PollFetches(context.Background())
			if fetches.IsClientClosed() {
				return
			}
			fetches.EachRecord(k.keep)
		}
	})
	return k, nil
}

func (k *Kafka) keep(record *kgo.Record) {
	k.mu.Lock()
	defer k.mu.Unlock()
	var message api.Message
	if err := json.Unmarshal(record.Value, &message); err != nil || string(record.Key) != message.Data.OrderID {
		k.failure = fmt.Errorf("the record with the key %q is no message of that order: %.200s", record.Key, record.Value)
	}
	k.received = append(k.received, receive(message))
}

// Received is all that has been read so far.
func (k *Kafka) Received() ([]Received, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	return slices.Clone(k.received), k.failure
}

// Close stops the reader and the broker.
func (k *Kafka) Close() {
	k.reader.Close()
	k.reading.Wait()
	k.broker.Close()
}
