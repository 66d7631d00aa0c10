// Package command has every change that can be made to a city. A command is a type that goes into the Raft
// log, with two methods: check, which the leader runs first, and apply, which every replica runs afterwards.
//
// An apply is a pure function of the state and the command. It reads no clock, network, randomness or local
// configuration, and never depends on the order of a map. It reaches the state only through its transaction:
// it reads a [state.View], and stages writes in a [state.Txn]. If it returns an error, nothing that it
// staged is written. applyPart and the writes whose names end in Immediately are not staged, so refuse before using them.
//
// Each subject has a file, such as support.go or couriers.go. [AddNote] in support.go is a small command
// to read first. apply.go shows what happens around every command: repeats are answered from receipts, and
// a panic is rolled back.
//
// # Adding a command
//
// In the subject's file, declare the type with numbered msg fields, give it check and apply, and register it
// with the next free number:
//
//	var _ = register[AddNote](30)
//
// Then run go generate. docs/architecture.md goes on with the operation, its handler and a test through the API.
// If the command changes an order or money, also declare a verb for it in raftfsm/fsmtest, and use that in one of
// the transcripts in this package's testdata folder.
//
// Numbers of commands and of fields are part of the log's format: add new ones, and never reuse or change one.
// check may become stricter in a later release, but apply must never change what an old entry means.
package command
