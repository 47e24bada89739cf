package claims

import (
	"context"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/claims"
	"github.com/mathclaim/mcl/object"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "add", Aliases: []string{"claim propose"}, Needs: porcelain.Writing, MCP: "claim.propose",
		Summary: "Record a claim, and its Lean statement",
		Help: `A statement is a Lean file whose theorem ends in sorry. Adding a name again records a new
version: what you leave out stays, and the old version is kept. Reviews count only for the
wording and the statement that they saw. It points out claims and library theorems that this
one may repeat, and wording that may be ambiguous.`,
		Example: `mcl add odd-sum "The first n odd numbers sum to n²." --lean Statement.lean --license CC0-1.0
mcl add odd-sum --lean Corrected.lean
mcl add main "The main theorem." --decl My.main_theorem`,
	}, func(ctx context.Context, s *porcelain.Session, in addInput) (claims.Added, error) {
		return claims.Add(ctx, s.Judge(in.Limits), in.claim(false))
	}, printAdded)
	porcelain.Register(porcelain.Action{
		Name: "claim version", Needs: porcelain.Writing, MCP: "claim.version", Summary: "Correct a claim that exists",
		Example: `mcl claim version odd-sum "For every n, the first n odd numbers sum to n²."`,
	}, func(ctx context.Context, s *porcelain.Session, in addInput) (claims.Added, error) {
		return claims.Add(ctx, s.Judge(in.Limits), in.claim(true))
	}, printAdded)
	porcelain.Register(porcelain.Action{
		Name: "claim normalize", Needs: porcelain.Writing, MCP: "claim.normalize", Summary: "Make a claim's wording exact, and record how that departs from its source",
		Example: `mcl claim normalize odd-sum "For every natural number n, the first n odd numbers sum to n²." --normalization "n ranges over ℕ"`,
	}, func(ctx context.Context, s *porcelain.Session, in normalizeInput) (claims.Added, error) {
		if len(in.Normalization)+len(in.Ambiguities) == 0 {
			return claims.Added{}, work.Usagef("say how the wording departs from the source's, or how else it can be read")
		}
		return claims.Add(ctx, s.Judge(porcelain.Limits{}), claims.Claim{
			Ref: in.Ref, Text: in.Text, MustExist: true, Assumptions: in.Assumptions, Variables: in.Variables, Notes: claims.Notes(in.Notes),
		})
	}, printAdded)
}

type addInput struct {
	Ref  string `json:"ref" arg:"NAME" help:"the claim's name"`
	Text string `json:"text" arg:"[TEXT]" help:"the claim in words"`
	statementFlags
	porcelain.Limits
	Type        object.ClaimType `json:"type" help:"the sort of claim"`
	Title       string           `json:"title" only:"cli" help:"a heading for it"`
	Shape       string           `json:"shape" only:"cli" help:"its logical form"`
	Assumptions []string         `json:"assumptions" flag:"assumption" help:"something that it assumes"`
	Variables   []string         `json:"variables" flag:"variable" only:"cli" help:"a variable and its domain"`
	Concepts    []string         `json:"concepts" flag:"concept" help:"a concept that it is about"`
	Campaign    string           `json:"campaign" help:"a campaign for it to join"`
	Notes
	Cites
	Marks
}

// AdjustNeeds implements [porcelain.NeedsAdjuster].
func (in *addInput) AdjustNeeds(needs *porcelain.Needs) {
	needs.Daemon = claims.Statement(in.statementFlags).Given()
}

func (in addInput) claim(mustExist bool) claims.Claim {
	return claims.Claim{
		Ref: in.Ref, Text: in.Text, MustExist: mustExist, Statement: claims.Statement(in.statementFlags),
		Type: in.Type, Title: in.Title, Shape: in.Shape, Assumptions: in.Assumptions, Variables: in.Variables, Concepts: in.Concepts, Campaign: in.Campaign,
		Notes: claims.Notes(in.Notes), Cites: claims.Cites(in.Cites), Marks: claims.Marks(in.Marks),
	}
}

type normalizeInput struct {
	Ref         string   `json:"ref" arg:"NAME" help:"the claim's name"`
	Text        string   `json:"text" arg:"[TEXT]" help:"the claim in words"`
	Assumptions []string `json:"assumptions" flag:"assumption" help:"something that it assumes"`
	Variables   []string `json:"variables" flag:"variable" help:"a variable and its domain"`
	Notes
}

// Notes are the flags that record how a claim was read.
type Notes struct {
	Normalization []string `json:"normalization" help:"how the text departs from the source's wording"`
	Ambiguities   []string `json:"ambiguities" flag:"ambiguity" help:"another way to read it"`
	Ambiguous     bool     `json:"ambiguous" help:"its readings differ in substance, so a review must choose"`
}

// Cites are the flags that point at a source.
type Cites struct {
	Source string `json:"source" help:"the source that it comes from"`
	Place  string `json:"place" help:"where in the source: a page or a theorem number"`
	Quote  string `json:"quote" help:"the source's own words"`
}

// Marks are the flags that say how an entity may be used.
type Marks struct {
	License    string   `json:"license" help:"an SPDX licence, such as CC-BY-4.0"`
	Restricted bool     `json:"restricted" help:"keep it, and all that is recorded about it, out of everything public"`
	Tags       []string `json:"tags" flag:"tag" help:"a label to find it by"`
}

func printAdded(p *porcelain.Printer, a claims.Added) {
	p.Written(a.Written)
	if a.Formalization != nil {
		p.Written(*a.Formalization)
	}
	for _, warning := range a.Warnings {
		p.Linef("%s: %s", p.Warn("note"), warning)
	}
	p.Duplicates(a.Duplicates)
	for _, flag := range a.Flags {
		p.Linef("%s %q: %s", p.Warn("may be ambiguous:"), flag.Quote, flag.Question)
	}
	if a.Next != "" {
		p.Linef("next: %s", a.Next)
	}
}
