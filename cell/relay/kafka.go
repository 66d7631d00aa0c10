package relay

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"tiffin/configs"
	"tiffin/raftfsm"
	"tiffin/raftfsm/order"
)

const (
	recordsPerBatch = 2048
	// kafkaPatience is how long a record may wait for a broker before that is reported. It is then sent again.
	kafkaPatience = 5 * time.Second
)

// publish sends the whole feed, a batch at a time, and moves the cursor once the brokers have acknowledged all of a batch.
func (w *worker) publish(ctx context.Context, report *report) {
	report.change(func() {}) // so that its lag is known even if no broker ever answers
	client, err := newKafkaClient(w.Kafka)
	if err != nil {
		w.log.Error("nothing is published to Kafka while this node leads", "cause", err)
		return
	}
	defer client.Close()
	// Only closing the client ends the wait for a record that has been sent.
	defer context.AfterFunc(ctx, client.Close)()
	for ctx.Err() == nil {
		batch, first, last := w.readBatch(report.Cursor.Position)
		if len(batch) == 0 {
			select {
			case <-w.wake:
			case <-ctx.Done():
			}
		} else if w.produce(ctx, client, batch, first, report) {
			report.change(func() { report.Cursor.Position = last })
		}
	}
}

func (w *worker) readBatch(after uint64) (batch []*kgo.Record, first raftfsm.FeedEntry, last uint64) {
	last = after
	for more := true; more && len(batch) < recordsPerBatch; {
		w.cell.View(func(s *raftfsm.State) {
			entries := s.Feed("", last, eventsPerRead)
			for _, entry := range entries {
				first, last, batch = cmp.Or(first, entry), entry.Position, append(batch, w.record(s, entry))
			}
			more = len(entries) == eventsPerRead
		})
	}
	return batch, first, last
}

// record is keyed by its order, which keeps an order's events in one partition.
func (w *worker) record(s *raftfsm.State, entry raftfsm.FeedEntry) *kgo.Record {
	message, topic := w.Format(s, entry, ""), w.Kafka.Topic
	if entry.Kind == order.EventNotification {
		topic = cmp.Or(w.Kafka.NotificationsTopic, topic)
	}
	return &kgo.Record{
		Topic: topic, Key: []byte(entry.Subject.Order.String()), Value: message.Body,
		Headers: []kgo.RecordHeader{{Key: "id", Value: []byte(message.ID)}, {Key: "type", Value: []byte(message.Type)}},
	}
}

// produce tells whether all of a batch was acknowledged before ctx ended. A record that
// fails takes the later ones of its partition with it, so repeating those keeps their order.
func (w *worker) produce(ctx context.Context, client *kgo.Client, batch []*kgo.Record, first raftfsm.FeedEntry, report *report) bool {
	pauses := newPauses(kafkaPatience)
	for number := 1; ; number++ {
		attempt, began := raftfsm.Attempt{Position: first.Position, Order: first.Subject.Order, Kind: first.Kind, Number: number, At: w.cell.Now()}, time.Now()
		results := client.ProduceSync(ctx, batch...)
		if ctx.Err() != nil {
			return false
		}
		attempt.Milliseconds, attempt.Failure = time.Since(began).Milliseconds(), describe(results.FirstErr())
		if report.change(func() { report.note(attempt) }); attempt.Failure == "" {
			return true
		}
		w.complaints.Do(func() { w.log.Warn("Kafka did not take a batch, which is repeated", "cause", attempt.Failure) })
		failed := map[*kgo.Record]bool{}
		for _, result := range results {
			failed[result.Record] = result.Err != nil
		}
		batch = slices.DeleteFunc(batch, func(record *kgo.Record) bool { return !failed[record] })
		for i, record := range batch { // afresh, since the client counts its patience from the first try
			batch[i] = &kgo.Record{Topic: record.Topic, Key: record.Key, Value: record.Value, Headers: record.Headers}
		}
		pause(ctx, pauses.NextBackOff())
	}
}

// newKafkaClient keeps the defaults that matter: an idempotent producer that waits for all in-sync replicas.
func newKafkaClient(config configs.Kafka) (*kgo.Client, error) {
	options := []kgo.Opt{
		kgo.SeedBrokers(config.Brokers...), kgo.ClientID("tiffin"), kgo.DisableClientMetrics(),
		kgo.RecordDeliveryTimeout(kafkaPatience), kgo.MetadataMinAge(time.Second / 2),
	}
	if config.TLS {
		tlsConfig, err := config.Load()
		if err != nil {
			return nil, err
		}
		options = append(options, kgo.DialTLSConfig(tlsConfig))
	}
	switch login := (scram.Auth{User: config.Username, Pass: config.Password}); config.SASL {
	case configs.SASLPlain:
		options = append(options, kgo.SASL(plain.Auth{User: config.Username, Pass: config.Password}.AsMechanism()))
	case configs.SASLScram256:
		options = append(options, kgo.SASL(login.AsSha256Mechanism()))
	case configs.SASLScram512:
		options = append(options, kgo.SASL(login.AsSha512Mechanism()))
	}
	return kgo.NewClient(options...)
}
