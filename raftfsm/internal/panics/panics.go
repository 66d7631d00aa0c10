// Package panics turns a panic into an error. The store reports a damaged file by panicking, so
// whatever reads a state outside an apply needs that.
package panics

import "fmt"

// AsError runs work, and returns its panic as an error, or nil if it returns.
func AsError(work func()) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case error:
			err = cause
		default:
			err = fmt.Errorf("%v", cause)
		}
	}()
	work()
	return nil
}
