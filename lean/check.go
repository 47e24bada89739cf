package lean

import (
	"bytes"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/mathclaim/mcl/lean/kernel"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/object/plaintext"
)

// A Request asks whether a proof proves a statement.
type Request struct {
	Env       Environment
	Statement []byte // a Lean file whose theorem ends in sorry
	Theorem   string // may be empty if only one theorem does
	Proof     []byte // a Lean file that repeats the definitions and proves that theorem
	Tactics   string // in place of Proof: tactics to put where the sorry is
	Refute    bool   // the proof or the tactics prove the negation
	// Axioms is the allowlist; an empty one allows none. One with a Hash must also state just that.
	Axioms []object.Axiom
	Limits Limits
	// Fresh judges it anew, and keeps nothing of it, whatever the judge has cached.
	Fresh bool
	// VerdictOnly is for an attempt that is scored and not kept. It is faster, since
	// the checker's is the only kernel that runs, and it gives no Terms and no linter's warnings.
	VerdictOnly bool
	// Holes names definitions of the statement whose values the proof may choose.
	Holes []string
	// Filled, if set, is the statement with values in its holes, and the proof must have just those.
	// It may come from the prover: only the statement says what is to be proved.
	Filled []byte
}

// A Replay asks the checker alone what stored terms prove.
type Replay struct {
	Env           Environment
	Terms         []byte
	Theorem       string
	StatementHash string
	Axioms        []object.Axiom
	Limits        Limits
	// Statement is the terms of the statement with that hash. With them, a theorem
	// that has only its meaning hash counts too. StatementTheorem defaults to Theorem.
	Statement        []byte
	StatementTheorem string
}

// A Verdict is the judge's answer. Only [object.Accepted] is a proof or a refutation.
type Verdict struct {
	Outcome object.Outcome
	Reason  object.Reason
	Detail  string
	Theorem string
	// Refutes says that the negation was proved, or was asked for.
	Refutes       bool
	StatementHash string
	Axioms        []object.Axiom // all that the proof rests on, each with the hash of its statement
	Path          []string       // from the theorem to the sorry or axiom that holds it back
	Uses          []string       // the imported constants that the proof names
	Diagnostics   []object.Diagnostic
	Proof         []byte // the source that was checked
	Terms         []byte // what the kernel accepted, for [Judge.Replay]
	Isolation     string // what was in force
	Sandboxed     bool   // whether that was the full sandbox
	Cached        bool
	// Kernels holds each kernel's answer, if any but Lean's gave one.
	Kernels []object.KernelAnswer
	// MeaningHash is that of the statement, if it was accepted and our kernel computed it.
	MeaningHash string
	// Sorries holds the goals that the proof leaves open.
	Sorries []Sorry
	// Warnings say why an acceptance may mean less than it seems to.
	Warnings []string
	// RepeatsQuestion says that the value of a hole holds the very expression that was asked for.
	RepeatsQuestion bool
	// Time and CPU are what Lean spent on the proof, without its statement and imports.
	Time, CPU time.Duration
	// Heartbeats are in the units of maxHeartbeats. The worker counts them, so the file could misstate them.
	Heartbeats int64
	// Lemmas holds the place of each lemma that the proof cites, among those that it was given.
	Lemmas []int
	// SentLines, if lemmas were added to a file, has for each line of Proof its number in that file, or 0.
	SentLines []int
}

// checked is the checker's positive answer.
type checked struct {
	Proves  string `json:"proves"`  // the hash of the theorem's statement
	Refutes string `json:"refutes"` // the hash of the statement that it negates, if any
	Axioms  []struct {
		object.Axiom
		Path []string `json:"path"`
	} `json:"axioms"`
	Uses  []string `json:"uses"`
	Terms string   `json:"terms"` // set if the checker added to them

	// These are from our own kernel, if it was asked.
	kernels         []object.KernelAnswer
	states, refutes kernel.Hashes
}

