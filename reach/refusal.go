package reach

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tenterhook/tenterhook/job"
)

// Refusal is something that a hook was kept from doing.
type Refusal struct {
	job.Refusal
	// Permission is the one that would let a confined process do it. It is empty for a
	// module, and where no permission would.
	Permission Permission
}

// ToKeepRefusing is what settles the refusal, as "tenter approve --keep-refusing" takes it.
// That is its permission or, if no narrow one would allow it, ACCESS:TARGET or "unwatched".
func (r Refusal) ToKeepRefusing() Permission {
	switch {
	case r.Permission != "" && r.Permission != PermitAll:
		return r.Permission
	case r.Access == job.Unwatched:
		return Permission(job.Unwatched)
	}
	return Permission(string(r.Access) + ":" + r.Target)
}

// IsSettledBy reports whether the user has chosen to keep refusing it.
func (r Refusal) IsSettledBy(keepRefusing []Permission) bool {
	return slices.ContainsFunc(keepRefusing, func(kept Permission) bool {
		return kept == r.Permission || kept.Covers(r.ToKeepRefusing())
	})
}

// ParseKeepRefusing is ParsePermission for all that [Refusal.ToKeepRefusing] can give.
func ParseKeepRefusing(text string) (Permission, error) {
	permission, err := ParsePermission(text)
	if err == nil {
		return permission, nil
	}
	name, target, _ := strings.Cut(text, ":")
	switch access := job.Access(name); {
	case text == string(job.Unwatched):
	case target != "" && slices.Contains([]job.Access{job.Network, job.Socket, job.System, job.Answer}, access):
	case access != job.Read && access != job.Write:
		return "", fmt.Errorf("%w; a refusal that no permission covers is written as unwatched, system:CALL, socket:NAME or answer:FIELD",
			err)
	case !strings.HasPrefix(target, "/"): // A hook may have asked for a path that no permission can spell.
		return "", err
	}
	return Permission(text), nil
}
