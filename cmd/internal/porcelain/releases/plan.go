package releases

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/porcelain/packs"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/pack"
	"github.com/mathclaim/mcl/verify"
)

// A choice is what the publisher decides about a release.
type choice struct {
	Names              []string       `json:"names" arg:"[NAME...]" help:"claims or campaigns (default: every claim)"`
	Public             bool           `json:"public" help:"fail unless everything in it may be published"`
	WithholdRestricted bool           `json:"withhold_restricted" only:"cli" help:"with --public, leave restricted bodies out instead of failing"`
	IncludeRestricted  bool           `json:"include_restricted" only:"cli" help:"put restricted bodies in a private release"`
	SelfContained      bool           `json:"self_contained" help:"carry the library terms too, so that a bare toolchain replays it"`
	Profile            object.Profile `json:"profile" help:"publication also demands --public's checks and a clean build of each result"`
}

type contents struct {
	// CID is the manifest's, which is the release's identity.
	CID      object.CID          `json:"cid"`
	Public   bool                `json:"public"`
	Claims   int                 `json:"claims"`
	Entities map[object.Kind]int `json:"entities"`
}

// A plan is a release that is worked out and not yet written.
type plan struct {
	contents
	gate
	selection *pack.Selection
	claims    []object.EntityID
	// blocks holds the manifest, its pages and the cover.
	blocks  object.Blocks
	signers map[object.PublicKey]bool
	// takenAsBuilt lists the libraries that some result did not send through the kernel.
	takenAsBuilt []object.Dependency
}

// A gate collects what stops a release.
type gate struct {
	Conflicts []string         `json:"conflicts"`
	Blockers  []verify.Blocker `json:"blockers"`

	graph            object.Graph
	public, withhold bool
	// settled holds the claims that have a proof (1), a refutation (2) or both.
	settled map[object.EntityID]int
}

func newGate(g object.Graph, public, withhold bool) gate {
	return gate{[]string{}, []verify.Blocker{}, g, public, withhold, map[object.EntityID]int{}}
}

func (g *gate) admit(versions, heads []object.Record) error {
	current, conflict := object.Current(heads)
	if conflict {
		g.Conflicts = append(g.Conflicts, fmt.Sprintf("%s %s was edited in two places", current.Of, current.Label()))
	}
	if !g.public {
		return nil
	}
	blockers, err := packs.Blockers(g.graph, versions)
	if g.withhold {
		// A body that stays behind needs no licence to travel.
		restricted := map[object.CID]bool{}
		for _, blocker := range blockers {
			restricted[blocker.Object] = restricted[blocker.Object] || blocker.Code == verify.BlockRestricted
		}
		blockers = slices.DeleteFunc(blockers, func(b verify.Blocker) bool { return restricted[b.Object] && b.Code != verify.BlockQuarantined })
	}
	start := len(g.Blockers)
	for _, blocker := range blockers {
		if !slices.ContainsFunc(g.Blockers[start:], func(b verify.Blocker) bool { return b.String() == blocker.String() }) {
			g.Blockers = append(g.Blockers, blocker)
		}
	}
	return err
}

func (g *gate) weighResults(policy verify.Policy) error {
	for _, id := range slices.SortedFunc(maps.Keys(g.settled), object.EntityID.Compare) {
		if g.settled[id] != 3 {
			continue
		}
		status, err := verify.Assess(g.graph, policy, id)
		if err != nil {
			return err
		}
		if status.Conflict {
			g.Conflicts = append(g.Conflicts, fmt.Sprintf("claim %s: %s", status.Name, status.Why(verify.AxisResearch)))
		}
	}
	return nil
}

const maxReasons = 10

func (g *gate) reasons() []string {
	reasons := slices.Clone(g.Conflicts)
	for _, blocker := range g.Blockers {
		reasons = append(reasons, blocker.String())
	}
	return reasons
}

func (g *gate) refusal() error {
	reasons := g.reasons()
	if len(reasons) == 0 {
		return nil
	}
	if len(reasons) > maxReasons {
		reasons = append(reasons[:maxReasons], fmt.Sprintf("and %d more, which `mcl release preview` lists", len(reasons)-maxReasons))
	}
	list := "\n  " + strings.Join(reasons, "\n  ")
	if len(g.Conflicts) > 0 {
		return object.Errorf(object.No, object.CodeConflict, "a conflict stops the release:%s", list).
			WithRemedy("`mcl merge` and `mcl status NAME` show how to settle it; or name only other claims")
	}
	first := g.Blockers[0]
	remedy := map[verify.BlockerCode]string{
		verify.BlockUnknownLicense:      "give it a licence with `mcl mark NAME --license SPDX`",
		verify.BlockIncompatibleLicense: "leave out the claims that need it",
		verify.BlockRestricted:          "leave its claim out, or publish without the restricted bodies with --withhold-restricted",
		verify.BlockQuarantined:         "lift the quarantine, or leave its claim out",
		verify.BlockUnpinned:            "pin the dependency to a published revision, then run `mcl bump`",
		verify.BlockNoCleanBuild:        "run `mcl verify clean-build`",
		verify.BlockNoProvenance:        "fetch what it cites, or correct the citation",
	}[first.Code]
	return object.Errorf(object.No, string(first.Code), "a public release may not hold these:%s", list).
		WithObject(first.Object.String()).WithRemedy("%s", remedy)
}

