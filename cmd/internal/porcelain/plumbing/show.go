package plumbing

import (
	"context"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/inspect"
	"github.com/mathclaim/mcl/object"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "show", Needs: porcelain.Reading, MCP: "query.get",
		Summary: "Show anything, with its Lean text and what is recorded about it",
		Help:    "A declaration of the current snapshot is shown by its full name, or as HEAD:NAME if a claim has that name too. COMMIT:NAME is from another snapshot.",
		Example: "mcl show odd-sum\nmcl show odd-sum/lean\nmcl show HEAD:My.theorem",
	}, func(ctx context.Context, s *porcelain.Session, in objectInput) (inspect.Shown, error) {
		return inspect.Show(ctx, s.Store, in.Ref)
	}, printShown)
	porcelain.Register(porcelain.Action{
		Name: "log", Needs: porcelain.Reading, Summary: "Show what was recorded, newest first",
		Help:    "With a name, it shows that entity's versions and then all that was recorded about it. For a declaration, or HEAD:NAME, it shows each snapshot that changed it.",
		Example: "mcl log\nmcl log odd-sum",
	}, func(ctx context.Context, s *porcelain.Session, in logInput) (inspect.History, error) {
		return inspect.Log(ctx, s.Store, in.Ref, in.Limit)
	}, printLog)
	porcelain.Register(porcelain.Action{
		Name: "rev-list", Needs: porcelain.Reading, Summary: "List a version and its ancestors",
		Example: "mcl rev-list odd-sum\nmcl rev-list --objects odd-sum",
	}, func(ctx context.Context, s *porcelain.Session, in revListInput) (inspect.CIDList, error) {
		return inspect.RevList(ctx, s.Store, in.Ref, in.Objects)
	}, printCIDs)
}

type logInput struct {
	Ref   string `json:"ref" arg:"[NAME]" help:"an entity"`
	Limit int    `json:"limit" short:"n" help:"how many to show (default 100)"`
}

type revListInput struct {
	objectInput
	Objects bool `json:"objects" help:"also list every block that they need"`
}

func printShown(p *porcelain.Printer, o inspect.Shown) {
	p.Linef("%s %s %s", o.Kind, p.Bold(o.Name), p.Dim(o.CID))
	for _, other := range o.Conflicts {
		p.Linef("%s with %s; see `mcl merge`", p.Bad("in conflict"), other)
	}
	if v := o.Version; v != nil {
		p.Linef("entity %s, by %s at %s", v.Entity, v.Actor, v.Time)
		if marks := inspect.Marks(v); len(marks) > 0 {
			p.Linef("%s", strings.Join(marks, ", "))
		}
	}
	if d := o.Declaration; d != nil {
		p.Linef("%s, at %s\n", d.Place, d.At)
		p.Block("  ", strings.TrimSpace(d.Doc+"\n\n"+d.Text))
	}
	if o.Withheld {
		p.Linef("its body is withheld")
	} else if o.Body != nil {
		p.Linef("")
		p.Block("  ", work.Outline(o.Body))
	}
	for _, file := range o.Files {
		p.Linef("\n%s:", p.Bold(file.Name))
		p.Block("  ", file.Text)
	}
	if len(o.About) > 0 {
		p.Linef("\n%s:", p.Bold("about it"))
		printLogged(p, o.About)
	}
}

func printLog(p *porcelain.Printer, o inspect.History) {
	printLogged(p, slices.Concat(o.Versions, o.About))
	var rows [][]any
	for _, change := range o.Changes {
		rows = append(rows, []any{change.Time.UTC().Format("2006-01-02 15:04"), change.At, change.What, p.Dim(change.CID.Short())})
	}
	if p.Table(rows); len(o.Versions)+len(rows) == 0 {
		p.Linef("nothing has been recorded yet")
	} else if o.More {
		p.Linef("… and more; -n shows as many as you like")
	}
}

func printLogged(p *porcelain.Printer, versions []inspect.Logged) {
	var rows [][]any
	for _, v := range versions {
		rows = append(rows, []any{p.Dim(v.CID.Short()), v.Time.UTC().Format("2006-01-02 15:04"), object.ParseActor(v.Actor).Name, v.Kind, v.Summary})
	}
	p.Table(rows)
}

func printCIDs(p *porcelain.Printer, l inspect.CIDList) {
	for _, c := range l.CIDs {
		p.Linef("%s", c)
	}
}
