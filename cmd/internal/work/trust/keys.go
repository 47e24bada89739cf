package trust

import (
	"cmp"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/sshkey"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/workspace"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// A Key is a trusted key with its fingerprint.
type Key struct {
	verify.TrustedKey
	Fingerprint string `json:"fingerprint"`
}

// Keys are the trusted keys, or those that a change was about.
type Keys struct {
	Keys    []Key `json:"keys"`
	Changed bool  `json:"changed"`
}

func describeKeys(keys []verify.TrustedKey, changed bool) Keys {
	out := Keys{[]Key{}, changed}
	for _, key := range keys {
		out.Keys = append(out.Keys, Key{key, key.Key.Fingerprint()})
	}
	return out
}

// A Grant gives a key a role.
type Grant struct {
	Principal string
	Key       work.File
	Role      verify.Role
	Kind      object.ActorKind
}

// List returns every trusted key.
func List(policy verify.Policy) Keys { return describeKeys(policy.Keys, false) }

// Add trusts a key. Repeating it changes nothing.
func Add(s *work.Store, in Grant) (Keys, error) {
	if err := object.CheckName(in.Principal); err != nil {
		return Keys{}, err
	}
	key, err := sshkey.ParsePublic(in.Key.Name, in.Key.Data)
	if err != nil {
		return Keys{}, err
	}
	entry := verify.TrustedKey{Principal: in.Principal, Role: cmp.Or(in.Role, verify.Reviewer), Kind: object.Process, Key: key}
	if entry.Role == verify.Reviewer {
		entry.Kind = object.Human
	}
	changed := true
	err = s.ChangePolicy(func(policy *verify.Policy) error {
		at := slices.IndexFunc(policy.Keys, func(k verify.TrustedKey) bool {
			return k.Principal == entry.Principal && k.Role == entry.Role && k.Key == key
		})
		if at < 0 {
			entry.Kind = cmp.Or(in.Kind, entry.Kind)
			policy.Keys = append(policy.Keys, entry)
			return nil
		}
		entry.Kind = cmp.Or(in.Kind, policy.Keys[at].Kind)
		changed, policy.Keys[at] = policy.Keys[at] != entry, entry
		return nil
	})
	return describeKeys([]verify.TrustedKey{entry}, changed), err
}

// Remove stops trusting the keys of a principal, or the one with that fingerprint, in one role or in all.
func Remove(s *work.Store, who string, role verify.Role) (Keys, error) {
	var removed []verify.TrustedKey
	isMeant := func(k verify.TrustedKey) bool {
		return (k.Principal == who || k.Key.Fingerprint() == who) && cmp.Or(role, k.Role) == k.Role
	}
	err := s.ChangePolicy(func(policy *verify.Policy) error {
		policy.Keys = slices.DeleteFunc(policy.Keys, func(k verify.TrustedKey) bool {
			if isMeant(k) {
				removed = append(removed, k)
			}
			return isMeant(k)
		})
		if len(removed) == 0 && slices.ContainsFunc(s.Policy.Keys, isMeant) {
			return object.Errorf(object.BadInput, object.CodeNotFound, "it is the project that trusts %q, and not this store", who).
				WithRemedy("delete their file in mcl/keys, merge that, and run `mcl ci`")
		} else if len(removed) == 0 {
			return object.Errorf(object.BadInput, object.CodeNotFound, "no such key of %q is trusted", who).WithRemedy("see `mcl trust list`")
		}
		return nil
	})
	for _, key := range removed {
		if now, unread := s.Root.Policy(); err == nil && unread == nil && !s.DryRun && slices.ContainsFunc(now.Keys, func(k verify.TrustedKey) bool {
			return k.Key == key.Key && k.Role == key.Role && k.Principal == workspace.OwnVerifier
		}) {
			s.Notef("a store always trusts its own verifier key, so that one still counts")
		} else if _, still := s.Policy.Trusts(key.Key, key.Role); still && err == nil && !s.DryRun {
			s.Notef("that key is still trusted, under another name or by the project; see `mcl trust list`")
		}
	}
	return describeKeys(removed, true), err
}
