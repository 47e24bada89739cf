package imports

import (
	"context"

	"github.com/mathclaim/mcl/cmd/internal/ingest"
	"github.com/mathclaim/mcl/cmd/internal/ingest/arxiv"
	"github.com/mathclaim/mcl/cmd/internal/ingest/bibtex"
	"github.com/mathclaim/mcl/cmd/internal/ingest/blueprint"
	"github.com/mathclaim/mcl/cmd/internal/ingest/claims"
	"github.com/mathclaim/mcl/cmd/internal/ingest/comparator"
	"github.com/mathclaim/mcl/cmd/internal/ingest/conjectures"
	"github.com/mathclaim/mcl/cmd/internal/ingest/erdos"
	"github.com/mathclaim/mcl/cmd/internal/ingest/latex"
	"github.com/mathclaim/mcl/cmd/internal/ingest/mathcorpus"
	"github.com/mathclaim/mcl/cmd/internal/ingest/mcip"
	"github.com/mathclaim/mcl/cmd/internal/ingest/oeis"
	"github.com/mathclaim/mcl/cmd/internal/ingest/problems"
	"github.com/mathclaim/mcl/cmd/internal/ingest/proofsearch"
	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/work/imports"
	"github.com/mathclaim/mcl/cmd/internal/work/projects"
)

const commonHelp = `

Nothing imported counts as proof or review. A broken record stops the import before anything
is written. Importing again changes only what changed, and finishes an interrupted import.`

func action(format ingest.Format, summary, help, example string) porcelain.Action {
	return porcelain.Action{
		Name: "import " + format.Name, Summary: summary, Help: help + commonHelp, Example: example,
		Needs: porcelain.Writing,
	}
}

func register(format ingest.Format, summary, help, example string) {
	porcelain.Register(action(format, summary, help, example), func(ctx context.Context, s *porcelain.Session, in input) (imports.Imported, error) {
		return imports.Import(ctx, s.Store, format, in.Path, in.options())
	}, printImported)
}

type tableInput struct {
	input
	Map []string `json:"map" split:"true" help:"COLUMN=YOURS: read one of the columns from a column with another name"`
}

func init() {
	porcelain.Register(action(claims.Format, "Import a table or a benchmark of claims",
		`Reads CSV, TSV, JSON Lines, JSON or YAML with the columns name and text, and optionally:

  lean           a theorem, a bare proposition, or the path of a .lean file beside the table
  decl           in place of lean, the full name of a declaration of your Lake project
  theorem        the theorem's name, if the Lean leaves several unproved
  header         Lean that goes before it
  proof          tactics or a whole file, for mcl check to try
  license, tags  an SPDX licence; tags split by commas or semicolons
  status         what the table says of the claim; reported_by says who
  depends_on     names of claims that it needs
  obligation_of  names of claims that it is a step towards

Other columns are kept as properties. A claim is known by its name, so a later table with the
same name makes a new version.`,
		"mcl import claims lemmas.csv --campaign warm-up\nmcl import claims test.jsonl --map name=id,text=informal_stmt,lean=formal_statement"),
		func(ctx context.Context, s *porcelain.Session, in tableInput) (imports.Imported, error) {
			return imports.Import(ctx, s.Store, claims.Format, in.Path, in.options(in.Map...))
		}, printImported)

	porcelain.Register(action(blueprint.Format, "Import a leanblueprint",
		`Starts at web.tex and follows \input. Labels become names, statements claims, definitions
concepts, \uses edges and \lean bindings. A \leanok is kept as the blueprint's own report.

In a built Lake project it warns of each \leanok that the kernel does not support, each missing
declaration, and each \uses that differs from the Lean code. mcl check then records the proofs.`,
		"mcl import blueprint blueprint"),
		func(ctx context.Context, s *porcelain.Session, in input) (imports.Imported, error) {
			out, err := imports.Import(ctx, s.Store, blueprint.Format, in.Path, in.options())
			if err == nil {
				out.Warnings = append(projects.BlueprintWarnings(ctx, s.Judge(porcelain.Limits{})), out.Warnings...)
			}
			return out, err
		}, printImported)
	register(comparator.Format, "Import a package for Lean's comparator",
		`Each theorem that a configuration names becomes a claim, with the challenge as its statement.
The solution is kept as an offered proof, which mcl check then tries.`,
		"mcl import comparator challenge")
	register(latex.Format, "Import a paper's theorems as candidate claims",
		`Learns the theorem environments from \newtheorem and follows \input. Each statement is named by
its label and cites its place in the paper; definitions become concepts. Remarks and examples
are counted and left.`,
		"mcl import latex paper/main.tex --license CC-BY-4.0")
	register(conjectures.Format, "Import Lean files in the style of formal-conjectures",
		`Each theorem with a category becomes a claim, with its docstring as text and a statement file
that holds its context. "answer(sorry) ↔ P" is stored as P, to be proved or refuted. A theorem
that lacks a value for its answer gets no statement.`,
		"mcl import formal-conjectures formal-conjectures --include research-open --campaign open-problems")
	register(problems.Format, "Import a benchmark with one Lean file for each problem",
		`Each file becomes a claim of its name, with its last open theorem as the statement and that
theorem's docstring as the text. A definition before it whose value is sorry is an answer hole.
Comments right after a hole are left out of the statement, since PutnamBench has the answer there.`,
		"mcl import problems PutnamBench/lean4/src --campaign putnam")
	register(erdos.Format, "Import the Erdős problems database",
		`Reads problems.yaml. Problem N becomes the claim erdos-N, with the database's status as a
report and links to its OEIS entries. The database has no statements.`,
		"mcl import erdos erdosproblems/data/problems.yaml")
	register(oeis.Format, "Import OEIS entries as sources",
		`Reads the internal format (%I, %S, %N …), one entry or many to a file. Programs are kept as text.`,
		"mcl import oeis oeisdata/seq/A087")
	register(arxiv.Format, "Import arXiv metadata as sources",
		`Reads Atom feeds of the API, and OAI-PMH responses in the formats arXiv, arXivRaw and oai_dc.
Records of one paper merge into one source, named arXiv:ID.`,
		"mcl import arxiv feed.xml")
	register(bibtex.Format, "Import BibTeX entries as sources",
		`Each entry becomes a source named by its key, with all its fields.`,
		"mcl import bibtex references.bib")
	register(proofsearch.Format, "Import the legacy Proof Search system's exports or database",
		`Reads a campaign's folder of exports, or the SQLite file, which needs the sqlite3 program and
whose event chains are verified. A problem becomes the claim legacy-ID, an episode a run, and
each outcome and failed attempt a report. The old IDs and statement hashes still work as names.`,
		"mcl import proof-search erdos-647 --license MIT\nmcl import proof-search proofsearch.db")
	register(mathcorpus.Format, "Import MathCorpus packets",
		`Recomputes every hash, and refuses a packet that does not match. Licence, redaction and
training eligibility carry over. From a repository's root, the proofs and the literature
sources come too.`,
		"mcl import mathcorpus mathcorpus --include 'elementary.*'")
	register(mcip.Format, "Import MCIP evidence bundles",
		`Checks each record's fields and hash, and attaches it to its packet, so import the packets
first. A bundle about an unknown packet or another statement is quarantined whole; a record
that conflicts with an earlier one is quarantined alone.`,
		"mcl import mcip bundles")
}
