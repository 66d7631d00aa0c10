//go:build ruleguard

// Package lintrules holds the project's own lint rules. golangci-lint loads them through gocritic's ruleguard check.
package lintrules

import "github.com/quasilyte/go-ruleguard/dsl"

// sideEffectInHeader lets the header of an if, switch or for declare a variable, and do nothing else.
// A reader takes a header for a question, and overlooks an assignment or a call there.
func sideEffectInHeader(m dsl.Matcher) {
	isEffect := func(statement dsl.Var) bool {
		return !statement.Text.Matches(`^[\w, ]+:=`)
	}

	m.Match(
		`if $init; $_ { $*_ }`,
		`if $init; $_ { $*_ } else { $*_ }`,
		`if $init; $_ { $*_ } else if $*_ { $*_ }`,
		`if $init; $_ { $*_ } else if $*_ { $*_ } else { $*_ }`,
		`switch $init; { $*_ }`,
		`switch $init; $_ { $*_ }`,
		`switch $init; $_.(type) { $*_ }`,
		`switch $init; $_ := $_.(type) { $*_ }`,
		`for $init; ; { $*_ }`,
		`for $init; $_; { $*_ }`,
		`for $init; ; $_ { $*_ }`,
		`for $init; $_; $_ { $*_ }`,
	).
		Where(isEffect(m["init"])).
		Report(`move "$init" out of the header, onto a line of its own`)

	m.Match(
		`for ; ; $post { $*_ }`,
		`for ; $_; $post { $*_ }`,
		`for $_; ; $post { $*_ }`,
		`for $_; $_; $post { $*_ }`,
	).
		Where(m["post"].Node.Is(`ExprStmt`)).
		Report(`move "$post" out of the header, into the loop`)
}
