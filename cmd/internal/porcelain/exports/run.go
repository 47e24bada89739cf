package exports

import (
	"context"
	"maps"
	"math"
	"runtime/debug"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/export"
	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/porcelain/packs"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/object"
)

// Input is what every export takes. A format's own input embeds it.
type Input struct {
	Pack   work.Path `json:"pack" arg:"PACK" help:"the release"`
	Output work.Path `json:"output" short:"o" required:"true" help:"the folder to write"`
	Policy work.Path `json:"policy" help:"weigh results under this policy (default: the publisher's, labelled as reported)"`
	Screening
}

// Screening says what an export may hold.
type Screening struct {
	Public      bool `json:"public" help:"make a public export even of a release built without --public"`
	OmitBlocked bool `json:"omit_blocked" help:"leave out what may not be published, instead of refusing"`
}

// screeningHelp ends the help of every format.
const screeningHelp = `

It reads only the pack, and gives the same bytes every time. No export holds a
restricted body. A public export is refused if anything in the release may not
be published, and names each such object.`

// A Result says what an export wrote.
type Result struct {
	Folder string `json:"folder"`
	export.Index
}

// maxListed bounds the objects listed as text. The export's index lists all.
const maxListed = 20

// Text implements [porcelain.Texter].
func (r Result) Text(p *porcelain.Printer) {
	p.Linef("wrote %s to %s", r.Format, p.Bold(r.Folder))
	var rows [][]any
	for _, unit := range slices.Sorted(maps.Keys(r.Counts)) {
		rows = append(rows, []any{unit, r.Counts[unit]})
	}
	p.Table(rows)
	for _, blocker := range r.LeftOut[:min(len(r.LeftOut), maxListed)] {
		p.Linef("%s %s", p.Warn("left out:"), blocker)
	}
	if more := len(r.LeftOut) - maxListed; more > 0 {
		p.Linef("%s %d more, listed in %s", p.Warn("left out:"), more, export.IndexFile)
	}
	for _, note := range r.Notes {
		p.Linef("note: %s", note)
	}
	p.Linef("%s", p.Dim(r.Caveat()))
}

// softMemoryLimit makes the collector work harder on a large release, rather
// than let the heap grow to twice what is in use. GOMEMLIMIT overrides it.
const softMemoryLimit = 900 << 20

// Run opens and screens the pack, and has fill write the folder.
func Run(ctx context.Context, in Input, format string, fill func(*export.Release, *export.Folder) error) (Result, error) {
	if debug.SetMemoryLimit(-1) == math.MaxInt64 {
		defer debug.SetMemoryLimit(debug.SetMemoryLimit(softMemoryLimit))
	}
	opened, err := packs.Open(ctx, string(in.Pack), string(in.Policy))
	if err != nil {
		return Result{}, err
	}
	defer opened.Close()
	if opened.Release == nil {
		return Result{}, object.Invalidf("%s is a pack of loose objects, not a release", in.Pack).
			WithRemedy("build one with `mcl release build TAG -o FILE`")
	}
	origin := export.Origin{
		Tag: opened.Release.Cover.Tag, Release: opened.Release.CID.String(),
		Public: in.Public || opened.Release.Manifest.Public, Reported: opened.Reported,
	}
	release, err := export.Open(ctx, opened.Graph, opened.Policy, origin, in.OmitBlocked)
	if err != nil {
		return Result{}, err
	}
	index, err := export.Write(string(in.Output), format, release, func(folder *export.Folder) error { return fill(release, folder) })
	if err != nil {
		return Result{}, err
	}
	return Result{string(in.Output), *index}, nil
}
