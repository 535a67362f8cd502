package connect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tenterhook/tenterhook/engine"
)

// Adoption is what adopting did, or in a dry run would do.
type Adoption struct {
	Agent  engine.Agent `json:"agent"`
	DryRun bool         `json:"dry_run"`
	// Adopted are under review now. In a dry run they have no Replacement yet.
	Adopted []Own `json:"adopted"`
	// Left still run outside Tenterhook, each for its Obstacle.
	Left []Own `json:"left"`
	// Steps are what the user must do before the originals are switched off.
	Steps []string `json:"steps"`
	Notes []string `json:"notes"`
}

// Adopt installs copies of the plugins and hooks that an agent loads by itself,
// and adds its marketplaces. It approves nothing and switches nothing off:
// [Sync] does that once a copy is decided on and the agent has sent an event.
func (a *Agents) Adopt(ctx context.Context, agent engine.Agent, dryRun bool, progress engine.Progress) (Adoption, error) {
	result := Adoption{Agent: agent, DryRun: dryRun, Adopted: []Own{}, Left: []Own{}, Steps: []string{}}
	at, err := a.locate(agent)
	if err != nil {
		return result, err
	}
	s, err := openSite(a.engine, at)
	if err != nil {
		return result, err
	}
	items, faults := s.inventory(a.machine.project(s.host))
	if len(faults) > 0 {
		return result, faults[0]
	}
	for _, item := range items {
		if item.Obstacle == "" && !dryRun {
			if err := a.adopt(ctx, s, &item, progress); ctx.Err() != nil {
				return result, ctx.Err()
			} else if err != nil {
				item.Obstacle = err.Error()
			}
		}
		if item.Obstacle != "" {
			result.Left = append(result.Left, item.Own)
			continue
		}
		if result.Adopted = append(result.Adopted, item.Own); item.Project != "" {
			s.note("switching an original off edits %s; commit that only if everyone on the project uses Tenterhook", item.File)
		}
	}
	result.Notes = append([]string{}, s.notes...)
	if dryRun {
		return result, nil
	}
	if err := syncAll(a.engine); err != nil {
		result.Notes = append(result.Notes, err.Error())
	}
	for _, problem := range a.state(agent).Problems {
		if len(result.Adopted) > 0 && slices.Contains([]string{NotConnected, Unapproved, NoEvent, Undecided}, problem.Code) {
			result.Steps = append(result.Steps, problem.Fix)
		}
	}
	return result, nil
}

func (a *Agents) adopt(ctx context.Context, s *site, item *owned, progress engine.Progress) (err error) {
	options := engine.InstallOptions{OnlyAgent: string(s.agent), OnlyProject: item.Project, Progress: progress}
	var candidate *engine.Candidate
	switch item.Kind {
	case KindMarketplace:
		return a.adoptMarketplace(ctx, item, progress)
	case KindPlugin:
		candidate, err = a.preparePlugin(ctx, s, item, options)
	default:
		candidate, err = a.prepareHooks(ctx, s, item, options)
	}
	if err != nil {
		return err
	}
	defer candidate.Discard()
	if why := s.lostFrom(candidate.Definition, item.Project); why != "" {
		return errors.New(why)
	}
	if candidate.Installed != nil && item.Kind == KindPlugin {
		err = standsInFor(candidate, item, s.agent)
	} else {
		err = a.install(candidate, item)
	}
	if err != nil {
		return err
	}
	item.Replacement, item.original.Plugin = candidate.ID, candidate.ID
	return a.remember(s.place, item.original)
}

func (a *Agents) install(candidate *engine.Candidate, item *owned) error {
	plugin, err := candidate.Install()
	if err != nil {
		return err
	}
	for _, setting := range plugin.Settings {
		if value := item.options.Map()[setting.ID]; value.Exists() && !value.IsArray() {
			// One that is refused stays unset, and doctor asks for it if it is required.
			_, _ = a.engine.Configure(plugin.ID, setting.Kind, setting.ID, value.String())
		}
	}
	return nil
}

// standsInFor checks that a plugin which is installed already is the same one,
// and gets the same events. A name alone must not switch a guard off.
func standsInFor(candidate *engine.Candidate, item *owned, agent engine.Agent) error {
	have := candidate.Installed
	sameMarket := item.market != "" && have.Marketplace == strings.ToLower(item.market)
	switch {
	case item.Replacement != have.ID && have.Digest != candidate.Digest && !sameMarket:
		return fmt.Errorf("another plugin named %s is installed, from %s; remove one of the two", have.ID, have.Source)
	case cmp.Or(have.OnlyAgent, string(agent)) != string(agent), have.OnlyProject != "" && have.OnlyProject != item.Project:
		return fmt.Errorf(`%s was adopted for another agent or project; install it for all with "tenter install --scope user", and adopt again`, have.ID)
	}
	return nil
}

