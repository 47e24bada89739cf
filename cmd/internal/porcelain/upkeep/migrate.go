package upkeep

import (
	"context"
	"fmt"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/workspace"
)

// migrations[i] turns a store of format i+1 into one of format i+2. There is
// one for each format before [workspace.Format].
var migrations []func(workspace.Root) error

func init() {
	porcelain.Register(porcelain.Action{
		Name: "migrate", Group: porcelain.Maintain, Needs: porcelain.Needs{Terminal: true}, Attributed: true,
		Summary: "Bring a store from an older mcl up to this one's format",
		Help:    "It works on a copy and checks it. The original is kept beside it as the backup. A store from a newer mcl is refused.",
		Example: "mcl migrate",
	}, func(ctx context.Context, s *porcelain.Session, _ struct{}) (migrated, error) {
		return migrate(ctx, s, migrations)
	})
}

type migrated struct {
	From   int    `json:"from"`
	To     int    `json:"to"`
	Backup string `json:"backup,omitempty"`
}

func (m migrated) Text(p *porcelain.Printer) {
	if m.From == m.To {
		p.Linef("the store has format %d, which is current", m.To)
		return
	}
	p.Linef("migrated the store from format %d to %d; the original is in %s", m.From, m.To, m.Backup)
}

func migrate(ctx context.Context, s *porcelain.Session, steps []func(workspace.Root) error) (out migrated, err error) {
	root, err := workspace.Find(s.Dir)
	if err != nil {
		return out, err
	}
	out.To = len(steps) + 1
	if out.From, err = root.Format(); err != nil || out.From == out.To {
		return out, err
	}
	_, out.Backup, err = replace(ctx, s, root, "backup", func(draft workspace.Root) error {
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
