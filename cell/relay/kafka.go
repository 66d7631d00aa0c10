package relay

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"tiffin/cell/internal/wait"
	"tiffin/configs"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/state"
)

const (
	recordsPerBatch = 2048
	// kafkaTimeout is how long a record may wait for a broker. The failure is then reported, and the record is sent again.
	kafkaTimeout = 5 * time.Second
)

// publish sends the whole feed, a batch at a time, and moves the cursor once the brokers have acknowledged all of a batch.
func (w *worker) publish(ctx context.Context, report *report) {
	report.markChanged() // so that its lag is known even if no broker ever answers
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
			continue
		}
		acknowledged := w.produce(ctx, client, batch, first, report)
		if acknowledged {
			report.change(func() { report.Cursor.Position = last })
		}
	}
}

// readBatch makes records of the events after a position. It also returns the first event, and the last one's position.
func (w *worker) readBatch(after uint64) (batch []*kgo.Record, first state.FeedEntry, last uint64) {
	last = after
	for more := true; more && len(batch) < recordsPerBatch; {
		w.cell.View(func(s *state.View) {
			entries := s.Feed("", last, eventsPerRead)
			for _, entry := range entries {
				first = cmp.Or(first, entry)
				last = entry.Position
				batch = append(batch, w.record(s, entry))
			}
			more = len(entries) == eventsPerRead
		})
	}
	return batch, first, last
}

// record makes the Kafka record of an event. Its key is the order's id, which keeps an order's events in one partition.
func (w *worker) record(s *state.View, entry state.FeedEntry) *kgo.Record {
	message := w.Format(s, entry, "")
	topic := w.Kafka.Topic
	if entry.Kind == order.EventNotification {
		topic = cmp.Or(w.Kafka.NotificationsTopic, topic)
	}
	return &kgo.Record{
		Topic:   topic,
		Key:     []byte(entry.Subject.Order.String()),
		Value:   message.Body,
		Headers: []kgo.RecordHeader{{Key: "id", Value: []byte(message.ID)}, {Key: "type", Value: []byte(message.Type)}},
	}
}

// produce sends a batch until all of it is acknowledged, and returns false if ctx ends first. When a record
// fails, so do the later ones of its partition, so sending the failed ones again keeps their order.
func (w *worker) produce(
	ctx context.Context, client *kgo.Client, batch []*kgo.Record, first state.FeedEntry, report *report,
) bool {
	pauses := newPauses(kafkaTimeout)
	for number := 1; ; number++ {
		attempt := state.Attempt{
			Position: first.Position,
			Order:    first.Subject.Order,
			Kind:     first.Kind,
			Number:   number,
			At:       w.cell.Now(),
		}
		began := time.Now()
		results := client.ProduceSync(ctx, batch...)
		if ctx.Err() != nil {
			return false
		}
		attempt.Milliseconds = time.Since(began).Milliseconds()
		attempt.Failure = describe(results.FirstErr())
		report.change(func() { report.note(attempt) })
		if attempt.Failure == "" {
			return true
		}
		w.warnings.Do(func() { w.log.Warn("Kafka did not take a batch, which is repeated", "cause", attempt.Failure) })
		failed := map[*kgo.Record]bool{}
		for _, result := range results {
			failed[result.Record] = result.Err != nil
		}
		batch = slices.DeleteFunc(batch, func(record *kgo.Record) bool { return !failed[record] })
		// Each record is made afresh, since the client counts a record's timeout from its first try.
		for i, record := range batch {
			batch[i] = &kgo.Record{Topic: record.Topic, Key: record.Key, Value: record.Value, Headers: record.Headers}
		}
		wait.Sleep(ctx, pauses.NextBackOff())
	}
}

// newKafkaClient keeps the defaults that matter: an idempotent producer that waits for all in-sync replicas.
func newKafkaClient(config configs.Kafka) (*kgo.Client, error) {
	options := []kgo.Opt{
		kgo.SeedBrokers(config.Brokers...),
		kgo.ClientID("tiffin"),
		kgo.DisableClientMetrics(),
		kgo.RecordDeliveryTimeout(kafkaTimeout),
		kgo.MetadataMinAge(time.Second / 2),
	}
	if config.TLS {
		tlsConfig, err := config.Load()
		if err != nil {
			return nil, err
		}
		options = append(options, kgo.DialTLSConfig(tlsConfig))
	}
	login := scram.Auth{User: config.Username, Pass: config.Password}
	switch config.SASL {
	case configs.SASLPlain:
		options = append(options, kgo.SASL(plain.Auth{User: config.Username, Pass: config.Password}.AsMechanism()))
	case configs.SASLScram256:
		options = append(options, kgo.SASL(login.AsSha256Mechanism()))
	case configs.SASLScram512:
		options = append(options, kgo.SASL(login.AsSha512Mechanism()))
	}
	return kgo.NewClient(options...)
}
