package importer

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
)

var (
	lineBreakTags = []string{"br", "p", "div", "li", "tr", "ul", "ol", "h1", "h2", "h3", "h4", "h5", "h6", "blockquote"}
	unseenTags    = []string{"script", "style"}
)

// textOfHTML returns the text that a web shop's description shows, with a line for each paragraph.
func textOfHTML(source string) string {
	var text strings.Builder
	var unseen bool
	tokens := html.NewTokenizer(strings.NewReader(source))
	for tokens.Next() != html.ErrorToken {
		switch token := tokens.Token(); {
		case token.Type == html.TextToken:
			if !unseen {
				text.WriteString(token.Data)
			}
		case slices.Contains(unseenTags, token.Data):
			unseen = token.Type == html.StartTagToken
		case slices.Contains(lineBreakTags, token.Data):
			text.WriteString("\n")
		case token.Data == "td" || token.Data == "th":
			text.WriteString(" ")
		}
	}
	lines := splitAtAny(text.String(), "\n")
	for i, line := range lines {
		lines[i] = oneLine(line)
	}
	return strings.Join(lines, "\n")
}
