package research

import (
	"context"
	"os"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "try", MCP: "verify.try", Needs: porcelain.LeanReading,
		Summary: "Run Lean text or tactics, and see the messages and the goal at each sorry; records nothing",
		Help: `It shows errors, the output of #check, #eval and exact?, and each goal that a sorry leaves.
The text runs in the sandbox. Nothing is recorded, judged or charged to a run.

With a claim's name, the text goes after the imports and definitions of its statement, and --by puts
tactics in place of its sorry. With the name alone, it shows the goal. A run's name stands for its
statement, or with --obligation for one of its obligations.

Lines count from the start of what you sent. Exit 1 means that Lean reported an error.`,
		Example: `mcl try --code "#check Nat.add_comm"
mcl try odd-sum --by "induction n <;> sorry"
mcl try odd-sum --code "#eval oddSum 10"
mcl try Scratch.lean`,
	}, try, printTried)
}

type tryInput struct {
	Ref        string    `json:"ref" arg:"[NAME]" help:"a claim, one of its formalizations, or a run"`
	File       work.File `json:"file" arg:"[FILE]" only:"cli" help:"a Lean file"`
	Code       string    `json:"code" help:"Lean text"`
	By         string    `json:"by" help:"tactics to put in place of the statement's sorry"`
	Refute     bool      `json:"refute" help:"the proof or the tactics prove the negation"`
	Obligation string    `json:"obligation" help:"one of the run's obligations, such as o1"`
	Uses       []string  `json:"uses" split:"true" help:"claims whose theorems your proof cites"`
	porcelain.Limits
}

// AdjustNeeds implements [porcelain.NeedsAdjuster].
func (in *tryInput) AdjustNeeds(needs *porcelain.Needs) {
	if in.Ref == "" && len(in.Uses) == 0 {
		needs.Store = porcelain.NoStore
	}
}

// PlaceArguments implements [porcelain.ArgumentPlacer]: a lone argument may be the file.
func (*tryInput) PlaceArguments(args []string, given func(flag string) bool) []string {
	if len(args) != 1 || given("code") || given("by") {
		return args
	}
	if info, err := os.Stat(args[0]); args[0] == "-" || strings.HasSuffix(args[0], ".lean") || err == nil && !info.IsDir() {
		return []string{"", args[0]}
	}
	return args
}

func try(ctx context.Context, s *porcelain.Session, in tryInput) (judge.Tried, error) {
	snippet := judge.Attempt{Proof: in.File, Tactics: in.By, Refute: in.Refute}
	switch {
	case in.File.Given() && in.Code != "" || in.By != "" && (in.File.Given() || in.Code != ""):
		return judge.Tried{}, work.Usagef("try takes one of a file, code and tactics")
	case in.Ref == "" && (in.By != "" || in.Refute || in.Obligation != ""):
		return judge.Tried{}, work.Usagef("tactics need a goal, so name a claim or a run")
	case in.Code != "":
		snippet.Proof.Data = []byte(in.Code)
	case in.Ref == "" && !in.File.Given():
		return judge.Tried{}, work.Usagef("try needs code, a file or a claim's name")
	case in.By == "" && !in.File.Given():
		snippet.Tactics = "sorry"
	}
	j := s.Judge(in.Limits)
	var err error
	if snippet.Uses, err = j.Visible().Load(in.Uses); err != nil {
		return judge.Tried{}, err
	} else if in.Ref == "" {
		return j.TryCode(ctx, snippet.Proof.Data, snippet.Uses...)
	}
	return s.Runs().Try(ctx, j, in.Ref, in.Obligation, snippet)
}

func printTried(p *porcelain.Printer, t judge.Tried) {
	for _, m := range t.Messages {
		p.Linef("%d:%d: %s: %s", m.Line, m.Column, m.Severity, m.Message)
	}
	if p.Sorries(t.Sorries); len(t.Messages)+len(t.Sorries) == 0 {
		p.Linef("no messages, and no sorry")
	}
}
