// Package raftfsm is a city's replicated state machine, as Raft sees it: it encodes and applies log entries,
// flushes the state to its file, and takes, sends and restores snapshots.
//
// Start with entry.go, which turns a [Request] into a log entry, and apply.go, which applies one.
// What each command does, and what it does it to, is in the packages below. Imports run down this list:
//
//   - command has every change that can be made to a city, in a file for each subject.
//   - state has the records and their indexes, a view that reads them, and a transaction that writes them.
//   - order, catalog, ledger, money, hours and rules are the pure rules of the business.
//   - store keeps records in bbolt.
//
// Beside those, audit checks a whole state against its invariants, and fsmtest tests the FSM through its log.
package raftfsm
