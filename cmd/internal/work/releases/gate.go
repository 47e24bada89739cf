package releases

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/export"
	"github.com/mathclaim/mcl/cmd/internal/work/packs"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/pack"
	"github.com/mathclaim/mcl/verify"
)

// A gate collects what stops a release.
type gate struct {
	Conflicts []string         `json:"conflicts"`
	Blockers  []verify.Blocker `json:"blockers"`

	graph            object.Graph
	public, withhold bool
	restrictions     *object.Restrictions
	// restricted is the store's test of a block. It is nil where restricted ones may stay behind.
	restricted func(object.Block) (bool, error)
	// settled holds the claims that have a proof (1), a refutation (2) or both.
	settled map[object.EntityID]int
}

func newGate(g object.Graph, public, withhold bool) gate {
	return gate{[]string{}, []verify.Blocker{}, g, public, withhold, object.NewRestrictions(g), nil, map[object.EntityID]int{}}
}

func (g *gate) admit(versions, heads []object.Record) error {
	current, conflict := object.Current(heads)
	if conflict {
		g.Conflicts = append(g.Conflicts, fmt.Sprintf("%s %s was edited in two places", current.Of, current.Label()))
	}
	if !g.public {
		return nil
	}
	blockers, err := export.Blockers(g.graph, versions)
	for i := 0; i < len(versions) && err == nil; i++ {
		var why string
		isMarked := func(b verify.Blocker) bool { return b.Object == versions[i].CID && b.Code == verify.BlockRestricted }
		if why, err = g.mayQuote(versions[i]); why != "" && !slices.ContainsFunc(blockers, isMarked) {
			blockers = append(blockers, verify.Blocker{Code: verify.BlockRestricted, Kind: versions[i].Of, Name: versions[i].Label(), Object: versions[i].CID, Text: why})
		}
	}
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

// mayQuote says why a version that need not be marked itself cannot go out whole, or returns "".
func (g *gate) mayQuote(version object.Record) (string, error) {
	if covered, err := g.restrictions.Covers(version); covered || err != nil {
		return "may quote something restricted that it cites or is about", err
	}
	if g.restricted == nil {
		return "", nil
	}
	body, err := g.block(version.Body)
	links, _ := object.Links(body) // an absent body has none
	for i := 0; i < len(links) && err == nil; i++ {
		var file object.Block
		if file, err = g.block(links[i]); file.Data == nil || !packs.IsFile(file) {
			continue
		}
		if restricted, err := g.restricted(file); restricted || err != nil {
			return "holds an imported original that repeats a restricted or taken-down record", err
		}
	}
	return "", err
}

// block has no data for what is withheld.
func (g *gate) block(c object.CID) (object.Block, error) {
	data, err := g.graph.Get(c)
	if object.HasCode(err, object.CodeMissingObject) {
		err = nil
	}
	return object.Block{CID: c, Data: data}, err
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

// Reasons lists all that stops the release.
func (g *gate) Reasons() []string {
	reasons := slices.Clone(g.Conflicts)
	for _, blocker := range g.Blockers {
		reasons = append(reasons, blocker.String())
	}
	return reasons
}

func (g *gate) refusal() error {
	reasons := g.Reasons()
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

// demandCleanBuilds blocks each claim whose result has not been confirmed under the publication profile.
func (g *gate) demandCleanBuilds(policy verify.Policy, claims []object.EntityID) error {
	for _, claim := range claims {
		status, err := verify.Assess(g.graph, policy, claim)
		if err != nil {
			return err
		}
		for _, statement := range status.Statements {
			if len(statement.Results) > 0 && !status.Head.Retracted && statement.Verification != verify.PublicationVerified {
				g.Blockers = append(g.Blockers, verify.Blocker{
					Code: verify.BlockNoCleanBuild, Kind: object.KindClaim, Name: status.Name, Object: status.Head.CID,
					Text: "has a result that no clean build under the publication profile has confirmed",
				})
			}
		}
	}
	return nil
}

// Unmet lists the demands of its own manifest that a release does not meet. The claims are those that have a result.
func Unmet(release *pack.Release, g object.Graph, claims []object.EntityID) ([]string, error) {
	gate := newGate(g, release.Manifest.Public, true)
	err := eachEntity(g, gate.admit)
	if err == nil && release.Manifest.Profile == object.ProfilePublication {
		err = gate.demandCleanBuilds(packs.ReportedPolicy(release, g), claims)
	}
	return gate.Reasons(), err
}
