package releases

import (
	"cmp"
	"context"
	"path/filepath"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/packs"
	"github.com/mathclaim/mcl/cmd/internal/work/releases"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name:    "release notes",
		Summary: "Write a release's notes in Markdown",
		Help: `They list each claim with its status, the corrections and retractions, what is withheld, and how
to check the release. With --since they also list what changed from an earlier release.`,
		Example: "mcl release notes v2.mclpack --since v1.mclpack > NOTES.md",
	}, func(ctx context.Context, s *porcelain.Session, in notesInput) (releases.Notes, error) {
		return releases.WriteNotes(ctx, s.Store, packs.Source(in.ReleaseFlags), in.Since, in.Policy)
	}, func(p *porcelain.Printer, o releases.Notes) { p.Block("", o.Markdown) })
	porcelain.Register(porcelain.Action{
		Name: "release publish-metadata", MCP: "release.publish_metadata",
		Summary: "Write a release's citation and disclosure",
		Help: `It gives CITATION.cff, and DISCLOSURE.md, which says who and what wrote, proved, reviewed and
checked the release, with models named as models. With -o it writes them into a folder.
It uploads nothing.`,
		Example: "mcl release publish-metadata --tag v1\nmcl release publish-metadata v1.mclpack -o metadata --title \"Sums of odd numbers\"",
	}, func(ctx context.Context, s *porcelain.Session, in metadataInput) (releases.Metadata, error) {
		return releases.WriteMetadata(ctx, s.Store, packs.Source(in.ReleaseFlags), in.Title, string(in.Output))
	}, printMetadata)
	porcelain.Register(porcelain.Action{
		Name:    "release unpack",
		Summary: "Write a release as a folder of readable files",
		Help: `The folder has manifest.json, and objects, edges, evidence, artifacts, environments, licenses,
replay, reports and exports. replay holds each claim's Lean files, and a copy of the pack,
which is what mcl checks. Nothing is run.`,
		Example: "mcl release unpack v1.mclpack -o v1",
	}, unpack, printUnpacked)
}

type notesInput struct {
	porcelain.ReleaseFlags
	Since  work.Path `json:"since" help:"an earlier release's pack"`
	Policy work.Path `json:"policy" help:"weigh results under this policy, not as the publisher reports them"`
}

type metadataInput struct {
	porcelain.ReleaseFlags
	Output work.Path `json:"output" short:"o" help:"the folder to write (default: print them)"`
	Title  string    `json:"title" help:"the title to cite it by"`
}

func printMetadata(p *porcelain.Printer, m releases.Metadata) {
	if m.Path != "" {
		p.Linef("wrote %s and %s; nothing was uploaded", filepath.Join(m.Path, "CITATION.cff"), filepath.Join(m.Path, "DISCLOSURE.md"))
		return
	}
	p.Block("", m.Citation+"\n"+m.Disclosure)
}

type unpackInput struct {
	porcelain.ReleaseFlags
	Dir    work.Path `json:"dir" arg:"[DIR]" help:"the folder to write"`
	Output work.Path `json:"output" short:"o" help:"the same as DIR"`
	Policy work.Path `json:"policy" help:"weigh results under this policy, not as the publisher reports them"`
}

func unpack(ctx context.Context, s *porcelain.Session, in unpackInput) (releases.Unpacked, error) {
	if (in.Dir == "") == (in.Output == "") {
		return releases.Unpacked{}, work.Usagef("release unpack needs one folder to write")
	}
	return releases.Unpack(ctx, s.Store, packs.Source(in.ReleaseFlags), in.Policy, string(cmp.Or(in.Dir, in.Output)))
}

func printUnpacked(p *porcelain.Printer, o releases.Unpacked) {
	p.Linef("unpacked %s into %s: %s", o.CID.Short(), o.Path, tally(o.Counts))
}
