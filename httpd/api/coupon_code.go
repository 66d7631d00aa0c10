package api

import (
	"strings"
	"unicode"

	"tiffin/cell/fold"
)

// FoldCouponCode makes the ways of typing one code equal, before it reaches an apply, which can fold only ASCII.
func FoldCouponCode(typed string) string {
	// A request that is retried across an upgrade must make the same command as before.
	if !strings.ContainsFunc(typed, func(r rune) bool { return r > unicode.MaxASCII }) {
		return typed
	}
	return strings.ToUpper(fold.Text(typed))
}
