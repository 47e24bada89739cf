package workspace

import (
	"fmt"
	"os"

	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// codePolicyUnreadable means that the store's policy file cannot be read.
const codePolicyUnreadable = "policy_unreadable"

// PolicyPath returns the path of the store's policy file.
func (r Root) PolicyPath() string { return r.Path("policy.toml") }

// Policy reads the store's policy. It always trusts the store's own verifier key, even if the file came from another store.
func (r Root) Policy() (verify.Policy, error) {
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
	policy, err := w.Root.Policy()
	if err != nil {
		return policy, err
	}
	if err := change(&policy); err != nil {
		return policy, err
	}
	if dryRun {
		return policy, policy.Validate()
	}
	return policy, w.Root.writePolicy(policy)
}
