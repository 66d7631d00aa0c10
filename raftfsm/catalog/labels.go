package catalog

import (
	"regexp"
	"slices"
	"strings"

	"tiffin/raftfsm/refusal"
)

const maxImageURL = 2000

// httpsURL matches the scheme, a host with no user or password, and then anything but control characters.
var httpsURL = regexp.MustCompile(`^(?i:https)://[\pL\pN.:\[\]_-]+([/?#]\PC*)?$`)

// The words that a menu may use. They are fixed, since a filter would pass over a word that it did not know.
var (
	// Allergens are the fourteen that the EU and the UK name. They cover the nine of the US.
	Allergens = []string{
		"celery", "crustaceans", "eggs", "fish", "gluten", "lupin", "milk",
		"molluscs", "mustard", "peanuts", "sesame", "soy", "sulphites", "tree_nuts",
	}
	Diets = []string{"halal", "jain", "kosher", "vegan", "vegetarian"}
)

// IsFreeOf is false for an item that makes no statement about allergens, unless none is asked about.
func (i *Item) IsFreeOf(allergens []string) bool {
	if i.Allergens == nil {
		return len(allergens) == 0
	}
	return !slices.ContainsFunc(allergens, func(allergen string) bool { return slices.Contains(*i.Allergens, allergen) })
}

// Suits tells whether an item is stated to suit a diet. Whatever is vegan is vegetarian too.
func (i *Item) Suits(diet string) bool {
	return slices.Contains(i.Diets, diet) || diet == "vegetarian" && slices.Contains(i.Diets, "vegan")
}

// HasLabels tells whether an item has a picture, or says anything of allergens or diets.
func (i *Item) HasLabels() bool { return i.ImageURL != "" || i.Allergens != nil || i.Diets != nil }

func (i *Item) checkLabels(c *refusal.Checker) {
	checkImageURL(c, i.ImageURL)
	if i.Allergens != nil {
		checkWords(c, "allergens", *i.Allergens, Allergens)
	}
	checkWords(c, "diets", i.Diets, Diets)
}

func checkWords(c *refusal.Checker, field string, words, known []string) {
	c.Each(field, len(words), len(known), func(i int) {
		if !slices.Contains(known, words[i]) {
			c.Fail("", "must be one of %s, not %.40q", strings.Join(known, ", "), words[i])
		}
	})
}

// checkImageURL allows only https, since a page shows the picture. Tiffin itself never fetches it.
func checkImageURL(c *refusal.Checker, text string) {
	if text == "" {
		return
	}
	c.Text("imageUrl", text, maxImageURL)
	if !httpsURL.MatchString(text) {
		c.Fail("imageUrl", "must be an https URL with no password, such as https://example.com/dosa.jpg")
	}
}
