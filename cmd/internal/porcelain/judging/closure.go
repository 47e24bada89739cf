package judging

import (
	"context"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/object"
)

// locateTerms is [Locate] for some stored terms. Where their libraries are absent
// and a self-contained release has brought their closure, it returns that, with a bare toolchain.
func locateTerms(ctx context.Context, s *porcelain.Session, from object.Getter, recorded, terms object.CID, claims []object.EntityID) (Environment, object.CID, error) {
	environment, absence := Locate(ctx, s, from, recorded)
	g, isGraph := from.(object.Graph)
	if absence == nil || !isGraph || len(claims) == 0 {
		return environment, terms, absence
	}
	whole, found := ClosureOf(g, claims[0], terms)
	if !found {
		return environment, terms, absence
	}
	pinned, err := object.Load[*object.Environment](from, recorded)
	if err == nil {
		environment, err = Bare(ctx, s)
	}
	if err == nil {
		environment, err = environment.Narrow(&object.Environment{LeanVersion: pinned.LeanVersion})
	}
	if err != nil {
		return Environment{}, terms, err
	}
	environment.Pinned = *pinned
	return environment, whole, nil
}

// ClosureOf returns the file that holds a claim's terms with all their library declarations, if there is one.
func ClosureOf(g object.Graph, claim object.EntityID, terms object.CID) (object.CID, bool) {
	heads, _ := g.Heads(object.ClosureID(claim, terms))
	for _, head := range heads {
		if closure, err := object.Load[*object.Closure](g, head.Body); err == nil && !head.Retracted {
			return closure.Whole, true
		}
	}
	return object.CID{}, false
}
