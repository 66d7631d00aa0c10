// Package fsmtest tests the state machine from outside, through its log. It has only tests.
//
// Most are written as lines of text, such as "place A cafe/chai" or "accept A", which a script
// (script_test.go) runs against a small city (fixture_test.go). The first word of a line is a verb.
// Each verb is a short function in one of the verbs files, declared just above it:
//
//	var _ = declare("note", addNote)
//
// The transcripts in raftfsm/command/testdata are such lines, each followed by what it changed. After
// adding lines, or changing behaviour on purpose, run this and review the difference:
//
//	go test ./raftfsm/fsmtest -run Transcripts -rewrite
//
// The model tests play random lines (workload_test.go) past an auditor (the audit files), which works out every
// amount of money for itself. The other tests cover replicas, snapshots, outages and orders that are set aside.
package fsmtest
