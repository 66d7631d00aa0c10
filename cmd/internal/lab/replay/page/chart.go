package page

import (
	"fmt"
	"math"
	"strings"
)

// The edges of a chart's plot, inside the viewBox that page.html gives it.
const left, right, top, bottom = 56.0, 620.0, 12.0, 236.0

// chart is a drawing for the template. Its methods take values in the axes' units.
type chart struct {
	Title, XLabel, YLabel string
	Keys                  []key
	Boxes                 []box
	Grid, Lines           []line
	Dots                  []dot
	Labels                []label

	across, up axis
}

type key struct{ Class, Text string }

type box struct {
	X, Y, W, H float64
	Class, Tip string
}

type line struct{ Class, Points string }

type dot struct {
	X, Y       float64
	Class, Tip string
}

type label struct {
	X, Y        float64
	Class, Text string
}

type point struct{ x, y float64 }

func newChart(title string, across, up axis, keys ...key) *chart {
	c := &chart{Title: title, XLabel: across.label, YLabel: up.label, Keys: keys, across: across, up: up}
	for _, x := range across.ticks() {
		c.Labels = append(c.Labels, label{c.x(x), bottom + 16, "tick", across.format(x)})
	}
	for _, y := range up.ticks() {
		c.Labels = append(c.Labels, label{left - 8, tenths(c.y(y) + 4), "axis", up.format(y)})
		c.line("grid", point{0, y}, point{across.most, y})
	}
	// The grid is drawn first, under everything else.
	c.Grid, c.Lines = c.Lines, nil
	return c
}

// tenths rounds a coordinate to a tenth of a pixel, which keeps the file small.
func tenths(pixels float64) float64 { return math.Round(pixels*10) / 10 }

func (c *chart) x(value float64) float64 { return tenths(left + c.across.share(value)*(right-left)) }
func (c *chart) y(value float64) float64 { return tenths(bottom - c.up.share(value)*(bottom-top)) }

func (c *chart) box(class string, low, high point, tip string) {
	x, y := c.x(low.x), c.y(high.y)
	c.Boxes = append(c.Boxes, box{x, y, tenths(c.x(high.x) - x), tenths(c.y(low.y) - y), class, tip})
}

func (c *chart) line(class string, points ...point) {
	var text strings.Builder
	for _, p := range points {
		fmt.Fprintf(&text, "%g,%g ", c.x(p.x), c.y(p.y))
	}
	c.Lines = append(c.Lines, line{class, text.String()})
}

func (c *chart) dot(class string, at point, tip string) {
	c.Dots = append(c.Dots, dot{c.x(at.x), c.y(at.y), class, tip})
}
