package admission

import "mvdan.cc/sh/v3/syntax"

// remedyWithinPolicy gives the command that narrows a hook's terms to meet the rule that it has broken, or "".
func remedyWithinPolicy(c *Copy, facts Facts, broken string) string {
	breach := facts.Policy.Judge(c.Capability, c.Reach)
	switch {
	case breach.Text != broken:
		return "" // Its whole package is forbidden.
	case c.Version != c.Record.Current:
		return "tenter review " + c.Record.ID // Approving would accept the waiting update unseen.
	case breach.Confine:
		return "tenter approve " + c.Name() + " --confine"
	case breach.Revoke == "":
		return ""
	}
	permission, err := syntax.Quote(string(breach.Revoke), syntax.LangBash)
	if err != nil {
		permission = "PERMISSION"
	}
	return "tenter approve " + c.Name() + " --revoke " + permission
}
