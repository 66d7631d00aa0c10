package order

import (
	"crypto/subtle"

	"tiffin/raftfsm/refusal"
)

// Under the rule handoverCode, a child gets a code when it is collected. The customer shows it at the door, and the
// courier needs it to report the delivery. Each child has its own, so that learning one does not unlock another.

// CodeDigits is the length of a hand-over code.
const CodeDigits = 6

// maxWrongCodes is how many tries a courier has.
const maxWrongCodes = 5

// NeedsCode tells whether the child's courier must give a code to deliver it.
func (c *Child) NeedsCode() bool { return c.State == Collected && c.HandoverCode != "" }

// IssueCode gives a code to a child that this change has collected, if its rules ask for one.
func (c *Change) IssueCode(seq int, code string) {
	child := c.Order.Child(seq)
	if c.Rules.HandoverCode && child.State == Collected && c.Before.Child(seq).State != Collected {
		child.HandoverCode = code
	}
}

// checkCode refuses a delivery without the child's code, and counts a wrong one. After the
// refusal WrongCode, and no other, the change must still be stored, or the tries would be unlimited.
func (c *Change) checkCode(seq int, given string) error {
	id, child := c.Order.ChildID(seq), c.Order.Child(seq)
	switch {
	case child.WrongCodes >= maxWrongCodes:
		return refusal.New(refusal.WrongState, "code: %s has had %d wrong codes, so only support can mark it as delivered", id, maxWrongCodes)
	case given == "":
		return refusal.New(refusal.InvalidRequest, "code: is required; ask the customer for the %d digits on their order", CodeDigits)
	case subtle.ConstantTimeCompare([]byte(given), []byte(child.HandoverCode)) == 1:
		return nil
	}
	child.WrongCodes++
	if child.WrongCodes == maxWrongCodes {
		c.flagCourier(seq, flagWrongCodes)
		return refusal.New(refusal.WrongCode, "code: is not that of %s, and that was the last try; ask support", id)
	}
	return refusal.New(refusal.WrongCode, "code: is not that of %s; tries left: %d", id, maxWrongCodes-child.WrongCodes)
}