// Check judges a proof. Whatever is wrong with the proof is in the verdict. An
// error means that there is none: the statement is unusable, Lean is missing or ctx ended.
func (j *Judge) Check(ctx context.Context, r Request) (Verdict, error) {
	if r.Tactics != "" && len(r.Proof) > 0 {
		return Verdict{}, object.Invalidf("both a proof file and tactics were given").WithRemedy("give one of them")
	}
	if r.Refute && len(r.Holes) > 0 {
		return Verdict{}, object.Invalidf("refuting one answer does not settle a question").WithRemedy("give an answer that can be proved")
	}
	if r.Fresh {
		uncached := *j
		uncached.cache = nil
		j = &uncached
	}
	var v Verdict
	key := keyOf("check", r.Env, r.Statement, r.Theorem, r.Proof, r.Tactics, r.Refute, r.Axioms, j.kernels, r.Limits.CPU, r.VerdictOnly, r.Holes, r.Filled, j.lemmas)
	if j.cache.get(key, &v) {
		v.Cached = true
		return v, nil
	}
	v = Verdict{Theorem: r.Theorem, Refutes: r.Refute, Proof: r.Proof}
	v.Isolation, v.Sandboxed = Isolation()

	s, err := j.state(ctx, r.Env, r.Statement, r.Theorem, Limits{Timeout: r.Limits.orDefaults().Timeout, Memory: r.Limits.Memory}, false, r.Holes...)
	var refused *refusal
	switch {
	case errors.As(err, &refused) && slices.Contains([]object.Reason{object.ReasonResourceLimit, object.ReasonUnavailable}, refused.Reason):
		return v.refused(refuse(refused.Reason, "the statement could not be read: %s", refused.Detail))
	case errors.As(err, &refused) && refused.Reason == reasonMissingImport:
		return v.refused(refuse(object.ReasonUnavailable, "the statement could not be read: %s", refused.Detail))
	case err != nil:
		return Verdict{}, statementError(err)
	}
	v.Theorem, v.StatementHash, v.Warnings = s.Theorem, s.Checked.Hash, s.warnings()

	metered := j.metered()
	err = metered.attempt(ctx, r, s, &v)
	v.Time, v.CPU, v.Heartbeats = metered.spent.wall, metered.spent.cpu, metered.spent.heartbeats
	if r.VerdictOnly {
		v.Terms = nil
	}
	if errors.As(err, &refused) && refused.Reason == reasonMissingImport {
		err = refuse(object.ReasonForbiddenImport, "%s", refused.Detail)
	}
	if err != nil {
		if v, err = v.refused(err); err != nil {
			return Verdict{}, err
		}
	}
	v.Diagnostics, v.Sorries = splitSorries(v.Diagnostics)
	isOpen := func(a object.KernelAnswer) bool { return a.Result == object.Undecided }
	if v.Outcome != object.Undecided && !slices.ContainsFunc(v.Kernels, isOpen) && (refused == nil || !refused.passing) {
		j.cache.put(key, v)
	}
	return v, nil
}

func (s stated) warnings() (warnings []string) {
	if len(s.AutoBound) > 0 {
		warnings = append(warnings, "Lean made variables of unknown names, which may be typos: "+strings.Join(s.AutoBound, ", "))
	}
	if s.Inhabits {
		warnings = append(warnings, s.Theorem+" is a definition, so any value of its type counts")
	}
	return warnings
}

// attempt judges r's proof of a statement that has been read.
func (j *Judge) attempt(ctx context.Context, r Request, s stated, v *Verdict) (err error) {
	g := goal{stated: s, question: s.Checked.Hash}
	if len(r.Holes) > 0 && len(r.Filled) > 0 {
		// The answer's code runs here, so this hash alone could be of anything.
		if g.stated, err = j.unmetered().state(ctx, r.Env, r.Filled, s.Theorem, r.Limits, false); err != nil {
			return badAnswer(err)
		}
		g.Theorem, g.Inhabits, v.StatementHash = s.Theorem, s.Inhabits, g.Checked.Hash
	}
	if r.Tactics != "" {
		if v.Proof, err = g.withTactics(r.Tactics, r.Refute); err != nil {
			return err
		}
	}
	return kernelOnce(v.Proof, r.VerdictOnly, func(once bool) error {
		again := r
		again.Limits, v.Diagnostics = r.Limits.after(j.spent.wall), nil
		return j.prove(ctx, again, g, once, v)
	})
}

