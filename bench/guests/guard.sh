#!/bin/sh
IFS= read -r event
case $event in *"rm -rf"*)
	echo '{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"no rm -rf"}}'
esac
