package releases

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/porcelain/packs"
	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/pack"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "pack-objects", Group: porcelain.Plumbing, Needs: porcelain.Needs{Store: porcelain.Reads},
		Summary: "Write objects, and all that they need, into a pack",
		Help: `With no OBJECT it reads one per line from stdin, as "mcl rev-list" prints them. An entity stands
for its heads. It adds nothing that is merely about them: for that, build a release.`,
		Example: "mcl pack-objects odd-sum -o odd-sum.mclpack\nmcl rev-list odd-sum | mcl pack-objects -o history.mclpack",
	}, packObjects)
	porcelain.Register(porcelain.Action{
		Name: "unpack-objects", Group: porcelain.Plumbing, Needs: porcelain.Needs{Store: porcelain.Writes},
		Summary: "Check a pack and store its objects, moving no ref",
		Help:    `With no PACK it reads stdin. To make the pack's versions part of this store's history, use "mcl fetch PACK".`,
		Example: "mcl unpack-objects odd-sum.mclpack",
	}, unpackObjects)
}

type packObjectsInput struct {
	Objects           []string  `json:"objects" arg:"[OBJECT...]" help:"names, refs or CIDs"`
	Output            work.Path `json:"output" short:"o" required:"true" help:"the pack to write"`
	IncludeRestricted bool      `json:"include_restricted" help:"put restricted bodies in too"`
}

type packObjectsOutput struct {
	Path string `json:"path"`
	packs.Written
	Bytes int64 `json:"bytes"`
}

func (o packObjectsOutput) Text(p *porcelain.Printer) {
	p.Linef("packed %s into %s", text.Count(o.Objects, "object"), o.Path)
	if o.Withheld > 0 {
		p.Linef("withheld by a signed notice: %s", text.Count(o.Withheld, "body"))
	}
}

func packObjects(ctx context.Context, s *porcelain.Session, in packObjectsInput) (out packObjectsOutput, err error) {
	if in.Output == "-" {
		return out, work.Usagef("a pack is written to a file")
	}
	words := in.Objects
	if len(words) == 0 {
		lines := bufio.NewScanner(s.Stdin)
		for lines.Scan() {
			if word := strings.TrimSpace(strings.TrimPrefix(lines.Text(), "\ufeff")); word != "" {
				words = append(words, word)
			}
		}
		if lines.Err() != nil || len(words) == 0 {
			return out, work.Usagef("pack-objects needs objects, as arguments or one per line on stdin")
		}
	}
	whole := packs.Contents{WithRestricted: in.IncludeRestricted}
	for _, word := range words {
		named, err := blocksNamed(s.View, word)
		if err != nil {
			return out, err
		}
		whole.Order = append(whole.Order, named...)
	}
	// A CAR's header has room for only so many roots; the rest are in the pack all the same.
	whole.Roots = slices.Compact(slices.Clone(whole.Order[:min(len(whole.Order), pack.MaxRoots)]))
	out.Path = string(in.Output)
	out.Written, out.Bytes, err = writePack(ctx, s, s.View, whole, out.Path)
	return out, err
}

func blocksNamed(view index.View, word string) ([]object.CID, error) {
	target, err := view.Resolve(word)
	if err != nil || !target.CID.IsZero() {
		return []object.CID{target.CID}, err
	}
	return view.HeadCIDs(target.Entity)
}

type unpackObjectsInput struct {
	Pack work.Path `json:"pack" arg:"[PACK]" help:"the pack (default stdin)"`
}

type unpackObjectsOutput struct {
	Objects int          `json:"objects"`
	Roots   []object.CID `json:"roots"`
}

func (o unpackObjectsOutput) Text(p *porcelain.Printer) {
	p.Linef("unpacked %s", text.Count(o.Objects, "object"))
}

func unpackObjects(ctx context.Context, s *porcelain.Session, in unpackObjectsInput) (out unpackObjectsOutput, err error) {
	path := string(in.Pack)
	if path == "" || path == "-" {
		// The index is at the end, so a pack is read from a file.
		spool, err := os.CreateTemp(s.Root.Path(), "stdin-*"+pack.Extension)
		if err != nil {
			return out, err
		}
		path = spool.Name()
		defer func() { _ = os.Remove(spool.Name()) }()
		_, err = io.Copy(spool, s.Stdin)
		if err = errors.Join(err, spool.Close()); err != nil {
			return out, err
		}
	}
	r, err := pack.Open(path)
	if err != nil {
		return out, err
	}
	defer func() { _ = r.Close() }()
	intake := packs.NewIntake(s, r)
	if err := intake.Check(ctx, r.Roots(), false); err != nil {
		return out, err
	}
	if out = (unpackObjectsOutput{r.Len(), r.Roots()}); s.DryRun {
		return out, nil
	}
	if err := intake.Store(ctx); err != nil {
		return out, err
	}
	return out, intake.Finish()
}
