// A small guard: it walks the event's JSON and denies a command that has "rm -rf".
// With an argument it first hashes for a while, as a compute-bound module.
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char deny[] = "{\"hookSpecificOutput\":{\"hookEventName\":\"PreToolUse\","
	"\"permissionDecision\":\"deny\",\"permissionDecisionReason\":\"no rm -rf\"}}\n";

// Ends the string that starts at text, and returns what follows it.
static char *cut_string(char *text) {
	while (*text && *text != '"') text += *text == '\\' && text[1] ? 2 : 1;
	if (*text) *text++ = 0;
	return text;
}

int main(int argc, char **argv) {
	size_t size = 0, room = 4096;
	char *event = malloc(room + 1);
	for (ssize_t n; event && (n = read(0, event + size, room - size)) > 0;)
		if ((size += n) == room) event = realloc(event, (room *= 2) + 1);
	if (!event) return 1;
	event[size] = 0;

	volatile uint32_t sink = 0;
	for (int round = argc > 1 ? atoi(argv[1]) : 0; round > 0; round--) {
		uint32_t hash = sink;
		for (size_t i = 0; i < size; i++) hash = (hash ^ (uint8_t)event[i]) * 16777619u;
		sink = hash;
	}

	int refuse = 0;
	for (char *previous = "", *at = event; (at = strchr(at, '"'));) {
		char *string = at + 1;
		at = cut_string(string);
		refuse |= !strcmp(previous, "command") && strstr(string, "rm -rf");
		previous = string;
	}
	return refuse && write(1, deny, sizeof deny - 1) < 0;
}
