package claims

import (
	"context"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/claims"
	"github.com/mathclaim/mcl/object"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "mark", Needs: porcelain.Writing,
		Summary: "Change the name, licence, tags or permitted uses of anything",
		Help:    "Marks are no part of a body, so reviews and proofs stand. Restricting a body salts it, and a claim then needs a new review.",
		Example: "mcl mark odd-sum --license CC-BY-4.0\nmcl mark odd-sum --training held_out_eval",
	}, func(_ context.Context, s *porcelain.Session, in markInput) (work.Written, error) {
		return claims.Mark(s.Store, in.Ref, claims.Marking{
			Marks: claims.Marks(in.Marks), Unrestrict: in.Unrestrict, Untag: in.Untag, Training: in.Training, Rename: in.Rename,
		})
	}, (*porcelain.Printer).Written)
	porcelain.Register(porcelain.Action{
		Name: "retract", Aliases: []string{"claim retract"}, Needs: porcelain.Writing,
		Summary: "Withdraw a claim, a statement or anything else",
		Help:    "History is kept, and the retraction reaches clones. A review is withdrawn only by a later review from the same key.",
		Example: "mcl retract odd-sum\nmcl retract odd-sum --undo",
	}, func(_ context.Context, s *porcelain.Session, in retractInput) (work.Written, error) {
		return claims.Retract(s.Store, in.Ref, in.Undo)
	}, (*porcelain.Printer).Written)
}

type markInput struct {
	Ref string `json:"ref" arg:"NAME" help:"what to mark"`
	Marks
	Unrestrict bool                  `json:"unrestrict" help:"lift the restriction from this entity's current version"`
	Untag      []string              `json:"untag" help:"a tag to remove"`
	Training   object.TrainingStatus `json:"training" help:"narrow its use in training"`
	Rename     string                `json:"rename" help:"a new name; the old one stays as an alias"`
}

type retractInput struct {
	Ref  string `json:"ref" arg:"NAME" help:"what to retract"`
	Undo bool   `json:"undo" help:"bring it back"`
}
