package comparator

import (
	"cmp"
	_ "embed" // for Restate.lean
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/export"
	"github.com/mathclaim/mcl/cmd/internal/ingest/leantext"
	"github.com/mathclaim/mcl/cmd/internal/lake"
	"github.com/mathclaim/mcl/lean/kernel/snapshot"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/object/plaintext"
)

// The modules of a package. Restate.lean names them too.
const (
	challengeModule = "Challenge"
	solutionModule  = "Solution"
	proofModule     = "Proof"
)

//go:embed Restate.lean
var restate string

// A side is a statement or a proof.
type side struct {
	source, terms []byte
	imports       []string
}

func readSide(r *export.Release, source, terms object.CID) (s side, err error) {
	text, err := r.Text(source)
	if s.source = plaintext.Decode([]byte(text)); err != nil || text == "" {
		return s, err
	}
	if module, _ := object.Load[*object.Module](r, terms); module != nil {
		s.terms, _, _ = snapshot.LoadTerms(r, terms, "") // Without them, the proof is restated.
		s.imports = module.Imports
		return s, nil
	}
	text, err = r.Text(terms)
	s.terms = []byte(text)
	first, _, _ := strings.Cut(text, "\n")
	var line struct{ Meta struct{ Imports []string } }
	_ = json.Unmarshal([]byte(first), &line) // Terms that say nothing import nothing.
	s.imports = line.Meta.Imports
	return s, err
}

// standsAlone reports whether a file imports only what its terms do, which is never the author's own project.
func (s side) standsAlone() bool {
	return len(s.source) > 0 && !slices.ContainsFunc(lake.ImportsIn(s.source), func(module string) bool {
		return !slices.ContainsFunc(s.imports, func(imported string) bool { return lake.PathOf(imported) == lake.PathOf(module) })
	})
}

// sources are the Lean files of a package, by module, with the name that its theorem has there.
type sources struct {
	modules map[string][]byte
	theorem string
}

// sourcesOf returns files that Comparator accepts, or says what is lacking.
func sourcesOf(r *export.Release, body *object.Formalization, check *object.Check) (_ sources, lack string, err error) {
	statement, statementErr := readSide(r, body.Source, body.Terms)
	proof, proofErr := readSide(r, check.Proof, check.Terms)
	if err := cmp.Or(statementErr, proofErr); err != nil || !statement.standsAlone() || !proof.standsAlone() {
		return sources{}, "its source is in the author's own project", err
	}
	if keyword := keywordOf(statement.source, check.Theorem); slices.Contains([]string{"def", "abbrev", "opaque", "axiom"}, keyword) {
		return sources{}, "it is stated with " + keyword + ", and Comparator takes only a theorem", nil
	}
	out := sources{map[string][]byte{challengeModule: statement.source, solutionModule: proof.source}, check.Theorem}
	// Terms that cannot be compared here are not verbatim, and Lean may yet restate them.
	verbatim, private, _ := snapshot.Verbatim(statement.terms, proof.terms, check.Theorem)
	if verbatim {
		return out, "", nil
	}
	if private {
		out.theorem = "_private." + challengeModule + ".0." + check.Theorem
	}
	imports := slices.DeleteFunc(export.Distinct(slices.Concat([]string{"Lean"}, statement.imports, proof.imports)), func(module string) bool { return module == "Init" })
	out.modules[proofModule] = proof.source
	out.modules[solutionModule] = []byte(leantext.Header(imports) + restate + "\nrun_cmd Elab.Command.liftCoreM (restate " + strconv.Quote(check.Theorem) + ")\n")
	return out, "", nil
}

// keywordOf returns the word with which a file seems to declare a name, or "".
func keywordOf(source []byte, name string) string {
	file, err := leantext.Parse(string(plaintext.Normalize(source)))
	if err != nil {
		return ""
	}
	for _, c := range slices.Backward(file.Commands()) {
		if c.FullName == name && c.Keyword != "end" {
			return c.Keyword
		}
	}
	return ""
}
