package judge

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// A Stored is an accepted proof or refutation, as some graph holds it.
type Stored struct {
	verify.Result
	Claim string
	// Statement is nil for a result on a statement that is no longer current.
	Statement *verify.Statement
}

// environment is where the result must hold to count.
func (s Stored) environment() object.CID {
	if s.Statement != nil {
		return s.Statement.Body.Environment
	}
	return s.Evidence.Environment
}

// LeftBehind reports whether the statement has moved to another environment since the result was made.
func (s Stored) LeftBehind() bool { return s.environment() != s.Evidence.Environment }

// ResultsOf lists each distinct proof and refutation of a claim once, however
// often it was replayed. A retracted one is left out, unless it stands in a
// dispute: a replay that passed over it would lift the conflict.
func ResultsOf(status verify.Status) (distinct []Stored) {
	add := func(next Stored) {
		check := next.Evidence.Check
		at := slices.IndexFunc(distinct, func(other Stored) bool {
			known := other.Evidence.Check
			return known.Terms == check.Terms && known.Theorem == check.Theorem && known.StatementHash == check.StatementHash &&
				known.Refutes == check.Refutes && (next.Statement == nil || other.Statement == next.Statement)
		})
		switch {
		case at < 0:
			distinct = append(distinct, next)
		case next.Statement != nil && distinct[at].Standing != verify.Counts && !next.LeftBehind():
			distinct[at] = next
		}
	}
	for i, statement := range status.Statements {
		for _, result := range statement.Results {
			if !result.Record.Retracted && !result.Past {
				add(Stored{result, status.Name, &status.Statements[i]})
			}
		}
	}
	for _, result := range status.Disputed {
		add(Stored{result, status.Name, nil})
	}
	return distinct
}

// A Replayed is what the checker here says of a stored result.
type Replayed struct {
	Stored
	Verdict lean.Verdict
	// Kernel is the version of Lean that gave the verdict, if one did.
	Kernel string
	// Now is the evidence that holds the verdict in the store, and Recorded means that this replay wrote it.
	Now      work.Written
	Recorded bool

	// judged is nil where the verdict is not the checker's own.
	judged *Judged
}

// ReplayOptions say how to replay.
type ReplayOptions struct {
	// Record writes each pass and each refusal as this store's own evidence.
	Record bool
	// AnyLean lets another version of Lean check what needs no library. The
	// statement stays pinned where it was, and the evidence names the kernel that ran.
	AnyLean bool
	// Prefer, if set, is tried before the recorded environment. That is sound,
	// since a statement's hash covers every definition that it reaches.
	Prefer *Environment
	// Done, if set, is called after each result, from any goroutine.
	Done func()
}

// perUpdate is how many verdicts are recorded at a time, since each update is synced.
const perUpdate = 256

// Replay sends stored terms through the checker, under the judge's policy, and runs
// none of their author's code. What is wrong with one result is in its verdict. An
// error is what would befall them all, such as having no Lean.
func (j *Judge) Replay(ctx context.Context, g object.Graph, results []Stored, options ReplayOptions) ([]Replayed, error) {
	return j.Replaying(g).Results(ctx, results, options)
}

// Results is [Judge.Replay], as one step of a longer replay.
func (p *Replaying) Results(ctx context.Context, results []Stored, options ReplayOptions) ([]Replayed, error) {
	j, g, all := p.judge, p.graph, make([]Replayed, len(results))
	for i := range all {
		all[i].Stored = results[i]
	}
	for some := range slices.Chunk(all, 4*perUpdate) {
		if err := p.together(ctx, some, options); err != nil {
			return nil, err
		}
	}
	for from := 0; from < len(all); from += perUpdate {
		some := all[from:min(from+perUpdate, len(all))]
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(runtime.GOMAXPROCS(0))
		for i := range some {
			group.Go(func() error {
				if options.Done != nil {
					defer options.Done()
				}
				if some[i].Verdict.Outcome != "" {
					return nil
				}
				return some[i].explain(ctx, j.replay(ctx, g, &some[i], options))
			})
		}
		if err := group.Wait(); err != nil {
			return nil, err
		}
		if options.Record {
			if err := j.store.Write(func(w *work.Writer) error { return recordAll(w, some) }); err != nil {
				return nil, err
			}
		}
		for i := range some {
			// A whole library's terms would not fit in memory.
			if some[i].Verdict.Terms = nil; some[i].judged != nil {
				some[i].judged.verdict.Terms = nil
			}
		}
	}
	return all, nil
}

func (j *Judge) replay(ctx context.Context, g object.Graph, r *Replayed, options ReplayOptions) error {
	check := r.Evidence.Check
	if r.Statement != nil && check.StatementHash != r.Statement.StatementHash {
		return mismatch("the evidence is for another statement than the one it names")
	}
	judged, err := j.replayWhereItBelongs(ctx, g, r.Stored, options)
	if err != nil {
		return err
	}
	if judged.verdict.Outcome == object.Accepted {
		if judged.verdict.Refutes != check.Refutes {
			return mismatch("the terms settle the statement the other way than is recorded")
		}
		// The stored statement is what a reviewer is shown, so it must have that hash too.
		if r.Statement != nil && !r.Statement.Body.Terms.IsZero() && !judged.onOtherLean() {
			if _, err := j.Describe(ctx, g, r.Statement.Body, r.Record.About); err != nil {
				return err
			}
		}
	}
	r.Verdict, r.Kernel, r.judged = judged.verdict, judged.Kernel(), &judged
	return nil
}

