package exports

import (
	"context"
	"fmt"

	"github.com/mathclaim/mcl/cmd/internal/export"
	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "export lean4export", Needs: porcelain.Needs{Daemon: true},
		Summary: "Write each proof with all that it rests on, for an independent kernel",
		Help: `Each accepted proof or refutation becomes one file in lean4export's NDJSON format (3.1.0), down to
the definition of equality. theorems.json says which theorem of which file settles which claim.
The imported declarations come from this machine's Lean, and none of the release's code is run.` + screeningHelp,
		Example: "mcl export lean4export v1.mclpack -o closures",
	}, exportClosures)
}

type closuresInput struct {
	Input
	porcelain.Limits
}

// A closureEntry is one row of theorems.json.
type closureEntry struct {
	File          string     `json:"file"`
	Claim         string     `json:"claim"`
	Theorem       string     `json:"theorem"`
	Refutes       bool       `json:"refutes"`
	StatementHash string     `json:"statement_hash"`
	Axioms        []string   `json:"axioms"`
	Evidence      object.CID `json:"evidence"`
}

func exportClosures(ctx context.Context, s *porcelain.Session, in closuresInput) (Result, error) {
	return Run(ctx, in.Input, "lean4export", func(r *export.Release, folder *export.Folder) error {
		claims, err := r.Current(object.KindClaim)
		if err != nil {
			return err
		}
		entries, written := []closureEntry{}, map[object.CID]bool{}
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
					if err := writeClosure(ctx, s, in.Limits, r, result.Evidence, folder, file); err != nil {
						return fmt.Errorf("%s: %w", status.Name, err)
					}
					written[check.Terms] = true
				}
				entries = append(entries, closureEntry{file, status.Name, check.Theorem, check.Refutes, check.StatementHash, result.Axioms, result.CID})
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

func writeClosure(ctx context.Context, s *porcelain.Session, limits porcelain.Limits, r *export.Release, evidence *object.Evidence, folder *export.Folder, file string) error {
	closure, err := s.Judge(limits).ExportTerms(ctx, r, evidence)
	if err != nil {
		return err
	}
	return folder.WriteFile(file, closure)
}
