package shipping

import (
	"context"
	"fmt"
	"io"
	"net"

	"github.com/dustin/go-humanize"

	"tiffin/cell/backup/objects"
	"tiffin/cell/datadir"
	"tiffin/configs"
)

// A node stops when its disk is full, so the backup gives way long before that.

// reserveBytes is left for the node's own files to grow in.
const reserveBytes = 512 << 20

// sparingStore refuses an object that would take a node's last room.
type sparingStore struct {
	objects.Store
	shipper *Shipper
}

func (s sparingStore) Put(ctx context.Context, name string, content io.Reader, size int64) error {
	sharesDisk, err := s.SharesDisk(ctx, s.shipper.options.Dir.Path)
	if err != nil {
		return err
	}
	s.shipper.mu.Lock()
	s.shipper.sharesDisk = sharesDisk
	s.shipper.mu.Unlock()
	if sharesDisk {
		if err := s.shipper.checkRoom(size); err != nil {
			return err
		}
	}
	return s.Store.Put(ctx, name, content, size)
}

// checkRoom refuses to take so much of the node's disk that too little would be left.
func (s *Shipper) checkRoom(bytes int64) error {
	dir := s.options.Dir
	free, size := dir.Space()
	if needed := bytes + min(reserveBytes, size/10); free < needed {
		return fmt.Errorf("the disk of %s has %s free, and the backup needs %s to leave the node enough",
			dir.Path, humanize.IBytes(uint64(free)), humanize.IBytes(uint64(needed)))
	}
	return nil
}

func (s *Shipper) checkRoomForState() error {
	return s.checkRoom(s.options.Dir.BytesOnDisk(datadir.StateFile))
}

// isOnOwnHost also counts a second disk, which shows by the peers' not sharing it. The caller holds mu.
func (s *Shipper) isOnOwnHost() bool {
	config := s.options.Config.Backup
	if config.Directory == "" {
		var hosts []string
		for _, member := range s.options.Config.Members {
			host, _, _ := net.SplitHostPort(configs.HostPort(member.URL))
			hosts = append(hosts, host)
		}
		return configs.IsServedFrom(config.Endpoint, hosts)
	}
	for _, other := range s.peers {
		if other.isVerified && !other.sharesStore {
			return true
		}
	}
	return s.sharesDisk
}
