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
		Name: "source propose", Aliases: []string{"source add"}, Needs: porcelain.Writing, MCP: "source.propose",
		Summary: "Record a paper, a book, a page or a remark that claims come from",
		Example: `mcl source propose elements "Euclid's Elements" --type textbook --author Euclid --license CC0-1.0`,
	}, func(_ context.Context, s *porcelain.Session, in sourceInput) (work.Written, error) {
		return claims.PutSource(s.Store, claims.Source(in.sourceFlags), claims.Marks(in.Marks), false)
	}, (*porcelain.Printer).Written)
	porcelain.Register(porcelain.Action{
		Name: "source version", Needs: porcelain.Writing, MCP: "source.version", Summary: "Correct a source that exists",
		Example: "mcl source version elements --locator https://example.org/elements",
	}, func(_ context.Context, s *porcelain.Session, in sourceInput) (work.Written, error) {
		return claims.PutSource(s.Store, claims.Source(in.sourceFlags), claims.Marks(in.Marks), true)
	}, (*porcelain.Printer).Written)
	porcelain.Register(porcelain.Action{
		Name: "source cite", Needs: porcelain.Writing, MCP: "source.cite", Summary: "Record that something cites a source",
		Help:    "This adds an edge and changes no claim, so reviews stand. To show a reviewer the source's words, use `mcl add --source`.",
		Example: `mcl source cite odd-sum elements --place "Book IX"`,
	}, func(_ context.Context, s *porcelain.Session, in citeInput) (claims.Related, error) {
		return claims.Cite(s.Store, in.Ref, in.Source, in.Place)
	}, printRelated)
	porcelain.Register(porcelain.Action{
		Name: "concept propose", Aliases: []string{"concept add"}, Needs: porcelain.Writing, MCP: "claim.define",
		Summary: "Record a mathematical idea, or correct one",
		Example: `mcl concept propose prime "A natural number with exactly two divisors." --domain "number theory"`,
	}, func(_ context.Context, s *porcelain.Session, in conceptInput) (work.Written, error) {
		return claims.PutConcept(s.Store, claims.Concept(in.conceptFlags), claims.Cites(in.Cites), claims.Marks(in.Marks))
	}, (*porcelain.Printer).Written)
	porcelain.Register(porcelain.Action{
		Name: "source attach-artifact", Aliases: []string{"claim attach"}, Needs: porcelain.Writing, MCP: "source.attach_artifact",
		Summary: "Attach a file to a source, a claim or anything else",
		Example: `mcl claim attach finite-bh Table.lean --created-by "Generate.lean, run by lean 4.33.0"`,
	}, func(_ context.Context, s *porcelain.Session, in attachInput) (work.Written, error) {
		return claims.Attach(s.Store, claims.Attachment(in.attachFlags), claims.Marks(in.Marks))
	}, (*porcelain.Printer).Written)
}

type sourceFlags struct {
	Ref      string            `json:"ref" arg:"NAME" help:"the source's name"`
	Title    string            `json:"title" arg:"[TITLE]" help:"its title (default: its name)"`
	Type     object.SourceType `json:"type" help:"the sort of source (default user_statement)"`
	Authors  []string          `json:"authors" flag:"author" help:"an author"`
	Locator  string            `json:"locator" help:"its URL or DOI"`
	Text     string            `json:"text" help:"the passage that claims are taken from"`
	Content  work.File         `json:"content" flag:"file" raw:"true" help:"its whole content"`
	Citation []string          `json:"citation" flag:"field" help:"a citation field, as year=1995"`
	Notes    string            `json:"notes" help:"how it was obtained"`
}

type sourceInput struct {
	sourceFlags
	Marks
}

type citeInput struct {
	Ref    string `json:"ref" arg:"NAME" help:"what cites the source"`
	Source string `json:"source" arg:"SOURCE" help:"the source"`
	Place  string `json:"place" help:"where in the source: a page or a theorem number"`
}

type conceptFlags struct {
	Ref          string   `json:"ref" arg:"NAME" help:"the concept's name"`
	Text         string   `json:"text" arg:"[TEXT]" help:"what it is"`
	Title        string   `json:"title" help:"what it is called (default: its name)"`
	Aliases      []string `json:"aliases" flag:"alias" help:"something else that it is called"`
	Domains      []string `json:"domains" flag:"domain" help:"a subject that it belongs to"`
	Declarations []string `json:"declarations" flag:"decl" help:"a Lean declaration that defines it"`
}

type conceptInput struct {
	conceptFlags
	Cites
	Marks
}

type attachFlags struct {
	Ref       string    `json:"ref" arg:"NAME" help:"what the file belongs to"`
	Content   work.File `json:"content" arg:"FILE" raw:"true" help:"the file"`
	Name      string    `json:"name" help:"a name for it (default: the file's)"`
	MediaType string    `json:"media_type" help:"its media type (default: text/plain if it is text)"`
	CreatedBy string    `json:"created_by" help:"the program or process that made it"`
	Notes     string    `json:"notes" help:"what it is"`
}

type attachInput struct {
	attachFlags
	Marks
}
