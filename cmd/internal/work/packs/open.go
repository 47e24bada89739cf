// Package packs holds what the commands that read or write packs have in
// common: opening one under a policy, taking one into a store, and the gate
// that public content must pass.
package packs

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/workspace"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/pack"
	"github.com/mathclaim/mcl/verify"
)

// An Opened is a pack that has passed fsck, with the policy to read it under.
type Opened struct {
	*pack.Reader
	Graph object.Graph
	// Release is nil for a pack of loose objects.
	Release   *pack.Release
	Integrity *verify.Integrity
	Policy    verify.Policy
	// Reported means that Policy is the publisher's, so every result derived
	// from it must be labelled as reported.
	Reported bool
}

// Open checks a pack's bytes, links and signatures, and runs nothing. With no
// policy file, it takes the policy that the release's cover reports.
func Open(ctx context.Context, path, policyFile string) (opened *Opened, err error) {
	p := &Opened{Reported: policyFile == ""}
	if !p.Reported {
		if p.Policy, err = ReadPolicy(policyFile); err != nil {
			return nil, err
		}
	}
	if p.Reader, err = pack.Open(path); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, p.Close())
		}
	}()
	if p.Release, p.Integrity, err = Check(ctx, p.Reader, nil); err != nil {
		return nil, err
	}
	if err := p.Integrity.Err(); err != nil {
		return nil, err
	}
	if p.Graph, err = p.Reader.Graph(ctx); err != nil {
		return nil, err
	}
	if p.Reported {
		p.Policy = ReportedPolicy(p.Release, p.Graph)
	}
	return p, nil
}

// Check runs fsck on a pack. The caller must look at the faults. Visit may be nil.
func Check(ctx context.Context, r *pack.Reader, visit func(object.Block, object.Body) error) (*pack.Release, *verify.Integrity, error) {
	release, err := releaseOf(r)
	if err != nil {
		return nil, nil, err
	}
	found, err := verify.Fsck(ctx, r, verify.FsckOptions{Roots: r.Roots(), Hashed: true, Exact: release != nil, Visit: visit})
	if err == nil && release != nil && release.Manifest.Public && found.Restricted > 0 {
		found.FaultCount++
		found.Faults = append(found.Faults, verify.Fault{
			Code: string(verify.BlockRestricted), Object: release.CID, Text: "the release calls itself public and holds restricted bodies",
		})
	}
	if err == nil && found.FaultCount == 0 {
		err = r.CheckManifest()
	}
	return release, found, err
}

func releaseOf(r *pack.Reader) (*pack.Release, error) {
	release, err := r.Release()
	if err != nil {
		// Damage to the file explains any other fault.
		return nil, cmp.Or(r.CheckChecksum(), err)
	}
	return release, nil
}

// ReadPolicy reads the file that --policy names.
func ReadPolicy(path string) (verify.Policy, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return verify.Policy{}, object.Invalidf("the policy cannot be read: %w", err).WithObject(path).
			WithRemedy("give a policy file, such as a store's .mcl/policy.toml")
	}
	return workspace.ParsePolicy(path, text)
}

// ReportedPolicy returns the policy that gives the publisher's own results.
// One that no reader could have is replaced by the default, which counts nothing.
func ReportedPolicy(release *pack.Release, g object.Graph) verify.Policy {
	if release == nil || g == nil {
		return verify.DefaultPolicy()
	}
	var policy verify.Policy
	for _, axiom := range release.Cover.Axioms {
		if axiom.Hash == "" {
			policy.Axioms = append(policy.Axioms, axiom.Name)
		} else {
			policy.Assumptions = append(policy.Assumptions, axiom)
		}
	}
	for _, key := range release.Cover.Keys {
		policy.Keys = append(policy.Keys, verify.TrustedKey{Principal: key.Principal, Role: verify.Role(key.Role), Kind: key.Kind, Key: key.Key})
	}
	policy.MinimumKernel, policy.Kernels = release.Cover.MinimumKernel, release.Cover.Kernels
	for _, environment := range release.Cover.Withdrawn {
		policy.WithdrawnEnvironments = append(policy.WithdrawnEnvironments, environment.CID)
	}
	for id := range g.Entities(object.KindEnvironment) {
		head, _ := object.Head(g, id)
		if head.Version == nil {
			continue
		}
		if environment, err := object.Load[*object.Environment](g, head.Body); err == nil {
			for _, d := range environment.Dependencies {
				if !slices.Contains(release.Cover.Distrusted, object.Property{Name: d.Name, Value: d.Revision}) {
					policy.TrustedDependencies = append(policy.TrustedDependencies, verify.TrustedDependency{Name: d.Name, Revision: d.Revision})
				}
			}
		}
	}
	if policy.Validate() != nil {
		return verify.DefaultPolicy()
	}
	return policy
}

// ReportPolicy writes into a cover what [ReportedPolicy] reads back. It names
// only the keys that signed something in the release, and the libraries that some result took as built.
func ReportPolicy(cover *object.Cover, policy verify.Policy, signed map[object.PublicKey]bool, takenAsBuilt []object.Dependency) {
	for _, d := range takenAsBuilt {
		if !policy.TrustsDependency(d) {
			cover.Distrusted = append(cover.Distrusted, object.Property{Name: d.Name, Value: d.Revision})
		}
	}
	cover.Axioms, cover.MinimumKernel, cover.Kernels = policy.Allowlist(), policy.MinimumKernel, policy.Kernels
	for _, environment := range policy.WithdrawnEnvironments {
		cover.Withdrawn = append(cover.Withdrawn, object.Mention{CID: environment})
	}
	for _, key := range policy.Keys {
		counted := object.CountedKey{Principal: key.Principal, Key: key.Key, Role: string(key.Role), Kind: key.Kind}
		if key.Principal == workspace.OwnVerifier {
			counted.Principal = "the publisher's store"
		}
		if signed[key.Key] && key.Role != verify.Writer && !slices.Contains(cover.Keys, counted) {
			cover.Keys = append(cover.Keys, counted)
		}
	}
}
