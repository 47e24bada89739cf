// Package exports turns a release into each format of package export.
package exports

import (
	"context"

	"github.com/mathclaim/mcl/cmd/internal/export"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/packs"
	"github.com/mathclaim/mcl/object"
)

// A Request is what every export takes.
type Request struct {
	Pack, Output work.Path
	// Policy is the file to weigh results under; without one they are as the publisher reports them.
	Policy work.Path
	// Public screens for publication whatever the release says; OmitBlocked leaves out what fails, instead of refusing.
	Public, OmitBlocked bool
}

// A Result says what an export wrote.
type Result struct {
	Folder string `json:"folder"`
	export.Index
}

// Run opens and screens the pack, and has fill write the folder.
func Run(ctx context.Context, in Request, format string, fill func(*export.Release, *export.Folder) error) (Result, error) {
	defer packs.SpareMemory()()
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
