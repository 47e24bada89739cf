// Package fsck checks a store or a pack, replays its proofs, and keeps apart what was checked here and what is only reported.
package fsck

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/cmd/internal/work/packs"
	"github.com/mathclaim/mcl/cmd/internal/work/shards"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/pack"
	"github.com/mathclaim/mcl/refs"
	"github.com/mathclaim/mcl/verify"
)

// Options say how far a check goes.
type Options struct {
	Replay bool
	// The rest are for a pack. Policy is the file to read it under, in place of the nearest store's.
	Policy work.Path
	// Challenge is a statement of the auditor's own, and Theorem its name if that is needed.
	Challenge work.File
	Theorem   string
	// Shard, if set, is the share of the claims to replay.
	Shard *shards.Shard
}

// Pack checks a pack. It needs no store, and Lean only to replay.
func Pack(ctx context.Context, j *judge.Judge, path string, in Options) (*Report, error) {
	return withAudit(ctx, j, path, in, func(*audit, *pack.Reader) error { return nil })
}

// An audit is one run of fsck.
type audit struct {
	*Report
	judge  *judge.Judge
	in     Options
	policy verify.Policy
	// release is nil for a store and for a pack of loose objects.
	release *pack.Release
	// graph is nil until a pack's claims must be weighed.
	graph     object.Graph
	replaying *judge.Replaying
	// modules are those that shards divide.
	modules     []string
	hasSnapshot bool
	// records is set where a replay's verdicts are kept.
	records bool

	// decisive holds the bodies of results and reviews, and about the versions that might have one.
	decisive map[object.CID]bool
	about    []subjectOf
}

type subjectOf struct {
	body  object.CID
	claim object.EntityID
}

func newAudit(j *judge.Judge, in Options, policy verify.Policy) *audit {
	return &audit{Report: newReport(in.Replay), judge: j.Under(policy), in: in, policy: policy, decisive: map[object.CID]bool{}}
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
	case *object.Snapshot:
		a.hasSnapshot = true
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
	for _, withheld := range a.Withheld {
		if withheld.Kind == object.KindEvidence && (a.in.Replay || a.in.Challenge.Given()) {
			a.decisive[withheld.Body] = true // it may have been a result
		}
	}
	for _, subject := range a.about {
		if a.decisive[subject.body] {
			claims[subject.claim] = true
		}
	}
	return slices.SortedFunc(maps.Keys(claims), object.EntityID.Compare)
}

func readersPolicy(s *work.Store, file work.Path) (policy verify.Policy, source string, err error) {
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

// withAudit checks a pack, and lets more add to the report while the pack is open.
func withAudit(ctx context.Context, j *judge.Judge, path string, in Options, more func(*audit, *pack.Reader) error) (*Report, error) {
	defer packs.SpareMemory()()
	r, err := pack.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = r.Close() }()
	policy, source, err := readersPolicy(j.Store(), in.Policy)
	if err != nil {
		return nil, err
	}
	a := newAudit(j, in, policy)
	a.Policy = source
	if err := a.checkPack(ctx, r); err != nil {
		return nil, err
	}
	return a.conclude(more(a, r))
}

func (a *audit) conclude(err error) (*Report, error) {
	a.OK = a.ExitCode() == 0
	return a.Report, err
}

func (a *audit) checkPack(ctx context.Context, r *pack.Reader) (err error) {
	var found *verify.Integrity
	if a.release, found, err = packs.Check(ctx, r, a.visit); err != nil {
		return err
	}
	a.takeIntegrity(found, a.policy, "")
	if a.release != nil {
		a.takeRelease(a.release, a.policy)
	}
	if found.FaultCount > 0 {
		return nil
	}
	claims := a.candidates()
	if len(claims) > 0 || a.hasSnapshot {
		if a.graph, err = r.Graph(ctx); err != nil {
			return err
		}
	}
	if err := a.weigh(ctx, claims); err != nil {
		return err
	}
	if err := a.replaySnapshots(ctx, len(claims)); err != nil {
		return err
	}
	if err := a.challenge(ctx, claims); err != nil {
		return err
	}
	return a.saveShard(r, len(claims))
}

// Store checks the judge's store. A replay records its verdicts there.
func Store(ctx context.Context, j *judge.Judge, replay bool) (*Report, error) {
	defer packs.SpareMemory()()
	s := j.Store()
	if err := cmp.Or(s.Workspace.Store.CheckTables(ctx), s.Workspace.CheckJournal(), s.Root.CheckKeys()); err != nil {
		return nil, err
	}
	a := newAudit(j, Options{Replay: replay}, s.Policy)
	a.records = true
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
		return a.conclude(nil)
	}
	return a.conclude(a.weigh(ctx, a.candidates()))
}
