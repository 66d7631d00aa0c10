package archive

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/klauspost/compress/gzip"

	"tiffin/cmd/internal/ops/newfile"
	"tiffin/httpd/api"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/state"
	"tiffin/raftfsm/store"
)

// Erase rewrites an archive without a customer's personal data, and returns how many of its orders are theirs.
// The file is replaced whole or not at all.
func Erase(path, customerID string) (orders int, err error) {
	path, err = filepath.EvalSymlinks(path)
	if err != nil {
		return 0, err
	}
	old, err := os.Stat(path)
	if err != nil {
		return 0, err
	}
	next := path + ".erasing"
	_ = os.Remove(next) // A crash may have left it.
	defer os.Remove(next)
	err = newfile.Write(next, func(file io.Writer) (err error) {
		orders, err = copyWithout(file, path, customerID)
		return err
	})
	if err != nil || orders == 0 {
		return 0, err
	}
	if err := os.Chmod(next, old.Mode()); err != nil {
		return 0, err
	}
	return orders, store.Replace(path, next)
}

// copyWithout copies other customers' lines byte for byte.
func copyWithout(file io.Writer, path, customerID string) (orders int, err error) {
	compressed := gzip.NewWriter(file)
	err = eachLine(path, func(line []byte) error {
		archived, err := parse(line)
		if err != nil {
			return err
		}
		if member, isTheirs := memberIn(&archived.Order, customerID); isTheirs {
			orders++
			removePersonalData(archived, member)
			line, err = json.Marshal(archived, json.Deterministic(true))
		}
		_, writeErr := fmt.Fprintf(compressed, "%s\n", line)
		return errors.Join(err, writeErr)
	})
	return orders, errors.Join(err, compressed.Close())
}

// memberIn returns a customer's number in an order, which is 0 unless that is a group's.
func memberIn(o *api.Order, customerID string) (number int, isTheirs bool) {
	at := slices.IndexFunc(o.Members, func(share api.Share) bool { return share.CustomerID == customerID })
	if at < 0 {
		return 0, o.CustomerID == customerID
	}
	return o.Members[at].Member.Member, true
}

// removePersonalData takes out a member's own words, and whatever anybody wrote on the order.
func removePersonalData(archived *api.ArchivedOrder, member int) {
	o := &archived.Order
	if member == 0 || member == order.Host {
		o.Address = nil
	}
	for i := range o.Members {
		if o.Members[i].Member.Member == member {
			o.Members[i].Name = ""
		}
	}
	for i := range o.Children {
		removeFromChild(&o.Children[i], member)
	}
	for i := range archived.Events {
		removeFromEvent(&archived.Events[i])
	}
	for i := range archived.Entries {
		if archived.Entries[i].Reason != "" {
			archived.Entries[i].Reason = state.ErasedReason
		}
	}
	for i := range archived.Messages {
		data := &archived.Messages[i].Data
		removeFromEvent(&data.AuditEvent)
		if data.Child != nil {
			removeFromChild(data.Child, member)
		}
	}
}

func removeFromChild(child *api.Child, member int) {
	child.Reason = nil
	for i := range child.Lines {
		if child.Lines[i].Member == member {
			child.Lines[i].Note = ""
		}
	}
}

func removeFromEvent(event *api.AuditEvent) {
	event.Details.Reason = ""
	event.Details.Note = ""
}
