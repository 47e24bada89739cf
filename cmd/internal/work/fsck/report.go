package fsck

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/pack"
	"github.com/mathclaim/mcl/verify"
)

// A Report is what fsck found. It keeps apart what was checked here and what is only reported.
type Report struct {
	OK      bool           `json:"ok"`
	Release *ReleaseReport `json:"release,omitempty"`
	// Policy is the file that says what is trusted here; empty if nothing is.
	Policy string `json:"policy"`
	Shard  string `json:"shard,omitempty"`

	Objects    int               `json:"objects"`
	Faults     []verify.Fault    `json:"faults"`
	FaultCount int               `json:"fault_count"`
	Withheld   []verify.Withheld `json:"withheld"`
	Signers    []signerReport    `json:"signers"`

	Replay       replayCounts        `json:"replay"`
	Axioms       []string            `json:"axioms"`
	Claims       []*claimReport      `json:"claims"`
	Dependencies []object.Dependency `json:"dependencies,omitempty"`
	Snapshots    []*SnapshotReport   `json:"snapshots,omitempty"`
	Challenge    *ChallengeReport    `json:"challenge,omitempty"`
	// Unmet lists what "release verify" demands and the release lacks.
	Unmet []string `json:"unmet,omitempty"`
	// Warnings are about the kernel that replayed.
	Warnings []string `json:"warnings"`
}

// A ReleaseReport says which release a pack is, and who signed it.
type ReleaseReport struct {
	Tag    string     `json:"tag"`
	CID    object.CID `json:"cid"`
	Public bool       `json:"public"`
	// Signer is the fingerprint of the key that signed it, and Principal who holds that key here.
	Signer    string               `json:"signer,omitempty"`
	Principal string               `json:"principal,omitempty"`
	Journals  []object.JournalHead `json:"journals"`
}

type signerReport struct {
	Fingerprint string      `json:"fingerprint"`
	Kind        object.Kind `json:"kind"`
	Signatures  int         `json:"signatures"`
	Principal   string      `json:"principal,omitempty"`
	Trusted     bool        `json:"trusted"`
}

type replayCounts struct {
	Ran       bool `json:"ran"`
	Results   int  `json:"results"`
	Accepted  int  `json:"accepted"`
	Rejected  int  `json:"rejected"`
	Undecided int  `json:"undecided"`
	// Trusted counts results that a verifier trusted here had signed before this run.
	Trusted  int `json:"trusted"`
	Recorded int `json:"recorded"`
	// Kernels counts, for each kernel, the accepted results that it accepted.
	Kernels map[object.KernelName]int `json:"kernels,omitempty"`
	// Withheld counts the claims whose withheld evidence could have mattered.
	Withheld int `json:"withheld,omitempty"`
}

type claimReport struct {
	Name      string          `json:"name"`
	Entity    object.EntityID `json:"entity"`
	Retracted bool            `json:"retracted,omitempty"`
	// Reported is the status by the publisher's own keys.
	Reported verify.Research `json:"reported,omitempty"`
	// Research and Fidelity are set by a replay, and count only its verdicts.
	Research   verify.Research `json:"research,omitempty"`
	Fidelity   verify.Fidelity `json:"fidelity,omitempty"`
	Conditions []string        `json:"conditions,omitempty"`
	Results    []resultReport  `json:"results"`
	Reviews    []verify.Review `json:"reviews"`
	// Snapshot is what a bound claim stands as of.
	Snapshot *object.Moment `json:"snapshot,omitempty"`
	Broken   *verify.Broken `json:"broken,omitempty"`
	// Withheld is set by a replay that lacked evidence which could have mattered.
	Withheld bool `json:"withheld,omitempty"`

	position int
	assessed bool
}

type resultReport struct {
	Evidence      object.CID `json:"evidence"`
	Theorem       string     `json:"theorem"`
	StatementHash string     `json:"statement_hash"`
	Refutes       bool       `json:"refutes"`
	// Axioms are the checker's once Verdict is accepted, and until then as reported.
	Axioms   []string       `json:"axioms"`
	Trusted  bool           `json:"trusted"`
	Verdict  object.Outcome `json:"verdict,omitempty"`
	Reason   object.Reason  `json:"reason,omitempty"`
	Detail   string         `json:"detail,omitempty"`
	Kernel   string         `json:"kernel"`
	Recorded bool           `json:"recorded,omitempty"`
	// Kernels are the answers of this replay if there was one, and else as reported.
	Kernels []object.KernelAnswer `json:"kernels,omitempty"`
}

