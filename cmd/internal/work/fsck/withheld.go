package fsck

import (
	"slices"

	"github.com/mathclaim/mcl/object"
)

// mayHideResult reports whether a claim has withheld evidence that could be a result on the
// statement of that hash, or on any if hash is empty. With no such statement, none could be.
func (a *audit) mayHideResult(claim object.EntityID, hash string) (bool, error) {
	if len(a.Withheld) == 0 {
		return false, nil
	}
	evidence, err := object.Live(a.graph, claim, object.KindEvidence)
	if err != nil {
		return false, err
	}
	withheld := func(version object.Record) bool {
		_, err := a.graph.Get(version.Body)
		return err != nil
	}
	if !slices.ContainsFunc(evidence, withheld) {
		return false, nil
	}
	statements, err := a.graph.About(claim, object.KindFormalization)
	return slices.ContainsFunc(statements, func(version object.Record) bool {
		body, err := object.Load[*object.Formalization](a.graph, version.Body)
		return err != nil || body.Elaborated() && (hash == "" || body.StatementHash == hash)
	}), err
}
