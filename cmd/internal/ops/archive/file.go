// Package archive moves ended orders out of a city, into gzipped JSON Lines: one api.ArchivedOrder to a line.
package archive

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/klauspost/compress/gzip"

	"tiffin/httpd/api"
	"tiffin/raftfsm/order"
)

const maxLineBytes = 64 << 20

// HasMagic reports whether a file's first bytes are those of an archive.
func HasMagic(head []byte) bool { return bytes.HasPrefix(head, []byte{0x1F, 0x8B}) }

// eachLine calls visit for each line of an archive. The checksum comes last, so the lines are verified only if it returns nil.
func eachLine(path string, visit func(line []byte) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	plain, err := gzip.NewReader(file)
	if err != nil {
		return fmt.Errorf("%s is no archive: %w", path, err)
	}
	lines := bufio.NewScanner(plain)
	lines.Buffer(nil, maxLineBytes)
	for number := 1; lines.Scan() && lines.Err() == nil; number++ {
		if err := visit(lines.Bytes()); err != nil {
			return fmt.Errorf("%s: line %d: %w", path, number, err)
		}
	}
	if err := lines.Err(); err != nil {
		return fmt.Errorf("%s is damaged or cut short: %w", path, err)
	}
	return nil
}

// parse decodes one line, and refuses an order that is incomplete or whose ledger entries do not balance.
func parse(line []byte) (*api.ArchivedOrder, error) {
	var archived api.ArchivedOrder
	if err := json.Unmarshal(line, &archived); err != nil {
		return nil, err
	}
	_, err := order.ParseID(archived.Order.OrderID)
	if err != nil || len(archived.Order.Children) == 0 || len(archived.Events) == 0 {
		return nil, errors.New("it is no order with children and events")
	}
	for i := range archived.Events {
		if archived.Events[i].Seq != i+1 {
			return nil, fmt.Errorf("order %s lacks its event %d", archived.Order.OrderID, i+1)
		}
	}
	for _, entry := range archived.Entries {
		var sum int64
		for _, posting := range entry.Postings {
			sum += posting.Amount
		}
		if sum != 0 {
			return nil, fmt.Errorf("the postings of entry %s add up to %d", entry.EntryID, sum)
		}
	}
	return &archived, nil
}

// Verify reads all of an archive, writes its lines to sum, and counts its orders.
func Verify(path string, sum io.Writer) (orders int, err error) {
	err = eachLine(path, func(line []byte) error {
		orders++
		_, parseErr := parse(line)
		_, writeErr := sum.Write(line)
		return errors.Join(parseErr, writeErr)
	})
	return orders, err
}

// Find looks for an order in archives, by its id or a child's. If there are several copies, it returns the latest.
func Find(paths []string, id string) (found *api.ArchivedOrder, err error) {
	parsed, _ := order.ParseID(id)
	wanted := parsed.Order.String()
	quoted := []byte(`"` + wanted + `"`)
	for _, path := range paths {
		err := eachLine(path, func(line []byte) error {
			if !bytes.Contains(line, quoted) {
				return nil
			}
			archived, err := parse(line)
			if err == nil && archived.Order.OrderID == wanted && (found == nil || archived.Order.Version >= found.Order.Version) {
				found = archived
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	if found == nil {
		return nil, fmt.Errorf("there is no order %.40q in %s", id, strings.Join(paths, ", "))
	}
	return found, nil
}
