package tracked

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"

	"github.com/pelletier/go-toml/v2"

	"github.com/mathclaim/mcl/cmd/internal/lake"
	"github.com/mathclaim/mcl/cmd/internal/workspace"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/object/plaintext"
	"github.com/mathclaim/mcl/verify"
)

// writePolicy adds a store's own policy to the project's. It leaves out what suits one store alone, and the dependencies, which the manifest pins.
func (w *writer) writePolicy(root workspace.Root) error {
	own, err := root.OwnPolicy()
	if err != nil {
		return err
	}
	text, _ := w.read(policyFile) // There may be none yet.
	policy, err := workspace.ParsePolicy(policyFile, text)
	if err != nil {
		return err
	}
	kept := policy
	policy = policy.With(own)
	text, err = verify.Policy{
		Keys: kept.Keys, TrustedDependencies: kept.TrustedDependencies, WithdrawnEnvironments: kept.WithdrawnEnvironments,
		Axioms:      slices.DeleteFunc(slices.Clone(policy.Axioms), func(name string) bool { return !slices.Contains(object.StandardAxioms(), name) }),
		Assumptions: policy.Assumptions, MinimumKernel: policy.MinimumKernel, Kernels: policy.Kernels,
	}.Encode()
	if err == nil {
		err = w.write(policyFile, text)
	}
	for _, key := range own.Keys {
		if err != nil || key.Role != verify.Reviewer {
			continue
		}
		if text, err = toml.Marshal(map[string][]verify.TrustedKey{"key": {key}}); err == nil {
			err = w.write(fileName(keysFolder, key.Principal, []byte(key.Principal+"\n"+string(key.Key)), ".toml"), text)
		}
	}
	return err
}

// PolicyAt returns the project's policy as a commit has it, and trusts the dependencies that it pins.
func PolicyAt(ctx context.Context, history *lake.History, commit string) (verify.Policy, error) {
	policy := verify.DefaultPolicy()
	files, err := history.Files(ctx, commit, policyFile, keysFolder)
	if err != nil {
		return policy, err
	}
	var keys []verify.TrustedKey
	for _, file := range files {
		if path.Ext(file) != ".toml" {
			continue
		}
		text, err := history.Read(ctx, commit, file)
		if err != nil {
			return policy, err
		}
		part, err := workspace.ParsePolicy(file+" at "+commit[:12], text)
		if err != nil {
			return policy, err
		}
		if keys = append(keys, part.Keys...); file == policyFile {
			policy = part
		}
	}
	policy.Keys = keys
	for _, pinned := range history.PinsAt(ctx, commit) {
		if pinned.Revision != "" {
			policy.TrustedDependencies = append(policy.TrustedDependencies, verify.TrustedDependency{Name: pinned.Name, Revision: pinned.Revision})
		}
	}
	return policy, nil
}

// Proposed lists the policy's files in which the working tree differs from a commit. It refuses one that would not read once merged.
func Proposed(ctx context.Context, dir string, history *lake.History, commit string) (changed []string, err error) {
	files, err := history.Files(ctx, commit, policyFile, keysFolder)
	if err != nil {
		return nil, err
	}
	keys, _ := fs.Glob(os.DirFS(dir), keysFolder+"/*.toml") // The pattern is valid.
	for _, file := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(files, keys, []string{policyFile})))) {
		now, err := project(dir).read(file)
		if err == nil && path.Ext(file) == ".toml" {
			_, err = workspace.ParsePolicy(file, now)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		if was, _ := history.Read(ctx, commit, file); !bytes.Equal(plaintext.Normalize(was), plaintext.Normalize(now)) {
			changed = append(changed, file)
		}
	}
	return changed, nil
}
