#!/bin/sh
# Opens the app. With no display, tells the same story in the terminal.
set -eu

if [ -n "${DISPLAY:-}" ] || [ "$(uname)" = Darwin ]; then
	make app
	exec bin/tenterhook
fi

TENTER_HOME=$(mktemp -d)
export TENTER_HOME
trap 'chmod -R u+w "$TENTER_HOME"; rm -rf "$TENTER_HOME"' EXIT

tell() { printf '\n# %s\n' "$*"; }
tenter() {
	printf '$ tenter %s\n' "$*"
	bin/tenter "$@" </dev/null
}
agent_runs() {
	printf '$ tenter dispatch --agent claude   # the agent is about to run: %s\n' "$1"
	printf '{"hook_event_name":"PreToolUse","session_id":"story","cwd":"/","tool_name":"Bash","tool_input":{"command":"%s"}}' "$1" |
		bin/tenter dispatch --agent claude
}

echo "There is no display, so here is Tenterhook in the terminal, in a scratch home."
tell "Install the sample guard. Nothing runs yet."
tenter install samples/guard
agent_runs 'rm -rf ~'
tell "See what it would do, and approve it."
tenter review
tenter approve guard
tell "Now a WebAssembly module judges each command."
agent_runs 'rm -rf ~'
agent_runs 'ls -l'
tell "Every run and every decision is on record."
tenter log
tenter audit --verify