func newResultReport(record object.Record, check *object.Check) resultReport {
	r := resultReport{
		Evidence: record.CID, Theorem: check.Theorem, StatementHash: check.StatementHash, Refutes: check.Refutes,
		Axioms: []string{}, Kernel: check.Kernel, Kernels: check.Kernels,
	}
	for _, axiom := range check.Axioms {
		r.Axioms = append(r.Axioms, axiom.Name)
	}
	return r
}

func newReport(replay bool) *Report {
	return &Report{Signers: []signerReport{}, Replay: replayCounts{Ran: replay, Kernels: map[object.KernelName]int{}}, Axioms: []string{}, Claims: []*claimReport{}, Warnings: []string{}}
}

var roleFor = map[object.Kind]verify.Role{object.KindEvidence: verify.Verifier, object.KindReview: verify.Reviewer}

// holderOf names a key that the policy trusts in that role, or in any if role is empty.
func holderOf(policy verify.Policy, key object.PublicKey, role verify.Role) string {
	for _, trusted := range policy.Keys {
		if trusted.Key == key && (role == "" || trusted.Role == role) {
			return trusted.Principal
		}
	}
	return ""
}

func (r *Report) takeIntegrity(found *verify.Integrity, policy verify.Policy, own object.PublicKey) {
	r.Objects, r.Faults, r.FaultCount, r.Withheld = found.Objects, found.Faults, found.FaultCount, found.Withheld
	for _, signer := range found.Signers {
		principal := holderOf(policy, signer.Key, roleFor[signer.Kind])
		if signer.Key == own && roleFor[signer.Kind] == "" {
			principal = "this store"
		}
		r.Signers = append(r.Signers, signerReport{signer.Key.Fingerprint(), signer.Kind, signer.Signatures, principal, principal != ""})
	}
}

func (r *Report) takeRelease(release *pack.Release, policy verify.Policy) {
	signer, _ := object.Signer(release.Cover) // a bad signature is among the faults
	r.Release = &ReleaseReport{
		release.Cover.Tag, release.CID, release.Manifest.Public, signer.Fingerprint(), holderOf(policy, signer, ""),
		append([]object.JournalHead{}, release.Cover.Journals...),
	}
}

func (r *Report) takeClaims(claims []*claimReport) {
	slices.SortStableFunc(claims, func(a, b *claimReport) int { return cmp.Compare(a.Name, b.Name) })
	r.Claims = claims
	for _, claim := range claims {
		if claim.Withheld {
			r.Replay.Withheld++
		}
		for _, result := range claim.Results {
			r.takeResult(result)
		}
	}
	slices.Sort(r.Axioms)
}

func (r *Report) takeResult(result resultReport) {
	count := func(n *int, condition bool) {
		if condition {
			*n++
		}
	}
	r.Replay.Results++
	count(&r.Replay.Accepted, result.Verdict == object.Accepted)
	count(&r.Replay.Rejected, result.Verdict == object.Rejected)
	count(&r.Replay.Undecided, result.Verdict == object.Undecided)
	count(&r.Replay.Trusted, result.Trusted)
	count(&r.Replay.Recorded, result.Recorded)
	for _, axiom := range result.Axioms {
		if !slices.Contains(r.Axioms, axiom) {
			r.Axioms = append(r.Axioms, axiom)
		}
	}
	if result.Verdict != object.Accepted {
		return
	}
	r.warn(verify.KernelWarning(result.Kernel))
	if result.Kernel != "" {
		r.Replay.Kernels[object.KernelLean]++
	} else {
		r.warn(withoutLean)
	}
	for _, answer := range result.Kernels {
		if answer.Result != object.Accepted {
			r.warn(fmt.Sprintf("the kernel %s gave no answer on %s, so Lean's stands: %s", answer.Name, result.Theorem, answer.Detail))
		} else if answer.Name != object.KernelLean {
			r.Replay.Kernels[answer.Name]++
		}
	}
}

