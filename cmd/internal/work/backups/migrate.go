package backups

import (
	"context"
	"fmt"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/workspace"
)

// Migrations[i] turns a store of format i+1 into one of format i+2. There is
// one for each format before [workspace.Format].
var Migrations = []func(workspace.Root) error{
	func(workspace.Root) error { return nil }, // Format 2 reads all of format 1 as it is.
}

// Migrated gives a store's old and new format, and where the original is.
type Migrated struct {
	From   int    `json:"from"`
	To     int    `json:"to"`
	Backup string `json:"backup,omitempty"`
}

// Migrate takes a copy of the store through the steps that it lacks, and swaps it in.
func Migrate(ctx context.Context, s *work.Store, near work.Neighbours, steps []func(workspace.Root) error) (out Migrated, err error) {
	root, err := workspace.Find(s.Dir)
	if err != nil {
		return out, err
	}
	out.To = len(steps) + 1
	if out.From, err = root.Format(); err != nil || out.From == out.To {
		return out, err
	}
	_, out.Backup, err = replace(ctx, s, near, root, "backup", func(draft workspace.Root) error {
		if err := copyStore(root, root.Path("db"), draft); err != nil {
			return err
		}
		for _, step := range steps[out.From-1:] {
			if err := step(draft); err != nil {
				return err
			}
		}
		return workspace.WriteFile(draft.Path("format"), fmt.Appendln(nil, out.To), 0o644)
	})
	return out, err
}
