package gui

import (
	"fmt"
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"github.com/tenterhook/tenterhook/gui/internal/kit"
	"github.com/tenterhook/tenterhook/internal/engine"
	"github.com/tenterhook/tenterhook/internal/review"
	"github.com/tenterhook/tenterhook/internal/safetext"
	"github.com/tenterhook/tenterhook/manifest"
	"github.com/tenterhook/tenterhook/reach"
	"github.com/tenterhook/tenterhook/trustdb"
)

// card is one capability on a review page. Its status may change, never its hash.
type card struct {
	engine.Capability
	page *reviewPage
	// terms go with the next approval. newTerms is whether the user has just set them.
	terms    trustdb.Terms
	newTerms bool
	// onApproval is its reach with the variables that its code reads.
	onApproval reach.Reach
	// describedOn are the terms that its words are about.
	describedOn string

	warnings        []string
	badge           *kit.Badge
	view, standing  *fyne.Container
	reject, approve *kit.Button
}

func (c *card) build(summary review.Summary) fyne.CanvasObject {
	c.view = kit.Settle(c.content(summary))
	return c.view
}

// offered is the capability on the terms that are on screen.
func (c *card) offered() engine.Capability {
	if c.terms.String() == c.Terms.String() {
		return c.Capability
	}
	return c.WithTerms(c.terms)
}

// follow takes on a later reading of the capability. The permissions of an approved one are the ledger's.
func (c *card) follow(now engine.Capability) {
	c.Capability = now
	if now.IsApproved() {
		c.terms.Confined, c.terms.Allow, c.terms.KeepRefusing = now.Terms.Confined, now.Terms.Allow, now.Terms.KeepRefusing
	}
}

// describeAgain brings the card's words up to date with its terms.
func (c *card) describeAgain() {
	p, offered, terms := c.page, c.offered(), c.terms.String()
	if c.view == nil || terms == c.describedOn {
		return
	}
	c.describedOn = terms
	background(p.w, func() review.Summary { return p.reviewer.Describe(offered) }, func(summary review.Summary) {
		if terms == c.describedOn {
			kit.Fill(c.view, c.content(summary))
			kit.Unsettle(c.view)
			p.w.redraw()
		}
	})
}

func (c *card) content(summary review.Summary) fyne.CanvasObject {
	p, headline := c.page, reachMark(c.offered())
	c.warnings, c.onApproval = summary.Warnings, summary.OnApproval
	c.badge = kit.NewBadge(statusMark(c.offered()))
	c.standing = kit.Row(0, kit.Spring(), c.badge.Container)
	c.reject = kit.NewButton("Reject", func() { p.decide(false, []*card{c}) })
	c.approve = kit.NewButton("Approve", func() {
		if p.w.recentShifts == 0 {
			p.approveThese([]*card{c})
		}
	})
	if c.Dropped {
		c.approve.Text = "Let it go"
	}
	c.update(false, false)
	kind := review.Kind(c.Kind)
	if c.Hook != nil {
		kind = safetext.Line(string(c.Hook.Event)) + " " + kind
	}
	heading := kit.TopRow(8, kit.Grow(kit.Column(0, kit.Heading(c.ID).Wrap(), kit.Small(kind+"  ·  hash "+review.ShortHash(c.Hash)).Clip())), kit.Wide(120, c.standing))
	if c.Invalid != "" || c.Inactive != "" {
		return kit.Card(heading, kit.Bullet(kit.Warning, kit.Danger, kit.Text("It never runs: "+safetext.Line(c.Invalid+c.Inactive))))
	}
	var grants []fyne.CanvasObject
	for _, grant := range summary.Grants {
		grants = append(grants, grantLine(grant))
	}
	trouble := review.Trouble(c.offered())
	ownButtons := p.candidate == nil && len(p.cards) > 1
	return kit.Card(heading,
		optional(c.Dropped, kit.Callout(kit.Caution, kit.Bullet(kit.Warning, kit.Caution,
			kit.Text(strings.TrimSuffix(sentence(trouble.Cause()), ".")+". If you approve the update, it stops running.")))),
		kit.Callout(headline.Tone, kit.Bullet(headline.Glyph, headline.Tone, kit.Text(summary.Touches).Strong().In(headline.Tone))),
		kit.Column(6, textFact("When", summary.When), textFact("Sees", summary.Sees), textFact("Does", summary.Decides),
			textFact("Gets", summary.Gets),
			optional(len(grants) > 0, fact("Asks for", kit.Column(5, grants...))), fact("Runs", kit.Mono(summary.Runs).Wrap())),
		bullets(kit.Warning, kit.Caution, summary.Warnings),
		optional(trouble.Blocks() && !c.Dropped, kit.Bullet(kit.Barred, kit.Danger, kit.Text(sentence(review.InWindow(trouble))))),
		optional(c.Status == trustdb.Modified && c.Rejected, kit.Bullet(kit.Cross, kit.Muted, kit.Text(c.rejectedNote()))),
		c.conditions(summary),
		kit.Row(8,
			optional(c.Hook != nil && p.candidate == nil, kit.NewButton("Try it", func() { p.w.tryHook(c.offered(), c.warnings) })),
			optional(!c.Dropped && (c.Hook != nil || len(summary.Withheld)+len(c.terms.Env) > 0),
				kit.NewButton("Your terms…", func() { c.askTerms(summary) })),
			kit.Spring(), optional(ownButtons, c.reject), optional(ownButtons, c.approve)))
}

