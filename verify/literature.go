package verify

import "github.com/mathclaim/mcl/object"

// Unsourced says why a review of novelty or literature cannot be followed up, or returns "".
// A reader must be able to find each cited source, by its authors or its locator.
func Unsourced(g object.Graph, review *object.Review) (string, error) {
	if review.Type == object.ReviewFidelity {
		return "", nil
	}
	if len(review.Citations) == 0 && (review.Type == object.ReviewLiterature || review.Novelty == object.NoveltyKnown) {
		return "it cites no source", nil
	}
	for _, citation := range review.Citations {
		heads, err := g.Heads(citation.Source)
		if err != nil {
			return "", err
		}
		head, _ := object.Current(heads)
		if len(heads) == 0 || head.Of != object.KindSource {
			return "it cites " + citation.Source.String() + ", which is no source here", nil
		}
		source, here, err := open[*object.Source](g, head)
		if err != nil {
			return "", err
		}
		if here && len(source.body.Authors) == 0 && source.body.Locator == "" {
			return "the source " + head.Label() + " has neither an author nor a locator", nil
		}
	}
	return "", nil
}
