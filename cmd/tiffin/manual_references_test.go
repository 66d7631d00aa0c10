package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
)

var (
	// invocationPattern finds tiffin where a command starts, and takes its arguments.
	invocationPattern = regexp.MustCompile(`(?m)(?:^\s*|[(|;&]\s*|\b(?:until|sudo -u \w+) )tiffin +([^|;)#\n]*)`)
	sourcePathPattern = regexp.MustCompile(`^(cell|cmd|configs|geoindex|httpd|raftfsm|router)/[\w./]+$`)
	pageLinkPattern   = regexp.MustCompile(`docs/[\w-]+\.md(#[\w-]+)?`)
)

func allMarkdown(t *testing.T) []*manualPage {
	paths := append(manualPaths(t), repositoryDir+"/README.md", repositoryDir+"/CHANGELOG.md")
	var pages []*manualPage
	for _, path := range paths {
		pages = append(pages, readManualPage(t, path))
	}
	return pages
}

func TestLinksInTheManualLeadSomewhere(t *testing.T) {
	for _, page := range allMarkdown(t) {
		for _, link := range page.links {
			if !strings.Contains(link, "://") {
				checkLink(t, page.path, filepath.Dir(page.path), link)
			}
		}
	}
}

// configs/debian/dist.sh packs the manual without the source, where a link to a source file would lead nowhere.
func TestTheManualLinksOnlyToWhatIsPackagedWithIt(t *testing.T) {
	packaged := regexp.MustCompile(`^(README\.md|CHANGELOG\.md|docs|configs/(examples|prometheus|systemd))\b`)
	for _, page := range allMarkdown(t) {
		for _, link := range page.links {
			if strings.Contains(link, "://") || strings.HasPrefix(link, "#") {
				continue
			}
			target, err := filepath.Rel(repositoryDir, filepath.Join(filepath.Dir(page.path), link))
			must(t, err)
			if !packaged.MatchString(target) {
				t.Errorf("%s links to %s, which the packages leave out", page.path, link)
			}
		}
	}
}

func TestAlertsLinkToTheManual(t *testing.T) {
	const path = repositoryDir + "/configs/prometheus/alerts.yml"
	alerts, err := os.ReadFile(path)
	must(t, err)
	links := pageLinkPattern.FindAllString(string(alerts), -1)
	if len(links) == 0 {
		t.Fatal("no alert names a page")
	}
	for _, link := range links {
		checkLink(t, path, repositoryDir, link)
	}
}

func checkLink(t *testing.T, from, baseDir, link string) {
	t.Helper()
	name, anchor, hasAnchor := strings.Cut(link, "#")
	target := from
	if name != "" {
		target = filepath.Join(baseDir, name)
	}
	if _, err := os.Stat(target); err != nil {
		t.Errorf("%s links to %s: %v", from, link, err)
		return
	}
	if !hasAnchor {
		return
	}
	if _, found := readManualPage(t, target).headings[anchor]; !found {
		t.Errorf("%s links to %s, which has no such heading", from, link)
	}
}

func TestSourceFilesNamedInTheManualExist(t *testing.T) {
	for _, page := range allMarkdown(t) {
		for _, name := range page.names {
			if !sourcePathPattern.MatchString(name) {
				continue
			}
			if _, err := os.Stat(filepath.Join(repositoryDir, name)); err != nil {
				t.Errorf("%s names %s: %v", page.path, name, err)
			}
		}
	}
}

func TestExcerptsInTheManualMatchTheirFiles(t *testing.T) {
	for _, page := range allMarkdown(t) {
		for _, quoted := range page.excerpts {
			source, err := os.ReadFile(filepath.Join(repositoryDir, quoted.file))
			must(t, err)
			if !showsOutput(quoted.text, string(source)) {
				t.Errorf("%s: %s does not contain this:\n%s", quoted.place, quoted.file, quoted.text)
			}
		}
	}
}

// This covers the commands that TestManual cannot run, and those in running text.
func TestCommandsAndFlagsInTheManualExist(t *testing.T) {
	root := kong.Must(&commands{}, kong.Vars{"faults": "", "workloads": ""}).Model.Node
	for _, page := range allMarkdown(t) {
		scripts := slices.Clone(page.names)
		for _, block := range page.blocks {
			scripts = append(scripts, strings.ReplaceAll(block.script, "\\\n", " "))
		}
		for _, match := range invocationPattern.FindAllStringSubmatch(strings.Join(scripts, "\n"), -1) {
			if word := unknownWord(root, strings.Fields(match[1])); word != "" {
				t.Errorf("%s: tiffin %s: there is no %s", page.path, match[1], word)
			}
		}
	}
}

// unknownWord returns the first subcommand or flag that the program does not have, or "".
func unknownWord(command *kong.Node, words []string) string {
	for _, word := range words {
		if name, isFlag := strings.CutPrefix(word, "--"); isFlag {
			name, _, _ = strings.Cut(name, "=")
			if !hasFlag(command, name) {
				return word
			}
			continue
		}
		index := slices.IndexFunc(command.Children, func(child *kong.Node) bool { return child.Name == word })
		isPlaceholder := word == strings.ToUpper(word)
		switch {
		case index >= 0:
			command = command.Children[index]
		case command.Parent == nil && !isPlaceholder:
			return word
		}
	}
	return ""
}

func hasFlag(command *kong.Node, name string) bool {
	flags := slices.Concat(command.AllFlags(false)...)
	if command.DefaultCmd != nil {
		flags = append(flags, command.DefaultCmd.Flags...)
	}
	return slices.ContainsFunc(flags, func(flag *kong.Flag) bool { return flag.Name == name })
}
