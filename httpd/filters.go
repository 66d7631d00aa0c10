package httpd

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"tiffin/httpd/api"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/refusal"
)

// checkFilters checks the query of a report against the operation's declaration. Otherwise a mistake in a filter
// would go unnoticed, and the caller would take the answer for the one that they meant to ask for.
func (c *call) checkFilters() error {
	if !c.route.IsReport() {
		return nil
	}
	declared := c.route.QueryParameters()
	err := cmp.Or(c.checkEachFilter(declared), c.checkPeriod(declared))
	refused, ok := errors.AsType[*refusal.Error](err)
	if !ok {
		return err
	}
	var names []string
	for i := range declared {
		names = append(names, declared[i].Name)
	}
	return refusal.New(refused.Code, "%s; this route takes %s", refused.Detail, cmp.Or(strings.Join(names, ", "), "no parameters"))
}

func (c *call) checkEachFilter(declared []api.Parameter) error {
	given := c.http.QueryArgs()
	for name := range given.All() {
		i := slices.IndexFunc(declared, func(p api.Parameter) bool { return p.Name == string(name) })
		if i < 0 {
			return refusal.New(refusal.InvalidRequest, "%.40s: unknown parameter", strings.ToValidUTF8(string(name), "?"))
		}
		if len(given.PeekMultiBytes(name)) > 1 {
			return badFilter(&declared[i], "is given more than once")
		}
		if err := c.checkFilter(&declared[i]); err != nil {
			return err
		}
	}
	return nil
}

func (c *call) checkFilter(p *api.Parameter) error {
	text := c.query(p.Name)
	if text == "" {
		if p.MayBeEmpty || p.Name == "cursor" || p.Type == api.Boolean && c.queryHasBareName(p.Name) {
			return nil
		}
		return badFilter(p, "is empty")
	}
	if expected, fits := expectedOf(p, text); !fits {
		return badFilter(p, fmt.Sprintf("must be %s, not %.40q", expected, text))
	}
	return nil
}

// expectedOf says what a parameter's value must be, and whether text is that.
func expectedOf(p *api.Parameter, text string) (expected string, fits bool) {
	switch p.Type {
	case api.Boolean:
		_, err := strconv.ParseBool(text)
		return "true or false", err == nil
	case api.Integer:
		_, err := strconv.Atoi(text)
		return "a whole number", err == nil
	case api.PositiveInteger:
		number, err := strconv.Atoi(text)
		return "a whole number from 1", err == nil && number >= 1
	case api.Date:
		_, fits := momentOf(p, text)
		return "a date such as 2030-01-31", fits
	case api.DateTime:
		_, fits := momentOf(p, text)
		return "an RFC 3339 time such as 2030-01-31T18:30:00Z", fits
	case api.Latitude, api.Longitude:
		_, err := strconv.ParseFloat(text, 64)
		return "a number of degrees such as 12.97", err == nil
	case api.Text:
	}
	// Only its handler knows the values of a named set.
	isText := func(value string) bool { return strings.EqualFold(value, text) }
	return strings.Join(p.Values, " or "), p.Values == nil || slices.ContainsFunc(p.Values, isText)
}

// momentOf reads the value of a parameter that is a date or a time.
func momentOf(p *api.Parameter, text string) (at logtime.Time, ok bool) {
	if p.Type == api.Date {
		day, err := time.Parse("2006-1-2", text)
		return logtime.Of(day), err == nil
	}
	at, err := parseQueryTime(text)
	return at, err == nil
}

// checkPeriod refuses a from that is after its to.
func (c *call) checkPeriod(declared []api.Parameter) error {
	i := slices.IndexFunc(declared, func(p api.Parameter) bool { return p.Name == "from" })
	if i < 0 {
		return nil
	}
	from, to := c.query("from"), c.query("to")
	first, hasFirst := momentOf(&declared[i], from)
	last, hasLast := momentOf(&declared[i], to)
	if hasFirst && hasLast && first > last {
		return badFilter(&declared[i], fmt.Sprintf("%s is after to, which is %s", from, to))
	}
	return nil
}

func badFilter(p *api.Parameter, cause string) error {
	return refusal.New(refusal.InvalidRequest, "%s: %s", p.Name, cause)
}