// grantLine has the manifest's key beside the words, or beneath if they are long.
func grantLine(grant review.Grant) fyne.CanvasObject {
	words, key := kit.Text(grant.Words), kit.Mono(grant.Key).In(kit.Muted).Clip()
	if grant.Permission != "" {
		return kit.Text("May " + review.DescribePermission(grant.Permission).Phrase()).Wrap() // Its switch says the rest.
	}
	if len(grant.Words)+len(grant.Key) > 52 {
		return kit.Column(0, words.Wrap(), key)
	}
	return kit.Row(10, words, kit.Grow(key))
}

func (c *card) rejectedNote() string {
	if c.page.candidate != nil {
		return "You rejected its earlier version, so approving the update leaves it off."
	}
	return "You rejected its earlier version."
}

// takes reports whether such a decision would change anything.
func (c *card) takes(approve bool) bool {
	switch {
	case !approve:
		return review.CanReject(c.Capability)
	case c.Status == trustdb.TrustedEnabled && review.MissesVariables(c.Capability, c.onApproval):
		return true
	case !c.IsApproved():
		return review.CanApprove(c.offered(), c.terms)
	case c.newTerms:
		return review.CanApprove(c.Capability, c.terms)
	}
	return review.CanApprove(c.Capability, c.Terms)
}

// in returns the card's capability as it stands in a later reading of its plugin,
// unless that has another copy.
func (c *card) in(plugin *engine.Plugin) (engine.Capability, bool) {
	i := slices.IndexFunc(plugin.Capabilities, sameAs(c.Capability))
	if i < 0 && c.Dropped {
		// It has been decided on, and is gone for good.
		ended := c.Capability
		ended.Undecided, ended.Earlier, ended.NeedsReview = false, nil, false
		return ended, true
	}
	if i < 0 || plugin.Capabilities[i].Hash != c.Hash {
		return engine.Capability{}, false
	}
	return plugin.Capabilities[i], true
}

func (c *card) update(open, outdated bool) {
	if c.badge == nil {
		return // It has not been built yet.
	}
	mark := statusMark(c.offered())
	if outdated {
		mark = kit.Mark{Glyph: kit.Dash, Tone: kit.Muted, Word: "Out of date"}
	}
	if mark != c.badge.Mark() {
		c.badge.Set(mark)
		kit.Relayout(c.standing)
	}
	kit.EnableIf(c.approve, open && c.takes(true))
	kit.EnableIf(c.reject, open && c.takes(false))
}

// conditions are the lines that the user's terms can change.
func (c *card) conditions(summary review.Summary) fyne.CanvasObject {
	withheld := where(summary.Withheld, func(name string) bool { return !slices.Contains(c.terms.Env, name) })
	const most = 6
	names := strings.Join(withheld[:min(len(withheld), most)], ", ")
	if len(withheld) > most {
		names += fmt.Sprintf(" and %d more", len(withheld)-most)
	}
	terms := "Your terms: " + summary.Terms
	if c.newTerms {
		terms += ". They count from when you approve."
	} else if c.Status != trustdb.TrustedEnabled {
		terms += ". They carry over from your last approval."
	}
	return kit.Column(6,
		optional(len(withheld) > 0, kit.Bullet(kit.Key, kit.Muted, kit.Text("Variables that it will not get: "+safetext.Line(names)))),
		optional(summary.OnFailure != "", kit.Bullet(kit.Info, kit.Muted, kit.Text(summary.OnFailure))),
		optional(summary.Terms != "", kit.Bullet(kit.Pencil, kit.Accent, kit.Text(terms).In(kit.Accent))))
}

var failureChoices = []manifest.OnFailure{"", manifest.FailBlock, manifest.FailAsk, manifest.FailContinue}

func (c *card) askTerms(summary review.Summary) {
	onFailure := kit.NewChoice([]string{"As its author says", "Block", "Ask me", "Go on"}, slices.Index(failureChoices, c.terms.OnFailure), nil)
	others := kit.NewEntry("Other names, with spaces between")
	offered := slices.Concat(c.terms.Env, where(summary.Withheld, func(name string) bool { return !slices.Contains(c.terms.Env, name) }))
	offered = offered[:min(len(offered), 30)]
	others.SetText(strings.Join(where(c.terms.Env, func(name string) bool { return !slices.Contains(offered, name) }), " "))
	var checks []fyne.CanvasObject
	for _, name := range offered {
		checks = append(checks, kit.NewCheck(safetext.Line(name[:min(len(name), 50)]), slices.Contains(c.terms.Env, name)))
	}
	keep := kit.NewButton("Use these terms", func() {
		terms := c.terms
		terms.OnFailure, terms.Env = failureChoices[onFailure.Chosen], nil
		for i, check := range checks {
			if check.(*kit.Check).Checked {
				terms.Env = append(terms.Env, offered[i])
			}
		}
		terms.Env = append(terms.Env, strings.Fields(others.Text)...)
		terms.Withhold = where(c.terms.Withhold, func(name string) bool { return !slices.Contains(terms.Env, name) })
		c.terms, c.newTerms = terms, true
		c.page.w.redraw()
	}).Primary()
	submits(others, keep)
	c.page.w.ask("Your terms for "+c.ID, kit.Column(8,
		optional(c.Hook != nil, kit.Column(8, kit.Text("If it fails or runs out of time").Strong(), kit.Flow(6, onFailure.Tiles...), kit.Tall(4, nil))),
		kit.Text("Variables to pass to it").Strong(),
		kit.Text("It gets the value that your agent has. A variable may hold a credential.").In(kit.Muted).Wrap(),
		optional(len(checks) > 0, kit.Flow(2, checks...)), others), keep, nil)
}
