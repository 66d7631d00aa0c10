package disk

import (
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
)

// RefillAdvice says what to do about a log that is damaged or lost.
const RefillAdvice = "if the other members are sound, empty this node's data_dir and start it, and they will refill it"

var errDamaged = errors.New("the log is damaged")

func damaged(cause any) error { return fmt.Errorf("%w: %v; %s", errDamaged, cause, RefillAdvice) }

// guarded calls use, and turns what a damaged page does to bbolt, a panic or a read outside the file, into an error.
func guarded(use func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case runtime.Error:
			err = damaged("a page cannot be read")
		default:
			err = damaged(cause)
		}
	}()
	return use()
}
