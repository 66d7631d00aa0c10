package httpd

import (
	"bytes"
	"strconv"
	"strings"

	"tiffin/httpd/api"
	"tiffin/httpd/serve"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/refusal"
)

var errBadCursor = refusal.New(refusal.InvalidRequest, "cursor: must be the nextCursor of an earlier page")

func (c *call) query(name string) string { return serve.Query(c.http, name) }

// queryBool reads a query parameter that is false unless it is given. Its name alone, without "=", means true.
func (c *call) queryBool(name string) (bool, error) {
	text := c.query(name)
	if text == "" {
		return c.queryHasBareName(name), nil
	}
	value, err := strconv.ParseBool(text)
	if err != nil {
		return false, refusal.New(refusal.InvalidRequest, "%s: must be true or false, not %.40q", name, text)
	}
	return value, nil
}

func (c *call) queryHasBareName(name string) bool {
	return c.http.QueryArgs().Has(name) && !bytes.Contains(c.http.URI().QueryString(), []byte(name+"="))
}

// queryTime reads a query parameter that is a time, and returns fallback if it is absent.
func (c *call) queryTime(name string, fallback logtime.Time) (logtime.Time, error) {
	text := c.query(name)
	if text == "" {
		return fallback, nil
	}
	at, err := parseQueryTime(text)
	if err != nil {
		return 0, refusal.New(refusal.InvalidRequest, "%s: %v", name, err)
	}
	return at, nil
}

func parseQueryTime(text string) (at logtime.Time, err error) {
	// A + that was not escaped arrives as a space.
	err = at.UnmarshalText([]byte(strings.ReplaceAll(text, " ", "+")))
	return at, err
}

// queryPoint reads the query parameters lat and lng.
func (c *call) queryPoint() (catalog.Location, error) {
	return api.ParseLocation(c.query("lat"), c.query("lng"))
}

// wantsStale reports whether the caller would rather have any replica's answer than none.
func (c *call) wantsStale() (bool, error) {
	if !c.http.IsGet() {
		return false, nil
	}
	return c.queryBool("stale")
}

// limit returns the size of the page, within the sizes that the operation declares.
func (c *call) limit() (int, error) {
	usual, largest := c.route.PageSizes()
	return serve.Limit(c.http, usual, largest)
}

// numberCursor reads a cursor that is a number. It returns 0 for the first page.
func (c *call) numberCursor() (uint64, error) {
	text := c.query("cursor")
	cursor, err := strconv.ParseUint(text, 10, 64)
	if err != nil && text != "" {
		return 0, errBadCursor
	}
	return cursor, nil
}

func formatNumberCursor(next uint64) *string {
	if next == 0 {
		return nil
	}
	return new(strconv.FormatUint(next, 10))
}