// A goal is a statement to be proved, with the hash of the question that it answers, if it has holes.
type goal struct {
	stated
	question string
}

// kernelOnce has try elaborate a file, if that is wanted, without the worker's own kernel, since the checker's
// follows. Where that kernel might have led the file another way, it tries again with it.
func kernelOnce(source []byte, wanted bool, try func(once bool) error) error {
	// An example leaves no terms behind, so only the worker can check it.
	if !wanted || bytes.Contains(source, []byte("example")) {
		return try(false)
	}
	err := try(true)
	// Of the tactics, only `decide +kernel` waits for the kernel's answer.
	if r, ok := errors.AsType[*refusal](err); ok && (r.Reason == object.ReasonKernelRejected ||
		r.Reason != object.ReasonResourceLimit && bytes.Contains(source, []byte("kernel"))) {
		return try(false)
	}
	return err
}

var leadingBy = regexp.MustCompile(`^\s*(:=\s*)?by(\s|$)`)

// withTactics writes the file that proves the statement, or its negation, by these tactics.
func (s stated) withTactics(tactics string, refute bool) ([]byte, error) {
	if s.Template == nil {
		return nil, object.Invalidf("there is no `:= sorry` in %s to put tactics in", s.Theorem).WithRemedy("give the proof as a file")
	}
	tactics = strings.ReplaceAll(strings.TrimRight(tactics, " \t\r\n"), "\r\n", "\n")
	// Blanks take its place, so that tactics which follow it on its line keep their column.
	tactics = leadingBy.ReplaceAllStringFunc(tactics, func(by string) string {
		return strings.NewReplacer(":=", "  ", "by", "  ").Replace(by)
	})
	lines := strings.Split(tactics, "\n")
	if len(lines) == 1 {
		lines[0] = strings.TrimSpace(lines[0])
	}
	newline := "\n" + strings.Repeat(" ", int(s.Template.Indent)+2)
	proof := ":= by" + newline + strings.Join(lines, newline)
	if refute {
		return []byte(s.Template.Refutation + proof + "\n"), nil
	}
	return []byte(s.Template.Before + proof + s.Template.After), nil
}

