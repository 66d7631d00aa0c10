package bench

import "testing"

func TestWrksMedianIsNotTakenFromAnotherPercentage(t *testing.T) {
	const report = `
    Req/Sec    40.10k     3.20k   45.00k    72.50%
  Latency Distribution
     50%  500.00us
     75%    1.00ms
     99%    4.00ms
Requests/sec:  40000.50
`
	if got, err := speedOfWrk([]byte(report)); err != nil || got != (Speed{40000.5, 0.5, 4}) {
		t.Errorf("got %+v, %v", got, err)
	}
	if _, err := speedOfWrk([]byte(report + "  Non-2xx or 3xx responses: 1\n")); err == nil {
		t.Error("a failed request passed")
	}
}
