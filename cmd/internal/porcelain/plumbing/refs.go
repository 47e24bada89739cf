package plumbing

import (
	"cmp"
	"context"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/refs"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "show-ref", Group: porcelain.Plumbing, Needs: reads, Summary: "List refs and what they point at",
		Help:    "A glob may leave out refs/, and one without wildcards matches all that is below it. A conflict shows as one ref on several lines.",
		Example: "mcl show-ref\nmcl show-ref 'refs/claim/*'",
	}, showRef)
	porcelain.Register(porcelain.Action{
		Name: "update-ref", Group: porcelain.Plumbing, Needs: writes, Summary: "Set or delete a tag or a user ref",
		Help:    "Only refs/tags/ and refs/user/ can be set. With OLD or --expect, the ref must be there now; none means that it must not exist.",
		Example: "mcl update-ref refs/user/best odd-sum\nmcl update-ref -d refs/user/best",
	}, updateRef)
	porcelain.Register(porcelain.Action{
		Name: "rev-parse", Group: porcelain.Plumbing, Needs: reads, Summary: "Print the CID that a name stands for",
		Example: "mcl rev-parse odd-sum",
	}, revParse)
}

type showRefInput struct {
	Glob string `json:"glob" arg:"[GLOB]" help:"only refs that match"`
}

type shownRef struct {
	Ref string     `json:"ref"`
	CID object.CID `json:"cid"`
}

type showRefOutput struct {
	Refs []shownRef `json:"refs"`
}

func (o showRefOutput) Text(p *porcelain.Printer) {
	for _, ref := range o.Refs {
		p.Linef("%s %s", ref.CID, ref.Ref)
	}
}

func showRef(ctx context.Context, s *porcelain.Session, in showRefInput) (showRefOutput, error) {
	out := showRefOutput{[]shownRef{}}
	glob := strings.TrimSuffix(cmp.Or(in.Glob, "refs"), "/")
	if glob != "refs" && !strings.HasPrefix(glob, "refs/") {
		glob = "refs/" + glob
	}
	if !doublestar.ValidatePattern(glob) {
		return out, work.Usagef("%q is not a valid glob", in.Glob)
	}
	for ref, err := range s.View.Refs(glob[:strings.IndexAny(glob+"*", `*?[{\`)]) {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return out, err
		}
		if doublestar.MatchUnvalidated(glob, ref.Name) || doublestar.MatchUnvalidated(glob+"/**", ref.Name) {
			for _, target := range ref.Targets {
				out.Refs = append(out.Refs, shownRef{ref.Name, target})
			}
		}
	}
	return out, nil
}

type updateRefInput struct {
	Ref    string `json:"ref" arg:"REF" help:"the ref's full name"`
	Target string `json:"target" arg:"[OBJECT]" help:"what to point it at"`
	Old    string `json:"old" arg:"[OLD]" help:"what it must point at now"`
	Delete bool   `json:"delete" short:"d" help:"delete the ref"`
}

func (r shownRef) Text(p *porcelain.Printer) {
	if r.CID.IsZero() {
		p.Linef("deleted %s", r.Ref)
	} else {
		p.Linef("%s %s", r.CID, r.Ref)
	}
}

func updateRef(_ context.Context, s *porcelain.Session, in updateRefInput) (out shownRef, err error) {
	if err := refs.CheckRefName(in.Ref); err != nil {
		return out, err
	}
	if in.Delete {
		in.Target, in.Old = in.Old, in.Target
	}
	if in.Delete != (in.Target == "") {
		return out, work.Usagef("update-ref needs either an object or --delete")
	}
	// Here --expect is about the ref, not about an entity.
	expected := cmp.Or(in.Old, s.Expect)
	s.Expect, out.Ref = "", in.Ref
	err = s.Write(func(w *work.Writer) (err error) {
		if expected != "" {
			var old object.CID
			if expected != "none" {
				if old, err = blockOf(w.View, expected); err != nil {
					return err
				}
			}
			if err := w.Tx.Expect(in.Ref, old); err != nil {
				return err
			}
		}
		if !in.Delete {
			if out.CID, err = blockOf(w.View, in.Target); err != nil {
				return err
			}
		}
		return w.Tx.SetRef(in.Ref, out.CID)
	})
	return out, err
}

type objectInput struct {
	Ref string `json:"ref" arg:"OBJECT" help:"a name, ref, UUID or CID, or a unique prefix of one"`
}

type parsed struct {
	CID    object.CID      `json:"cid"`
	Type   string          `json:"type"`
	Entity object.EntityID `json:"entity,omitzero"`
	Body   object.CID      `json:"body,omitzero"`
}

func (o parsed) Text(p *porcelain.Printer) { p.Linef("%s", o.CID) }

func revParse(_ context.Context, s *porcelain.Session, in objectInput) (parsed, error) {
	block, err := readBlock(s.View, in.Ref)
	out := parsed{CID: block.CID, Type: typeOf(block)}
	if err != nil || object.KindOf(block) != object.KindVersion {
		return out, err
	}
	version, err := object.LoadRecord(s.View, block.CID)
	if err == nil {
		out.Entity, out.Body = version.Entity, version.Body
	}
	return out, err
}
