package consensus

// HasStaleTail tells whether the log goes on past the newest snapshot with entries that were never committed.
// A deposed leader that is sent a snapshot keeps those until it is sent an entry.
func (r *Raft) HasStaleTail() bool {
	stats := r.Stats()
	goesOn := statOf(stats, "last_log_index") > statOf(stats, "last_snapshot_index")
	return goesOn && statOf(stats, "last_log_term") < statOf(stats, "last_snapshot_term")
}
