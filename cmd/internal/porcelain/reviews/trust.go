package reviews

import (
	"cmp"
	"context"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/sshkey"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

var (
	reads  = porcelain.Needs{Store: porcelain.Reads}
	writes = porcelain.Needs{Store: porcelain.Writes}
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "trust add", Needs: writes, Summary: "Trust a key to review, to verify or to write",
		Help: `Name the principal as they appear as an actor, so that a review of their own statement is seen as that.
Trust belongs to this store and never travels. A store's own public keys are in .mcl/keys.`,
		Example: "mcl trust add bob bob.pub --role reviewer\nmcl trust add ci verifier.pub --role verifier",
	}, trustAdd)
	porcelain.Register(porcelain.Action{
		Name: "trust remove", Needs: writes, Summary: "Stop trusting someone's keys",
		Help: "What they signed stays, and stops counting.", Example: "mcl trust remove bob",
	}, trustRemove)
	porcelain.Register(porcelain.Action{
		Name: "trust list", Needs: reads, Summary: "List the trusted keys", Example: "mcl trust list",
	}, func(_ context.Context, s *porcelain.Session, _ struct{}) (trustOutput, error) {
		return describeKeys(s.Policy.Keys, "", false), nil
	})
}

type trustedKey struct {
	verify.TrustedKey
	Fingerprint string `json:"fingerprint"`
}

type trustOutput struct {
	Keys    []trustedKey `json:"keys"`
	Changed bool         `json:"changed"`
	verb    string
}

func describeKeys(keys []verify.TrustedKey, verb string, changed bool) trustOutput {
	out := trustOutput{[]trustedKey{}, changed, verb}
	for _, key := range keys {
		out.Keys = append(out.Keys, trustedKey{key, key.Key.Fingerprint()})
	}
	return out
}

func (o trustOutput) Text(p *porcelain.Printer) {
	var rows [][]any
	for _, key := range o.Keys {
		if o.verb != "" {
			p.Linef("%s %s (%s) as a %s: %s", o.verb, key.Principal, key.Kind, key.Role, p.Dim(key.Fingerprint))
		} else {
			rows = append(rows, []any{key.Principal, key.Role, key.Kind, p.Dim(key.Fingerprint)})
		}
	}
	p.Table(rows)
}

type trustAddInput struct {
	Principal string           `json:"principal" arg:"PRINCIPAL" help:"who holds the key"`
	Key       porcelain.File   `json:"key" arg:"KEY.pub" help:"their SSH public key"`
	Role      verify.Role      `json:"role" help:"what to trust it for (default reviewer)"`
	Kind      object.ActorKind `json:"kind" help:"what holds it (default human for a reviewer, else process)"`
}

func trustAdd(_ context.Context, s *porcelain.Session, in trustAddInput) (trustOutput, error) {
	if err := object.CheckName(in.Principal); err != nil {
		return trustOutput{}, err
	}
	key, err := sshkey.ParsePublic(in.Key.Name, in.Key.Data)
	if err != nil {
		return trustOutput{}, err
	}
	entry := verify.TrustedKey{Principal: in.Principal, Role: cmp.Or(in.Role, verify.Reviewer), Kind: object.Process, Key: key}
	if entry.Role == verify.Reviewer {
		entry.Kind = object.Human
	}
	changed := true
	err = s.ChangePolicy(func(policy *verify.Policy) error {
		at := slices.IndexFunc(policy.Keys, func(k verify.TrustedKey) bool {
			return k.Principal == entry.Principal && k.Role == entry.Role && k.Key == key
		})
		if at < 0 {
			entry.Kind = cmp.Or(in.Kind, entry.Kind)
			policy.Keys = append(policy.Keys, entry)
			return nil
		}
		entry.Kind = cmp.Or(in.Kind, policy.Keys[at].Kind)
		changed, policy.Keys[at] = policy.Keys[at] != entry, entry
		return nil
	})
	return describeKeys([]verify.TrustedKey{entry}, "trusting", changed), err
}

type trustRemoveInput struct {
	Principal string      `json:"principal" arg:"PRINCIPAL" help:"who holds the keys, or one key's fingerprint"`
	Role      verify.Role `json:"role" help:"only this role"`
}

func trustRemove(_ context.Context, s *porcelain.Session, in trustRemoveInput) (trustOutput, error) {
	var removed []verify.TrustedKey
	err := s.ChangePolicy(func(policy *verify.Policy) error {
		policy.Keys = slices.DeleteFunc(policy.Keys, func(k verify.TrustedKey) bool {
			matches := (k.Principal == in.Principal || k.Key.Fingerprint() == in.Principal) && cmp.Or(in.Role, k.Role) == k.Role
			if matches {
				removed = append(removed, k)
			}
			return matches
		})
		if len(removed) == 0 {
			return object.Errorf(object.BadInput, object.CodeNotFound, "no such key of %q is trusted", in.Principal).WithRemedy("see `mcl trust list`")
		}
		return nil
	})
	return describeKeys(removed, "no longer trusting", true), err
}
