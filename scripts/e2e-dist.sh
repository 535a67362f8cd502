#!/usr/bin/env bash
# Installs Tenterhook from the archive, from the .deb and with "go install", and
# has a scratch account use, upgrade and remove each. It leaves a picture of each
# first window in dist/e2e.
set -euo pipefail

fail() {
	echo "FAIL: $*" >&2
	exit 1
}
as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi; }

! dpkg -s tenterhook >/dev/null 2>&1 || fail "the tenterhook package is installed here, and this test would remove it"
version=$(bin/tenter --version | awk '{print $NF}')
release=tenterhook_${version}_linux_$(go env GOARCH)
deb=$PWD/dist/tenterhook_${version}_$(go env GOARCH).deb
account=tenter-e2e-$$
scratch=$(mktemp -d /tmp/tenter-e2e.XXXXXX)
chmod 755 "$scratch"
umask 022

clean_up() {
	for pid in $(pgrep -u "$account"); do as_root kill -9 "$pid" || true; done
	! dpkg -s tenterhook >/dev/null 2>&1 || as_root dpkg --purge tenterhook
	as_root userdel --force "$account"
	as_root rm -rf "$scratch"
}
as_root useradd --no-create-home --home-dir "$scratch/home" "$account"
trap clean_up EXIT
cp scripts/e2e-installed.sh scripts/window.sh "dist/$release.tar.gz" "$scratch"
mkdir -p dist/e2e

# begin WAY gives the account an empty home, with a space and an accent in its name.
begin() {
	echo "== $1"
	way=$1 home="$scratch/Zoë $1"
	as_root install -d -o "$account" -m 755 "$home"
}
as_user() { as_root runuser -u "$account" -- env -i -C "$home" HOME="$home" PATH=/usr/bin:/bin LANG=C.UTF-8 BIN="$bin" "$@"; }
check() { as_user bash "$scratch/e2e-installed.sh" "$@"; }

# journey GUARD runs every check, with the upgrade and remove of the current way.
journey() {
	check use "$1"
	as_user xvfb-run -a -s '-screen 0 1280x800x24' bash "$scratch/e2e-installed.sh" window
	cp "$home/window.png" "dist/e2e/$way.png"
	check traffic &
	"upgrade_$way"
	as_user touch upgraded
	wait $!
	check replaced
	"remove_$way"
	check removed
}

# A line at its end makes tenter another build: a mere copy would keep its server.
upgrade_archive() {
	echo newer | as_user tee -a "$release/bin/tenter" >/dev/null
	as_user "$release/install.sh"
}
remove_archive() {
	as_user "$release/install.sh" --remove
	left=$(as_user find .local -type f ! -path '.local/share/tenterhook/*')
	[ -z "$left" ] || fail "removal left $left"
}

upgrade_deb() {
	dpkg-deb --raw-extract "$deb" "$scratch/newer"
	sed -i '/^Version:/s/$/+1/' "$scratch/newer/DEBIAN/control"
	echo newer >>"$scratch/newer/usr/bin/tenter"
	dpkg-deb --root-owner-group -Znone --build "$scratch/newer" >/dev/null
	as_root dpkg -i "$scratch/newer.deb" >/dev/null
}
remove_deb() { as_root dpkg --purge tenterhook >/dev/null; }

# Whoever runs this compiles, since the account has neither modules nor a build cache.
go_install() { GOBIN=$bin go -C "$scratch/clone" install "$@"; }
upgrade_go() {
	sed -i '/^const Version/s/"$/-next"/' "$scratch/clone/internal/home/home.go"
	go_install ./cmd/...
	[[ $(as_user "$bin/tenter" --version) == *-next ]] || fail "tenter was not upgraded"
}
remove_go() { rm "$bin"/*; }

begin archive
bin=$home/.local/bin
as_user tar -xzf "$scratch/$release.tar.gz"
as_user "$release/install.sh"
check extras
journey "$home/.local/share/tenterhook-samples/guard"

begin deb
bin=/usr/bin
as_root dpkg -i "$deb" >/dev/null
check extras
journey /usr/share/tenterhook-samples/guard

begin go
bin=$scratch/go/bin
git clone -q . "$scratch/clone"
go_install . ./cmd/...
"$bin/tenter" build "$scratch/clone/samples/guard"
journey "$scratch/clone/samples/guard"

cmp -s dist/e2e/archive.png dist/e2e/deb.png || fail "the archive's first window differs from the package's; see dist/e2e"
! cmp -s dist/e2e/deb.png dist/e2e/go.png || fail "the first window is the same with samples and without; see dist/e2e"
echo PASS
