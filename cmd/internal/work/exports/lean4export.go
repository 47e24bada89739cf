package exports

import (
	"context"
	"fmt"

	"github.com/mathclaim/mcl/cmd/internal/export"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// A theoremEntry is one row of theorems.json.
type theoremEntry struct {
	File          string     `json:"file"`
	Claim         string     `json:"claim"`
	Theorem       string     `json:"theorem"`
	Refutes       bool       `json:"refutes"`
	StatementHash string     `json:"statement_hash"`
	Axioms        []string   `json:"axioms"`
	Evidence      object.CID `json:"evidence"`
}

// Terms writes each proof with all that it rests on, in lean4export's format.
func Terms(ctx context.Context, j *judge.Judge, in Request) (Result, error) {
	return Run(ctx, in, "lean4export", func(r *export.Release, folder *export.Folder) error {
		claims, err := r.Current(object.KindClaim)
		if err != nil {
			return err
		}
		entries, written := []theoremEntry{}, map[object.CID]bool{}
		for _, claim := range claims {
			status, err := verify.Assess(r, r.Policy, claim.Entity)
			if err != nil {
				return err
			}
			for _, result := range standingResults(status) {
				check := result.Evidence.Check
				// Named by content, since a claim's name need not suit a file system.
				file := check.Terms.String() + ".ndjson"
				if !written[check.Terms] {
					terms, err := j.ExportTerms(ctx, r, result.Evidence)
					if err == nil {
						err = folder.WriteFile(file, terms)
					}
					if err != nil {
						return fmt.Errorf("%s: %w", status.Name, err)
					}
					written[check.Terms] = true
				}
				entries = append(entries, theoremEntry{file, status.Name, check.Theorem, check.Refutes, check.StatementHash, result.Axioms, result.CID})
			}
		}
		folder.Counts["proofs"] = len(written)
		return folder.WriteJSON("theorems.json", entries)
	})
}

// standingResults lists a claim's results but for the retracted. One that does not count here may count elsewhere.
func standingResults(status verify.Status) (results []verify.Result) {
	for _, statement := range status.Statements {
		for _, result := range statement.Results {
			if !result.Record.Retracted {
				results = append(results, result)
			}
		}
	}
	return results
}
