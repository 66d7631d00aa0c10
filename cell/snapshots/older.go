package snapshots

import "github.com/hashicorp/raft"

// RemoveOlder deletes every snapshot but the newest. Storing one does so too, unless a crash comes between.
func (s *Store) RemoveOlder() error {
	s.storing.Lock()
	defer s.storing.Unlock()
	return s.SnapshotStore.(*raft.FileSnapshotStore).ReapSnapshots()
}
