package configs

import "runtime/debug"

// release is for builds outside a git clone: -ldflags "-X tiffin/configs.release=v1.2.3".
var release string

// Release returns this build's version: the tag or pseudo-version that Go took from git,
// or "devel" if there is none.
func Release() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}
