package replay

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// loggedSteps is how many lines, after the first, a day's progress takes in a log.
const loggedSteps = 4

// progress shows how many orders have been delivered. On a terminal it is redrawn in
// place, and anywhere else it is a few plain lines.
type progress struct {
	mu         sync.Mutex
	bar        *progressbar.ProgressBar
	out        io.Writer
	isTerminal bool
	delivered  int
	logged     int // the count on the last plain line
}

func newProgress(out io.Writer, orders int) *progress {
	file, isFile := out.(*os.File)
	p := &progress{out: out, isTerminal: isFile && term.IsTerminal(int(file.Fd()))}
	screen := io.Discard
	throttle := time.Duration(0)
	if p.isTerminal {
		screen = out
		throttle = 100 * time.Millisecond
	}
	p.bar = progressbar.NewOptions(orders,
		progressbar.OptionSetWriter(screen),
		progressbar.OptionThrottle(throttle),
		progressbar.OptionSetDescription("Delivered"),
		progressbar.OptionSetWidth(30),
		progressbar.OptionShowCount(),
		progressbar.OptionSetRenderBlankState(true),
	)
	if !p.isTerminal {
		p.log()
	}
	return p
}

func (p *progress) add(delivered int) {
	if delivered == 0 {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.delivered += delivered
	_ = p.bar.Set(p.delivered) // a bar that cannot be drawn is no reason to stop
	orders := p.bar.GetMax()
	reachedNextStep := p.delivered*loggedSteps/orders > p.logged*loggedSteps/orders
	if !p.isTerminal && reachedNextStep {
		p.log()
	}
}

func (p *progress) log() {
	p.logged = p.delivered
	fmt.Fprintln(p.out, strings.TrimSpace(p.bar.String()))
}

// close leaves no half-drawn line for the report or an error to land on.
func (p *progress) close() {
	if p.isTerminal {
		_ = p.bar.Clear()
	} else if p.logged != p.delivered {
		p.log()
	}
}
