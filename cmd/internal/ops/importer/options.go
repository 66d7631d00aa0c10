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
	groupText  = regexp.MustCompile(`^(.+?)\s*\(\s*(\d{1,9})\s*(?:[-–]\s*(\d{1,9})\s*)?\)\s*:(.*)$`)
	choiceText = regexp.MustCompile(`^(.*)\+(\D{0,5}\d.*)$`)
	sum        = regexp.MustCompile(`\d\+\d`)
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
	if plainlyPriced.MatchString(group.Name) {
		return group, errHoldsPrice(group.Name)
	}
	for _, choice := range splitAtAny(parts[4], "|") {
		name := choice
		var price cell
		if priced := choiceText.FindStringSubmatch(name); priced != nil {
			name = strings.TrimSpace(priced[1])
			price.text = strings.TrimSpace(priced[2])
		}
		// In "Buy 1+1" the plus may not start a price, and in "Small +1, Large +2" there are two.
		if choiceText.MatchString(name) || sum.MatchString(choice) {
			return group, errHoldsPrice(choice)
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

// addChoice adds a choice to a group. A choice without a price is free, unless its name may hold one.
func (p *pricing) addChoice(group *catalog.OptionGroup, id, name string, price cell) error {
	if price.text == "" && mayHoldPrice(name) {
		return errHoldsPrice(name)
	}
	price.text = cmp.Or(price.text, "0")
	minor, err := p.minorUnits(price)
	if err != nil {
		return fmt.Errorf("the price of %.40q: %w", name, err)
	}
	group.Choices = append(group.Choices, catalog.Choice{ID: cmp.Or(id, slugOf(name)), Name: name, Price: minor})
	return nil
}

// tellApart changes the ids that options have got from different names, such as "Dừa" and "Dứa", if they are the same.
func tellApart(groups []catalog.OptionGroup) {
	suffixClashes(groups, func(g *catalog.OptionGroup) (*string, string) { return &g.ID, g.Name })
	for _, group := range groups {
		suffixClashes(group.Choices, func(c *catalog.Choice) (*string, string) { return &c.ID, c.Name })
	}
}

func suffixClashes[T any](list []T, idAndName func(*T) (*string, string)) {
	uses := map[string]int{}
	for i := range list {
		id, _ := idAndName(&list[i])
		uses[*id]++
	}
	for i := range list {
		if id, name := idAndName(&list[i]); uses[*id] > 1 && *id == slugOf(name) {
			*id += "-" + digest(strings.ToLower(name))
		}
	}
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
