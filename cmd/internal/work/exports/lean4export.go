package exports

import (
	"context"
	"fmt"
	"slices"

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
		entries, written := []theoremEntry{}, map[string]bool{}
		theorems := map[object.CID][]string{}
		for _, claim := range claims {
			status, err := verify.Assess(r, r.Policy, claim.Entity)
			if err != nil {
				return err
			}
			for _, result := range standingResults(status) {
				check := result.Evidence.Check
				// Named by content, since a claim's name need not suit a file system.
				file := check.Terms.String() + ".ndjson"
				// Theorems of one library module have the same terms, which only import it.
				if !slices.Contains(theorems[check.Terms], check.Theorem) {
					theorems[check.Terms] = append(theorems[check.Terms], check.Theorem)
				}
				if nth := slices.Index(theorems[check.Terms], check.Theorem); nth > 0 {
					file = fmt.Sprintf("%s-%d.ndjson", check.Terms, nth+1)
				}
				if !written[file] {
					terms, err := j.ExportTerms(ctx, r, result)
					if err == nil {
						err = folder.WriteFile(file, terms)
					}
					if err != nil {
						return fmt.Errorf("%s: %w", status.Name, err)
					}
					written[file] = true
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
			if !result.Record.Retracted && !result.Past {
				results = append(results, result)
			}
		}
	}
	return results
}
