package session

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/tenterhook/tenterhook/hook"
	"github.com/tenterhook/tenterhook/internal/engine/internal/dialect"
)

// Notice is something to tell the user once in a session.
type Notice struct {
	// About tells apart notices that have the same Text, such as by a definition hash.
	About string `json:"about,omitempty"`
	Text  string `json:"text"`
	// Kind, when set, makes one notice of all that have the same Kind and Decision, whatever their Text.
	Kind string `json:"kind,omitempty"`
	// Decision is the audit entry of the approval, in Plugin, that the notice asks the user to change.
	Plugin   string `json:"plugin,omitempty"`
	Decision int64  `json:"decision,omitempty"`
}

func (n Notice) key() string {
	text := n.About + n.Text
	if n.Kind != "" {
		text = fmt.Sprint(n.Decision, " ", n.Kind)
	}
	return fmt.Sprintf("%x", xxhash.Sum64String(text))
}

// canWait reports whether a later event can tell if the notice still applies.
func (n Notice) canWait() bool { return n.Decision != 0 }

// nextSession is the id under which notices wait for whichever session begins next.
const nextSession = "\x00next"

// maxPostponed is several kinds of refusal for each of many hooks.
const maxPostponed = 64

// Postpone keeps notices for the next event of the same session that can show them.
// If the event has no session or ends it, they are for the next session.
func (s *Store) Postpone(event *dialect.Event, notices []Notice) {
	if len(notices) == 0 {
		return
	}
	id := cmp.Or(event.Session, nextSession)
	stored := s.recall(id)
	notices = slices.DeleteFunc(slices.Clone(notices), stored.knows)
	if event.Spec.Event == hook.SessionEnd {
		id = nextSession
	}
	if len(notices) > 0 {
		_ = s.update(id, eventWait, func(latest *state) { latest.postpone(notices...) })
	}
}

// inherit takes the notices that wait for the next session.
func (s *Store) inherit() (notices []Notice) {
	if len(s.recall(nextSession).Postponed) > 0 {
		_ = s.update(nextSession, eventWait, func(latest *state) { notices, latest.Postponed = latest.Postponed, nil })
	}
	return notices
}

// knows reports whether a notice has been given, or waits to be.
func (s *state) knows(notice Notice) bool {
	key := notice.key()
	return slices.Contains(s.Noticed, key) || slices.ContainsFunc(s.Postponed, func(waiting Notice) bool { return waiting.key() == key })
}

func (s *state) postpone(notices ...Notice) {
	for _, notice := range notices {
		if !s.knows(notice) {
			s.Postponed = append(s.Postponed, notice)
		}
	}
	s.Postponed = s.Postponed[max(len(s.Postponed)-maxPostponed, 0):]
}

func (t Turn) isStale(notice Notice) bool { return t.StillApplies != nil && !t.StillApplies(notice) }

func (s *settlement) giveNotices() {
	notices := s.Notices
	if s.showsMessages() && len(s.state.Postponed) > 0 {
		notices = slices.Concat(slices.DeleteFunc(slices.Clone(s.state.Postponed), s.isStale), notices)
		s.state.Postponed, s.changed = nil, true
	}
	// With no agent, whoever called reads the document itself.
	unheard := !s.showsMessages() && s.Agent != nil && s.Event.Session != ""
	for _, notice := range notices {
		switch {
		case s.state.knows(notice):
		case unheard && notice.canWait():
			s.state.postpone(notice)
			s.changed = true
		default:
			s.state.Noticed, s.changed = append(s.state.Noticed, notice.key()), true
			s.tell(notice.Text)
		}
	}
}
