// Package fsmtest tests the state machine from outside, through its log.
//
// The tests stand apart because the codec generator reads every file in raftfsm's
// folder, and would take their types for stored ones.
//
// The transcripts are in raftfsm/testdata. After a change of behaviour, run
//
//	go test ./raftfsm/fsmtest -rewrite
//
// and review the difference.
package fsmtest
