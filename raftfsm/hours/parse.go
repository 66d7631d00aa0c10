package hours

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"
)

const maxBytes = 1000

var errEqualEnds = errors.New("a range with equal ends is ambiguous")

// Parse reads opening_hours text. Empty text means 24/7. It refuses whatever it does not
// understand for certain, with an error that quotes the part and names the cause.
func Parse(text string) (*Hours, error) {
	if len(text) > maxBytes {
		return nil, fmt.Errorf("%.20q…: must be at most %d bytes, not %d", text, maxBytes, len(text))
	}
	var p parser
	for part := range strings.SplitSeq(cmp.Or(strings.TrimSpace(text), "24/7"), ";") {
		part = strings.TrimSpace(part)
		if part == "" {
			continue
		}
		if err := p.readPart(part); err != nil {
			return nil, fmt.Errorf("%q: %w", part, err)
		}
	}
	if len(p.rules) == 0 {
		return nil, fmt.Errorf("%q: there is no rule", text)
	}
	return newHours(p.rules), nil
}

type parser struct {
	tokens []token // what is left of the part in hand
	rules  []rule
}

// readPart reads what stands between semicolons: a rule, and those that commas add to it.
func (p *parser) readPart(part string) (err error) {
	p.tokens, err = tokenise(part)
	if err != nil {
		return err
	}
	for additional := false; ; additional = true {
		r, err := p.readRule()
		if err != nil {
			return err
		}
		// "Mo-Fr 11:00-14:00; 17:00-22:00" could add to Mo-Fr, add to every day, or replace.
		if len(p.rules) > 0 && r.everyDay() && !r.closes {
			return errors.New("only the first rule can open without naming its days")
		}
		r.overrides = !additional && !r.closes
		p.rules = append(p.rules, r)
		if p.at(kindEnd) {
			return nil
		}
		if !p.skip(kindComma) {
			return p.expected(`";" or ","`)
		}
	}
}

func (p *parser) readRule() (rule, error) {
	if p.skip(kindAlways) {
		return rule{spans: []span{wholeDay}}, nil
	}
	var r rule
	if err := p.readList(&r, p.readDates, kindMonth); err != nil {
		return r, err
	}
	if err := p.readList(&r, p.readWeekdays, kindWeekday, kindHoliday); err != nil {
		return r, err
	}
	if err := p.readList(&r, p.readSpan, kindClock); err != nil {
		return r, err
	}
	r.closes = p.skip(kindOff)
	if len(r.spans) == 0 {
		if !r.closes {
			return r, p.expected(`times such as 09:00-17:00, or "off"`)
		}
		r.spans = []span{wholeDay}
	}
	return r, nil
}

// readList reads items, if there are any, for as long as a comma leads to another of their
// kind. Any other comma starts a rule.
func (p *parser) readList(r *rule, readItem func(*rule) error, starts ...kind) error {
	more := p.at(starts...)
	for more {
		if err := readItem(r); err != nil {
			return err
		}
		more = p.at(kindComma) && p.peek(1).is(starts...)
		if more {
			p.take()
		}
	}
	if len(r.spans) == 0 && !r.everyDay() {
		p.skip(kindColon)
	}
	return nil
}

// readDates reads Dec, Nov-Feb, Dec 24, Dec 24-26 or Dec 24-Jan 2.
func (p *parser) readDates(r *rule) error {
	month := time.Month(p.take().value)
	read := p.readMonths
	if p.at(kindNumber) {
		read = p.readDays
	}
	first, last, err := read(month)
	if err != nil {
		return err
	}
	if r.dates == nil {
		r.dates = new(dateSet)
	}
	r.dates.add(first, last)
	return nil
}

func (p *parser) readMonths(month time.Month) (first, last date, err error) {
	first = date{month, 1}
	if p.skip(kindDash) {
		if !p.at(kindMonth) {
			return first, last, p.expected("a month")
		}
		month = time.Month(p.take().value)
		if month == first.month {
			return first, last, errEqualEnds
		}
	}
	return first, lastOf(month), nil
}

func (p *parser) readDays(month time.Month) (first, last date, err error) {
	first, err = p.readDay(month)
	if err != nil || !p.skip(kindDash) {
		return first, first, err
	}
	namesMonth := p.at(kindMonth)
	if namesMonth {
		month = time.Month(p.take().value)
	}
	last, err = p.readDay(month)
	switch {
	case err != nil:
	case last == first:
		err = errEqualEnds
	case !namesMonth && last.number < first.number:
		err = errors.New("a range of days that runs backwards must name both months")
	}
	return first, last, err
}

func (p *parser) readDay(month time.Month) (date, error) {
	if !p.at(kindNumber) {
		return date{}, p.expected("a day of the month")
	}
	number := p.take().value
	if number < 1 || number > lastOf(month).number {
		return date{}, fmt.Errorf("%s has no day %d", month, number)
	}
	return date{month, number}, nil
}

// readWeekdays reads Mo, Fr-Mo or PH.
func (p *parser) readWeekdays(r *rule) error {
	r.byWeekday = true
	if p.skip(kindHoliday) {
		r.onHolidays = true
		return nil
	}
	weekday := p.take().value
	r.weekdays[weekday] = true
	if !p.skip(kindDash) {
		return nil
	}
	if !p.at(kindWeekday) {
		return p.expected("a weekday")
	}
	last := p.take().value
	if last == weekday {
		return errEqualEnds
	}
	for weekday != last {
		weekday = (weekday + 1) % 7
		r.weekdays[weekday] = true
	}
	return nil
}

func (p *parser) readSpan(r *rule) error {
	from := p.take()
	if !p.skip(kindDash) || !p.at(kindClock) {
		return p.expected("a closing time, as in 09:00-17:00")
	}
	to := p.take()
	switch {
	case from.value >= minutesPerDay:
		return fmt.Errorf("a span must start before 24:00, not at %s", from.text)
	case to.value > 2*minutesPerDay:
		return fmt.Errorf("a span must end by 48:00, not at %s", to.text)
	case to.value == from.value:
		return errEqualEnds
	case to.value < from.value:
		to.value += minutesPerDay
	}
	r.spans = append(r.spans, span{from.value, to.value})
	return nil
}
