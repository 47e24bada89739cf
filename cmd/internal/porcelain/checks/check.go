package checks

import (
	"context"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/porcelain/hunts"
	"github.com/mathclaim/mcl/cmd/internal/porcelain/judging"
	"github.com/mathclaim/mcl/cmd/internal/porcelain/projects"
	"github.com/mathclaim/mcl/cmd/internal/porcelain/shards"
	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/verify"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "check", Aliases: []string{"verify check"}, Group: porcelain.Everyday, MCP: "verify.check",
		Needs:   porcelain.Needs{Store: porcelain.Writes, Daemon: true},
		Usual:   judging.Result{},
		Summary: "Have Lean's kernel judge a proof or a refutation",
		Help: `A proof is a Lean file that repeats the statement's definitions and proves the theorem of
that name. Every attempt on a claim is recorded, accepted or not.

With no proof it checks what is waiting, for one claim or for all: the built declarations that
claims are bound to, where they have changed, and the proofs that came with imports. With no
NAME it also records which claims use which, and holds a blueprint against the project.

Exit 0 means accepted, 1 rejected, and 3 that the judge could not tell.

--batch reads JSON lines with the fields id, statement and proof (Lean text), and optionally
theorem, by (in place of proof) and refute. It prints one JSON line for each, in order, as soon
as that is ready, and records nothing. A line that cannot be judged gets the verdict undecided
and an error. It exits 0 once every line has an answer.`,
		Example: `mcl check odd-sum Proof.lean
mcl check odd-sum --by "intro n; omega"
mcl check prime-odd Refutation.lean --refute
mcl check prime-odd --witness 2
mcl check
mcl check --statement Statement.lean Proof.lean
mcl check --batch attempts.jsonl --jobs 8 --timeout 20s`,
	}, check)
}

type checkInput struct {
	// Ref is left out with --statement; Proof takes the last argument.
	Ref        string         `json:"ref" arg:"[NAME]" help:"the claim, or one of its formalizations"`
	Proof      porcelain.File `json:"proof" arg:"[PROOF]" help:"a Lean file that proves the theorem"`
	By         string         `json:"by" help:"tactics to put in place of the statement's sorry"`
	Refute     bool           `json:"refute" help:"the proof or the tactics prove the negation"`
	Witness    string         `json:"witness" help:"values, separated by commas, that refute a universal or prove an existential"`
	Answers    []string       `json:"answers" flag:"answer" help:"the value for an answer hole, if the proof is given as tactics"`
	Statement  porcelain.File `json:"statement" help:"check against this Lean statement, and record nothing"`
	Theorem    string         `json:"theorem" help:"the statement's theorem, if several end in sorry"`
	Restricted bool           `json:"restricted" help:"keep this proof out of everything public"`
	Batch      porcelain.Path `json:"batch" help:"judge each line of this JSON Lines file, or of stdin for -"`
	NoCache    bool           `json:"no_cache" only:"cli" help:"with --batch or --statement, judge identical input afresh"`
	Jobs       int            `json:"jobs" only:"cli" help:"how many lines of a batch to work on at once (default: one for each core)"`
	judging.Limits
	shards.Flags
}

// Refine implements [porcelain.Refiner].
func (in *checkInput) Refine(needs *porcelain.Needs) {
	if in.Statement.Given() || in.Batch != "" {
		needs.Store = porcelain.NoStore
	}
	// A shard keeps to its own process, which its scheduler accounts for and ends.
	if in.Batch != "" && (!anyProcessCanRead(in.Batch) || in.Given()) {
		needs.Daemon = false
	}
}

// Arrange implements [porcelain.Arranger]: with --statement there is no NAME.
func (*checkInput) Arrange(args []string, given func(flag string) bool) []string {
	if given("statement") && len(args) == 1 {
		return []string{"", args[0]}
	}
	return args
}

func check(ctx context.Context, s *porcelain.Session, in checkInput) (any, error) {
	switch {
	case in.Batch != "":
		return checkBatch(ctx, s, in)
	case in.Given():
		return judging.Result{}, s.Usagef("shards divide a batch, so they need --batch")
	case !in.Proof.Given() && in.By == "" && in.Witness == "" && len(in.Answers) == 0 && !in.Statement.Given():
		if in.Ref == "" || projects.IsDeclared(s.View, in.Ref) {
			return projects.Check(ctx, s, in.Ref, in.Limits)
		}
		return checkOffered(ctx, s, in)
	case in.Witness != "" && (in.Proof.Given() || in.By != "" || in.Statement.Given()):
		return judging.Result{}, s.Usagef("a witness goes with a claim's name, and with no other proof")
	case in.Witness == "" && in.Proof.Given() == (in.By != ""):
		return judging.Result{}, s.Usagef("check needs a proof file, tactics or a witness")
	case in.Statement.Given() == (in.Ref != ""):
		return judging.Result{}, s.Usagef("check needs either a claim's name or a statement")
	case in.Statement.Given():
		return checkAlone(ctx, s, in)
	}
	target, err := judging.TargetOf(s.View, in.Ref)
	if err != nil {
		return judging.Result{}, err
	}
	return hunts.Check(ctx, s, target, in.Witness, in.Answers, judging.Attempt{
		Proof: in.Proof, Tactics: in.By, Refute: in.Refute, Limits: in.Limits, Bind: true,
		Details: judging.Details{Restricted: in.Restricted},
	})
}

// checkAlone judges a proof against a statement file, and records nothing.
func checkAlone(ctx context.Context, s *porcelain.Session, in checkInput) (judging.Result, error) {
	policy, err := nearestPolicy(s)
	if err != nil {
		return judging.Result{}, err
	}
	environment, err := judging.Current(ctx, s)
	if err != nil {
		return judging.Result{}, err
	}
	verdict, err := judging.Judge(s).Check(ctx, lean.Request{
		Env: environment.Lean, Statement: in.Statement.Data, Theorem: in.Theorem, Proof: in.Proof.Data,
		Tactics: in.By, Refute: in.Refute, Axioms: policy.Allowlist(), Limits: in.For(s), Fresh: in.NoCache,
	})
	return judging.NewResult(verdict, in.Proof.Name), judging.NameStatement(err, in.Statement.Name)
}

// nearestPolicy lets a check that needs no store follow the axioms of the one it runs in.
func nearestPolicy(s *porcelain.Session) (verify.Policy, error) {
	if s.Root == "" {
		return verify.DefaultPolicy(), nil
	}
	return s.Root.Policy()
}
