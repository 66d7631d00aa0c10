package state

import (
	"fmt"
	"runtime/debug"

	"tiffin/raftfsm/store"
)

// Bug is a panic that has been caught.
type Bug struct {
	Cause string
	Stack string
}

// Guard runs work, and returns its panic or nil. A store.Fault means a damaged file and not a bug,
// so that panic goes on, and halts the node.
func Guard(work func()) (bug *Bug) {
	defer func() {
		cause := recover()
		if fault, damaged := cause.(store.Fault); damaged {
			panic(fault)
		}
		if cause != nil {
			bug = &Bug{Cause: fmt.Sprint(cause), Stack: string(debug.Stack())}
		}
	}()
	work()
	return nil
}
