#!/usr/bin/env bash
# Packs a built binary into dist/. `make dist` runs it from the top of the checkout, and sets MAINTAINER.
set -euo pipefail
umask 022
binary=$1

release=$("$binary" version | sed -n '1s/^tiffin //p')
version=${release#v}
if [[ ! $version =~ ^[0-9][0-9A-Za-z.+-]*$ ]]; then
	echo "\"$release\" cannot name a package: build in a git clone, or run make dist VERSION=v1.2.3" >&2
	exit 1
fi
# The same commit then gives the same bytes.
export SOURCE_DATE_EPOCH=${SOURCE_DATE_EPOCH:-$(git log -1 --format=%ct 2>/dev/null || date +%s)}
rm -rf dist
mkdir dist
out=$PWD/dist
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# The manual and the example configurations keep the checkout's layout, so that links between them work.
copy_manual() {
	mkdir -p "$1"
	# What git ignores stays out: somebody may have made keys beside the examples.
	tar -c --exclude-vcs --exclude-vcs-ignores --exclude='*.go' --mode=u=rwX,go=rX \
		README.md CHANGELOG.md docs configs/{examples,prometheus,systemd} | tar -x --no-same-owner -C "$1"
	# The libraries in the pages are part of the binary too.
	install -D -m 644 router/console/dist/licences.txt "$1/licences/pages.txt"
	go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/tiffin | sort -u |
		while read -r module dir; do
			find "$dir" -maxdepth 1 -type f -iregex '.*/\(licen[cs]e\|copying\|notice\)[^/]*' \
				-exec install -D -m 644 -t "$1/licences/$module" {} +
		done
}

name=tiffin-$version-$(go env GOOS)-$(go env GOARCH)
copy_manual "$work/$name"
install -D "$binary" "$work/$name/bin/tiffin"
tar -C "$work" --sort=name --owner=0 --group=0 --numeric-owner --mtime="@$SOURCE_DATE_EPOCH" -czf "$out/$name.tar.gz" "$name"

root=$work/debian/tiffin
copy_manual "$root/usr/share/doc/tiffin"
install -D "$binary" "$root/usr/bin/tiffin"
install -D -m 644 -t "$root/usr/lib/systemd/system" configs/systemd/*.service
install -D -m 644 configs/systemd/sysusers.conf "$root/usr/lib/sysusers.d/tiffin.conf"
install -D -m 644 configs/systemd/tmpfiles.conf "$root/usr/lib/tmpfiles.d/tiffin.conf"
install -D -m 644 configs/debian/lintian-overrides "$root/usr/share/lintian/overrides/tiffin"
install -m 644 configs/debian/copyright "$root/usr/share/doc/tiffin"
install -D -t "$root/DEBIAN" configs/debian/{postinst,prerm,postrm}
sed "/^Source:/a Maintainer: $MAINTAINER" configs/debian/control >"$work/debian/control"

cd "$work"
# A tilde sorts a pre-release before its release, as a hyphen does for Go.
cat >debian/changelog <<END
tiffin (${version//-/\~}) unstable; urgency=medium

  * Build of $release.

 -- $MAINTAINER  $(date -uR -d "@$SOURCE_DATE_EPOCH")
END
gzip -9n <debian/changelog >"$root/usr/share/doc/tiffin/changelog.gz"
(cd "$root" && find usr -type f -print0 | LC_ALL=C sort -z | xargs -0 md5sum >DEBIAN/md5sums)
dpkg-shlibdeps "$root/usr/bin/tiffin"
dpkg-gencontrol -P"$root"
dpkg-deb --root-owner-group --build "$root" "$out"

cd "$out"
sha256sum -- *.tar.gz *.deb | tee SHA256SUMS
