package lean

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/object/plaintext"
)

// A Statement is a theorem to be proved, as the checker understands it.
type Statement struct {
	Theorem string // its full name
	// Hash covers the theorem's type and every definition that the type reaches.
	Hash    string
	Imports []string
	// Terms are the file's declarations that the type reaches, with the theorem as an axiom.
	Terms []byte
	// Definitions lists all that the type reaches, for [ChangedDefinitions].
	Definitions []byte
	// Rendering shows a reviewer the theorem and its definitions, but for those of
	// trusted libraries. The file's own notation has no part in it.
	Rendering string
	// Passages are the parts of Rendering, with the theorem last. Only [Judge.Describe] is sure to set them.
	Passages []Passage
	// AutoBound lists the variables that Lean made out of unknown names, which may be typos.
	AutoBound   []string
	Diagnostics []object.Diagnostic
}

// CodeBadStatement means that the Lean file cannot be used as a statement.
const CodeBadStatement = "bad_statement"

// The names that diagnostics give the two files.
const (
	statementFile = "Statement.lean"
	proofFile     = "Proof.lean"
)

// stated is a worker's account of a statement file, with the checker's hash.
type stated struct {
	Theorem     string              `json:"theorem"`
	Terms       string              `json:"terms"`
	Universes   int                 `json:"universes"`
	AutoBound   []string            `json:"autoBound"`
	Lines       map[string]int      `json:"lines"` // where each declaration is
	Diagnostics []object.Diagnostic `json:"diagnostics"`
	Template    *template           `json:"template"`
	Inhabits    bool                `json:"inhabits"` // the theorem is a definition, and states that its type has a value
	Checked     described           `json:"checked"`
}

// A template is the text around a theorem's proof, and the text before a proof of its negation.
type template struct {
	Before, After, Refutation string
	Indent                    uint8 // of the theorem
}

// described is the checker's account of a statement's terms.
type described struct {
	Hash    string  `json:"hash"`
	Outline outline `json:"outline"`
}

// An outline holds a statement's untrusted definitions, dependencies first.
type outline struct {
	Parts []struct{ Name, Hash string } `json:"parts"`
	Terms string                        `json:"terms"`
}

// A Passage is one declaration, printed. Hash covers a definition and all that it reaches; what Lean made has none.
type Passage struct{ Name, Text, Hash string }

// Elaborate reads a statement: a Lean file whose theorem ends in sorry. The
// theorem's name may be empty if only one does. A file that Lean refuses, or
// whose definitions contain sorry, is an [object.Error] with [CodeBadStatement].
func (j *Judge) Elaborate(ctx context.Context, env Environment, source []byte, theorem string, limits Limits) (Statement, error) {
	s, err := j.state(ctx, env, source, theorem, limits, true)
	if err != nil {
		return Statement{}, statementError(err)
	}
	statement, err := j.present(ctx, env, []byte(s.Terms), s.Theorem, s.Checked, limits)
	if err != nil {
		return Statement{}, err
	}
	statement.AutoBound, statement.Diagnostics = s.AutoBound, s.Diagnostics
	return j.detach(ctx, env, statement, "", limits)
}

// Describe gives the hash and rendering of a [Statement]'s stored terms. It runs no submitted code.
func (j *Judge) Describe(ctx context.Context, env Environment, terms []byte, theorem string, limits Limits) (Statement, error) {
	d, err := j.describe(ctx, env, terms, theorem, limits, true)
	if r := (*refusal)(nil); errors.As(err, &r) && r.Reason == reasonMissingImport {
		err = refuse(object.ReasonUnavailable, "%s", r.Detail)
	}
	if err != nil {
		return Statement{}, statementError(err)
	}
	return j.present(ctx, env, terms, theorem, d, limits)
}

func (j *Judge) present(ctx context.Context, env Environment, terms []byte, theorem string, d described, limits Limits) (Statement, error) {
	passages, err := j.render(ctx, env, d.Outline, theorem, leastDetail, limits)
	if err != nil {
		return Statement{}, statementError(err)
	}
	hashes := map[string]string{}
	for _, part := range d.Outline.Parts {
		hashes[part.Name] += part.Hash
	}
	for i, p := range passages {
		passages[i].Name, passages[i].Hash = printable(p.Name), hashes[p.Name]
	}
	imports, err := importsOf(terms)
	return Statement{Theorem: theorem, Hash: d.Hash, Imports: imports, Terms: terms, Rendering: joinPassages(passages), Passages: passages}, err
}

// readableSource refuses a file that Lean could not be given.
func readableSource(source []byte) error {
	switch {
	case len(source) > maxSource:
		return refuse(object.ReasonResourceLimit, "the file is larger than %d MiB", maxSource>>20)
	case !utf8.Valid(source):
		return refuse(object.ReasonElaborationFailed, "the file is not UTF-8 text")
	}
	return nil
}

