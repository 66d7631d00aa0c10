package demo

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"tiffin/configs"
)

// linesPerReminder is about a screenful, after which the banner is out of sight.
const linesPerReminder = 40

// tone is an ANSI style. The zero value is plain.
type tone string

const (
	strong tone = "1"
	quiet  tone = "2"
	bad    tone = "31"
	good   tone = "32"
	alarm  tone = "1;33"
	fresh  tone = "36"
)

// entry is one line of the live log.
type entry struct {
	city    string
	subject string // an order, a child or a process
	what    string
	money   string
	eta     string
	tone    tone
	yours   bool
}

// liveLog is the demo's output. It is safe for concurrent use.
type liveLog struct {
	colour    bool
	cityWidth int
	now       func() time.Time

	mu       sync.Mutex
	out      io.Writer
	reminder string
	lines    int
	closed   bool
}

func newLiveLog(out io.Writer, colour bool, cities []configs.City) *liveLog {
	log := &liveLog{out: out, colour: colour, cityWidth: len("city"), now: time.Now}
	for _, city := range cities {
		log.cityWidth = max(log.cityWidth, len(city.ID))
	}
	return log
}

// print writes text as it stands.
func (l *liveLog) print(text string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	fmt.Fprint(l.out, text)
}

// open prints the column headings, and sets the reminder that is repeated from time to time.
func (l *liveLog) open(reminder string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.reminder = reminder
	headings := entry{city: "city", subject: "order or process", what: "what happened", money: "money", eta: "ETA"}
	fmt.Fprintln(l.out, l.paint(quiet, l.columns("time", headings)))
}

// close prints a final text, and drops any entry that comes later.
func (l *liveLog) close(text string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.closed = true
	fmt.Fprint(l.out, text)
}

func (l *liveLog) add(e entry) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return
	}
	line := l.paint(e.tone, l.columns(l.now().Format(time.TimeOnly), e))
	if e.yours {
		line += l.paint(strong, "← yours")
	}
	fmt.Fprintln(l.out, line)
	l.lines++
	if l.lines%linesPerReminder == 0 {
		fmt.Fprintln(l.out, l.paint(strong, l.reminder))
	}
}

func (l *liveLog) columns(clock string, e entry) string {
	line := fmt.Sprintf("%-8s %-*s %-21s %-41s %10s  %-9s",
		clock, l.cityWidth, e.city, e.subject, e.what, e.money, e.eta)
	if e.yours {
		return line
	}
	return strings.TrimRight(line, " ")
}

func (l *liveLog) paint(t tone, text string) string {
	if !l.colour || t == "" {
		return text
	}
	return "\x1b[" + string(t) + "m" + text + "\x1b[0m"
}
