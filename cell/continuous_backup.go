package cell

import (
	"context"
	"time"

	"tiffin/cell/backup/objects"
	"tiffin/cell/backup/shipping"
	"tiffin/cell/peer"
)

// AwaitBackup returns once this node's store has the log through an index, or at once if the node has no store.
func (n *Node) AwaitBackup(ctx context.Context, index uint64) error {
	if n.shipper == nil {
		return nil
	}
	return n.shipper.Await(ctx, index)
}

// Backup says how this node's store is doing.
func (n *Node) Backup() peer.Backup {
	if n.shipper == nil {
		return peer.Backup{}
	}
	return n.shipper.Status()
}

// startShipping starts the loops that keep the store up to date.
func (b *builder) startShipping(store objects.Store) {
	life := b.lifetime
	b.shipper = shipping.New(shipping.Options{
		Config:   b.config,
		Store:    store,
		Dir:      b.dir,
		Replica:  b.replica,
		Entries:  b.raft.Cache,
		Log:      b.log,
		Now:      time.Now,
		CityTime: b.Now,
		Leads:    b.Leads,
		HasFork:  b.forks.HasFork,
	})
	life.endBeforeRaft.Go(func() { b.shipper.Run(life.ctx, life.healthy) })
	life.endAfterRaft.Go(func() { b.raft.Peers.WithEach(life.ctx, b.shipper.Listen) })
	life.run(&life.stateReaders, b.shipper.KeepSavingStates)
	life.run(&life.stateReaders, b.shipper.KeepUp)
}