// state elaborates a statement and has the checker hash it. Only a reader needs the outline.
// The hash leaves out the values of the definitions that holes names.
func (j *Judge) state(ctx context.Context, env Environment, source []byte, theorem string, limits Limits, forReader bool, holes ...string) (stated, error) {
	source = plaintext.Decode(source)
	if err := readableSource(source); err != nil {
		return stated{}, err
	}
	var s stated
	key := keyOf("state", env, source, theorem, forReader, holes)
	if j.cache.get(key, &s) {
		return s, nil
	}
	args := struct {
		Source    string   `json:"source"`
		Theorem   string   `json:"theorem"`
		Equations bool     `json:"equations"`
		Holes     []string `json:"holes,omitempty"`
	}{string(source), theorem, forReader, holes}
	r, err := j.do(ctx, call{env: env, role: worker, header: headerOf(source), limits: limits, name: "state", args: args}, &s)
	if err != nil {
		return stated{}, err
	}
	if s.Theorem != printable(s.Theorem) {
		return stated{}, refuse(object.ReasonMissingTheorem, "the theorem's name holds a control character")
	}
	s.Checked, err = j.describe(ctx, env, []byte(s.Terms), s.Theorem, limits.after(r.spent), forReader)
	if refused := (*refusal)(nil); errors.As(err, &refused) {
		return stated{}, s.locate(refused)
	} else if err != nil {
		return stated{}, err
	}
	// The theorem's own sorry is expected.
	s.Diagnostics = slices.DeleteFunc(tidy(s.Diagnostics, statementFile), func(d object.Diagnostic) bool {
		return d.Line == s.Lines[s.Theorem] && strings.HasPrefix(d.Message, "declaration uses")
	})
	for i, name := range s.AutoBound {
		s.AutoBound[i] = printable(name)
	}
	j.cache.put(key, s)
	return s, nil
}

// locate adds to a refusal the line of the last declaration on its path.
func (s stated) locate(r *refusal) *refusal {
	for _, name := range slices.Backward(r.Path) {
		if line, ok := s.Lines[name]; ok {
			detail := r.Detail
			if r.Reason == object.ReasonSorry {
				detail = name + " contains sorry, so the statement has no fixed meaning"
			}
			return refuse(r.Reason, "%s:%d: %s (%s)", statementFile, line, detail, strings.Join(r.Path, " → "))
		}
	}
	return r
}

func (j *Judge) describe(ctx context.Context, env Environment, terms []byte, theorem string, limits Limits, withOutline bool) (described, error) {
	args := struct {
		Terms   string `json:"terms"`
		Theorem string `json:"theorem"`
		Outline bool   `json:"outline"`
	}{string(terms), theorem, withOutline}
	var d described
	_, err := j.askChecker(ctx, env, terms, limits, "describe", args, &d)
	return d, err
}

// termsArgs are the arguments of a request about one theorem in some terms.
type termsArgs struct {
	Terms   string `json:"terms"`
	Theorem string `json:"theorem"`
}

// A detail is how much a rendering spells out at least: a place in detailLevels of Print.lean.
type detail int

const (
	leastDetail   detail = 0
	everyArgument detail = 4
	everyProof    detail = 5
)

type renderArgs struct {
	termsArgs
	Detail detail `json:"detail"`
}

// render prints an outline in a worker that has only trusted imports and is given no code.
// It adds detail to each term until Lean reads the text back as that term.
func (j *Judge) render(ctx context.Context, env Environment, o outline, theorem string, least detail, limits Limits) ([]Passage, error) {
	imports, err := importsOf([]byte(o.Terms))
	if err != nil {
		return nil, err
	}
	var result struct {
		Parts []Passage `json:"parts"`
	}
	args := renderArgs{termsArgs{o.Terms, theorem}, least}
	c := call{env: env, role: worker, header: headerFor(imports), limits: limits, name: "render", args: args}
	if _, err := j.do(ctx, c, &result); err != nil {
		return nil, err
	}
	for i := range result.Parts {
		result.Parts[i].Text = printable(result.Parts[i].Text)
	}
	return result.Parts, nil
}

// statementError turns the refusal of a statement into an error for the user.
func statementError(err error) error {
	var r *refusal
	if !errors.As(err, &r) {
		return err
	}
	message, remedy := r.explain(statementFile), "correct the statement; its theorem alone may end in sorry"
	switch r.Reason {
	case object.ReasonResourceLimit:
		return object.Errorf(object.Unknown, string(r.Reason), "the statement could not be read: %s", message).
			WithRemedy("simplify it, or raise --timeout or --memory")
	case object.ReasonUnavailable:
		return object.Errorf(object.Unknown, string(r.Reason), "the statement could not be read: %s", message).
			WithRemedy("build its Lean project (`lake build`) and run `mcl doctor`").WithRetry()
	case object.ReasonMissingTheorem, reasonAmbiguousTheorem:
		remedy = "write the claim as `theorem NAME : ... := sorry`, and name it with --theorem if there are several"
	case reasonMissingImport:
		remedy = "correct the import, or work inside a built Lake project that has this module"
	case object.ReasonElaborationFailed:
		if more := countErrors(r.Diagnostics) - 1; more > 0 {
			message += fmt.Sprintf("\n(and %d more)", more)
		}
	default:
	}
	return object.Errorf(object.BadInput, CodeBadStatement, "the statement cannot be used: %s", message).WithRemedy("%s", remedy)
}

func countErrors(diagnostics []object.Diagnostic) (n int) {
	for _, d := range diagnostics {
		if d.Severity == "error" {
			n++
		}
	}
	return n
}
