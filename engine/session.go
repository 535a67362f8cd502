package engine

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/tenterhook/tenterhook/hook"
	"github.com/tenterhook/tenterhook/manifest"
	"github.com/tenterhook/tenterhook/trustdb"
)

const (
	// touchEvery is how stale a session's last event may be in the ledger. It
	// keeps nearly every event from writing.
	touchEvery = time.Hour
	// maxStopBlocks ends a loop of blocked stops that the agent would not end.
	maxStopBlocks = 8
	// maxFeedback and maxFeedbackText bound what waits for a session's next event.
	maxFeedback     = 32
	maxFeedbackText = 10_000
	// feedbackTries outlasts a busy ledger, since nobody waits for a background hook.
	feedbackTries = 20
)

// notice is something to tell the user once in a session.
type notice struct{ key, text string }

func (d *delivery) addNotice(about, text string) {
	d.notices = append(d.notices, notice{key: fmt.Sprintf("%x", xxhash.Sum64String(about+text)), text: text})
}

// joinSession finds the event's session, and records it if it is new.
func (d *delivery) joinSession(index *index) (err error) {
	if d.event.Session == "" {
		d.session = trustdb.Session{Began: math.MaxInt64}
		return nil
	}
	if d.session, err = index.session(d.event.Session); err == nil && time.Since(d.session.SeenAt) > touchEvery {
		d.touchSession(func(*trustdb.SessionState) {})
	}
	return err
}

// touchSession changes the session's state, if the ledger takes it in time. An
// event is answered either way: at worst a notice is given twice.
func (d *delivery) touchSession(change func(*trustdb.SessionState)) bool {
	return d.event.Session != "" && d.engine.ledger.TouchSession(d.event.Session, change) == nil
}

// settleSession adds to the document what the session has not yet been told,
// and leaves the session's state for its next event.
func (d *delivery) settleSession(document *hook.Document) {
	settled := d.settle(d.session.SessionState, *document)
	if settled.changed {
		// Another event of the session may have come first, so do it again in turn.
		d.touchSession(func(state *trustdb.SessionState) {
			settled = d.settle(*state, *document)
			*state = settled.state
		})
	}
	*document = settled.document
	for _, feedback := range settled.due {
		if d.stillApproved(feedback) {
			document.Decision.AdditionalContexts = append(document.Decision.AdditionalContexts, feedback.Text)
		}
	}
}

type settlement struct {
	state    trustdb.SessionState
	changed  bool
	document hook.Document
	due      []trustdb.Feedback
}

// settle works on copies, since state may be shared with other events.
func (d *delivery) settle(state trustdb.SessionState, document hook.Document) settlement {
	s := settlement{state: state, document: document}
	for _, notice := range d.notices {
		if !slices.Contains(s.state.Noticed, notice.key) {
			s.state.Noticed, s.changed = append(slices.Clip(s.state.Noticed), notice.key), true
			s.document.Notices = append(slices.Clip(s.document.Notices), notice.text)
		}
	}
	if len(state.Feedback) > 0 && d.event.CarriesContext() && d.event.Subagent == "" && !document.Decision.ShouldBlock {
		s.due, s.state.Feedback, s.changed = state.Feedback, nil, true
	}
	if d.request.Agent != "" {
		d.countStops(&s)
	}
	return s
}

func (d *delivery) countStops(s *settlement) {
	who, decision := d.event.Subagent, &s.document.Decision
	was, now := s.state.StopBlocks[who], 0
	switch event := d.event.Spec.Event; {
	case event == hook.UserPromptSubmit && d.request.Agent != Gemini: // Gemini CLI sends one for each retry.
	case event != hook.Stop && event != hook.SubagentStop:
		return
	case decision.ShouldBlock && was >= maxStopBlocks:
		decision.ShouldBlock, decision.BlockReason = false, ""
		s.document.Notices = append(slices.Clip(s.document.Notices), fmt.Sprintf("hooks kept the agent going %d times in a row, so this time it stops", maxStopBlocks))
	case decision.ShouldBlock:
		now = was + 1
	}
	if now == was {
		return
	}
	counts := map[string]int{}
	maps.Copy(counts, s.state.StopBlocks)
	counts[who] = now
	if now == 0 {
		delete(counts, who)
	}
	s.state.StopBlocks, s.changed = counts, true
}

// leaveFeedback keeps a background hook's message for the session's next event.
func (d *delivery) leaveFeedback(t *task, text string) {
	if text == "" || d.event.Session == "" {
		return
	}
	if runes := []rune(text); len(runes) > maxFeedbackText {
		text = string(runes[:maxFeedbackText]) + "…"
	}
	leave := func(state *trustdb.SessionState) {
		state.Feedback = append(state.Feedback, trustdb.Feedback{Plugin: t.Plugin, Hook: t.ID, Hash: t.Hash, Text: text})
		state.Feedback = state.Feedback[max(len(state.Feedback)-maxFeedback, 0):]
	}
	for range feedbackTries {
		if d.touchSession(leave) {
			return
		}
	}
}

// stillApproved keeps a hook that was rejected meanwhile from having the last word.
func (d *delivery) stillApproved(feedback trustdb.Feedback) bool {
	record, _, err := d.engine.record(feedback.Plugin)
	return err == nil && record.Enabled && trustdb.StatusOf(record.Latest(manifest.KindHook, feedback.Hook), feedback.Hash) == trustdb.TrustedEnabled
}
