package exports

import (
	"context"
	"os"
	"path/filepath"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/porcelain/packs"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/object"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name:    "release export",
		Summary: "Export a release of this store by its tag",
		Help:    "It is `mcl export` with no paths: the files go to a folder under .mcl/exports, which it names.",
		Example: "mcl release export v1 rl",
		Needs:   porcelain.Needs{Store: porcelain.Reads},
		MCP:     "release.export",
	}, exportTagged)
}

type format string

func (format) Values() []string { return []string{"site", "rl", "mathcorpus", "mcip"} }

type taggedInput struct {
	Tag    string `json:"tag" arg:"TAG" help:"the release's name, such as v1"`
	Format format `json:"format" arg:"FORMAT" help:"what to export it as"`
}

func exportTagged(ctx context.Context, s *porcelain.Session, in taggedInput) (Result, error) {
	releases, err := packs.RecordedReleases(s.View)
	if err != nil {
		return Result{}, err
	}
	release, err := packs.Tagged(releases, in.Tag)
	if err != nil {
		return Result{}, err
	}
	scratch, err := os.MkdirTemp(s.Root.Path(), "outgoing-")
	if err != nil {
		return Result{}, err
	}
	defer os.RemoveAll(scratch)
	path := filepath.Join(scratch, "release.mclpack")
	contents := packs.Contents{Roots: []object.CID{release.Manifest, release.Cover}}
	if _, err := contents.WriteFile(ctx, s, s.View, path); err != nil {
		return Result{}, err
	}
	files := Input{Pack: work.Path(path), Output: work.Path(s.Root.Path("exports", release.Manifest.Short(), string(in.Format)))}
	switch in.Format {
	case "site":
		return exportSite(ctx, s, siteInput{Input: files})
	case "rl":
		return exportTasks(ctx, s, tasksInput{Input: files})
	case "mathcorpus":
		return exportPackets(ctx, s, files)
	}
	return exportBundles(ctx, s, files)
}
