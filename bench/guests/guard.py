import json
import sys

if "rm -rf" in json.load(sys.stdin)["tool_input"].get("command", ""):
    answer = {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": "no rm -rf"}
    print(json.dumps({"hookSpecificOutput": answer}))
