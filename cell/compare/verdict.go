package compare

// verdict is the outcome of one comparison with the voters.
type verdict int

const (
	undecided verdict = iota // too few have answered, and none of them differs
	agreed                   // a majority has this node's value
	outvoted                 // a majority has another
	disputed                 // some differ, and no value has a majority
)

// hasMajority tells whether further answers could change nothing.
func (v verdict) hasMajority() bool { return v == agreed || v == outvoted }

// judge compares this node's value with those of the voters that have answered.
// If this node is a voter, its own value must be among the answers.
func judge[V comparable](mine V, answers []V, voters int) verdict {
	votes := map[V]int{}
	for _, answer := range answers {
		votes[answer]++
	}
	if 2*votes[mine] > voters {
		return agreed
	}
	for _, count := range votes {
		if 2*count > voters {
			return outvoted
		}
	}
	if votes[mine] < len(answers) {
		return disputed
	}
	return undecided
}
