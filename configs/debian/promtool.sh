#!/bin/sh
# Takes promtool out of Debian's package, and writes it to the path given. It installs nothing, and needs no root.
set -eu

if ! command -v apt-get >/dev/null; then
	echo "Testing the alerts needs promtool, which comes with Prometheus. Put it on your PATH." >&2
	exit 1
fi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

(
	cd "$work"
	# The system's own lists of packages may be missing or out of date.
	mkdir -p lists/partial
	apt="apt-get -qq -o Dir::State::Lists=$work/lists -o APT::Sandbox::User=$(id -un)"
	# Docker's images turn this cache off, and each command would then read the lists afresh.
	apt="$apt -o Dir::Cache=$work -o Dir::Cache::pkgcache=packages.bin"
	$apt update
	# It has had a package of its own since Debian 13.
	$apt download promtool 2>/dev/null || $apt download prometheus
	dpkg-deb --extract ./*.deb files
)
mkdir -p "$(dirname "$1")"
mv "$work/files/usr/bin/promtool" "$1"
