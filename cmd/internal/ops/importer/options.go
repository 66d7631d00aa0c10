package importer

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/refusal"
)

var (
	groupText   = regexp.MustCompile(`^(.+?)\s*\(\s*(\d{1,9})\s*(?:[-–]\s*(\d{1,9})\s*)?\)\s*:(.*)$`)
	choiceText  = regexp.MustCompile(`^(.*)\+(\D{0,5}\d.*)$`)
	looksPriced = regexp.MustCompile(`(?i)\p{Sc}\s*\d|(\d\s*(\p{Sc}|kr\.?|,-)|\d[.,]\d\d|\s[-–−]\d+)\)?$`)
)

// optionGroups reads a JSON list of groups, or text such as "Size (1): Small | Large +1.50".
func (p *pricing) optionGroups(c cell) ([]catalog.OptionGroup, error) {
	if c.kind == '[' {
		return p.groupsOfJSON(c.text)
	}
	var groups []catalog.OptionGroup
	for _, text := range splitAtAny(c.text, ";\n") {
		group, err := p.groupOfText(text)
		if err != nil {
			return nil, err
		}
		groups = append(groups, group)
	}
	return groups, nil
}

func (p *pricing) groupOfText(text string) (catalog.OptionGroup, error) {
	parts := groupText.FindStringSubmatch(text)
	if parts == nil {
		return catalog.OptionGroup{}, fmt.Errorf(`%.60q must be written like "Extras (0-2): Cheese +0.50 | Onion"`, text)
	}
	group := catalog.OptionGroup{ID: slugOf(parts[1]), Name: parts[1]}
	group.Min, _ = strconv.ParseInt(parts[2], 10, 64)
	group.Max, _ = strconv.ParseInt(cmp.Or(parts[3], parts[2]), 10, 64)
	for _, name := range splitAtAny(parts[4], "|") {
		var price cell
		if priced := choiceText.FindStringSubmatch(name); priced != nil {
			name = strings.TrimSpace(priced[1])
			price.text = strings.TrimSpace(priced[2])
		}
		if choiceText.MatchString(name) || price.text == "" && looksPriced.MatchString(name) {
			return group, fmt.Errorf(`%.40q seems to hold a price; `+
				`write "Small | Large +1.50", and "+0" after a free choice with a number in its name`, name)
		}
		if err := p.addChoice(&group, "", name, price); err != nil {
			return group, err
		}
	}
	return group, nil
}

func (p *pricing) groupsOfJSON(text string) ([]catalog.OptionGroup, error) {
	var given []struct {
		catalog.OptionGroup
		Choices []struct {
			catalog.Choice
			Price jsontext.Value `json:"price"`
		} `json:"choices"`
	}
	if err := json.Unmarshal([]byte(text), &given, json.MatchCaseInsensitiveNames(true), json.RejectUnknownMembers(true)); err != nil {
		return nil, errors.New(refusal.OfJSON(err).Detail)
	}
	var groups []catalog.OptionGroup
	for _, g := range given {
		group := g.OptionGroup
		group.ID = cmp.Or(group.ID, slugOf(group.Name))
		for _, choice := range g.Choices {
			if err := p.addChoice(&group, choice.ID, choice.Name, cellOf(choice.Price, "")); err != nil {
				return nil, err
			}
		}
		groups = append(groups, group)
	}
	return groups, nil
}

// addChoice adds a choice to a group. A choice without a price is free.
func (p *pricing) addChoice(group *catalog.OptionGroup, id, name string, price cell) error {
	price.text = cmp.Or(price.text, "0")
	minor, err := p.minorUnits(price)
	if err != nil {
		return fmt.Errorf("the price of %.40q: %w", name, err)
	}
	group.Choices = append(group.Choices, catalog.Choice{ID: cmp.Or(id, slugOf(name)), Name: name, Price: minor})
	return nil
}

func splitAtAny(text, marks string) []string {
	var parts []string
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(marks, r) }) {
		part = strings.TrimSpace(part)
		if part != "" {
			parts = append(parts, part)
		}
	}
	return parts
}