func mismatch(detail string) error {
	return object.Errorf(object.No, CodeStatementChanged, "%s", detail)
}

func (j *Judge) replayWhereItBelongs(ctx context.Context, g object.Graph, r Stored, options ReplayOptions) (Judged, error) {
	if own := options.Prefer; own != nil {
		judged, err := j.replayIn(ctx, *own, g, r.Record, r.Evidence)
		if err != nil || judged.verdict.Outcome == object.Accepted || judged.verdict.Reason != object.ReasonUnavailable && len(own.Pinned.Dependencies) == 0 {
			return judged, err
		}
	}
	return j.replayTerms(ctx, g, r.Record, r.Evidence, func(terms Terms) (located, error) {
		return j.locateTerms(ctx, g, r.environment(), terms, r.Record.About, options.AnyLean)
	})
}

// ReplayIn is one step of [Judge.Replay], in an environment that a result is being moved to.
func (j *Judge) ReplayIn(ctx context.Context, environment Environment, version object.Record, evidence *object.Evidence) (Judged, error) {
	return j.replayIn(ctx, environment, j.store.View, version, evidence)
}

func (j *Judge) replayIn(ctx context.Context, environment Environment, g object.Graph, version object.Record, evidence *object.Evidence) (Judged, error) {
	return j.replayTerms(ctx, g, version, evidence, func(terms Terms) (located, error) { return loadTerms(g, environment, terms) })
}

// replayTerms has Lean's checker read the evidence's terms. Whether they
// are a proof or a refutation is the verdict's to say, not the record's.
func (j *Judge) replayTerms(ctx context.Context, g object.Graph, version object.Record, evidence *object.Evidence, load func(Terms) (located, error)) (Judged, error) {
	check := evidence.Check
	l, err := load(Terms{check.Terms, check.Theorem})
	if err != nil {
		return Judged{}, err
	}
	if l.isWhole {
		j = j.Generous()
	}
	replay := lean.Replay{Env: l.Lean, Terms: l.text, Theorem: l.theorem, StatementHash: check.StatementHash, Axioms: j.policy.Allowlist(), Limits: j.bounds()}
	verdict, err := j.forRecord().Replay(ctx, replay)
	if err == nil && verdict.Reason == object.ReasonStatementMismatch {
		// The terms may have only the meaning hash of their statement, whose own terms will tell.
		var subject object.Body
		subject, err = object.Load[object.Body](g, evidence.Subject)
		if body, _ := subject.(*object.Formalization); body != nil && !body.Terms.IsZero() && body.StatementHash == check.StatementHash {
			var statement located
			if statement, err = load(Terms{body.Terms, check.Theorem}); err == nil {
				replay.Statement = statement.text
				verdict, err = j.forRecord().Replay(ctx, replay)
			}
		}
	}
	if err != nil {
		return Judged{}, err
	}
	judged, err := j.seal(ctx, l.Environment, verdict, detailsOf(version, check))
	return judged.replaying(version, evidence, l.isWhole), err
}

func detailsOf(version object.Record, check *object.Check) Details {
	return Details{Witness: check.Witness, Facts: check.Facts, Minimality: check.Minimality, Restricted: version.Restricted, License: version.License}
}

// replaying makes a verdict one on the terms of some evidence.
func (j Judged) replaying(version object.Record, evidence *object.Evidence, onBrought bool) Judged {
	check := evidence.Check
	j.about, j.subject, j.theorem, j.onBrought = version.About, evidence.Subject, check.Theorem, onBrought
	j.replays, j.proof, j.terms, j.lemmas, j.verdict.Terms = version.Body, check.Proof, check.Terms, check.Lemmas, nil
	return j
}

// explain turns an error about one result into its verdict.
func (r *Replayed) explain(ctx context.Context, err error) error {
	var known *object.Error
	switch {
	case err == nil:
	case ctx.Err() != nil || !errors.As(err, &known) || known.Code == lean.CodeNoLean:
		return cmp.Or(ctx.Err(), err)
	case known.Code == object.CodeMissingObject:
		r.Verdict = lean.Verdict{Outcome: object.Undecided, Reason: object.ReasonUnavailable, Detail: "part of it is withheld"}
	case known.Class == object.Unknown:
		r.Verdict = lean.Verdict{Outcome: object.Undecided, Reason: object.ReasonUnavailable, Detail: work.WithRemedy(known)}
	default:
		r.Verdict = lean.Verdict{Outcome: object.Rejected, Reason: object.ReasonStatementMismatch, Detail: known.Message}
	}
	return nil
}

func recordAll(w *work.Writer, replayed []Replayed) (err error) {
	for i := range replayed {
		r := &replayed[i]
		switch accepted := r.Verdict.Outcome == object.Accepted; {
		case r.judged == nil || r.Verdict.Outcome == object.Undecided && r.Verdict.Reason != object.ReasonKernelsDisagree:
		case accepted && (r.Standing == verify.Counts || r.Standing == verify.Withdrawn) && r.Result.Kernel == r.Kernel:
			r.Now = work.Unchanged(r.Record) // Trusted evidence says just that already.
		case accepted || !r.judged.onOtherLean() && !r.judged.onBrought: // Another Lean may only lack a lemma.
			if r.Now, err = r.judged.Record(w); err != nil {
				return err
			}
			r.Recorded = true
		}
	}
	return nil
}
