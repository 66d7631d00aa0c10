package state

import (
	"strings"

	"tiffin/raftfsm/store"
)

// AttemptsKept is how many of a consumer's latest attempts are kept, and how many of its latest failures besides.
const AttemptsKept = 200

func attemptsPrefix(id ConsumerID, failed bool) string {
	if failed {
		return id.key() + "\x00f"
	}
	return id.key() + "\x00a"
}

// attemptKey inverts the attempt's number, so that the newest comes first.
func attemptKey(prefix string, number uint64) string { return prefix + numberKey(^number) }

// Attempts returns up to limit of a consumer's attempts, or of those that failed, newest first.
func (c *consumers) Attempts(id ConsumerID, failed bool, limit int) (attempts []*Attempt) {
	prefix := attemptsPrefix(id, failed)
	for key, value := range c.store.Scan(store.Attempts, prefix) {
		if len(attempts) == limit || !strings.HasPrefix(key, prefix) {
			break
		}
		attempts = append(attempts, store.Decode[Attempt](value))
	}
	return attempts
}

// addAttempts stores attempts after the count that there have been, drops the oldest, and returns the new count.
func (c *consumers) addAttempts(prefix string, count uint64, attempts []Attempt) uint64 {
	for i := range attempts {
		count++
		c.store.Put(store.Attempts, attemptKey(prefix, count), &attempts[i])
		if count > AttemptsKept {
			c.store.Delete(store.Attempts, attemptKey(prefix, count-AttemptsKept))
		}
	}
	return count
}

func (c *consumers) deleteAttempts(consumer *Consumer) {
	for age := range uint64(AttemptsKept) {
		c.store.Delete(store.Attempts, attemptKey(attemptsPrefix(consumer.ID, false), consumer.Attempts-age))
		c.store.Delete(store.Attempts, attemptKey(attemptsPrefix(consumer.ID, true), consumer.Failures-age))
	}
}
