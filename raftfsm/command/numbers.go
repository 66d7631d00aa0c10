package command

import (
	"fmt"
	"math"
	"reflect"

	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/state"
)

// In the log, a command is a number followed by its fields. Each command registers its number beside its type.
var (
	typesByNumber = map[int]reflect.Type{}
	numbersByType = map[reflect.Type]int{}
)

// commandPointer is a pointer to a type that is a command.
type commandPointer[T any] interface {
	*T
	Command
}

// register gives a command its number, and panics if either has been registered already.
// It returns the number only so that it can be called in a declaration.
func register[T any, P commandPointer[T]](number int) int {
	kind := reflect.TypeFor[T]()
	if other, taken := typesByNumber[number]; taken {
		panic(fmt.Sprintf("the commands %s and %s both have the number %d", other.Name(), kind.Name(), number))
	}
	if other, taken := numbersByType[kind]; taken {
		panic(fmt.Sprintf("the command %s has two numbers, %d and %d", kind.Name(), other, number))
	}
	typesByNumber[number] = kind
	numbersByType[kind] = number
	return number
}

// NumberOf returns the number that stands for a command in the log.
// It panics for one that is not registered, since that would halt every node if it were logged.
func NumberOf(c Command) int {
	number, registered := numbersByType[reflect.TypeOf(c).Elem()]
	if !registered {
		panic(fmt.Sprintf("the command %s has no number; register it beside its type", NameOf(c)))
	}
	return number
}

// NameOf returns the name of a command's type.
func NameOf(c Command) string { return reflect.TypeOf(c).Elem().Name() }

// New returns an empty command to decode into, or nil if this release does not know the number.
func New(number int) Command {
	kind, known := typesByNumber[number]
	if !known {
		return nil
	}
	return reflect.New(kind).Interface().(Command)
}

// lastNumberAt is the highest command number that a cell of each version may log.
// A version takes any number until it is released. It then gets its last one, and later commands need a new version.
var lastNumberAt = [state.LatestVersion + 1]int{
	state.Version1: lastNumberInVersion1,
	state.Version2: math.MaxInt,
}

// extendedInVersion2 is a command of the first release that has gained a field or a meaning since.
type extendedInVersion2 interface {
	// needsVersion2 tells whether the command uses what it has gained.
	needsVersion2() bool
}

// ErrNotUpgraded refuses what needs a later version than the cell has.
var ErrNotUpgraded = refusal.New(refusal.WrongState, "path: this waits until every node of the city has been upgraded")

// CheckVersionAllows refuses a command that is newer than the cell, since a member that does not know it would halt or fork.
func CheckVersionAllows(v *state.View, c Command) error {
	// The first release would send the word to the provider, as a card's id.
	if place, isPlace := c.(*Place); isPlace && place.MethodID == order.CashMethod && v.Version() == state.Version1 {
		return errNoCash
	}
	extended, isExtended := c.(extendedInVersion2)
	usesLaterField := isExtended && v.Version() == state.Version1 && extended.needsVersion2()
	if usesLaterField || NumberOf(c) > lastNumberAt[v.Version()] {
		return ErrNotUpgraded
	}
	return nil
}
