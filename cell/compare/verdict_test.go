package compare

import "testing"

func TestJudge(t *testing.T) {
	for name, test := range map[string]struct {
		answers string // this node has a, and is among them if it votes
		voters  int
		want    verdict
	}{
		"alone":                    {"a", 1, agreed},
		"two of three":             {"aa", 3, agreed},
		"two against one":          {"aab", 3, agreed},
		"one against two":          {"abb", 3, outvoted},
		"one against one":          {"ab", 3, disputed},
		"all differ":               {"abc", 3, disputed},
		"nobody answers":           {"a", 3, undecided},
		"two of five":              {"aa", 5, undecided},
		"two against two of five":  {"aabb", 5, disputed},
		"half of four":             {"abb", 4, disputed},
		"a newcomer, against both": {"bb", 3, outvoted},
	} {
		if got := judge('a', []rune(test.answers), test.voters); got != test.want {
			t.Errorf("%s: got %d, want %d", name, got, test.want)
		}
	}
}
