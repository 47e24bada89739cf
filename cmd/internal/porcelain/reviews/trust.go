package reviews

import (
	"context"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/trust"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "trust add", Needs: porcelain.Writing, Summary: "Trust a key to review, to verify or to write",
		Help: `Name the principal as they appear as an actor, so that a review of their own statement is seen as that.
Trust belongs to this store and never travels. A store's own public keys are in .mcl/keys.`,
		Example: "mcl trust add bob bob.pub --role reviewer\nmcl trust add ci verifier.pub --role verifier",
	}, func(_ context.Context, s *porcelain.Session, in trustAddInput) (trust.Keys, error) {
		return trust.Add(s.Store, trust.Grant(in))
	}, printKeys("trusting"))
	porcelain.Register(porcelain.Action{
		Name: "trust remove", Needs: porcelain.Writing, Summary: "Stop trusting someone's keys",
		Help: "What they signed stays, and stops counting.", Example: "mcl trust remove bob",
	}, func(_ context.Context, s *porcelain.Session, in trustRemoveInput) (trust.Keys, error) {
		return trust.Remove(s.Store, in.Principal, in.Role)
	}, printKeys("no longer trusting"))
	porcelain.Register(porcelain.Action{
		Name: "trust list", Needs: porcelain.Reading, Summary: "List the trusted keys", Example: "mcl trust list",
	}, func(_ context.Context, s *porcelain.Session, _ struct{}) (trust.Keys, error) {
		return trust.List(s.Policy), nil
	}, printKeyTable)
}

type trustAddInput struct {
	Principal string           `json:"principal" arg:"PRINCIPAL" help:"who holds the key"`
	Key       work.File        `json:"key" arg:"KEY.pub" help:"their SSH public key"`
	Role      verify.Role      `json:"role" help:"what to trust it for (default reviewer)"`
	Kind      object.ActorKind `json:"kind" help:"what holds it (default human for a reviewer, else process)"`
}

type trustRemoveInput struct {
	Principal string      `json:"principal" arg:"PRINCIPAL" help:"who holds the keys, or one key's fingerprint"`
	Role      verify.Role `json:"role" help:"only this role"`
}

func printKeys(verb string) func(*porcelain.Printer, trust.Keys) {
	return func(p *porcelain.Printer, o trust.Keys) {
		for _, key := range o.Keys {
			p.Linef("%s %s (%s) as a %s: %s", verb, key.Principal, key.Kind, key.Role, p.Dim(key.Fingerprint))
		}
	}
}

func printKeyTable(p *porcelain.Printer, o trust.Keys) {
	var rows [][]any
	for _, key := range o.Keys {
		rows = append(rows, []any{key.Principal, key.Role, key.Kind, p.Dim(key.Fingerprint)})
	}
	p.Table(rows)
}
