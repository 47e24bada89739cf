package releases

import (
	"context"
	"maps"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/porcelain/packs"
	"github.com/mathclaim/mcl/cmd/internal/porcelain/upkeep"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/shards"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/pack"
	"github.com/mathclaim/mcl/refs"
	"github.com/mathclaim/mcl/verify"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "fsck", Group: porcelain.Share, Needs: porcelain.Needs{Store: porcelain.Reads}, Attributed: true,
		Summary: "Check a pack or this store, and replay its proofs",
		Help: `It checks every hash, link and signature, and reports who reviewed what. Without --replay it
runs nothing, so every result is only reported.

--replay sends each stored proof through your own Lean kernel, under your own axioms, and runs
none of its author's code. In a store it records the verdicts, which then count there.

--challenge takes a Lean statement that you wrote, and exits 0 only if your kernel accepts a proof
of just that from the pack. Libraries are listed with their revisions, and never fetched.

A pack needs no store. It is read under --policy, else under the policy of the store you are
in, else under one that trusts no key. An untrusted signer is reported, and is no failure.

Exit 0 means sound, 1 damaged or a proof failed, and 3 that a proof could not be replayed.`,
		Example: "mcl fsck\nmcl fsck v1.mclpack --replay\nmcl fsck v1.mclpack --challenge Statement.lean\nmcl fsck v1.mclpack --replay --shard 2/8 --results shards --key worker",
	}, fsck)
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

func fsck(ctx context.Context, s *porcelain.Session, in fsckInput) (*report, error) {
	defer packs.SpareMemory()()
	switch {
	case in.Repair && (in.Pack != "" || in.Replay) || !in.Repair && len(in.From) > 0:
		return nil, work.Usagef("--repair is for a store, and takes only --from")
	case in.Repair:
		return repair(ctx, s, in)
	case in.Pack == "" && in.Policy != "":
		return nil, work.Usagef("--policy is for a pack; a store has its own")
	case shards.Choice(in.ShardFlags).Given() && (in.Pack == "" || !in.Replay):
		return nil, work.Usagef("shards divide the work of replaying a pack, so they need PACK and --replay")
	case in.Challenge.Given() && (in.Pack == "" || shards.Choice(in.ShardFlags).Given()) || in.Theorem != "" && !in.Challenge.Given():
		return nil, work.Usagef("a challenge is put to one whole pack, so it needs PACK and --challenge, and no shard")
	case in.Pack == "":
		return fsckStore(ctx, s, in)
	}
	r, err := pack.Open(string(in.Pack))
	if err != nil {
		return nil, err
	}
	defer func() { _ = r.Close() }()
	audit, err := auditPack(ctx, s, r, in)
	if err != nil {
		return nil, err
	}
	return audit.report, nil
}

// An audit is one run of fsck.
type audit struct {
	*report
	session *porcelain.Session
	in      fsckInput
	policy  verify.Policy
	// release is nil for a store and for a pack of loose objects.
	release *pack.Release
	// graph is nil until a pack's claims must be weighed.
	graph object.Graph
	shard *shards.Shard

	// decisive holds the bodies of results and reviews, and about the versions that might have one.
	decisive map[object.CID]bool
	about    []subjectOf
}

type subjectOf struct {
	body  object.CID
	claim object.EntityID
}

func newAudit(s *porcelain.Session, in fsckInput, policy verify.Policy) *audit {
	return &audit{report: newReport(in.Replay), session: s, in: in, policy: policy, decisive: map[object.CID]bool{}}
}

// visit finds the claims worth weighing, so that the others cost nothing more.
func (a *audit) visit(block object.Block, body object.Body) error {
	switch body := body.(type) {
	case *object.Evidence:
		if body.Settles() {
			a.decisive[block.CID] = true
		}
	case *object.Environment:
		a.takeDependencies(body)
	case *object.Review:
		a.decisive[block.CID] = true
	case *object.Version:
		if body.Of == object.KindEvidence || body.Of == object.KindReview {
			for _, claim := range body.About {
				a.about = append(a.about, subjectOf{body.Body, claim})
			}
		}
	}
	return nil
}

func (a *audit) candidates() []object.EntityID {
	claims := map[object.EntityID]bool{}
	for _, subject := range a.about {
		if a.decisive[subject.body] {
			claims[subject.claim] = true
		}
	}
	return slices.SortedFunc(maps.Keys(claims), object.EntityID.Compare)
}

func readersPolicy(s *porcelain.Session, file work.Path) (policy verify.Policy, source string, err error) {
	switch {
	case file != "":
		policy, err = packs.ReadPolicy(string(file))
		return policy, string(file), err
	case s.Root != "":
		policy, err = s.Root.Policy()
		return policy, s.Root.PolicyPath(), err
	}
	return verify.DefaultPolicy(), "", nil
}

func auditPack(ctx context.Context, s *porcelain.Session, r *pack.Reader, in fsckInput) (*audit, error) {
	policy, source, err := readersPolicy(s, in.Policy)
	if err != nil {
		return nil, err
	}
	a := newAudit(s, in, policy)
	if a.shard, err = shards.Choice(in.ShardFlags).Start(s.Getenv, s.Stdin); err != nil {
		return nil, err
	}
	var found *verify.Integrity
	if a.release, found, err = packs.Check(ctx, r, a.visit); err != nil {
		return nil, err
	}
	a.Policy = source
	a.takeIntegrity(found, policy, "")
	if a.release != nil {
		a.takeRelease(a.release, policy)
	}
	if found.FaultCount > 0 {
		return a, nil
	}
	claims := a.candidates()
	if len(claims) > 0 {
		if a.graph, err = r.Graph(ctx); err != nil {
			return nil, err
		}
	}
	if err := a.weigh(ctx, claims); err != nil {
		return nil, err
	}
	if err := a.challenge(ctx, claims); err != nil {
		return nil, err
	}
	return a, a.saveShard(r, len(claims))
}

func repair(ctx context.Context, s *porcelain.Session, in fsckInput) (found *report, err error) {
	if err := upkeep.Repair(ctx, s, in.From); err != nil {
		return nil, err
	}
	err = s.Host.Session(ctx, s.Caller, s.Streams, func(repaired *porcelain.Session) (err error) {
		found, err = fsckStore(ctx, repaired, in)
		return err
	})
	return found, err
}

func fsckStore(ctx context.Context, s *porcelain.Session, in fsckInput) (*report, error) {
	if err := s.Workspace.CheckJournal(); err != nil {
		return nil, err
	}
	a := newAudit(s, in, s.Policy)
	var found *verify.Integrity
	err := s.Workspace.Store.View(func(snapshot *refs.Reader) (err error) {
		found, err = packs.CheckStore(ctx, snapshot, a.visit)
		return err
	})
	if err != nil {
		return nil, err
	}
	var own object.PublicKey
	if key, err := s.Root.JournalKey(); err == nil {
		own = object.KeyOf(key.PublicKey())
	}
	a.Policy, a.graph = s.Root.PolicyPath(), s.View
	if a.takeIntegrity(found, s.Policy, own); found.FaultCount > 0 {
		return a.report, nil
	}
	return a.report, a.weigh(ctx, a.candidates())
}
