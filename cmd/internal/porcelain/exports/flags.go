package exports

import (
	"maps"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/export"
	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/exports"
)

// packFlags are what every export takes.
type packFlags struct {
	Pack        work.Path `json:"pack" arg:"PACK" help:"the release"`
	Output      work.Path `json:"output" short:"o" required:"true" help:"the folder to write"`
	Policy      work.Path `json:"policy" help:"weigh results under this policy (default: the publisher's, labelled as reported)"`
	Public      bool      `json:"public" help:"make a public export even of a release built without --public"`
	OmitBlocked bool      `json:"omit_blocked" help:"leave out what may not be published, instead of refusing"`
}

// screeningHelp ends the help of every format.
const screeningHelp = `

It reads only the pack, and gives the same bytes every time. No export holds a
restricted body. A public export is refused if anything in the release may not
be published, and names each such object.`

// maxListed bounds the objects listed as text. The export's index lists all.
const maxListed = 20

func printResult(p *porcelain.Printer, r exports.Result) {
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
