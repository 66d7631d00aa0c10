#!/bin/sh
# Makes sure of `node` or of a `browser`, whose path it prints. What is missing is installed with apt.
set -eu

locate() {
	case $1 in
	node) command -v npm >/dev/null && node -e 'process.exit(parseInt(process.versions.node) < 20 ? 1 : 0)' ;;
	browser)
		for name in "${CHROMIUM:-chromium}" chromium-browser google-chrome "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"; do
			command -v "$name" && return
		done
		return 1
		;;
	esac
}

locate "$1" && exit
[ "$1" = node ] && packages="nodejs npm" || packages=chromium
give_up() {
	echo "The pages' tests need Node.js 20.19 or later, and Chromium or Chrome. Install $packages, or run make test-go." >&2
	exit 1
}
command -v apt-get >/dev/null || give_up
[ "$(id -u)" = 0 ] && as_root= || as_root=sudo
echo "Installing $packages" >&2
$as_root apt-get update -qq >&2
# shellcheck disable=SC2086
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends $packages >/dev/null
locate "$1" || give_up
