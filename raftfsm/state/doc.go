// Package state holds one city's records, and the indexes that are kept in memory beside them.
// It knows nothing of commands.
//
// There are three ways in:
//
//   - A [View] reads. It is what cell and httpd are given, and nothing can be written through it.
//   - A [Txn] is what a command is given. It reads like a View, and stages named writes, such as
//     [Txn.PutRestaurant], which take effect together at [Txn.Commit].
//   - A [State] is what the FSM owns. It is loaded from a store, and begins transactions.
//
// Start with records.go, which has every type that this package stores, and with view.go, which lists
// the subjects: orders, couriers, restaurants and so on. Each subject is a small type, in a file of its
// name, that owns its tables and indexes. The file also has the writes that a Txn offers for that
// subject. commit.go shows all that follows from a change to an order.
//
// A record never changes once it has been put. A write replaces it with a copy, so a reader may keep
// any record that it is given, and must not change it.
//
// To add an index in memory, fill it in the subject's load method, and give its table a case in rollback.go.
package state
