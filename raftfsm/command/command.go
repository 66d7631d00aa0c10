package command

import "github.com/tinylib/msgp/msgp"

// The generator reads every file in this folder, and writes a codec for each exported type that is not ignored.

//go:generate go tool msgp -io=false -tests=false -file . -o codec_gen.go
//msgp:replace logtime.Time with:int64
//msgp:replace order.ID with:uint64
//msgp:replace order.Action with:uint8
//msgp:replace order.Cause with:uint8
//msgp:replace order.Whereabouts with:uint8
//msgp:replace order.Adjustment with:uint8
//msgp:ignore Command

// Command is one change to a city.
type Command interface {
	msgp.Marshaler
	msgp.Unmarshaler
	// check refuses a command that is malformed. It runs before the command enters the log and
	// never on replay, so that a later release may be stricter without changing history.
	check() error
	// apply stages the change, or refuses it.
	apply(*txn) error
}

// Limits on text that several commands share.
const (
	// MaxActorBytes bounds a caller's id. The id becomes part of a key, and
	// a key that is too long for the state file would halt every node.
	MaxActorBytes = 1024

	maxProviderID = 255
	maxReason     = 500
)

// Check refuses a command that is malformed. It must be called before the command enters the log.
func Check(c Command) error { return c.check() }

// versionChecked is a command that a later release may fill with something that this one cannot apply.
type versionChecked interface {
	checkKnown() error
}

// CheckKnown says why this release cannot apply a command that it has decoded from the log, or returns nil.
func CheckKnown(c Command) error {
	if later, ok := c.(versionChecked); ok {
		return later.checkKnown()
	}
	return nil
}