// prove elaborates v.Proof, and accepts v if the checker does.
func (j *Judge) prove(ctx context.Context, r Request, s goal, once bool, v *Verdict) error {
	source := plaintext.Decode(v.Proof)
	if err := readableSource(source); err != nil {
		return err
	}
	var elaborated struct {
		Terms       string              `json:"terms"`
		Diagnostics []object.Diagnostic `json:"diagnostics"`
	}
	args := struct {
		sourceArgs
		Inhabits bool `json:"inhabits"`
		Refute   bool `json:"refute"`
		Lint     bool `json:"lint"`
		Once     bool `json:"once"`
	}{sourceArgs{string(source), s.Theorem}, s.Inhabits, r.Refute, !r.VerdictOnly, once}
	served, err := j.do(ctx, call{env: r.Env, role: worker, header: workerHeader(source), limits: r.Limits, name: "prove", args: args}, &elaborated)
	if served.isolation.name != "" {
		v.Isolation, v.Sandboxed = served.isolation.name, served.isolation.full
	}
	if err != nil {
		return err
	}
	v.Diagnostics = tidy(elaborated.Diagnostics, proofFile)
	if elaborated.Terms, err = j.link(ctx, r, v, elaborated.Terms); err != nil {
		return err
	}

	replay := Replay{Env: r.Env, Terms: []byte(elaborated.Terms), Theorem: s.Theorem, Axioms: r.Axioms, Limits: r.Limits.after(served.spent)}
	c, err := j.kernelCheck(ctx, replay, "")
	if err != nil {
		return err
	}
	if len(r.Holes) > 0 {
		answered, err := j.question(ctx, r.Env, replay.Terms, s.Theorem, r.Holes, replay.Limits)
		if err != nil {
			return err
		}
		if answered.Hash != s.question {
			return refuse(object.ReasonStatementMismatch, "%s differs from the statement's in more than the value of %s", s.Theorem, strings.Join(r.Holes, ", "))
		}
		if len(r.Filled) == 0 {
			v.StatementHash = c.Proves
		}
		defer answered.flag(v)
	}
	// Where no meaning hash can be had, a proof must have the statement hash.
	statement := Statement{Theorem: s.Theorem, Hash: v.StatementHash, Terms: []byte(s.Terms)}
	if err := j.restate(ctx, &c, replay, statement); errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		return refuse(object.ReasonResourceLimit, "the time limit ran out")
	}
	if r.Refute && c.Refutes != "" && c.Refutes != v.StatementHash && s.Universes > 0 {
		// It may refute the statement in one universe, which is enough.
		special, err := j.kernelCheck(ctx, replay, s.Terms)
		if refused := (*refusal)(nil); err != nil && (!errors.As(err, &refused) || refused.Reason != object.ReasonKernelRejected) {
			return err
		}
		if general := replay; err == nil {
			general.Terms = []byte(special.Terms)
			if _ = j.restate(ctx, &special, general, statement); special.Refutes == v.StatementHash {
				c, replay = special, general
			}
		}
	}
	if r.Refute && c.Refutes != v.StatementHash || !r.Refute && c.Proves != v.StatementHash {
		return j.unmetered().mismatch(ctx, r, s.stated, replay.Terms, c)
	}
	own, err := j.carry(ctx, r.Env, carrying{terms: replay.Terms, theorem: s.Theorem, libraries: r.Env.roots(isOwn)}, r.Limits)
	if err != nil {
		return err
	}
	replay.Terms = []byte(own.Terms)
	return j.accept(ctx, v, c, replay)
}

// Replay sends stored terms through the checker, and runs none of their author's
// code. The checker itself finds whether they prove or refute the statement with that hash.
func (j *Judge) Replay(ctx context.Context, r Replay) (Verdict, error) {
	v := Verdict{Theorem: r.Theorem, StatementHash: r.StatementHash}
	v.Isolation, v.Sandboxed = Isolation()
	c, err := j.kernelCheck(ctx, r, "")
	if err == nil {
		err = j.restateStored(ctx, &c, r)
	}
	var refused *refusal
	switch {
	case errors.As(err, &refused) && refused.Reason == reasonMissingImport:
		err = refuse(object.ReasonUnavailable, "%s", refused.Detail)
	case err != nil:
	case r.StatementHash == "" || c.Proves != r.StatementHash && c.Refutes != r.StatementHash:
		err = refuse(object.ReasonStatementMismatch, "the terms prove another statement, whose hash is %s", c.Proves)
	default:
		v.Refutes = c.Proves != r.StatementHash
		err = j.accept(ctx, &v, c, r)
	}
	if err != nil {
		return v.refused(err)
	}
	return v, nil
}

// leanCheck asks the checker what r's terms prove. With the terms of a
// statement in instanceOf, it tries them as a refutation of one universe instance.
func (j *Judge) leanCheck(ctx context.Context, r Replay, instanceOf string) (checked, error) {
	imports, err := importsOf(r.Terms)
	if err != nil {
		return checked{}, err
	}
	args := struct {
		termsArgs
		Imports    []string `json:"imports"`
		Axioms     []string `json:"axioms"`
		InstanceOf string   `json:"instanceOf,omitempty"`
	}{termsArgs{string(r.Terms), r.Theorem}, append([]string{}, imports...), []string{}, instanceOf}
	for _, axiom := range r.Axioms {
		args.Axioms = append(args.Axioms, axiom.Name)
	}
	var c checked
	_, err = j.askChecker(ctx, r.Env, r.Terms, r.Limits, "check", args, &c)
	return c, err
}

