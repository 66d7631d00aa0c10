package page

import (
	"fmt"
	"math"
)

// axis runs from 0 to most, with a tick at every step.
type axis struct {
	label      string
	most, step float64
	format     func(float64) string
}

func newAxis(label string, most float64) axis {
	most = max(most, 1)
	step := roundUp(most / 8)
	format := func(value float64) string { return fmt.Sprintf("%.6g", value) }
	return axis{label: label, most: math.Ceil(most/step) * step, step: step, format: format}
}

// share is how far along the axis a value lies, kept inside the chart.
func (a axis) share(value float64) float64 { return min(max(value/a.most, 0), 1) }

func (a axis) ticks() (values []float64) {
	for i := range int(a.most/a.step+1e-9) + 1 {
		values = append(values, float64(i)*a.step)
	}
	return values
}

// roundUp goes to 1, 2 or 5 times a power of ten.
func roundUp(value float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(value)))
	for _, digit := range []float64{1, 2, 5} {
		if value <= digit*power {
			return digit * power
		}
	}
	return 10 * power
}

// binOf puts a value beyond either end in the bin at that end.
func binOf(value, width float64, bins int) int {
	return int(min(max(value/width, 0), float64(bins-1)))
}
