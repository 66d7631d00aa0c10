package check

import (
	"tiffin/cmd/internal/lab/chaos/history"
	"tiffin/raftfsm/refusal"
)

// readsAreFresh is the part of linearizability that the calls show by themselves:
// no read gives an older version of an order than a reply that came before it began.
func (c *checker) readsAreFresh(r *Result) string {
	replies := map[string][]*history.Call{}
	for i := range c.Log.Calls {
		call := &c.Log.Calls[i]
		if call.Outcome == history.Done && call.Subject != "" {
			replies[orderOf(call.Subject)] = append(replies[orderOf(call.Subject)], call)
		}
	}
	for i := range c.Log.Calls {
		read := &c.Log.Calls[i]
		gaveAnswer := read.Outcome == history.Done || read.Code == refusal.NotFound
		if read.Kind != history.Read || !gaveAnswer {
			continue
		}
		known := 0
		for _, reply := range replies[read.Subject] {
			if reply.End < read.Start {
				known = max(known, reply.Version)
			}
		}
		if read.Outcome == history.Done {
			r.require(read.Version >= known, "a read of %s at %s gave version %d, after a reply with %d",
				read.Subject, at(read.Start), read.Version, known)
		} else {
			r.require(known == 0, "a read of %s at %s did not find it, after a reply with version %d",
				read.Subject, at(read.Start), known)
		}
	}
	return ""
}
