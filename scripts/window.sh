# Helpers that drive the real window on a private X server. Source it from the
# repository's root, with $scratch naming a folder that may be filled and deleted.
# BIN names the folder of the programs, if it is not bin/.

bin=$(cd "${BIN:-bin}" && pwd)
export TENTER_HOME="$scratch/state" HOME="$scratch/home" XDG_CONFIG_HOME="$scratch/config" XDG_CACHE_HOME="$scratch/cache"
export LANG=en_US.UTF-8 LIBGL_ALWAYS_SOFTWARE=1 FYNE_SCALE=1 TENTER_NO_SERVER=1
# No tray icon or notice reaches the desktop of whoever runs this.
export DBUS_SESSION_BUS_ADDRESS=disabled:
# Nor does any real agent's folder come into it.
unset CLAUDE_CONFIG_DIR CLAUDE_CODE_PLUGIN_CACHE_DIR CODEX_HOME GEMINI_CLI_HOME XDG_DATA_HOME
mkdir -p "$HOME"
app=

# Both programs start in the scratch home, where they find no project's settings.
tenter() { (cd "$HOME" && exec "$bin/tenter" "$@"); }

fail() {
	echo "FAIL: $*" >&2
	exit 1
}

# open_window THEME WIDTHxHEIGHT
open_window() {
	(cd "$HOME" && FYNE_THEME=$1 exec "$bin/tenterhook" --size "$2" --managed-root "$scratch/system") 2>>"$scratch/app.log" &
	app=$!
	window=$(timeout 60 xdotool search --sync --onlyvisible --name '^Tenterhook$') || fail "no window appeared: $(cat "$scratch/app.log")"
	xdotool windowmove "$window" 0 0
	sleep 1
	xdotool windowfocus "$window"
	settle
}

close_window() {
	if [ -n "$app" ]; then
		kill "$app" 2>/dev/null || true
		wait "$app" 2>/dev/null || true
	fi
	app=
}

# settle waits until two pictures in a row are the same, or for ten tries. They
# are further apart than the time for which a new page takes no decision.
settle() {
	before=
	for _ in 1 2 3 4 5 6 7 8 9 10; do
		sleep 0.6
		now=$(picture | cksum)
		[ "$now" != "$before" ] || return 0
		before=$now
	done
}

picture() { xwd -id "$window" -silent | xwdtopnm -quiet | pnmdepth -quiet 255; }

click() {
	xdotool mousemove --window "$window" "$1" "$2" sleep 0.2 click 1
	settle
}

press() {
	xdotool key --delay 80 "$@"
	settle
}

# Installed packages are read-only.
clean_up() {
	close_window
	chmod -R u+w "$scratch"
	rm -rf "$scratch"
}
