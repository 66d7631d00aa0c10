package order

import (
	"errors"
	"strconv"
	"strings"

	"tiffin/raftfsm/logtime"
)

// ID names a quote and the order that it becomes. From the top it has 41 bits of
// milliseconds since 2020, 10 bits of sequence and 12 bits of city number.
type ID uint64

const (
	cityBits     = 12
	sequenceBits = 10
	idEpoch      = logtime.Time(1_577_836_800_000)
)

// NextID is the id after last: ordered by time, and greater than last even if time stands still.
func NextID(last ID, now logtime.Time, cityNumber int) ID {
	byTime := uint64(max(now-idEpoch, 0)) << sequenceBits
	afterLast := uint64(last)>>cityBits + 1
	return ID(max(byTime, afterLast)<<cityBits | uint64(cityNumber))
}

// FirstIDAt is the lowest id that can be made from a time on.
func FirstIDAt(at logtime.Time) ID {
	const lastMillisecond = 1<<41 - 1
	return ID(min(max(at-idEpoch, 0), lastMillisecond)) << (sequenceBits + cityBits)
}

// CityNumber is the number of the city that made the id.
func (id ID) CityNumber() int { return int(id & (1<<cityBits - 1)) }

func (id ID) String() string { return strconv.FormatUint(uint64(id), 10) }

// ChildID names one child of an order. Seq counts from 1; with 0 it stands for the whole order.
type ChildID struct {
	Order ID  `msg:"1"`
	Seq   int `msg:"2"`
}

func (c ChildID) String() string {
	if c.Seq == 0 {
		return c.Order.String()
	}
	return c.Order.String() + "-" + strconv.Itoa(c.Seq)
}

// Before orders ids by age, then by Seq.
func (c ChildID) Before(other ChildID) bool {
	return c.Order < other.Order || c.Order == other.Order && c.Seq < other.Seq
}

var errNotAnID = errors.New("not an order id")

// ParseID reads <orderId> or <orderId>-<seq>. Each id has one spelling.
func ParseID(text string) (ChildID, error) {
	orderText, seqText, _ := strings.Cut(text, "-")
	number, _ := strconv.ParseUint(orderText, 10, 64)
	seq, _ := strconv.ParseUint(seqText, 10, 8)
	id := ChildID{Order: ID(number), Seq: int(seq)}
	if number == 0 || id.String() != text {
		return ChildID{}, errNotAnID
	}
	return id, nil
}
