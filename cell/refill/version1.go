package refill

import (
	"errors"
	"io"
)

// sendVersion1 serves a cell of version 1, in which the peer may run the first release. That release
// expects the checksum in front of the state, so the state is first copied on this node's disk.
func (s *Sender) sendVersion1(to io.Writer) error {
	exported, _, err := s.Replica.ExportVersion1()
	if err != nil {
		return err
	}
	_, err = io.Copy(to, exported)
	return errors.Join(err, exported.Close())
}
