// Package verify decides what a set of objects establishes for one reader.
//
// Nothing here is stored. A status is a pure function of the objects and the
// reader's own [Policy], and comes with its reasons. The package reads through
// [object.Graph], so a pack serves as well as a store.
package verify

import (
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/object/plaintext"
)

const (
	// codeInvalidPolicy means that the policy is malformed.
	codeInvalidPolicy = "invalid_policy"
	// codeForbiddenAxiom means that no policy may admit that axiom.
	codeForbiddenAxiom = "forbidden_axiom"
)

// A Policy is what one reader trusts. It belongs to one store and never travels.
type Policy struct {
	// Axioms names what a proof may rest on. One beyond the standard three
	// counts only once Assumptions binds it to a statement.
	Axioms []string `toml:"axioms" json:"axioms"`
	// Assumptions are further axioms and named hypotheses, each bound to its
	// statement hash. A result that rests on one is conditional.
	Assumptions []object.Axiom `toml:"assumption,omitempty" json:"assumptions,omitempty"`
	// MinimumKernel turns evidence from an older Lean stale.
	MinimumKernel string `toml:"minimum_kernel,omitempty" json:"minimum_kernel,omitempty"`
	// Kernels must all have accepted a result for it to count. So must Lean's, but for OwnKernelSuffices.
	Kernels []object.KernelName `toml:"kernels,omitempty" json:"kernels,omitempty"`
	// OwnKernelSuffices lets a replay by mcl's kernel count where Lean's was not asked.
	OwnKernelSuffices bool `toml:"own_kernel_suffices,omitempty" json:"own_kernel_suffices,omitempty"`
	// WithdrawnEnvironments holds the CIDs of environments whose evidence is stale.
	WithdrawnEnvironments []object.CID `toml:"withdrawn_environments,omitempty" json:"withdrawn_environments,omitempty"`
	// TrustedDependencies are taken as built; all other libraries go through the kernel.
	TrustedDependencies []TrustedDependency `toml:"trusted_dependency,omitempty" json:"trusted_dependencies,omitempty"`
	Keys                []TrustedKey        `toml:"key,omitempty" json:"keys,omitempty"`
}

// A TrustedDependency is one revision of a library.
type TrustedDependency struct {
	Name     string `toml:"name" json:"name"`
	Revision string `toml:"revision" json:"revision"`
}

// A TrustedKey gives a key one role, under the name of its holder.
type TrustedKey struct {
	Principal string           `toml:"principal" json:"principal"`
	Role      Role             `toml:"role" json:"role"`
	Kind      object.ActorKind `toml:"kind" json:"kind"`
	Key       object.PublicKey `toml:"key" json:"key"`
}

// A Role is what a key is trusted for.
type Role string

// The roles.
const (
	Reviewer Role = "reviewer" // says that a statement means what its claim says
	Verifier Role = "verifier" // reports the kernel's verdicts
	Writer   Role = "writer"   // signs a journal; listing one shuts out all others
)

// Values lists the roles.
func (Role) Values() []string { return []string{string(Reviewer), string(Verifier), string(Writer)} }

// DefaultPolicy admits the standard axioms and trusts no key.
func DefaultPolicy() Policy { return Policy{Axioms: object.StandardAxioms()} }

// ParsePolicy reads a policy file. An unknown setting is an error, since
// ignoring it could trust more than its writer meant.
func ParsePolicy(text []byte) (Policy, error) {
	policy := DefaultPolicy()
	if err := plaintext.DecodeTOML(text, &policy); err != nil {
		return Policy{}, badPolicy("%w", err)
	}
	for i := range policy.Keys {
		key := &policy.Keys[i]
		key.Role, key.Kind = Role(strings.ToLower(string(key.Role))), object.ActorKind(strings.ToLower(string(key.Kind)))
		if fields := strings.Fields(string(key.Key)); len(fields) >= 2 {
			key.Key = object.PublicKey(fields[0] + " " + fields[1])
		}
	}
	return policy, policy.Validate()
}

// Encode returns the policy as [ParsePolicy] reads it.
func (p Policy) Encode() ([]byte, error) {
	if err := p.Validate(); err != nil {
		return nil, err
	}
	if p.Axioms == nil {
		p.Axioms = []string{} // left out, it would read back as the default
	}
	return toml.Marshal(p)
}

func badPolicy(format string, args ...any) error {
	return object.Errorf(object.BadInput, codeInvalidPolicy, "the policy is not valid: "+format, args...).
		WithRemedy("correct it; docs/trust.md lists the settings")
}

