// Package reportstyle is what Tiffin's HTML reports have in common.
package reportstyle

import (
	_ "embed"
	"html/template"
)

//go:embed head.html
var headText string

// Parse reads the template of a page, which should open with {{template "head"}}: the
// styles for light and dark, and a policy that forbids scripts and the network.
func Parse(text string) (*template.Template, error) {
	page := template.New("page")
	if _, err := page.New("head").Parse(headText); err != nil {
		return nil, err
	}
	return page.Parse(text)
}