func makePlan(ctx context.Context, s *porcelain.Session, view index.View, in choice) (*plan, error) {
	in.Public = in.Public || in.Profile == object.ProfilePublication
	if in.IncludeRestricted && (in.Public || in.WithholdRestricted) {
		return nil, work.Usagef("--include-restricted is for a private release that withholds nothing")
	}
	chosen, err := chosenEntities(view, in.Names)
	if err != nil {
		return nil, err
	}
	p := &plan{
		contents: contents{Public: in.Public, Entities: map[object.Kind]int{}}, gate: newGate(view, in.Public, in.WithholdRestricted),
		blocks: object.Blocks{}, signers: map[object.PublicKey]bool{},
	}
	progress := s.Progress("selecting entities", 0)
	defer progress.Done()
	selector := pack.Selector{Graph: view, WithRestricted: in.IncludeRestricted, WithClosures: in.SelfContained, Visit: func(versions, heads []object.Record) error {
		progress.Add(1)
		if p.Entities[versions[0].Of]++; versions[0].Of == object.KindClaim {
			p.claims = append(p.claims, versions[0].Entity)
		}
		if err := p.readSigned(versions); err != nil {
			return err
		}
		return p.admit(versions, heads)
	}}
	if p.selection, err = selector.Select(ctx, chosen); err != nil {
		return nil, err
	}
	if err := p.weighResults(s.Policy); err != nil {
		return nil, err
	}
	if in.Profile == object.ProfilePublication {
		if err := p.demandCleanBuilds(s.Policy, p.claims); err != nil {
			return nil, err
		}
	}
	p.Claims = p.Entities[object.KindClaim]
	p.CID, err = p.selection.Manifest(p.blocks, in.Public, cmp.Or(in.Profile, object.ProfileLocal))
	return p, err
}

func chosenEntities(view index.View, names []string) ([]object.EntityID, error) {
	var chosen []object.EntityID
	for _, name := range names {
		id, err := view.ResolveEntity(name)
		if err != nil {
			return nil, err
		}
		if heads, err := view.Heads(id); err != nil {
			return nil, err
		} else if len(heads) == 0 || heads[0].Of == object.KindRelease {
			return nil, object.Invalidf("%s cannot be put in a release", name).WithRemedy("name claims; the tag comes first, and only once")
		}
		chosen = append(chosen, id)
	}
	if len(names) > 0 {
		return chosen, nil
	}
	for id, err := range view.Entities(object.KindClaim) {
		if err != nil {
			return nil, err
		}
		chosen = append(chosen, id)
	}
	if len(chosen) == 0 {
		return nil, object.Errorf(object.BadInput, object.CodeNotFound, "there is no claim to release").WithRemedy("record one with `mcl add`")
	}
	// A definition that no claim uses yet, and its lessons, are part of the whole too.
	for id, err := range view.Entities(object.KindConcept) {
		if err != nil {
			return nil, err
		}
		chosen = append(chosen, id)
	}
	return chosen, nil
}

// readSigned notes who signed what is selected, and which way results point.
func (p *plan) readSigned(versions []object.Record) error {
	if _, signable := object.New(versions[0].Of).(object.Signed); !signable {
		return nil
	}
	for _, version := range versions {
		body, err := object.Load[object.Signed](p.graph, version.Body)
		if object.HasCode(err, object.CodeMissingObject) {
			continue
		} else if err != nil {
			return err
		}
		signer, err := object.Signer(body)
		if err != nil {
			return err
		}
		p.signers[signer] = true
		if evidence, ok := body.(*object.Evidence); ok && evidence.Settles() && len(version.About) > 0 {
			if err := p.noteLibraries(evidence); err != nil {
				return err
			}
			if evidence.Check.Refutes {
				p.settled[version.About[0]] |= 2
			} else {
				p.settled[version.About[0]] |= 1
			}
		}
	}
	return nil
}

func (p *plan) noteLibraries(evidence *object.Evidence) error {
	if len(evidence.Check.Trusted) == 0 {
		return nil
	}
	environment, err := object.Load[*object.Environment](p.graph, evidence.Environment)
	if err != nil {
		return err
	}
	for _, d := range environment.Dependencies {
		if slices.Contains(evidence.Check.Trusted, d.Name) && !slices.Contains(p.takenAsBuilt, d) {
			p.takenAsBuilt = append(p.takenAsBuilt, d)
		}
	}
	return nil
}

type previewOutput struct {
	contents
	gate
	// Research counts the chosen claims by their status here.
	Research map[verify.Research]int `json:"research"`
}

func (o previewOutput) ExitCode() int {
	if len(o.reasons()) > 0 {
		return int(object.No)
	}
	return 0
}

func (o previewOutput) Text(p *porcelain.Printer) {
	p.Table([][]any{{"manifest", o.CID}, {"holds", tally(o.Entities)}, {"claims", tally(o.Research)}})
	for _, reason := range o.reasons() {
		p.Linef("%s %s", p.Bad("blocked:"), reason)
	}
	if o.ExitCode() == 0 {
		p.Linef("nothing stops it; build it with `mcl release build TAG`")
	}
}

// tally lists counts as "2 claim, 1 source".
func tally[K ~string](counts map[K]int) string {
	var parts []string
	for _, key := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprintf("%d %s", counts[key], key))
	}
	return strings.Join(parts, ", ")
}

func preview(ctx context.Context, s *porcelain.Session, in choice) (previewOutput, error) {
	p, err := makePlan(ctx, s, s.View, in)
	if err != nil {
		return previewOutput{}, err
	}
	out := previewOutput{p.contents, p.gate, map[verify.Research]int{}}
	for _, head := range p.selection.Claims {
		claim, err := object.LoadRecord(s.View, head)
		if err != nil {
			return out, err
		}
		status, err := s.Status(claim.Entity)
		if err != nil {
			return out, err
		}
		out.Research[status.Research]++
	}
	return out, nil
}
