#ifndef SECRETS_FIND_H
#define SECRETS_FIND_H

#include <stddef.h>

// A finding is one credential. Its kind is NULL if there was none.
typedef struct {
	const char *kind, *at;
	size_t length;
} finding;

// find_secret returns the first credential that starts at or after from, within text.
finding find_secret(const char *text, const char *from);

#endif
