// Package fsck holds the commands that check a store or a pack.
package fsck

import (
	"context"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/sshkey"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/backups"
	"github.com/mathclaim/mcl/cmd/internal/work/fsck"
	"github.com/mathclaim/mcl/cmd/internal/work/packs"
	"github.com/mathclaim/mcl/cmd/internal/work/shards"
	"github.com/mathclaim/mcl/object"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "fsck", Needs: porcelain.Reading, Attributed: true,
		Summary: "Check a pack or this store, and replay its proofs",
		Help: `It checks every hash, link and signature, and reports who reviewed what. Without --replay it
runs nothing, so every result is only reported.

--replay sends each stored proof through your Lean's kernel and mcl's own, under your own axioms,
and runs none of its author's code. In a store it records the verdicts, which then count there.
A self-contained release needs no Lean: mcl's kernel then replays it alone, and the report says so.

--challenge takes a Lean statement that you wrote, and exits 0 only if your kernel accepts a proof
of just that from the pack. Libraries are listed with their revisions, and never fetched.

A pack needs no store. It is read under --policy, else under the policy of the store you are
in, else under one that trusts no key. An untrusted signer is reported, and is no failure.

Exit 0 means sound, 1 damaged or a proof failed, and 3 that a proof could not be replayed,
or that withheld evidence could have been one.`,
		Example: "mcl fsck\nmcl fsck v1.mclpack --replay\nmcl fsck v1.mclpack --challenge Statement.lean\nmcl fsck v1.mclpack --replay --shard 2/8 --results shards --key worker",
	}, check, printReport)
	porcelain.Register(porcelain.Action{
		Name: "release verify", MCP: "release.verify",
		Summary: "Check that a pack is the release it should be",
		Help: `It does what "mcl fsck" does, then checks that the release has no conflict and, if it calls
itself public, that its licences and pins allow that. --cid and --signer demand the manifest
and the publisher that you were told to expect.`,
		Example: "mcl release verify --tag v1\nmcl release verify v1.mclpack --signer alice.pub --replay",
	}, verifyRelease, printReport)
}

type fsckInput struct {
	Pack      work.Path `json:"pack" arg:"[PACK]" help:"a pack (default: this store)"`
	Replay    bool      `json:"replay" help:"check every proof again with Lean's kernel"`
	Repair    bool      `json:"repair" help:"rebuild the store from its objects, and get damaged ones from a remote"`
	From      []string  `json:"from" help:"with --repair, a remote, pack or backup to get them from (default: every remote)"`
	Policy    work.Path `json:"policy" help:"the policy to read a pack under"`
	Challenge work.File `json:"challenge" help:"a statement of your own: tell whether the pack proves it"`
	Theorem   string    `json:"theorem" help:"the challenge's theorem, if several end in sorry"`
	porcelain.Limits
	porcelain.KernelFlags
	porcelain.ShardFlags
}

// AdjustNeeds implements [porcelain.NeedsAdjuster].
func (in *fsckInput) AdjustNeeds(needs *porcelain.Needs) {
	switch {
	case in.Repair:
		needs.Store, needs.Terminal = porcelain.NoStore, true // the store may not open
	case in.Pack != "":
		needs.Store = porcelain.NoStore
	case in.Replay:
		needs.Store, needs.Daemon = porcelain.Writes, true
	}
}

func check(ctx context.Context, s *porcelain.Session, in fsckInput) (*fsck.Report, error) {
	choice := shards.Choice(in.ShardFlags)
	j, err := s.Judge(in.Limits).ForReplay(in.Kernels)
	switch {
	case err != nil:
		return nil, err
	case len(in.Kernels) > 0 && !in.Replay && !in.Challenge.Given():
		return nil, work.Usagef("--kernels needs --replay or --challenge")
	case in.Challenge.Given() && len(in.Kernels) > 0 && !slices.Contains(in.Kernels, object.KernelLean):
		return nil, work.Usagef("a challenge is Lean text, so --kernels must include lean")
	case in.Repair && (in.Pack != "" || in.Replay) || !in.Repair && len(in.From) > 0:
		return nil, work.Usagef("--repair is for a store, and takes only --from")
	case in.Repair:
		return repair(ctx, s, in.From)
	case in.Pack == "" && in.Policy != "":
		return nil, work.Usagef("--policy is for a pack; a store has its own")
	case choice.Given() && (in.Pack == "" || !in.Replay):
		return nil, work.Usagef("shards divide the work of replaying a pack, so they need PACK and --replay")
	case in.Challenge.Given() && (in.Pack == "" || choice.Given()) || in.Theorem != "" && !in.Challenge.Given():
		return nil, work.Usagef("a challenge is put to one whole pack, so it needs PACK and --challenge, and no shard")
	case in.Pack == "":
		return fsck.Store(ctx, j, in.Replay)
	}
	shard, err := choice.Start(s.Getenv, s.Stdin)
	if err != nil {
		return nil, err
	}
	options := fsck.Options{Replay: in.Replay, Policy: in.Policy, Challenge: in.Challenge, Theorem: in.Theorem, Shard: shard}
	return fsck.Pack(ctx, j, string(in.Pack), options)
}

func repair(ctx context.Context, s *porcelain.Session, donors []string) (found *fsck.Report, err error) {
	if err := backups.Repair(ctx, s.Store, s, donors); err != nil {
		return nil, err
	}
	err = s.Host.Session(ctx, s.Caller, s.Streams, func(repaired *porcelain.Session) (err error) {
		found, err = fsck.Store(ctx, repaired.Judge(porcelain.Limits{}), false)
		return err
	})
	return found, err
}

type verifyInput struct {
	porcelain.ReleaseFlags
	CID    object.CID `json:"cid,omitzero" help:"the manifest that it must have"`
	Signer work.File  `json:"signer" only:"cli" help:"the public key that must have signed it"`
	Replay bool       `json:"replay" help:"check every proof again with Lean's kernel"`
	Policy work.Path  `json:"policy" help:"the policy to read it under"`
	porcelain.Limits
}

func verifyRelease(ctx context.Context, s *porcelain.Session, in verifyInput) (_ *fsck.Report, err error) {
	want := fsck.Expected{Manifest: in.CID}
	if in.Signer.Given() {
		if want.Signer, err = sshkey.ParsePublic(in.Signer.Name, in.Signer.Data); err != nil {
			return nil, err
		}
	}
	return fsck.Release(ctx, s.Judge(in.Limits), packs.Source(in.ReleaseFlags), want, fsck.Options{Replay: in.Replay, Policy: in.Policy})
}
