package verify

import (
	"strings"
)

func init() {
	rules = append(rules, Rule{"auto-bound", "Lean made variables of a statement's unknown names", false, func(a *audited) error {
		for _, statement := range a.Statements {
			if names := statement.Body.AutoBound; len(names) > 0 && statement.Fidelity != Verified {
				a.report("declare them, or correct the typo", "%s never declares %s", statement.Name, strings.Join(names, ", "))
			}
		}
		return nil
	}})
}
