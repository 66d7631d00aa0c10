package importer

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"tiffin/raftfsm/catalog"
)

var pictureTitles = []string{"image", "picture", "pictureurl", "photo", "photourl"}

// otherAllergenWords are what labels say in place of the API's words.
var otherAllergenWords = map[string][]string{
	"celery":      {"celeriac"},
	"crustaceans": {"shellfish", "shrimp", "prawn", "crab", "lobster"},
	"gluten":      {"wheat", "barley", "rye", "oat", "spelt", "cerealscontaininggluten"},
	"milk":        {"dairy", "lactose"},
	"molluscs":    {"shellfish", "mollusk"},
	"peanuts":     {"groundnut", "nut"}, // people write "nuts" for both kinds, and too many allergens do no harm
	"sesame":      {"sesameseed"},
	"soy":         {"soya", "soybean", "soyabean"},
	"sulphites":   {"sulfite", "sulphurdioxide", "sulfurdioxide"},
	"tree_nuts":   {"nut", "almond", "brazilnut", "cashew", "hazelnut", "macadamia", "pecan", "pistachio", "walnut"},
}

var (
	wordGaps = regexp.MustCompile(`(?i)[,;|&()\n]|\b(and|(may )?contains?( traces of)?|traces of)\b:?|\b/\b|\s/\s|\.(\s|$)`)
	// These say that nothing is known, and not that there is nothing.
	noStatement = []string{"", "-", "–", "—", "?", "n/a", "na", "unknown"}
)

// pictureOf returns a row's picture, unless the API would refuse it.
func pictureOf(r *row) string {
	address := r.cells["imageUrl"].text
	if address == "" {
		return ""
	}
	if catalog.CheckItems([]catalog.Item{{ID: "any", Name: "any", ImageURL: address}}) != nil {
		r.notice("its picture is left out, since %.60q is not an https URL", address)
		return ""
	}
	return address
}

// allergensOf returns nil if a cell makes no statement, and an empty list only if it says that there are none.
func allergensOf(c cell) (*[]string, error) {
	text := strings.ToLower(c.text)
	if slices.Contains(noStatement, text) {
		return nil, nil
	}
	allergens := []string{}
	if text == "none" || text == "no allergens" {
		return &allergens, nil
	}
	words, err := listIn(c)
	if err != nil {
		return nil, err
	}
	if len(words) == 0 && c.kind != '[' {
		return nil, nil
	}
	for _, word := range words {
		meant := allergensMeantBy(word)
		if len(meant) == 0 {
			return nil, fmt.Errorf(`%.40q is not one of %s, or "none" alone`, word, strings.Join(catalog.Allergens, ", "))
		}
		allergens = appendNew(allergens, meant...)
	}
	return &allergens, nil
}

func allergensMeantBy(word string) []string {
	singular := func(word string) string { return strings.TrimSuffix(fold(word), "s") }
	var meant []string
	for _, allergen := range catalog.Allergens {
		if singular(word) == singular(allergen) || slices.Contains(otherAllergenWords[allergen], singular(word)) {
			meant = append(meant, allergen)
		}
	}
	return meant
}

// dietsOf leaves out a word that it does not know. That only keeps the item from a search, so the row is still good.
func dietsOf(r *row) []string {
	if text := strings.ToLower(r.cells["diets"].text); text == "none" || slices.Contains(noStatement, text) {
		return nil
	}
	words, err := listIn(r.cells["diets"])
	r.check("diets", err)
	var diets []string
	for _, word := range words {
		switch diet := fold(word); {
		case slices.Contains(catalog.Diets, diet):
			diets = appendNew(diets, diet)
		case diet == "veg" || diet == "veggie":
			diets = appendNew(diets, "vegetarian")
		default:
			r.notice("the diet %.40q is left out, since it is not one of %s", word, strings.Join(catalog.Diets, ", "))
		}
	}
	return diets
}

// listIn reads a JSON list, or text such as "Contains milk, eggs and soy".
func listIn(c cell) ([]string, error) {
	if c.kind != '[' {
		return splitAtAny(wordGaps.ReplaceAllString(c.text, ","), ","), nil
	}
	var words []string
	if json.Unmarshal([]byte(c.text), &words) != nil {
		return nil, errors.New("must be a list of strings")
	}
	return words, nil
}

func appendNew(list []string, words ...string) []string {
	for _, word := range words {
		if !slices.Contains(list, word) {
			list = append(list, word)
		}
	}
	return list
}
