package fsmtest

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"tiffin/raftfsm"
	"tiffin/raftfsm/command"
)

func FuzzLogEntry(f *testing.F) {
	for _, cmd := range []command.Command{
		lead(), &command.Tick{}, putRestaurant("blr.new", 3),
		&command.PutMenu{RestaurantID: "blr.cafe", Items: menus["blr.mart"]},
		&command.PatchRules{Patch: []byte(`{"deliveryFee":1}`)},
		&command.PutCourier{ID: "blr.new", Name: "New"},
		&command.Place{QuoteID: 4097, MethodID: "card"},
	} {
		encoded, err := raftfsm.Encode(raftfsm.Request{Command: cmd, Actor: operator, Survey: nearby(), Key: "key"})
		if err != nil {
			f.Fatal(err)
		}
		f.Add(raftfsm.Pack(founded+1, [][]byte{encoded, encoded}))
	}
	f.Add([]byte(damagedLength))
	f.Fuzz(func(t *testing.T, entry []byte) {
		one := newCity(t, inMemory)
		other := newCity(t, inMemory)
		before := one.hash()
		_, applied := one.Apply(one.nextEntry(entry)).([]command.Result)
		other.Apply(other.nextEntry(entry))
		switch halts := fmt.Sprint(one.halts); {
		case applied != (len(one.halts) == 0):
			t.Errorf("applied is %v, with the halts %s", applied, halts)
		case applied && one.hash() != other.hash():
			t.Error("two replicas differ")
		case !applied && !strings.Contains(halts, "it is damaged") && !strings.Contains(halts, "upgrade this node"):
			t.Errorf("the halt gives no cause that an operator can act on: %s", halts)
		case !applied && one.hash() != before:
			t.Error("part of an unreadable entry was applied")
		}
	})
}

// A snapshot is too large to mutate well, so the input is damage to lay over a sound one.
func FuzzRestore(f *testing.F) {
	f.Add(uint16(0), []byte{}, uint16(0))
	f.Add(uint16(7), []byte{3}, uint16(0))
	f.Add(uint16(16), []byte{0xff, 0xff}, uint16(0))
	f.Add(uint16(9000), []byte("damage"), uint16(1))
	var sound []byte
	f.Fuzz(func(t *testing.T, at uint16, flips []byte, cut uint16) {
		if sound == nil {
			sound = newCity(t, onDisk(t)).export()
		}
		snapshot := slices.Clone(sound)
		for i, flip := range flips {
			snapshot[(int(at)+i)%len(snapshot)] ^= flip
		}
		snapshot = snapshot[:max(len(snapshot)-int(cut), 0)]

		follower := newNode(t, onDisk(t))
		want := follower.hash()
		intact := bytes.Equal(snapshot, sound)
		if intact {
			want = newCity(t, inMemory).hash()
		}
		err := follower.restore(snapshot)
		if intact != (err == nil) || err != nil && !strings.Contains(err.Error(), "snapshot") {
			t.Errorf("intact is %v, and the error %v", intact, err)
		}
		if follower.hash() != want || len(follower.halts) > 0 {
			t.Errorf("the state is wrong after %v, with the halts %v", err, follower.halts)
		}
	})
}
