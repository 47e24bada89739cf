package checks

import (
	"context"
	"os"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/cmd/internal/work/projects"
	"github.com/mathclaim/mcl/cmd/internal/work/proofs"
	"github.com/mathclaim/mcl/cmd/internal/work/shards"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "check", Aliases: []string{"verify check"}, MCP: "verify.check",
		Needs:            porcelain.LeanWriting,
		DocumentedResult: judge.Result{},
		Summary:          "Have Lean's kernel judge a proof or a refutation",
		Help: `A proof is a Lean file that repeats the statement's definitions and proves the theorem of
that name. Every attempt on a claim is recorded, accepted or not.

--uses names claims whose theorems the proof cites. Their stored terms are imported, and checked with
it. If one is still open, the verdict is undecided, and the proof is judged again when that is proved.

In a built Lake project, check with no proof takes a snapshot and judges the declarations that
claims are bound to. Their status is then as of that snapshot. It also tries the proofs that came
with imports, records which claims use which, and holds a blueprint against the project.

--all checks every declaration, and reports each sorry, each axiom outside the policy and each
refusal, with all that rests on it. It exits 1 for a refusal or such an axiom, and 0 for sorry.

A recorded result goes through Lean's kernel and mcl's own, and is undecided if they disagree.
--batch and --statement use Lean's alone unless given --kernels.

Exit 0 means accepted, 1 rejected, and 3 that the judge could not tell.

--batch reads JSON lines, each with an id, a statement (Lean text) and one of proof (a file),
by (tactics) and completion (a model's raw output). A line may also have header, theorem, answer,
refute, timeout and cpu. It prints one JSON line for each, in order, as soon as that is ready, and
records nothing. A line that cannot be judged gets the verdict undecided and an error. It exits 0
once every line has an answer.`,
		Example: `mcl check odd-sum Proof.lean
mcl check odd-sum --by "intro n; omega"
mcl check euclid Proof.lean --uses prime-factor,dvd-fact
mcl check prime-odd Refutation.lean --refute
mcl check prime-odd --witness 2
mcl check
mcl check --all
mcl check --statement Statement.lean Proof.lean
mcl check --batch attempts.jsonl --jobs 8 --timeout 20s`,
	}, check, printChecked)
}

type checkInput struct {
	// Ref is left out with --statement; Proof takes the last argument.
	Ref        string    `json:"ref" arg:"[NAME]" help:"the claim, or one of its formalizations"`
	Proof      work.File `json:"proof" arg:"[PROOF]" help:"a Lean file that proves the theorem"`
	By         string    `json:"by" help:"tactics to put in place of the statement's sorry"`
	Refute     bool      `json:"refute" help:"the proof or the tactics prove the negation"`
	Uses       []string  `json:"uses" split:"true" help:"claims whose theorems your proof cites"`
	Witness    string    `json:"witness" help:"values, separated by commas, that refute a universal or prove an existential"`
	Answers    []string  `json:"answers" flag:"answer" help:"the value for an answer hole, if the proof is given as tactics"`
	Statement  work.File `json:"statement" help:"check against this Lean statement, and record nothing"`
	Theorem    string    `json:"theorem" help:"the statement's theorem, if several end in sorry"`
	Restricted bool      `json:"restricted" help:"keep this proof out of everything public"`
	All        bool      `json:"all" only:"cli" help:"check every declaration of the built Lake project"`

	Batch     work.Path `json:"batch" help:"judge each line of this JSON Lines file, or of stdin for -"`
	Jobs      int       `json:"jobs" only:"cli" help:"how many lines of a batch to work on at once (default: one for each core)"`
	Unordered bool      `json:"unordered" only:"cli" help:"print each answer of a batch as soon as it is ready, whatever came before"`
	porcelain.ScoringFlags
	porcelain.ShardFlags
}

// AdjustNeeds implements [porcelain.NeedsAdjuster].
func (in *checkInput) AdjustNeeds(needs *porcelain.Needs) {
	if in.Statement.Given() || in.Batch != "" {
		needs.Store = porcelain.NoStore
	}
	if in.Statement.Given() && len(in.Uses) > 0 {
		needs.Store = porcelain.Reads
	}
	// A shard keeps to its own process, which its scheduler accounts for and ends.
	if in.Batch != "" && (!anyProcessCanRead(in.Batch) || in.isSharded()) {
		needs.Daemon = false
	}
}

