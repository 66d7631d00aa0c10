package state

import "encoding/binary"

// numberKeyBytes is the length of a numberKey.
const numberKeyBytes = 8

// numberKey returns a key that sorts as its number does.
func numberKey[N ~uint64 | ~int64 | ~int](n N) string {
	return string(binary.BigEndian.AppendUint64(make([]byte, 0, numberKeyBytes), uint64(n)))
}

// numberAt reads the numberKey at the start of a key.
func numberAt(key string) uint64 { return binary.BigEndian.Uint64([]byte(key[:numberKeyBytes])) }
