package releases

import (
	"cmp"
	"context"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/packs"
	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/pack"
	"github.com/mathclaim/mcl/verify"
)

// A Choice is what the publisher decides about a release.
type Choice struct {
	Names              []string
	Public             bool
	WithholdRestricted bool
	IncludeRestricted  bool
	Snapshot           bool
	License            string
	SelfContained      bool
	Profile            object.Profile
}

func (in Choice) isPublic() bool { return in.Public || in.Profile == object.ProfilePublication }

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
	takenAsBuilt   []object.Dependency
	withRestricted bool
}

func makePlan(ctx context.Context, s *work.Store, view index.View, in Choice, snapshots []object.EntityID) (*plan, error) {
	in.Public = in.isPublic()
	if in.IncludeRestricted && (in.Public || in.WithholdRestricted) {
		return nil, work.Usagef("--include-restricted is for a private release that withholds nothing")
	}
	view = packs.Whole(view)
	chosen, err := chosenEntities(view, in.Names, in.Snapshot)
	if err != nil {
		return nil, err
	}
	p := &plan{
		contents: contents{Public: in.Public, Entities: map[object.Kind]int{}}, gate: newGate(view, in.Public, in.WithholdRestricted),
		blocks: object.Blocks{}, signers: map[object.PublicKey]bool{},
	}
	if p.withRestricted = in.IncludeRestricted; !in.WithholdRestricted {
		p.restricted = view.Restricted()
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
	if p.selection, err = selector.Select(ctx, append(chosen, snapshots...)); err != nil {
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

func chosenEntities(view index.View, names []string, mayBeNone bool) ([]object.EntityID, error) {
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
	if len(chosen) == 0 && !mayBeNone {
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

// A Previewed is what a release would hold, and what would stop it.
type Previewed struct {
	contents
	gate
	// Research counts the chosen claims by their status here.
	Research map[verify.Research]int `json:"research"`
}

// ExitCode is 1 if the release could not be built.
func (o Previewed) ExitCode() int {
	if len(o.Reasons()) > 0 {
		return int(object.No)
	}
	return 0
}

// Preview plans a release, and writes nothing.
func Preview(ctx context.Context, s *work.Store, in Choice) (Previewed, error) {
	if err := index.EnsureAllButText(s.Workspace.Store); err != nil {
		return Previewed{}, err
	}
	if in.Snapshot {
		if _, _, err := currentSnapshot(s, in); err != nil {
			return Previewed{}, err
		}
	}
	if in.Snapshot || in.SelfContained {
		s.Notef("this leaves out the snapshot and the libraries, so the release will have another CID")
	}
	if err := packs.WarnOfSharing(s); err != nil {
		return Previewed{}, err
	}
	p, err := makePlan(ctx, s, s.View, in, nil)
	if err != nil {
		return Previewed{}, err
	}
	out := Previewed{p.contents, p.gate, map[verify.Research]int{}}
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
