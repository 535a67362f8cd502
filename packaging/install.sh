#!/bin/sh
# Installs, upgrades or removes Tenterhook under a prefix, by default ~/.local.
set -eu

remove=
if [ "${1:-}" = --remove ]; then
	remove=yes
	shift
fi
case $#:${1:-} in
0: | 1:[!-]*) ;;
*)
	echo "usage: install.sh [--remove] [PREFIX]" >&2
	exit 2
	;;
esac
[ -n "$remove" ] || mkdir -p "${1:-$HOME/.local}"
prefix=$(CDPATH='' cd "${1:-$HOME/.local}" && pwd -P)
cd "$(dirname "$0")"
if [ ! -x bin/tenter ] || [ "$prefix" = "$(pwd -P)" ]; then
	echo "install.sh: run this from the unpacked archive, with another folder as the prefix" >&2
	exit 1
fi

# A file left by an older release would become part of its sample.
rm -rf "$prefix/share/tenterhook-samples"

if [ -n "$remove" ]; then
	find bin share -type f | while read -r file; do rm -f "$prefix/$file"; done
	rmdir "$prefix/share/doc/tenterhook" 2>/dev/null || true
	printf 'Removed Tenterhook from %s. Your plugins and decisions are kept.\n' "$prefix"
	exit
fi

# Each file is renamed into place: an agent may start the relay at any moment,
# and would go unguarded if it were missing.
find bin share -type f | while read -r file; do
	mkdir -p "$prefix/${file%/*}"
	cp -f "$file" "$prefix/$file.new"
	mv -f "$prefix/$file.new" "$prefix/$file"
done

# A desktop session's PATH may lack the prefix. The backslashes are the entry format's.
entry=share/applications/io.github.tenterhook.desktop
program=$(printf %s "$prefix/bin/tenterhook" | sed 's/\\/\\\\\\\\/g; s/["`$]/\\\\&/g; s/%/%%/g')
{
	grep -v '^Exec=' "$entry"
	printf 'Exec="%s"\n' "$program"
} >"$prefix/$entry"

printf 'Installed Tenterhook in %s.\n' "$prefix"
case :$PATH: in
*:"$prefix/bin":*) ;;
*) printf 'To run tenter by name, add %s/bin to your PATH.\n' "$prefix" ;;
esac
