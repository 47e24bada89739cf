package releases

import (
	"context"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/packs"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "pack-objects", Needs: porcelain.Reading,
		Summary: "Write objects, and all that they need, into a pack",
		Help: `With no OBJECT it reads one per line from stdin, as "mcl rev-list" prints them. An entity stands
for its heads. It adds nothing that is merely about them: for that, build a release.`,
		Example: "mcl pack-objects odd-sum -o odd-sum.mclpack\nmcl rev-list odd-sum | mcl pack-objects -o history.mclpack",
	}, func(ctx context.Context, s *porcelain.Session, in packObjectsInput) (packs.Packed, error) {
		return packs.PackObjects(ctx, s.Store, in.Objects, s.Stdin, string(in.Output), in.IncludeRestricted)
	}, printPacked)
	porcelain.Register(porcelain.Action{
		Name: "unpack-objects", Needs: porcelain.Writing,
		Summary: "Check a pack and store its objects, moving no ref",
		Help:    `With no PACK it reads stdin. To make the pack's versions part of this store's history, use "mcl fetch PACK".`,
		Example: "mcl unpack-objects odd-sum.mclpack",
	}, func(ctx context.Context, s *porcelain.Session, in unpackObjectsInput) (packs.Unpacked, error) {
		return packs.UnpackObjects(ctx, s.Store, string(in.Pack), s.Stdin)
	}, printUnpackedObjects)
}

type packObjectsInput struct {
	Objects           []string  `json:"objects" arg:"[OBJECT...]" help:"names, refs or CIDs"`
	Output            work.Path `json:"output" short:"o" required:"true" help:"the pack to write"`
	IncludeRestricted bool      `json:"include_restricted" help:"put restricted bodies in too"`
}

func printPacked(p *porcelain.Printer, o packs.Packed) {
	p.Linef("packed %s into %s", text.Count(o.Objects, "object"), o.Path)
	if o.Withheld > 0 {
		p.Linef("withheld by a signed notice: %s", text.Count(o.Withheld, "body"))
	}
}

type unpackObjectsInput struct {
	Pack work.Path `json:"pack" arg:"[PACK]" help:"the pack (default stdin)"`
}

func printUnpackedObjects(p *porcelain.Printer, o packs.Unpacked) {
	p.Linef("unpacked %s", text.Count(o.Objects, "object"))
}
