package verify

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/object"
)

// A blueprint's node may name several declarations. Each is a formalization of its
// own, and together they are the claim's binding: one reading of it, not several.
const (
	boundFormat = "blueprint"
	// leftSource is the digest that an import gives a statement which its source no longer has.
	leftSource = "absent"
	// hashJoint stands between the hashes that one review of a binding names.
	hashJoint = "+"
)

func isBound(version object.Record) bool {
	return version.Origin != nil && version.Origin.Format == boundFormat && version.Origin.Digest != leftSource
}

type binding struct {
	// key is empty unless there are several parts.
	key     string
	authors []string
	// lost names the parts that are retracted, though the blueprint still has them.
	lost []string
}

func (d *dossier) binding() (b binding) {
	var hashes []string
	for _, part := range d.formalizations {
		if isBound(part.Record) {
			hashes, b.authors = append(hashes, part.body.StatementHash), append(b.authors, d.authorsOf(part)...)
		}
	}
	for _, version := range d.history {
		if version.Retracted && isBound(version.Record) && d.history.isHead(version) {
			b.lost = append(b.lost, cmp.Or(version.body, &object.Formalization{Theorem: version.Label()}).Theorem)
		}
	}
	if len(hashes)+len(b.lost) > 1 {
		slices.Sort(hashes)
		slices.Sort(b.authors)
		b.key, b.authors = strings.Join(hashes, hashJoint), slices.Compact(b.authors)
	}
	return b
}

func (h statementHistory) isHead(version filed[*object.Formalization]) bool {
	return !slices.ContainsFunc(h, func(child filed[*object.Formalization]) bool {
		return slices.Contains(child.Parents, object.Mention{CID: version.CID})
	})
}

// partsAround returns how many parts a binding had when a review of format 1, which
// showed one alone, accepted that one. For any other review it returns 0.
func (h statementHistory) partsAround(review filed[*object.Review]) int {
	if review.body.MeaningHash != "" || len(h) < 2 {
		return 0
	}
	then := slices.DeleteFunc(slices.Clone(h), func(version filed[*object.Formalization]) bool { return version.Time > review.Time })
	parts := map[string]bool{}
	for _, version := range then {
		if isBound(version.Record) && then.isHead(version) {
			parts[cmp.Or(version.body, &object.Formalization{StatementHash: version.Entity.String()}).StatementHash] = true
		}
	}
	if len(parts) < 2 || !parts[review.body.StatementHash] {
		return 0
	}
	return len(parts)
}

func distinctParts(key string) int { return len(slices.Compact(strings.Split(key, hashJoint))) }

// join gives every part the fidelity and the rank of the weakest, and puts that one first among them.
func (b binding) join(statements []Statement) {
	var parts []*Statement
	for i := range statements {
		if statements[i].Binding != "" {
			parts = append(parts, &statements[i])
		}
	}
	if len(parts) == 0 {
		return
	}
	doubted := slices.MinFunc(parts, func(x, y *Statement) int {
		return slices.Compare([]int{one(x.Fidelity != FidelityRejected), strength(x.Fidelity)}, []int{one(y.Fidelity != FidelityRejected), strength(y.Fidelity)})
	})
	if len(b.lost) > 0 && doubted.Fidelity != FidelityRejected && strength(doubted.Fidelity) > strength(Attested) {
		doubted.Fidelity = Attested
		doubted.explain(AxisFidelity, "%s is retracted, and the blueprint still names it", strings.Join(b.lost, " and "))
	}
	isOnFidelity := func(reason Reason) bool { return reason.Axis == AxisFidelity }
	for _, part := range parts {
		if part.Fidelity != doubted.Fidelity {
			part.Fidelity, part.reasons = doubted.Fidelity, slices.DeleteFunc(part.reasons, isOnFidelity)
			for _, reason := range doubted.reasons {
				if isOnFidelity(reason) {
					part.explain(AxisFidelity, "as to %s, %s", doubted.Theorem, reason.Text)
				}
			}
		}
		part.rank = part.nearness()
	}
	weakest := slices.MinFunc(parts, func(x, y *Statement) int { return slices.Compare(x.rank, y.rank) })
	if !weakest.Verification.Checked() {
		weakest.explain(AxisVerification, "that is %s, one of %d declarations that must all hold", weakest.Theorem, len(parts))
	}
	for _, part := range parts {
		part.rank = weakest.rank
	}
	*parts[0], *weakest = *weakest, *parts[0]
}
