package reviews

import (
	"context"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/work/reviews"
	"github.com/mathclaim/mcl/object"
)

// These steps of a review need the store, so they run where it is. The key stays in the user's own process.
var (
	prepare = porcelain.Register(porcelain.Action{Name: "review-sheet", Hidden: true, Needs: porcelain.LeanReading},
		func(ctx context.Context, s *porcelain.Session, in sheetInput) (reviews.Prepared, error) {
			return reviews.Prepare(ctx, s.Judge(porcelain.Limits{}), reviews.Request(in))
		})
	remember = porcelain.Register(porcelain.Action{Name: "review-shown", Hidden: true, Needs: porcelain.Writing},
		func(_ context.Context, s *porcelain.Session, in reviews.Shown) (struct{}, error) {
			return struct{}{}, reviews.Remember(s.Store, in)
		})
	complete = porcelain.Register(porcelain.Action{Name: "review-complete", Hidden: true, Needs: porcelain.Reading},
		func(_ context.Context, s *porcelain.Session, in reviews.Draft) (object.Review, error) {
			return reviews.Complete(s.Store, in)
		})
	record = porcelain.Register(porcelain.Action{Name: "review-record", Hidden: true, Needs: porcelain.Writing},
		func(_ context.Context, s *porcelain.Session, in signed) ([]reviews.Recorded, error) {
			return reviews.RecordAll(s.Store, in.Answers)
		})
	listQueue = porcelain.Register(porcelain.Action{Name: "review-queue", Hidden: true, Needs: porcelain.Reading},
		func(ctx context.Context, s *porcelain.Session, in queueInput) ([]reviews.Waiting, error) {
			return reviews.Queue(ctx, s.Store, in.Campaign)
		})
)

type sheetInput reviews.Request

// AdjustNeeds implements [porcelain.NeedsAdjuster].
func (in *sheetInput) AdjustNeeds(needs *porcelain.Needs) { needs.Daemon = !in.ClaimOnly }

type signed struct {
	Answers []reviews.Answer `json:"answers"`
}

type queueInput struct {
	Campaign string `json:"campaign"`
}
