package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// codePolicyUnreadable means that the store's policy file cannot be read.
const codePolicyUnreadable = "policy_unreadable"

// PolicyPath returns the path of the store's policy file.
func (r Root) PolicyPath() string { return r.Path("policy.toml") }

// ProjectPolicyFile holds what `mcl ci` last read of the project's policy. It is kept apart, so that what the project withdraws is gone here too.
const ProjectPolicyFile = "project-policy.toml"

// Policy returns the store's own policy, together with the project's if it has one.
func (r Root) Policy() (verify.Policy, error) {
	own, err := r.OwnPolicy()
	if err != nil {
		return own, err
	}
	return r.withProject(own)
}

func (r Root) withProject(own verify.Policy) (verify.Policy, error) {
	text, err := os.ReadFile(r.Path(ProjectPolicyFile))
	if errors.Is(err, fs.ErrNotExist) {
		return own, nil
	} else if err != nil {
		return own, err
	}
	project, err := ParsePolicy(r.Path(ProjectPolicyFile), text)
	return own.With(project), err
}

// SetProjectPolicy replaces the project's part of the policy, and returns the whole.
func (r Root) SetProjectPolicy(policy verify.Policy) (verify.Policy, error) {
	text, err := policy.Encode()
	if err == nil {
		err = WriteFile(r.Path(ProjectPolicyFile), text, 0o600)
	}
	if err != nil {
		return policy, err
	}
	return r.Policy()
}

// OwnPolicy reads the store's policy file. It always trusts the store's own verifier key, even if the file came from another store.
func (r Root) OwnPolicy() (verify.Policy, error) {
	text, err := os.ReadFile(r.PolicyPath())
	if err != nil {
		return verify.Policy{}, object.Errorf(object.Unknown, codePolicyUnreadable, "the store's policy cannot be read: %w", err).
			WithRemedy("copy it back from a backup; an empty file trusts no one")
	}
	policy, err := ParsePolicy(r.PolicyPath(), text)
	// A store that has lost its key can still be read.
	if own, lost := r.ownVerifier(); err == nil && lost == nil {
		if _, listed := policy.Trusts(own.Key, verify.Verifier); !listed {
			policy.Keys = append(policy.Keys, own)
		}
	}
	return policy, err
}

// ParsePolicy is [verify.ParsePolicy], with the file's name in any error.
func ParsePolicy(path string, text []byte) (verify.Policy, error) {
	policy, err := verify.ParsePolicy(text)
	if err != nil {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return policy, err
}

func (r Root) writePolicy(policy verify.Policy) error {
	text, err := policy.Encode()
	if err != nil {
		return err
	}
	return WriteFile(r.PolicyPath(), text, 0o600)
}

// ChangePolicy edits the policy as one step and returns the result.
func (w *Workspace) ChangePolicy(dryRun bool, change func(*verify.Policy) error) (verify.Policy, error) {
	w.policyLock.Lock()
	defer w.policyLock.Unlock()
	policy, err := w.Root.OwnPolicy()
	if err != nil {
		return policy, err
	}
	if err := change(&policy); err != nil {
		return policy, err
	}
	if err = policy.Validate(); err == nil && !dryRun {
		err = w.Root.writePolicy(policy)
	}
	if err != nil {
		return policy, err
	}
	return w.Root.withProject(policy)
}
