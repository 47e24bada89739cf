package fsck

import (
	"context"
	"fmt"

	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/cmd/internal/work/packs"
	"github.com/mathclaim/mcl/cmd/internal/work/releases"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/pack"
)

// Expected is what the auditor was told of a release. An empty field demands nothing.
type Expected struct {
	Manifest object.CID
	Signer   object.PublicKey
}

// Release is [Pack] for a release, which must also be the expected one and meet the demands of its own manifest.
func Release(ctx context.Context, j *judge.Judge, from packs.Source, want Expected, in Options) (report *Report, err error) {
	err = from.WithFile(ctx, j.Store(), func(path string) (err error) {
		report, err = withAudit(ctx, j, path, in, func(a *audit, r *pack.Reader) error {
			if a.release == nil {
				return packs.NotARelease(path)
			}
			return a.demand(ctx, r, want)
		})
		return err
	})
	return report, err
}

func (a *audit) demand(ctx context.Context, r *pack.Reader, want Expected) (err error) {
	if a.FaultCount > 0 {
		return nil
	}
	if !want.Manifest.IsZero() && want.Manifest != a.release.CID {
		a.Unmet = append(a.Unmet, fmt.Sprintf("its manifest is not %s", want.Manifest))
	}
	if want.Signer != "" && want.Signer.Fingerprint() != a.Release.Signer {
		a.Unmet = append(a.Unmet, fmt.Sprintf("it is not signed by %s", want.Signer.Fingerprint()))
	}
	if a.graph == nil {
		if a.graph, err = r.Graph(ctx); err != nil {
			return err
		}
	}
	unmet, err := releases.Unmet(a.release, a.graph, a.candidates())
	a.Unmet = append(a.Unmet, unmet...)
	return err
}
