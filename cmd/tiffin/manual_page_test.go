package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

const (
	repositoryDir = "../.."
	manualDir     = repositoryDir + "/docs"
)

// manualPage is what the tests need to know of one Markdown file.
type manualPage struct {
	path     string
	after    string // "page.md#heading", if this page carries on from there
	blocks   []shellBlock
	headings map[string]int // each heading's anchor, and how many blocks come before it
	links    []string
	names    []string // what is written in backticks
	excerpts []excerpt
}

// excerpt is a fenced block that quotes a file of the repository.
type excerpt struct {
	place string // the page and line
	file  string
	text  string
}

// shellBlock is a fenced sh block. docs/contributing.md describes its directives.
type shellBlock struct {
	place     string // file and line
	script    string
	directive string // "", "background", "fails" or "skip"
	outputs   []string
}

var directivePattern = regexp.MustCompile(`<!-- test: (\w+),? ?(.*?) -->`)

func manualPaths(t *testing.T) []string {
	paths, err := filepath.Glob(filepath.Join(manualDir, "*.md"))
	must(t, err)
	if len(paths) == 0 {
		t.Fatalf("%s has no pages", manualDir)
	}
	return paths
}

func readManualPage(t *testing.T, path string) *manualPage {
	t.Helper()
	source, err := os.ReadFile(path)
	must(t, err)
	markdown := goldmark.New(
		goldmark.WithExtensions(extension.Table),
		goldmark.WithParserOptions(parser.WithAutoHeadingID()),
	)
	reader := pageReader{t: t, source: source, page: &manualPage{path: path, headings: map[string]int{}}}
	must(t, ast.Walk(markdown.Parser().Parse(text.NewReader(source)), reader.visit))
	return reader.page
}

// pageReader fills a manualPage from the nodes of its syntax tree.
type pageReader struct {
	t         *testing.T
	source    []byte
	page      *manualPage
	directive string // for the next sh block
}

func (r *pageReader) visit(node ast.Node, entering bool) (ast.WalkStatus, error) {
	if !entering {
		return ast.WalkContinue, nil
	}
	switch node := node.(type) {
	case *ast.Heading:
		anchor, _ := node.AttributeString("id")
		r.page.headings[string(anchor.([]byte))] = len(r.page.blocks)
	case *ast.Link:
		r.page.links = append(r.page.links, string(node.Destination))
	case *ast.Image:
		r.page.links = append(r.page.links, string(node.Destination))
	case *ast.CodeSpan:
		r.page.names = append(r.page.names, string(node.FirstChild().(*ast.Text).Value(r.source)))
	case *ast.HTMLBlock:
		r.readDirective(string(node.Lines().Value(r.source)))
	case *ast.FencedCodeBlock:
		r.readCode(node)
	}
	return ast.WalkContinue, nil
}

func (r *pageReader) readDirective(html string) {
	match := directivePattern.FindStringSubmatch(html)
	if match == nil {
		return
	}
	name, argument := match[1], match[2]
	switch {
	case name == "after":
		r.page.after = argument
	case name == "run":
		place := fmt.Sprintf("%s:run-%d", filepath.Base(r.page.path), len(r.page.blocks))
		r.page.blocks = append(r.page.blocks, shellBlock{place: place, script: argument})
	case name == "background", name == "fails", name == "skip" && argument != "":
		r.directive = name
	default:
		r.t.Fatalf("%s: %s is no directive, or lacks its reason", r.page.path, match[0])
	}
}

func (r *pageReader) readCode(code *ast.FencedCodeBlock) {
	if code.Info == nil {
		return
	}
	info := string(code.Info.Value(r.source))
	content := string(code.Lines().Value(r.source))
	line := 1 + strings.Count(string(r.source[:code.Info.Segment.Start]), "\n")
	place := fmt.Sprintf("%s:%d", filepath.Base(r.page.path), line)

	switch {
	case info == "sh":
		r.page.blocks = append(r.page.blocks, shellBlock{place: place, script: content, directive: r.directive})
		r.directive = ""
	case strings.HasSuffix(info, " output"):
		if len(r.page.blocks) == 0 {
			r.t.Fatalf("%s: no command comes before this output", place)
		}
		last := &r.page.blocks[len(r.page.blocks)-1]
		last.outputs = append(last.outputs, content)
	case strings.Contains(info, " "):
		_, file, _ := strings.Cut(info, " ")
		r.page.excerpts = append(r.page.excerpts, excerpt{place: place, file: file, text: content})
	}
}

// setUp returns the blocks of other pages that the reader is told to have run first.
func (p *manualPage) setUp(t *testing.T) []shellBlock {
	if p.after == "" {
		return nil
	}
	name, anchor, hasAnchor := strings.Cut(p.after, "#")
	earlier := readManualPage(t, filepath.Join(manualDir, name))
	count, found := earlier.headings[anchor]
	if !hasAnchor {
		count = len(earlier.blocks)
	} else if !found {
		t.Fatalf("%s carries on from %s, which has no such heading", p.path, p.after)
	}
	return append(earlier.setUp(t), earlier.blocks[:count]...)
}