// Validate refuses a policy that is malformed or admits what none may.
func (p Policy) Validate() error {
	names := slices.Clone(p.Axioms)
	for _, assumption := range p.Assumptions {
		if assumption.Hash == "" {
			return badPolicy("the assumption %s has no statement hash", assumption.Name)
		}
		names = append(names, assumption.Name)
	}
	for _, name := range names {
		if neverAdmitted(name) {
			return object.Errorf(object.BadInput, codeForbiddenAxiom, "no policy admits %q: it stands for a hole or for trust in compiled code", name).
				WithRemedy("leave it out, and prove those steps with `decide` or `decide +kernel`")
		}
	}
	for _, key := range p.Keys {
		if key.Principal == "" || key.Key.Fingerprint() == "" ||
			!slices.Contains(key.Role.Values(), string(key.Role)) || !slices.Contains(key.Kind.Values(), string(key.Kind)) {
			return badPolicy("the key of %q needs a principal, an SSH public key, a role and a kind", key.Principal)
		}
	}
	for _, kernel := range p.Kernels {
		if !slices.Contains(kernel.Values(), string(kernel)) {
			return badPolicy("%q is not one of the kernels %s", kernel, strings.Join(kernel.Values(), ", "))
		}
	}
	if _, ok := parseVersion(p.MinimumKernel); p.MinimumKernel != "" && !ok {
		return badPolicy("minimum_kernel %q is not a version such as 4.33.1", p.MinimumKernel)
	}
	return nil
}

// With adds a project's policy: it trusts whom either trusts, and demands what either demands.
// Of the project's further axioms it admits only those that are bound to a statement.
func (p Policy) With(project Policy) Policy {
	p.Axioms = slices.DeleteFunc(slices.Clone(p.Axioms), func(name string) bool { return isStandard(name) && !slices.Contains(project.Axioms, name) })
	p.Assumptions, p.Kernels, p.Keys = joined(p.Assumptions, project.Assumptions), joined(p.Kernels, project.Kernels), joined(p.Keys, project.Keys)
	p.WithdrawnEnvironments = joined(p.WithdrawnEnvironments, project.WithdrawnEnvironments)
	p.TrustedDependencies = joined(p.TrustedDependencies, project.TrustedDependencies)
	own, _ := parseVersion(p.MinimumKernel)
	if theirs, _ := parseVersion(project.MinimumKernel); slices.Compare(theirs[:], own[:]) > 0 {
		p.MinimumKernel = project.MinimumKernel
	}
	return p
}

func joined[T comparable](own, more []T) []T {
	return slices.Concat(own, slices.DeleteFunc(slices.Clone(more), func(item T) bool { return slices.Contains(own, item) }))
}

// demands reports whether a result needs that kernel's acceptance.
func (p Policy) demands(kernel object.KernelName) bool {
	return kernel == object.KernelLean || slices.Contains(p.Kernels, kernel)
}

// missingKernel returns a kernel that the policy demands and that did not accept a check, or "".
func (p Policy) missingKernel(check *object.Check) object.KernelName {
	first := object.KernelLean
	if p.OwnKernelSuffices && len(check.Kernels) == 1 && check.Kernels[0].Name == object.KernelMcl {
		first = object.KernelMcl
	}
	for _, kernel := range append([]object.KernelName{first}, p.Kernels...) {
		if !check.AcceptedBy(kernel) {
			return kernel
		}
	}
	return ""
}

func neverAdmitted(axiom string) bool {
	switch axiom {
	case "", "sorryAx", "Lean.ofReduceBool", "Lean.ofReduceNat", "Lean.trustCompiler":
		return true
	}
	return strings.Contains(axiom, "._native.")
}

// Allowlist returns the axioms that the judge may accept under this policy.
func (p Policy) Allowlist() []object.Axiom {
	var allowed []object.Axiom
	for _, name := range p.Axioms {
		if isStandard(name) {
			allowed = append(allowed, object.Axiom{Name: name})
		}
	}
	return append(allowed, p.Assumptions...)
}

// Unbound returns the further axioms that are named but not yet bound to a statement.
func (p Policy) Unbound() []string {
	return slices.DeleteFunc(slices.Clone(p.Axioms), func(name string) bool {
		return isStandard(name) || slices.ContainsFunc(p.Assumptions, func(a object.Axiom) bool { return a.Name == name })
	})
}

func isStandard(axiom string) bool { return slices.Contains(object.StandardAxioms(), axiom) }

// Weigh sorts a proof's axioms into the assumptions it rests on and those that
// the policy does not admit. Admitted standard axioms are in neither list.
func (p Policy) Weigh(axioms []object.Axiom) (assumed, forbidden []string) {
	for _, axiom := range axioms {
		switch {
		case isStandard(axiom.Name) && slices.Contains(p.Axioms, axiom.Name):
		case !neverAdmitted(axiom.Name) && axiom.Hash != "" && slices.Contains(p.Assumptions, axiom):
			assumed = append(assumed, axiom.Name)
		default:
			forbidden = append(forbidden, axiom.Name)
		}
	}
	return assumed, forbidden
}

// Trusts returns the entry that gives a key that role.
func (p Policy) Trusts(key object.PublicKey, role Role) (TrustedKey, bool) {
	for _, trusted := range p.Keys {
		if trusted.Key == key && trusted.Role == role && key != "" {
			return trusted, true
		}
	}
	return TrustedKey{}, false
}

// MayWrite reports whether a journal signed by key is welcome.
func (p Policy) MayWrite(key object.PublicKey) bool {
	_, listed := p.Trusts(key, Writer)
	return listed || !slices.ContainsFunc(p.Keys, func(k TrustedKey) bool { return k.Role == Writer })
}

// TrustsDependency reports whether a library's declarations need no replay.
func (p Policy) TrustsDependency(d object.Dependency) bool {
	return d.Unpinned == "" && d.Revision != "" && slices.Contains(p.TrustedDependencies, TrustedDependency{d.Name, d.Revision})
}
