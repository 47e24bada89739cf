package govern

import (
	"cmp"
	"context"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/sshkey"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/decisions"
	"github.com/mathclaim/mcl/object"
)

const personHelp = `It needs a person: it asks at the controlling terminal, and signs with a key that is trusted
here as a human reviewer's. No flag skips the question, and agents cannot call it.`

func init() {
	atTerminal := porcelain.Needs{Terminal: true}
	porcelain.Register(porcelain.Action{
		Name: "accept", Needs: atTerminal, Attributed: true,
		Summary: "Accept evidence as enough, a gap as a risk, or a refutation as a discovery",
		Help: `An acceptance bears on the gate and never on a status. It lapses when the claim or its
statement changes.

` + personHelp,
		Example: `mcl accept prime-odd --as discovery --notes "2 is the exception." --key ~/.ssh/id_ed25519`,
	}, func(ctx context.Context, s *porcelain.Session, in acceptInput) (decisions.Decided, error) {
		return decide(ctx, s, in.decideInput, object.DecisionType(in.As))
	}, printDecided)
	porcelain.Register(porcelain.Action{
		Name: "unlock", Needs: atTerminal, Attributed: true,
		Summary: "Lift the locks on a claim", Help: personHelp,
		Example: `mcl unlock odd-sum --notes "The paper was revised." --key ~/.ssh/id_ed25519`,
	}, func(ctx context.Context, s *porcelain.Session, in decideInput) (decisions.Decided, error) {
		return decide(ctx, s, in, object.DecisionUnlock)
	}, printDecided)
	porcelain.Register(porcelain.Action{
		Name: "lock", Needs: porcelain.Writing, MCP: "formalization.lock",
		Summary: "Make the gate fail if a claim or its statement changes",
		Help:    "Anyone may lock. Proofs can still be submitted. Only a trusted reviewer, at a terminal, can unlock.",
		Example: `mcl lock odd-sum --notes "The paper cites this wording."`,
	}, func(_ context.Context, s *porcelain.Session, in lockInput) (decisions.Decided, error) {
		return decisions.Lock(s.Store, in.Ref, in.Notes)
	}, printDecided)
}

// These steps of a signed decision need the store, so they run where it is. The key stays in the user's own process.
var (
	prepare = porcelain.Register(porcelain.Action{Name: "decision-draft", Hidden: true, Needs: porcelain.Reading},
		func(_ context.Context, s *porcelain.Session, in decisions.Request) (decisions.Draft, error) {
			return decisions.Prepare(s.Store, in)
		})
	record = porcelain.Register(porcelain.Action{Name: "decision-record", Hidden: true, Needs: porcelain.Writing},
		func(_ context.Context, s *porcelain.Session, in signed) (decisions.Decided, error) {
			return decisions.Record(s.Store, in.Decision)
		})
)

type signed struct {
	Decision object.Decision `json:"decision"`
}

type lockInput struct {
	Ref   string `json:"ref" arg:"NAME" help:"the claim"`
	Notes string `json:"notes" short:"m" help:"why"`
}

type decideInput struct {
	Ref   string    `json:"ref" arg:"NAME" help:"the claim"`
	Notes string    `json:"notes" short:"m" help:"your reason (default: it asks)"`
	Key   work.Path `json:"key" help:"your SSH private key, or the .pub of one in ssh-agent (default $MCL_KEY)"`
}

type acceptance string

func (acceptance) Values() []string {
	return []string{string(object.DecisionEvidence), string(object.DecisionRisk), string(object.DecisionDiscovery)}
}

type acceptInput struct {
	decideInput
	As acceptance `json:"as" required:"true" help:"what you accept"`
}

func decide(ctx context.Context, s *porcelain.Session, in decideInput, kind object.DecisionType) (none decisions.Decided, err error) {
	console, err := decisions.OpenConsole()
	if err != nil {
		return none, err
	}
	defer console.Close()
	signer, err := sshkey.Load(cmp.Or(string(in.Key), s.Getenv("MCL_KEY")), console.Lines)
	if err != nil {
		return none, err
	}
	draft, err := prepare.Call(ctx, s, decisions.Request{Ref: in.Ref, Type: kind, Key: object.KeyOf(signer.PublicKey())})
	if err != nil {
		return none, err
	}
	sheet := porcelain.NewPrinter(false)
	for _, line := range draft.Sheet {
		sheet.Linef("%s", line)
	}
	decision, err := console.Confirm(ctx, draft, sheet.String(), in.Notes, signer)
	if err != nil {
		return none, err
	}
	return record.Call(ctx, s, signed{decision})
}

func printDecided(p *porcelain.Printer, d decisions.Decided) {
	p.Linef("%s: %s", d.Name, decisions.Describe(d.Decision))
	if d.Type.IsAcceptance() {
		p.Linef("%s is still %s", d.Name, p.Bold(d.Research))
	}
}