// PlaceArguments implements [porcelain.ArgumentPlacer]: with --statement there is no NAME.
func (*checkInput) PlaceArguments(args []string, given func(flag string) bool) []string {
	if given("statement") && len(args) == 1 {
		return []string{"", args[0]}
	}
	return args
}

func check(ctx context.Context, s *porcelain.Session, in checkInput) (any, error) {
	j, err := s.Judge(in.Limits).WithCPU(in.CPU.Duration).WithKernels(in.Kernels)
	if err != nil {
		return nil, err
	}
	attempt := judge.Attempt{Proof: in.Proof, Tactics: in.By, Refute: in.Refute, Details: judge.Details{Restricted: in.Restricted}}
	switch {
	case len(in.Uses) > 0 && (in.Batch != "" || in.All || !in.Proof.Given() && in.By == ""):
		return nil, work.Usagef("uses goes with one proof file, or with tactics")
	case in.All && (in.Ref != "" || in.Batch != "" || in.Statement.Given() || in.By != "" || in.Witness != "" || in.isSharded()):
		return nil, work.Usagef("--all checks the whole project, so it takes no claim and no proof")
	case in.All:
		report, err := projects.Check(ctx, j, "", true)
		if err != nil {
			return nil, err
		}
		return report.Whole(), nil
	case in.Batch != "":
		return porcelain.Streamed{}, checkBatch(ctx, s, j, in)
	case in.Unordered:
		return nil, work.Usagef("--unordered goes with --batch")
	case in.isSharded():
		return nil, work.Usagef("shards divide a batch, so they need --batch")
	case !in.Proof.Given() && in.By == "" && in.Witness == "" && len(in.Answers) == 0 && !in.Statement.Given():
		if in.Ref == "" || projects.IsDeclared(s.View, in.Ref) {
			return projects.Check(ctx, j, in.Ref, false)
		}
		return proofs.CheckOffered(ctx, j, in.Ref, in.Refute, in.Restricted)
	case in.Witness != "" && (in.Proof.Given() || in.By != "" || in.Statement.Given()):
		return nil, work.Usagef("a witness goes with a claim's name, and with no other proof")
	case in.Witness == "" && in.Proof.Given() == (in.By != ""):
		return nil, work.Usagef("check needs a proof file, tactics or a witness")
	case in.Statement.Given() == (in.Ref != ""):
		return nil, work.Usagef("check needs either a claim's name or a statement")
	case in.Statement.Given():
		attempt.Fresh = in.NoCache
		if attempt.Uses, err = j.Visible().Load(in.Uses); err != nil {
			return nil, err
		}
		return proofs.CheckAlone(ctx, j, in.Statement, in.Theorem, attempt)
	}
	attempt.Bind = true
	return proofs.Check(ctx, j, in.Ref, in.Witness, in.Answers, attempt, in.Uses...)
}

func (in *checkInput) isSharded() bool { return shards.Choice(in.ShardFlags).Given() }

func checkBatch(ctx context.Context, s *porcelain.Session, j *judge.Judge, in checkInput) error {
	if in.Ref != "" || in.Statement.Given() || in.By != "" || in.Restricted {
		return work.Usagef("with --batch, each line holds its own statement and proof")
	}
	input := s.Stdin
	if in.Batch != "-" {
		file, err := os.Open(string(in.Batch))
		if err != nil {
			return err
		}
		defer file.Close()
		input = file
	}
	shard, err := shards.Choice(in.ShardFlags).Start(s.Getenv, s.Stdin)
	if err != nil {
		return err
	}
	return proofs.CheckBatch(ctx, j, input, s.Stdout, proofs.BatchOptions{
		LineOptions: proofs.LineOptions{Theorem: in.Theorem, Refute: in.Refute, Fresh: in.NoCache},
		Unordered:   in.Unordered, Jobs: in.Jobs, Shard: shard,
	})
}

// anyProcessCanRead is false for a path that means something else, or nothing, in the daemon.
func anyProcessCanRead(path work.Path) bool {
	info, err := os.Stat(string(path))
	return path == "-" || err == nil && info.Mode().IsRegular() && !strings.HasPrefix(string(path), "/dev/") && !strings.HasPrefix(string(path), "/proc/")
}

func printChecked(p *porcelain.Printer, result any) {
	switch result := result.(type) {
	case judge.Result:
		p.Verdict(result)
	case projects.WholeReport:
		printWhole(p, result)
	case projects.Report:
		printReport(p, result)
	}
}
