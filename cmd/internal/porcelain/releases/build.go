package releases

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/sshkey"
	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/releases"
	"github.com/mathclaim/mcl/object"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "release build", MCP: "release.build", Needs: porcelain.Writing,
		Summary: "Write claims and all that bears on them into one pack",
		Help: `You pick claims, or a campaign; with no NAME it takes every claim. It adds every statement,
attempt, review, lesson and retraction about them, and what those need.

A release is named by the CID of its manifest, which holds no time or tag: an unchanged store,
or a clone of the release, gives the same CID. A conflict stops a release.

--public also demands a known licence that allows redistribution, pinned dependencies, and
nothing restricted or quarantined. Otherwise restricted bodies are left out, with a signed notice.`,
		Example: "mcl release build v1 -o v1.mclpack\nmcl release build v1 --snapshot --self-contained\nmcl release build v1 odd-sum -o v1.mclpack --public --key ~/.ssh/id_ed25519",
	}, build, printBuilt)
	porcelain.Register(porcelain.Action{
		Name: "release preview", MCP: "release.preview", Needs: porcelain.Reading,
		Summary: "Show what a release would hold, and what would stop it",
		Help:    "It writes nothing, and exits 1 if the release could not be built.",
		Example: "mcl release preview --public\nmcl release preview odd-sum",
	}, func(ctx context.Context, s *porcelain.Session, in choice) (releases.Previewed, error) {
		return releases.Preview(ctx, s.Store, releases.Choice(in))
	}, printPreview)
}

// A choice is what the publisher decides about a release.
type choice struct {
	Names              []string       `json:"names" arg:"[NAME...]" help:"claims or campaigns (default: every claim)"`
	Public             bool           `json:"public" help:"fail unless everything in it may be published"`
	WithholdRestricted bool           `json:"withhold_restricted" only:"cli" help:"with --public, leave restricted bodies out instead of failing"`
	IncludeRestricted  bool           `json:"include_restricted" only:"cli" help:"put restricted bodies in a private release"`
	Snapshot           bool           `json:"snapshot" only:"cli" help:"carry every declaration of the current snapshot"`
	License            string         `json:"license" only:"cli" help:"the SPDX licence of that snapshot"`
	SelfContained      bool           `json:"self_contained" help:"carry what it needs of the libraries and of Lean, so that it replays with no Lean"`
	Profile            object.Profile `json:"profile" help:"publication also demands --public's checks and a clean build of each result"`
}

type buildInput struct {
	Tag string `json:"tag" arg:"TAG" help:"the release's name, such as v1"`
	choice
	Output  work.Path `json:"output" short:"o" help:"the pack to write (default TAG.mclpack)"`
	Key     work.Path `json:"key" help:"sign the release with this SSH key"`
	Replace bool      `json:"replace" only:"cli" help:"retract an earlier, different release with this tag"`
}

// AdjustNeeds implements [porcelain.NeedsAdjuster]: a key may ask for its passphrase.
func (in *buildInput) AdjustNeeds(needs *porcelain.Needs) {
	needs.Terminal = needs.Terminal || in.Key != ""
}

func build(ctx context.Context, s *porcelain.Session, in buildInput) (out releases.Built, err error) {
	request := releases.Request{Tag: in.Tag, Choice: releases.Choice(in.choice), Output: in.Output, Replace: in.Replace}
	if in.Key != "" {
		if request.Signer, err = sshkey.Load(string(in.Key), s.Stdin); err != nil {
			return out, err
		}
	}
	return releases.Build(ctx, s.Judge(porcelain.Limits{}), request)
}

func printBuilt(p *porcelain.Printer, o releases.Built) {
	p.Linef("release %s %s", p.Bold(o.Tag), o.CID)
	p.Linef("%s, %s, %s: %s", text.Count(o.Claims, "claim"), text.Count(o.Objects, "object"), humanize.IBytes(uint64(o.Bytes)), o.Path)
	if o.Claims == 0 {
		p.Linef("note: a site has a page for each claim; make one with `mcl add NAME TEXT --decl DECLARATION`, or many with `mcl import blueprint`")
	}
	if o.Signer != "" {
		p.Linef("signed by %s", o.Signer)
	}
	if o.Withheld > 0 {
		p.Linef("%s %s left out, with a signed notice", p.Warn("withheld:"), text.Count(o.Withheld, "body"))
	}
	p.Linef("anyone can check it with `mcl fsck FILE --replay`")
}

func printPreview(p *porcelain.Printer, o releases.Previewed) {
	p.Table([][]any{{"manifest", o.CID}, {"holds", tally(o.Entities)}, {"claims", tally(o.Research)}})
	for _, reason := range o.Reasons() {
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
