package export

import (
	"cmp"
	"context"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// A Claim is a claim's status with its evidence.
type Claim struct {
	verify.Status
	// Evidence is all that stands, oldest first.
	Evidence []Evidence
}

// Evidence is a body with its version.
type Evidence struct {
	*object.Evidence
	Record object.Record
}

// claimBatch is how many claims are in memory at once.
const claimBatch = 256

// EachClaim visits the claims by ID. It assesses them on every processor.
func (r *Release) EachClaim(ctx context.Context, visit func(*Claim) error) error {
	heads, err := r.Current(object.KindClaim)
	if err != nil {
		return err
	}
	for batch := range slices.Chunk(heads, claimBatch) {
		claims := make([]*Claim, len(batch))
		var group errgroup.Group
		group.SetLimit(runtime.GOMAXPROCS(0))
		for i, head := range batch {
			group.Go(func() (err error) {
				claims[i], err = r.claim(head.Entity)
				return err
			})
		}
		if err := cmp.Or(group.Wait(), ctx.Err()); err != nil {
			return err
		}
		for _, claim := range claims {
			if err := visit(claim); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *Release) claim(id object.EntityID) (*Claim, error) {
	status, err := verify.Assess(r, r.Policy, id)
	if err != nil {
		return nil, err
	}
	// A release cannot hold the record of its own building.
	if status.Publication == verify.Releasable && r.Tag != "" {
		status.Publication = verify.Released
		at := slices.IndexFunc(status.Reasons, func(reason verify.Reason) bool { return reason.Axis == verify.AxisPublication })
		status.Reasons = slices.Insert(status.Reasons, at, verify.Reason{Axis: verify.AxisPublication, Text: "it is in the release " + r.Tag})
	}
	claim := &Claim{Status: status}
	records, err := object.Live(r, id, object.KindEvidence)
	if err != nil {
		return nil, err
	}
	for _, record := range records {
		evidence, err := Read[*object.Evidence](r, record.Body)
		if err != nil {
			return nil, err
		}
		if evidence != nil {
			claim.Evidence = append(claim.Evidence, Evidence{evidence, record})
		}
	}
	slices.SortStableFunc(claim.Evidence, func(a, b Evidence) int { return cmp.Compare(a.Record.Time, b.Record.Time) })
	return claim, nil
}

// Settled lists a statement's proofs, or its refutations, that count and
// assume nothing: one for each Lean file, oldest first.
func Settled(statement *verify.Statement, refutes bool) []Evidence {
	var settled []Evidence
	for _, result := range statement.Results {
		if result.Standing == verify.Counts && result.Refutes == refutes && len(result.Conditions) == 0 {
			settled = append(settled, Evidence{result.Evidence, result.Record})
		}
	}
	slices.SortStableFunc(settled, func(a, b Evidence) int { return cmp.Compare(a.Record.Time, b.Record.Time) })
	return distinctFiles(settled)
}

// Failures lists the rejected attempts to prove a statement: one for each Lean
// file, oldest first. An undecided attempt has not failed.
func (c *Claim) Failures(statement *verify.Statement) []Evidence {
	return distinctFiles(slices.DeleteFunc(slices.Clone(c.Evidence), func(e Evidence) bool {
		return !e.IsAttempt() || e.Result != object.Rejected || e.Check.Refutes || e.Check.StatementHash != statement.StatementHash
	}))
}

func distinctFiles(list []Evidence) []Evidence {
	seen := map[object.CID]bool{}
	return slices.DeleteFunc(list, func(e Evidence) bool {
		repeated := seen[e.Check.Proof]
		seen[e.Check.Proof] = true
		return repeated
	})
}

// Sources returns the heads of the sources that a claim cites, in its body or by an edge.
func (r *Release) Sources(claim *Claim) ([]object.Record, error) {
	var ids []object.EntityID
	for _, citation := range claim.Claim.Citations {
		ids = append(ids, citation.Source)
	}
	links, err := object.Edges(r, claim.Entity)
	if err != nil {
		return nil, err
	}
	for _, link := range links {
		if link.From == claim.Entity && (link.Type == object.EdgeCites || link.Type == object.EdgeDerivedFrom) {
			ids = append(ids, link.To)
		}
	}
	slices.SortFunc(ids, object.EntityID.Compare)
	var sources []object.Record
	for _, id := range slices.Compact(ids) {
		heads, err := r.Heads(id)
		if err != nil {
			return nil, err
		}
		if head, _ := object.Current(heads); len(heads) > 0 && head.Of == object.KindSource {
			sources = append(sources, head)
		}
	}
	return sources, nil
}

// Credit returns who wrote a version: the outside author, if it was imported with one.
func Credit(version *object.Version) string {
	if version.Origin != nil && version.Origin.Author != "" {
		return version.Origin.Author
	}
	if kind := version.Actor.Kind; kind != "" && kind != object.Human {
		return version.Actor.Name + " (" + string(kind) + ")"
	}
	return version.Actor.Name
}
