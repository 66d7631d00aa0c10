package order

import "tiffin/raftfsm/ledger"

// PostAbout lists with the order an entry that was made elsewhere, and that concerns one child or, with seq 0, all of it.
func (c *Change) PostAbout(seq int, entry *ledger.Entry) {
	entry.Order = uint64(c.Order.ID())
	entry.Child = seq
	c.post(entry)
}
