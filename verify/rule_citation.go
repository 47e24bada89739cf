package verify

import (
	"github.com/mathclaim/mcl/object"
)

func init() {
	rules = append(rules, Rule{"citation", "a novelty or literature review does not say where its sources can be found", true, func(a *audited) error {
		file, err := gather(a.graph, a.Entity)
		if err != nil {
			return err
		}
		for _, review := range file.reviews {
			if review.unsourced != "" && review.body.Type != object.ReviewFidelity && review.body.ClaimBody.CID == a.Head.Body {
				a.report("complete the source with `mcl source version`, or review it again", "the review by %s does not count: %s", review.body.Reviewer, review.unsourced)
			}
		}
		return nil
	}})
}
