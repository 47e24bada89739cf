package changes

import (
	"cmp"
	"maps"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/ingest/leantext"
	"github.com/mathclaim/mcl/cmd/internal/work/snapshots"
	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/object"
)

// explain notes how a claim's statements read before and after, and returns the definitions that changed them.
func (c *Changes) explain(was, now state) (causes []string) {
	for id, after := range now.statements {
		before := was.statements[id]
		// A claim that is bound anew has a new formalization.
		if before == nil && len(was.statements) == 1 && len(now.statements) == 1 {
			before = slices.Collect(maps.Values(was.statements))[0]
		}
		if before == nil || !before.Elaborated() || !after.Elaborated() || before.StatementHash == after.StatementHash {
			continue
		}
		oldText, newText := leantext.Printed(before.Rendering), leantext.Printed(after.Rendering)
		oldList, _ := object.LoadFile(was.from, before.Definitions) // Without these, no cause is named.
		newList, _ := object.LoadFile(now.from, after.Definitions)
		for _, cause := range lean.ChangedDefinitions(oldList, newList) {
			if cause != after.Theorem {
				causes = append(causes, cause)
				c.restate(snapshots.Restated{Name: cause, Before: oldText[cause], After: newText[cause], Affects: []string{after.Theorem}})
			}
		}
		if oldText[before.Theorem] != newText[after.Theorem] {
			c.restate(snapshots.Restated{Name: after.Theorem, Before: oldText[before.Theorem], After: newText[after.Theorem]})
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(causes)))
}

// restate lists each change once. The first text is kept, since a claim's is as Lean printed it.
func (c *Changes) restate(one snapshots.Restated) {
	at := slices.IndexFunc(c.Restated, func(r snapshots.Restated) bool {
		// Two statement files may each have their own declaration of one name.
		return r.Name == one.Name && (one.Place != "" && r.Place == "" || r.Before == one.Before && r.After == one.After)
	})
	if at < 0 {
		at, c.Restated = len(c.Restated), append(c.Restated, one)
	}
	known := &c.Restated[at]
	if known.Before == known.After {
		known.Before, known.After = one.Before, one.After
	}
	known.Place, known.Affects = cmp.Or(one.Place, known.Place), slices.Compact(slices.Sorted(slices.Values(slices.Concat(known.Affects, one.Affects))))
}
