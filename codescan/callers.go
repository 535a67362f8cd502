package codescan

import (
	"slices"
	"strings"
)

// examine applies the call's rule. Where the call is in a function that is given what matters, such
// as a helper that runs a command, it does so for each call of that function.
func (c ruledCall) examine() {
	const mostCallers = 2000
	search := &callerSearch{ruledCall: c, budget: mostCallers}
	search.from(c.at(), lead{at: c.at()})
}

// callerSearch goes outward from a ruled call, through the functions that hand it its subject.
type callerSearch struct {
	ruledCall
	budget int
}

// lead is the place that a finding would point at: the call that last added to what is known of the subject.
type lead struct {
	at    Position
	known int
	// settled is whether that already says what is done, so that further calls only add detail.
	settled bool
}

// from examines the call within the present frames, of which the latest is at caller.
func (c *callerSearch) from(caller Position, sofar lead) {
	const deepest = 4
	m := c.in
	m.lacks = nil
	subject := c.subject()
	lacks := m.lacks
	if known := subject.knownBytes(); !sofar.settled && known > sofar.known {
		sofar = lead{at: caller, known: known, settled: c.isSettled(subject)}
	}
	callers := m.callers[lacks]
	isFollowed := slices.ContainsFunc(m.frames, func(f *frame) bool { return f.function == lacks })
	if len(callers) == 0 || len(m.frames) >= deepest || isFollowed {
		c.apply(subject, sofar.at)
		return
	}
	for _, outer := range callers {
		c.budget--
		if c.budget < 0 || !m.spend(1) {
			m.stopShort()
			return
		}
		m.frames = append(m.frames, &frame{call: outer, function: lacks})
		c.from(outer.at(), sofar)
		m.frames = m.frames[:len(m.frames)-1]
	}
}

func (c ruledCall) isSettled(s subject) bool {
	switch {
	case s.line != nil:
		words := strings.Fields(s.line.best())
		return len(words) > 2 && isKnown(words[0]+words[1]+words[2])
	case len(s.words[0]) == 0:
		return false
	case c.rule.does <= startsNode:
		const wordsToTheVerb = 4 // As in python -m pip install.
		words := bestOfEach(s.words[0])
		words[0] = programName(words[0])
		return isKnown(strings.Join(words[:min(len(words), wordsToTheVerb)], ""))
	case c.rule.does == connects:
		return hostOf(s.words[0][0].best()) != ""
	}
	return slices.ContainsFunc(s.words[0], func(path value) bool { return mayBeNotable(path.best()) })
}

func (s subject) knownBytes() (count int) {
	for _, v := range append(slices.Concat(s.words...), s.line) {
		if text := v.best(); !isBlank(text) {
			count += len(text) - strings.Count(text, Unknown)
		}
	}
	return count
}
