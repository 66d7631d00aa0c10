package importer

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/gosimple/slug"
)

// maxSlug leaves room in an id for a city and a digest.
const maxSlug = 56

func slugOf(name string) string {
	made := strings.Trim(fmt.Sprintf("%.*s", maxSlug, slug.Make(name)), "-")
	if made == "" {
		return digest(name)
	}
	return made
}

func digest(text string) string { return fmt.Sprintf("%.4x", sha256.Sum256([]byte(text))) }
