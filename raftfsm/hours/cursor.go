package hours

import (
	"fmt"
	"slices"
)

func (t token) is(kinds ...kind) bool { return slices.Contains(kinds, t.kind) }

func (p *parser) peek(ahead int) token {
	if ahead >= len(p.tokens) {
		return token{kind: kindEnd}
	}
	return p.tokens[ahead]
}

func (p *parser) at(kinds ...kind) bool { return p.peek(0).is(kinds...) }

func (p *parser) take() token {
	t := p.tokens[0]
	p.tokens = p.tokens[1:]
	return t
}

// skip takes the next token if it is of a kind, and tells whether it was.
func (p *parser) skip(k kind) bool {
	found := p.at(k)
	if found {
		p.take()
	}
	return found
}

func (p *parser) expected(what string) error {
	if p.at(kindEnd) {
		return fmt.Errorf("it ends without %s", what)
	}
	return fmt.Errorf("%q stands in place of %s", p.peek(0).text, what)
}
