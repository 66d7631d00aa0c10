// Package seeded makes property tests draw the same cases on every run.
package seeded

import (
	"flag"
	"testing"

	_ "pgregory.net/rapid" // declares the flags
)

// Main runs a package's tests with a fixed seed. -rapid.seed=N picks another, and 0 a random one.
func Main(m *testing.M) {
	// The command line is parsed later, so it wins.
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	m.Run()
}
