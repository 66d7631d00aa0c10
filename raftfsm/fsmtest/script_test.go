package fsmtest

import (
	"cmp"
	"strconv"
	"strings"
	"testing"

	"tiffin/raftfsm"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/state"
)

// script runs lines of text against a city. Quotes, orders and groups go by the names that it gave them.
type script struct {
	*city
	names    []string // oldest first
	ids      map[string]order.ID
	groups   map[string]order.ID
	provider *provider
	last     raftfsm.Request
	personal bool // requests are filled with personal data, for the tests of erasure
}

func newScript(t *testing.T, path string) *script {
	return newScriptOfVersion(t, path, state.LatestVersion)
}

func newScriptOfVersion(t *testing.T, path string, version int) *script {
	return &script{
		city:     newCityOfVersion(t, path, version),
		ids:      map[string]order.ID{},
		groups:   map[string]order.ID{},
		provider: newProvider(t, lead().Terms),
	}
}

// words is a line after its verb: plain arguments, and options of the form name=value.
type words struct {
	args    []string
	options map[string]string
}

// take uses up an option, so that a misspelt one is left over.
func (w words) take(name string) string {
	value := w.options[name]
	delete(w.options, name)
	return value
}

// run takes `verb args… options…`. Every verb has the options as=role:id, key= and request=.
func (s *script) run(line string) command.Result {
	fields := strings.Fields(line)
	w := words{options: map[string]string{}}
	for _, field := range fields[1:] {
		if name, value, isOption := strings.Cut(field, "="); isOption {
			w.options[name] = value
		} else {
			w.args = append(w.args, field)
		}
	}
	verb := verbs[fields[0]]
	if verb == nil {
		s.t.Fatalf("%s: unknown verb", line)
	}
	request := verb(s, w)
	request.Key = w.take("key")
	request.RequestID = w.take("request")
	if roleName, id, given := strings.Cut(w.take("as"), ":"); given {
		role, known := order.ParseRole(roleName)
		if !known {
			s.t.Fatalf("%s: unknown role", line)
		}
		request.Actor = order.Actor{Role: role, ID: id}
	}
	if len(w.options) > 0 {
		s.t.Fatalf("%s: unknown options %v", line, w.options)
	}
	s.last = request
	if request.Command == nil {
		return command.Result{}
	}
	if s.personal {
		s.personalise(request)
	}
	result := s.submit(request)
	if quote := result.Outcome.Quote; quote != nil {
		s.name(w.args[0], quote.ID)
	} else if id := result.Outcome.PlacedID; id != 0 {
		s.name(w.args[0], id)
	} else if joined := result.Outcome.Membership; joined != nil {
		s.groups[w.args[0]] = joined.GroupID
	}
	return result
}

// runAll runs lines that must all succeed.
func (s *script) runAll(lines ...string) {
	for _, line := range lines {
		if err := s.run(line).Err; err != nil {
			s.t.Fatalf("%s: %v", line, err)
		}
	}
}

// name remembers what a line called a new quote or order.
func (s *script) name(name string, id order.ID) {
	if known, taken := s.ids[name]; !taken {
		s.names = append(s.names, name)
		s.ids[name] = id
	} else if known != id {
		s.t.Fatalf("%s was %s, and is now %s", name, known, id)
	}
}

// id reads A or A-2. A name that was never given stands for an id that was never made.
func (s *script) id(text string) order.ChildID {
	name, seq, _ := strings.Cut(text, "-")
	id, known := s.ids[name]
	if !known {
		id = 1
	}
	return order.ChildID{Order: id, Seq: int(s.number(seq))}
}

// withNames replaces the ids in some text with the names that the script gave them.
func (s *script) withNames(text string) string {
	for _, name := range s.names {
		text = strings.ReplaceAll(text, s.ids[name].String(), name)
	}
	for name, id := range s.groups {
		text = strings.ReplaceAll(text, id.String(), name)
	}
	return text
}

// number reads an integer, or an empty string as 0.
func (s *script) number(text string) int64 {
	n, err := strconv.ParseInt(cmp.Or(text, "0"), 10, 64)
	must(s.t, err)
	return n
}
