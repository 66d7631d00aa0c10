package datadir

import (
	"errors"
	"fmt"

	"github.com/hashicorp/raft"
	raftboltdb "github.com/hashicorp/raft-boltdb/v2"

	"tiffin/configs"
	"tiffin/raftfsm/state"
)

// These keys in the log's stable store say whose directory it is.
var (
	cityKey   = []byte("City")
	memberKey = []byte("Member")
	originKey = []byte("Origin")
)

// Claim marks a log with its city and member, and refuses one that has other marks. The state names its city too,
// but only from its first flush, and an empty state would be rebuilt from whichever log lay beside it.
//
// Claim always writes, so that a full disk is an error here and not a panic in Raft.
func Claim(logs raft.StableStore, config configs.Node) error {
	stored, err := logs.Get(cityKey)
	if err == nil {
		err = checkDescription(string(stored), config)
	}
	if err != nil && !errors.Is(err, raftboltdb.ErrKeyNotFound) {
		return err
	}
	if err := claimForMember(logs, config); err != nil {
		return err
	}
	return logs.Set(cityKey, []byte(Describe(CityOf(config))))
}

// claimForMember keeps a node from taking another's votes for its own, or from waiting for ever as a member of nothing.
func claimForMember(logs raft.StableStore, config configs.Node) error {
	stored, err := logs.Get(memberKey)
	if errors.Is(err, raftboltdb.ErrKeyNotFound) {
		return logs.Set(memberKey, []byte(config.ID))
	}
	if err == nil && string(stored) != config.ID {
		return fmt.Errorf("%s holds the files of the member %s, and this node is %s; "+
			"an id cannot change, so add a new member with an empty data_dir", config.DataDir, stored, config.ID)
	}
	return err
}

// CheckCity refuses a state whose city is not the one in the config.
func CheckCity(stored state.City, config configs.Node) error {
	return checkDescription(Describe(stored), config)
}

func checkDescription(stored string, config configs.Node) error {
	if want := Describe(CityOf(config)); stored != want {
		return fmt.Errorf("%s holds the city %s, but %s describes %s; id, number and currency cannot change",
			config.DataDir, stored, config.City.File, want)
	}
	return nil
}

// CityOf returns the city that a config describes.
func CityOf(config configs.Node) state.City {
	return state.City{ID: config.City.ID, Number: config.City.Number, Currency: config.City.Currency}
}

// Describe names a city. The text is stored beside the log, so its form must not change.
func Describe(city state.City) string {
	return fmt.Sprintf("%s (number %d, %s)", city.ID, city.Number, city.Currency)
}

// Origin returns the origin of the cell that a log belongs to, or "" if none has been saved.
func Origin(logs raft.StableStore) string {
	stored, _ := logs.Get(originKey) // The error only says that the key is missing.
	return string(stored)
}

// SaveOrigin keeps the cell's origin with the log, in case the state is lost.
func SaveOrigin(logs raft.StableStore, origin string) error {
	return logs.Set(originKey, []byte(origin))
}
