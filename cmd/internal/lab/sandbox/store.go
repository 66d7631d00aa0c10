package sandbox

import (
	"crypto/rand"
	"fmt"
	"iter"
	"strings"

	"github.com/go-json-experiment/json"
)

// table is a map in the store. Its name carries the version of its format.
type table string

const (
	intentsTable   table = "intents.v1"   // intent id → intent
	ordersTable    table = "orders.v1"    // order id → intent ids, separated by spaces
	repliesTable   table = "replies.v1"   // idempotency key → firstReply
	refundsTable   table = "refunds.v1"   // refund id → refundObject
	disputesTable  table = "disputes.v1"  // dispute id → disputeObject
	customersTable table = "customers.v1" // customer id → customerObject
	methodsTable   table = "methods.v1"   // payment method id → savedCard
)

var tables = []table{
	intentsTable,
	ordersTable,
	repliesTable,
	refundsTable,
	disputesTable,
	customersTable,
	methodsTable,
}

// store runs transactions, the updates one at a time.
type store interface {
	// update returns once the change is as durable as the store can make it.
	update(func(tx) error) error
	view(func(tx) error) error
	close() error
}

// tx is one transaction. The bytes that it gives out last only as long as it does.
type tx interface {
	// get gives nil for a key that is absent.
	get(t table, key string) []byte
	put(t table, key string, value []byte) error
	// each visits a table in the order of its keys.
	each(t table, visit func(value []byte) error) error
	// before gives, last first, the values whose keys are below key; all of them if it is empty.
	before(t table, key string) iter.Seq[[]byte]
	nextNumber() (uint64, error)
}

// records is a transaction that knows what the tables hold.
type records struct{ tx }

// load gives nil for a key that is absent.
func load[T any](r records, t table, key string) (*T, error) {
	var value *T
	if stored := r.get(t, key); stored != nil {
		if err := json.Unmarshal(stored, &value); err != nil {
			return nil, fmt.Errorf("read %q in %s: %w", key, t, err)
		}
	}
	return value, nil
}

func (r records) addIntent(in *intent) error {
	if order := in.orderID(); order != "" {
		ids := append(r.intentsOf(order), in.ID)
		if err := r.put(ordersTable, order, []byte(strings.Join(ids, " "))); err != nil {
			return err
		}
	}
	return r.put(intentsTable, in.ID, encode(in))
}

func (r records) intentsOf(orderID string) []string {
	return strings.Fields(string(r.get(ordersTable, orderID)))
}

// newID makes an id that sorts by age. Its random tail keeps a caller that has outlived a wiped
// sandbox from reaching somebody else's payment.
func (r records) newID(prefix string) (string, error) {
	number, err := r.nextNumber()
	return fmt.Sprintf("%s_%012d%s", prefix, number, rand.Text()[:8]), err
}
