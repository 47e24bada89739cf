package exports

import (
	"context"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/packs"
)

// A Format is one that needs no option.
type Format string

// Values implements [object.Enum].
func (Format) Values() []string { return []string{"site", "rl", "mathcorpus", "mcip"} }

// Tagged exports a release of this store into a folder of the store's own.
func Tagged(ctx context.Context, s *work.Store, tag string, format Format) (out Result, err error) {
	releases, err := packs.RecordedReleases(s.View)
	if err != nil {
		return out, err
	}
	release, err := packs.Tagged(releases, tag)
	if err != nil {
		return out, err
	}
	err = packs.Source{Tag: tag}.WithFile(ctx, s, func(path string) (err error) {
		in := Request{Pack: work.Path(path), Output: work.Path(s.Root.Path("exports", release.Manifest.Short(), string(format)))}
		switch format {
		case "site":
			out, err = Site(ctx, in, SiteOptions{})
		case "rl":
			out, err = Tasks(ctx, in, "", "")
		case "mathcorpus":
			out, err = Packets(ctx, in)
		default:
			out, err = Bundles(ctx, in)
		}
		return err
	})
	return out, err
}