// remember records an original as running, so that the next sync weighs it afresh.
func (a *Agents) remember(at place, o original) error {
	return locked(a.engine, func() error {
		s, err := openSite(a.engine, at)
		if err != nil {
			return err
		}
		if s.record.Home != "" && s.record.Home != a.engine.Home() {
			return fmt.Errorf(`%s answers to the Tenterhook folder %s; run "tenter connect %s" first`, s.title, s.record.Home, s.agent)
		}
		s.record.Home, s.record.CLI = a.engine.Home(), cmp.Or(s.record.CLI, a.machine.CLI)
		s.record.Originals = append(slices.DeleteFunc(s.record.Originals, o.same), o)
		return s.commit(true)
	})
}

func (a *Agents) adoptMarketplace(ctx context.Context, item *owned, progress engine.Progress) error {
	item.Replacement = strings.ToLower(item.Name)
	markets, err := a.engine.Marketplaces()
	if err == nil && !slices.ContainsFunc(markets, func(m engine.Marketplace) bool { return m.Name == item.Replacement }) {
		_, err = a.engine.AddMarketplace(ctx, item.Replacement, item.source, progress)
	}
	if err != nil {
		item.Replacement = ""
	}
	return err
}

// preparePlugin freezes what the agent runs now. If its marketplace has just the
// same, that becomes the source, so that updates keep coming.
func (a *Agents) preparePlugin(ctx context.Context, s *site, item *owned, options engine.InstallOptions) (*engine.Candidate, error) {
	options.Format, options.Replace = item.definition.Format, true
	cached, err := a.engine.Prepare(ctx, item.source, options)
	if err != nil {
		return nil, err
	}
	if options.Expect = cached.Digest; item.market != "" {
		name, _, _ := strings.Cut(item.Name, "@")
		if listed, err := a.engine.Prepare(ctx, name+"@"+strings.ToLower(item.market), options); err == nil {
			cached.Discard()
			return listed, nil
		}
	}
	if item.needsMarket || cached.ID != item.definition.ID {
		cached.Discard()
		return nil, fmt.Errorf("part of it is declared in its marketplace, which has another version; update it in %s, and adopt again", s.title)
	}
	return cached, nil
}

// prepareHooks packages one group. Each has a plugin of its own, so that
// adopting another never puts an approved one back under review.
func (a *Agents) prepareHooks(ctx context.Context, s *site, item *owned, options engine.InstallOptions) (*engine.Candidate, error) {
	o := item.original
	_, program, _ := strings.Cut(item.Name, " ")
	stem := slug(strings.TrimSuffix(program, filepath.Ext(program)))
	id := slug(fmt.Sprint(s.agent, " ", stem[:min(len(stem), 40)], " ", sum(o.File + o.Event + canonical(o.Group))[:6]))
	dir := s.sourceOf(id)
	f := freezer{site: s, userHome: a.machine.userHome(), project: item.Project, files: map[string]content{}}
	if err := f.write(dir, id, o); err != nil {
		return nil, err
	}
	options.Format = s.format
	return a.engine.Prepare(ctx, dir, options)
}

// sourceOf is the folder that a group's package is made in, and installed from.
func (s *site) sourceOf(id string) string { return filepath.Join(s.engine.Home(), "adopted", id) }

// dropSources deletes those of the copies that have been removed. Their command
// lines may hold tokens.
func (s *site) dropSources(plugins []*engine.Plugin) {
	for _, o := range s.stored.Originals {
		if id := o.Plugin; o.Group != "" && id != "" && id == slug(id) && pluginNamed(plugins, id) == nil {
			_ = os.RemoveAll(s.sourceOf(id))
		}
	}
}

// Duplicates warns of each agent that loads a plugin of the same name by itself.
func (a *Agents) Duplicates(p *engine.Plugin) []string {
	warnings := []string{}
	for _, agent := range Names() {
		at, err := a.locate(agent)
		if err != nil || cmp.Or(p.OnlyAgent, string(agent)) != string(agent) {
			continue
		}
		s, _ := openSite(a.engine, at) // A damaged record hides no plugin.
		for _, item := range ownPlugins[agent](s, a.machine.project(s.host)) {
			if name, _, _ := strings.Cut(item.Name, "@"); item.Kind == KindPlugin && strings.EqualFold(name, p.ID) {
				warnings = append(warnings, fmt.Sprintf(`%s also loads %s by itself, so it would run twice there; run "tenter adopt %s", or remove that one`, s.title, item.Name, agent))
			}
		}
	}
	return warnings
}
