package httpd

import (
	"strings"

	"github.com/valyala/fasthttp"

	"tiffin/raftfsm/refusal"
)

func (c *call) wantsCSV() (bool, error) {
	switch format := c.query("format"); strings.ToLower(format) {
	case "":
		return strings.HasPrefix(string(c.http.Request.Header.Peek(fasthttp.HeaderAccept)), "text/csv"), nil
	case "csv":
		return true, nil
	case "json":
		return false, nil
	default:
		return false, refusal.New(refusal.InvalidRequest, "format: must be json or csv, not %.40q", format)
	}
}

// wantsWholeCSV is wantsCSV for a list that is paged as JSON. Its file has every row, so it takes no cursor or limit.
func (c *call) wantsWholeCSV() (bool, error) {
	asCSV, err := c.wantsCSV()
	for _, name := range []string{"cursor", "limit"} {
		if asCSV && c.query(name) != "" {
			return false, refusal.New(refusal.InvalidRequest, "%s: goes only with JSON, since the CSV file has every row", name)
		}
	}
	return asCSV, err
}

// sendCSV replies with a file, whose name is made of some ids or dates.
func (c *call) sendCSV(file []byte, nameParts ...string) {
	c.http.SetContentType("text/csv; charset=utf-8")
	c.http.Response.Header.Set("Content-Disposition", `attachment; filename="`+strings.Join(nameParts, "_")+`.csv"`)
	c.http.Response.SetBodyRaw(file)
	c.replyWritten = true
}
