package configs

import (
	"fmt"
	"strings"
)

// ReadSecret reads a secret from a file as a node would. Its errors begin with name, and leave out a path
// that cannot be read, since that may be the secret itself.
func ReadSecret(name, path string) (string, error) {
	text, err := readText(path)
	if err != nil {
		return "", fmt.Errorf("%s: cannot read the file that it names: %w", name, err)
	}
	secret := strings.TrimSpace(string(text))
	if secret == "" {
		return "", fmt.Errorf("%s: %s is empty", name, path)
	}
	return secret, nil
}
