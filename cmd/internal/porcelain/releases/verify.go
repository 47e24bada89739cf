package releases

import (
	"context"
	"fmt"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/porcelain/packs"
	"github.com/mathclaim/mcl/cmd/internal/sshkey"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/pack"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "release verify", MCP: "release.verify",
		Summary: "Check that a pack is the release it should be",
		Help: `It does what "mcl fsck" does, then checks that the release has no conflict and, if it calls
itself public, that its licences and pins allow that. --cid and --signer demand the manifest
and the publisher that you were told to expect.`,
		Example: "mcl release verify --tag v1\nmcl release verify v1.mclpack --signer alice.pub --replay",
	}, verifyRelease)
}

type verifyInput struct {
	source
	CID    object.CID `json:"cid,omitzero" help:"the manifest that it must have"`
	Signer work.File  `json:"signer" only:"cli" help:"the public key that must have signed it"`
	Replay bool       `json:"replay" help:"check every proof again with Lean's kernel"`
	Policy work.Path  `json:"policy" help:"the policy to read it under"`
	porcelain.Limits
}

func verifyRelease(ctx context.Context, s *porcelain.Session, in verifyInput) (*report, error) {
	var signer object.PublicKey
	var err error
	if in.Signer.Given() {
		if signer, err = sshkey.ParsePublic(in.Signer.Name, in.Signer.Data); err != nil {
			return nil, err
		}
	}
	path, done, err := in.file(ctx, s)
	if err != nil {
		return nil, err
	}
	defer done()
	r, err := pack.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = r.Close() }()
	a, err := auditPack(ctx, s, r, fsckInput{Pack: work.Path(path), Replay: in.Replay, Policy: in.Policy, Limits: in.Limits})
	switch {
	case err != nil:
		return nil, err
	case a.release == nil:
		return nil, notARelease(path)
	case a.FaultCount > 0:
		return a.report, nil
	}
	if !in.CID.IsZero() && in.CID != a.release.CID {
		a.Unmet = append(a.Unmet, fmt.Sprintf("its manifest is not %s", in.CID))
	}
	if signer != "" && signer.Fingerprint() != a.Release.Signer {
		a.Unmet = append(a.Unmet, fmt.Sprintf("it is not signed by %s", signer.Fingerprint()))
	}
	if a.graph == nil {
		if a.graph, err = r.Graph(ctx); err != nil {
			return nil, err
		}
	}
	gate := newGate(a.graph, a.release.Manifest.Public, true)
	if err := eachEntity(a.graph, gate.admit); err != nil {
		return nil, err
	}
	if a.release.Manifest.Profile == object.ProfilePublication {
		if err := gate.demandCleanBuilds(packs.ReportedPolicy(a.release, a.graph), a.candidates()); err != nil {
			return nil, err
		}
	}
	a.Unmet = append(a.Unmet, gate.reasons()...)
	a.OK = a.ExitCode() == 0
	return a.report, nil
}