// accept is the one place where a verdict becomes positive. The caller has matched the statement's hash.
func (j *Judge) accept(ctx context.Context, v *Verdict, c checked, r Replay) error {
	var axioms []object.Axiom
	for _, used := range c.Axioms {
		if !slices.Contains(r.Axioms, used.Axiom) && !slices.Contains(r.Axioms, object.Axiom{Name: used.Name}) {
			forbidden := refuse(object.ReasonForbiddenAxiom, "the axiom %s does not state what the policy allows under that name", used.Name)
			forbidden.Path = used.Path
			return forbidden
		}
		axioms = append(axioms, used.Axiom)
	}
	answers, err := j.concur(ctx, c, r)
	if err != nil {
		return err
	}
	if j.kernels.asks(object.KernelMcl) && c.states.Statement == "" {
		// Our kernel gave no answer on the proof, and may yet hash its statement. Without that, the proof still counts.
		_ = j.addMeanings(ctx, &c, r)
	}
	v.Kernels, v.MeaningHash = answers, c.meaning(v.Refutes)
	slices.SortFunc(axioms, func(a, b object.Axiom) int { return strings.Compare(a.Name, b.Name) })
	slices.Sort(c.Uses)
	v.Outcome, v.Axioms, v.Uses, v.Terms = object.Accepted, axioms, slices.Compact(c.Uses), r.Terms
	return nil
}

// refused completes v with a refusal. Any other error is passed on.
func (v *Verdict) refused(err error) (Verdict, error) {
	var r *refusal
	if !errors.As(err, &r) {
		return Verdict{}, err
	}
	v.Outcome, v.Reason, v.Detail, v.Kernels = object.Rejected, r.Reason, r.explain(proofFile), r.kernels
	// A worker could claim a disagreement, but not give the answers.
	if !slices.Contains(r.Reason.Values(), string(r.Reason)) || r.Reason == object.ReasonKernelsDisagree && r.kernels == nil || r.Reason == object.ReasonOpenLemma {
		v.Reason = object.ReasonUnavailable
	}
	if v.Reason == object.ReasonResourceLimit || v.Reason == object.ReasonUnavailable || v.Reason == object.ReasonKernelsDisagree {
		v.Outcome = object.Undecided
	}
	for _, name := range r.Path[:min(len(r.Path), 1000)] {
		v.Path = append(v.Path, printable(plaintext.Shorten(name, 1000)))
	}
	v.Diagnostics = append(v.Diagnostics, tidy(r.Diagnostics, proofFile)...)
	return *v, nil
}

// Closure returns a theorem with every declaration that it rests on, imported
// ones included, in lean4export's NDJSON format, for an independent kernel to check.
func (j *Judge) Closure(ctx context.Context, env Environment, terms []byte, theorem string, limits Limits) ([]byte, error) {
	var result struct {
		Terms string `json:"terms"`
	}
	_, err := j.askChecker(ctx, env, terms, limits, "closure", termsArgs{string(terms), theorem}, &result)
	if r := (*refusal)(nil); errors.As(err, &r) {
		return nil, object.Errorf(object.Unknown, string(r.Reason), "the closure of %s could not be written: %s", theorem, r.explain(proofFile)).
			WithRemedy("run `mcl fsck --replay` to see whether the proof replays here")
	}
	if err != nil {
		return nil, err
	}
	var export bytes.Buffer
	if err := kernel.WriteExport(&export, strings.NewReader(result.Terms), theorem); err != nil {
		return nil, object.Errorf(object.Unknown, string(object.ReasonResourceLimit), "the closure of %s could not be written: %w", theorem, err).
			WithRemedy("check the proof with `mcl fsck --replay` instead")
	}
	return export.Bytes(), nil
}