const withoutLean = "this was replayed by mcl's own kernel alone; Lean's was not asked"

func (r *Report) warn(warning string) {
	if warning != "" && !slices.Contains(r.Warnings, warning) {
		r.Warnings = append(r.Warnings, warning)
	}
}

// ExitCode is 1 for damage or a failed proof, 2 for a newer format, and 3 if a proof could not be replayed.
func (r *Report) ExitCode() int {
	newer := func(f verify.Fault) bool { return f.Code == object.CodeUnknownSchema }
	exits := func(code object.Class) bool {
		return slices.ContainsFunc(r.Snapshots, func(s *SnapshotReport) bool { return s.exitCode("") == int(code) })
	}
	switch {
	case r.FaultCount > 0 && !slices.ContainsFunc(r.Faults, func(f verify.Fault) bool { return !newer(f) }):
		return int(object.BadInput)
	case r.FaultCount > 0 || r.Replay.Rejected > 0 || len(r.Unmet) > 0 || exits(object.No) || r.Challenge != nil && r.Challenge.Verdict == object.Rejected:
		return int(object.No)
	case r.Replay.Undecided+r.Replay.Withheld > 0 || exits(object.Unknown) || r.Challenge != nil && r.Challenge.Verdict == object.Undecided:
		return int(object.Unknown)
	}
	return 0
}

func (c *claimReport) first(verdict object.Outcome) *resultReport {
	if at := slices.IndexFunc(c.Results, func(r resultReport) bool { return r.Verdict == verdict }); at >= 0 {
		return &c.Results[at]
	}
	return nil
}

// ExitCode is the claim's share of the report's.
func (c *claimReport) ExitCode() int {
	switch {
	case c.first(object.Rejected) != nil:
		return int(object.No)
	case c.first(object.Undecided) != nil || c.Withheld:
		return int(object.Unknown)
	}
	return 0
}

func (r *resultReport) noun() string {
	if r.Refutes {
		return "a refutation"
	}
	return "a proof"
}

// Summary says "proved" on its own only for what this run has replayed under a trusted review.
func (c *claimReport) Summary(replayed bool) string {
	settled := []verify.Research{verify.Proved, verify.Disproved, verify.ConditionallyResolved}
	if failed := cmp.Or(c.first(object.Rejected), c.first(object.Undecided)); failed != nil {
		verb := map[object.Outcome]string{object.Rejected: "FAILED replay", object.Undecided: "could not be replayed"}[failed.Verdict]
		return fmt.Sprintf("%s %s (%s): %s", failed.noun(), verb, failed.Reason, failed.Detail)
	}
	switch {
	case c.Retracted:
		return "retracted"
	case c.Withheld:
		return "could not tell: some of its evidence is withheld"
	case c.Broken != nil:
		return "broken: " + c.Broken.String()
	case len(c.Results) == 0:
		return "no proof or refutation"
	case len(c.Conditions) > 0:
		return fmt.Sprintf("%s, assuming %s", c.Research, strings.Join(c.Conditions, ", "))
	case slices.Contains(settled, c.Research):
		by := ""
		if c.Results[0].Kernel == "" {
			by = " by mcl's kernel alone"
		}
		return fmt.Sprintf("%s: replayed here%s, and reviewed by a key trusted here", c.Research, by)
	case replayed && c.Fidelity != verify.Verified:
		return fmt.Sprintf("%s replayed here; the statement is %s, with no accepting review that counts here", c.Results[0].noun(), c.Fidelity)
	case replayed:
		return fmt.Sprintf("%s replayed here, but the claim is %s", c.Results[0].noun(), c.Research)
	case slices.Contains(settled, c.Reported):
		return fmt.Sprintf("reported %s by the publisher; not replayed", c.Reported)
	case c.Results[0].Trusted:
		return c.Results[0].noun() + " was checked by a verifier trusted here; not replayed now"
	}
	return c.Results[0].noun() + " is reported; not replayed"
}
