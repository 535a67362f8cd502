package connect

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tenterhook/tenterhook/internal/engine"
	"github.com/tenterhook/tenterhook/internal/fixture"
)

func kindsOf(adoption Adoption) string {
	var kinds []string
	for _, difference := range adoption.Differences {
		if difference.Kind != OtherHost { // The machine that runs the tests may have an editor.
			kinds = append(kinds, difference.Kind)
		}
	}
	return strings.Join(slices.Compact(kinds), " ")
}

func TestAdoptListsJustTheDifferencesThatApply(t *testing.T) {
	t.Parallel()
	for group, kinds := range map[string]string{
		`Stop||echo done`:                      "",
		`Stop||sh ~/notify.sh`:                 "edits",
		`Stop||sh "$(cat ~/which)"`:            "variables uncovered-code",
		`Stop||chime --twice`:                  "variables",
		`Stop||echo $PPID`:                     "parent",
		`Stop||echo appid`:                     "",
		`Stop||cat ~/.claude/settings.json`:    "reads-settings",
		`SessionEnd||echo done`:                "timeout",
		`PreToolUse|Write|exit 2`:              "rewrites",
		`PreToolUse|Bash|exit 2`:               "rewrites skill-commands",
		`PreToolUse|Write|sh ~/defers-call.sh`: "edits rewrites answers",
	} {
		r := newRig(t, fixture.Files{
			claudeSettings: settingsWith(group),
			"notify.sh":    "# Goes in .claude/settings.json\necho done\n", "defers-call.sh": `echo '{"permissionDecision": "defer"}'`,
		})
		plan := r.plan(engine.Claude)
		want(t, "the differences in a dry run of "+group, kindsOf(plan), kinds)
		want(t, "files in the Tenterhook folder after a dry run", count(r.engine.Home()+"/adopted")+count(r.engine.Home()+"/packages"), 0)
		if done := r.adoptAll(engine.Claude); !slices.Equal(done.Differences, plan.Differences) {
			t.Errorf("adopting %s gave the differences %v; want those of the dry run, %v", group, done.Differences, plan.Differences)
		}
	}
}

func TestAdoptSaysThatAPluginIsConfinedAndWhichVariablesItLoses(t *testing.T) {
	t.Parallel()
	r := claudeWith(t, fixture.Files{
		".claude-plugin/plugin.json": `{"name": "tally"}`, "hooks/hooks.json": settingsWith(`Stop||echo "$SLACK_TOKEN" "$TALLY_UNIT"`),
	})
	plan := r.plan(engine.Claude)
	want(t, "the differences", kindsOf(plan), "confinement variables copy")
	wantIn(t, plan.Differences[0].Text, "will run confined")
	wantIn(t, plan.Differences[2].Text, "will not get SLACK_TOKEN,")
}

func TestALoneSequentialHookIsAdopted(t *testing.T) {
	t.Parallel()
	const lone, other = `{"sequential": true, "hooks": [{"type": "command", "command": "echo a"}]}`,
		`{"hooks": [{"type": "command", "command": "echo b"}]}`
	for groups, kinds := range map[string]string{lone: "", lone + "," + other: "order merging order merging"} {
		plan := newRig(t, fixture.Files{".gemini/settings.json": `{"hooks": {"AfterAgent": [` + groups + `]}}`}).plan(engine.Gemini)
		want(t, "groups left of "+groups, len(plan.Left), 0)
		want(t, "the differences of "+groups, kindsOf(plan), kinds)
	}
}

func TestADifferenceThatCopiesShareIsSaidOnce(t *testing.T) {
	t.Parallel()
	r := newRig(t, fixture.Files{
		claudeSettings: settingsWith(`PreToolUse|Write|exit 2`, `PreToolUse|Edit|echo $PPID`, `Stop||echo done`),
	})
	var said []string
	for _, shared := range Gather(r.plan(engine.Claude).Differences) {
		if !strings.Contains(shared.Text, "can run the hooks in") { // The machine may have an editor.
			said = append(said, fmt.Sprint(len(shared.Names), " ", strings.Join(strings.Fields(shared.Text)[:3], " ")))
		}
	}
	want(t, "the differences, each after its number of copies", strings.Join(said, "; "),
		"1 its parent process; 2 if another hook; 2 when several hooks")
}
