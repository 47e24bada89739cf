package releases

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/pack"
	"github.com/mathclaim/mcl/verify"
)

// A report is what fsck found. It keeps apart what was checked here and what is only reported.
type report struct {
	OK      bool           `json:"ok"`
	Release *releaseReport `json:"release,omitempty"`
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
	Challenge    *challengeReport    `json:"challenge,omitempty"`
	// Unmet lists what "release verify" demands and the release lacks.
	Unmet []string `json:"unmet,omitempty"`
	// Warnings are about the kernel that replayed.
	Warnings []string `json:"warnings"`
}

type releaseReport struct {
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

	record object.Record
	check  *object.Check
}

func newResultReport(record object.Record, check *object.Check) resultReport {
	r := resultReport{
		Evidence: record.CID, Theorem: check.Theorem, StatementHash: check.StatementHash, Refutes: check.Refutes,
		Axioms: []string{}, Kernel: check.Kernel, record: record, check: check,
	}
	for _, axiom := range check.Axioms {
		r.Axioms = append(r.Axioms, axiom.Name)
	}
	return r
}

func (r *resultReport) conclude(verdict object.Outcome, reason object.Reason, detail string) {
	r.Verdict, r.Reason, r.Detail = verdict, reason, detail
}

func newReport(replay bool) *report {
	return &report{Signers: []signerReport{}, Replay: replayCounts{Ran: replay}, Axioms: []string{}, Claims: []*claimReport{}, Warnings: []string{}}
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

func (r *report) takeIntegrity(found *verify.Integrity, policy verify.Policy, own object.PublicKey) {
	r.Objects, r.Faults, r.FaultCount, r.Withheld = found.Objects, found.Faults, found.FaultCount, found.Withheld
	for _, signer := range found.Signers {
		principal := holderOf(policy, signer.Key, roleFor[signer.Kind])
		if signer.Key == own && roleFor[signer.Kind] == "" {
			principal = "this store"
		}
		r.Signers = append(r.Signers, signerReport{signer.Key.Fingerprint(), signer.Kind, signer.Signatures, principal, principal != ""})
	}
	r.OK = r.ExitCode() == 0
}

func (r *report) takeRelease(release *pack.Release, policy verify.Policy) {
	signer, _ := object.Signer(release.Cover) // a bad signature is among the faults
	r.Release = &releaseReport{
		release.Cover.Tag, release.CID, release.Manifest.Public, signer.Fingerprint(), holderOf(policy, signer, ""),
		append([]object.JournalHead{}, release.Cover.Journals...),
	}
}

func (r *report) takeClaims(claims []*claimReport) {
	slices.SortStableFunc(claims, func(a, b *claimReport) int { return cmp.Compare(a.Name, b.Name) })
	r.Claims = claims
	for _, claim := range claims {
		for _, result := range claim.Results {
			r.takeResult(result)
		}
	}
	slices.Sort(r.Axioms)
	r.OK = r.ExitCode() == 0
}

func (r *report) takeResult(result resultReport) {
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
	if warning := verify.KernelWarning(result.Kernel); result.Verdict == object.Accepted && warning != "" && !slices.Contains(r.Warnings, warning) {
		r.Warnings = append(r.Warnings, warning)
	}
}

// ExitCode implements [porcelain.Exiter].
func (r *report) ExitCode() int {
	newer := func(f verify.Fault) bool { return f.Code == object.CodeUnknownSchema }
	switch {
	case r.FaultCount > 0 && !slices.ContainsFunc(r.Faults, func(f verify.Fault) bool { return !newer(f) }):
		return int(object.BadInput)
	case r.FaultCount > 0 || r.Replay.Rejected > 0 || len(r.Unmet) > 0 || r.Challenge != nil && r.Challenge.Verdict == object.Rejected:
		return int(object.No)
	case r.Replay.Undecided > 0 || r.Challenge != nil && r.Challenge.Verdict == object.Undecided:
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

func (c *claimReport) exit() int {
	switch {
	case c.first(object.Rejected) != nil:
		return int(object.No)
	case c.first(object.Undecided) != nil:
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

// summary says "proved" on its own only for what this run has replayed under a trusted review.
func (c *claimReport) summary(replayed bool) string {
	settled := []verify.Research{verify.Proved, verify.Disproved, verify.ConditionallyResolved}
	if failed := cmp.Or(c.first(object.Rejected), c.first(object.Undecided)); failed != nil {
		verb := map[object.Outcome]string{object.Rejected: "FAILED replay", object.Undecided: "could not be replayed"}[failed.Verdict]
		return fmt.Sprintf("%s %s (%s): %s", failed.noun(), verb, failed.Reason, failed.Detail)
	}
	switch {
	case c.Retracted:
		return "retracted"
	case len(c.Results) == 0:
		return "no proof or refutation"
	case len(c.Conditions) > 0:
		return fmt.Sprintf("%s, assuming %s", c.Research, strings.Join(c.Conditions, ", "))
	case slices.Contains(settled, c.Research):
		return fmt.Sprintf("%s: replayed here, and reviewed by a key trusted here", c.Research)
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

// maxLines bounds each list in the text. The JSON has them whole.
const maxLines = 30

// A sheet prints lines under headings that stand in the margin.
type sheet struct{ *porcelain.Printer }

func (s sheet) section(heading string, lines ...string) {
	if len(lines) > maxLines {
		lines = append(lines[:maxLines:maxLines], fmt.Sprintf("and %d more, which --json lists", len(lines)-maxLines))
	}
	for _, line := range lines {
		s.Linef("%-11s %s", s.Bold(heading), strings.Join(strings.Fields(line), " "))
		heading = ""
	}
}

// Text implements [porcelain.Texter].
func (r *report) Text(p *porcelain.Printer) {
	s := sheet{p}
	if r.Release != nil {
		s.section("release", r.Release.lines()...)
	}
	s.section("bytes", r.byteLines()...)
	s.section("withheld", withheldLines(r.Withheld)...)
	s.section("policy", cmp.Or(r.Policy, "none given, so no key is trusted; --policy FILE names yours"))
	s.section("signatures", r.signatureLines()...)
	if r.FaultCount == 0 {
		s.section("libraries", r.dependencyLines()...)
		s.section("replay", r.replayLines()...)
		s.section("axioms", r.axiomLine())
		s.section("reviews", r.reviewLines()...)
		s.section("claims", r.claimLines()...)
	}
	if r.Challenge != nil {
		s.section("challenge", r.Challenge.line())
	}
	s.section("unmet", r.Unmet...)
	s.section("warning", r.Warnings...)
	switch r.ExitCode() {
	case 0:
		p.Linef("%s", p.Good("ok"))
	case int(object.Unknown):
		p.Linef("%s", p.Warn("could not tell"))
	default:
		p.Linef("%s", p.Bad("failed"))
	}
}

func (r *releaseReport) lines() []string {
	audience, signature := "private", "not signed"
	if r.Public {
		audience = "public"
	}
	if r.Signer != "" {
		signature = "signed by " + r.Signer + trustNote(r.Principal)
	}
	var heads []string
	for _, head := range r.Journals[:min(len(r.Journals), 5)] {
		heads = append(heads, fmt.Sprintf("%.8s at entry %d", head.Journal, head.Sequence))
	}
	if len(r.Journals) > len(heads) {
		heads = append(heads, fmt.Sprintf("%d more", len(r.Journals)-len(heads)))
	}
	return []string{
		fmt.Sprintf("%s %s", r.Tag, r.CID), audience + ", " + signature,
		fmt.Sprintf("speaks as of journal %s; no pack can show that nothing was left out", cmp.Or(strings.Join(heads, ", "), "none")),
	}
}

func trustNote(principal string) string {
	if principal == "" {
		return ", not trusted here"
	}
	return ", trusted here as " + principal
}

func (r *report) byteLines() []string {
	if r.FaultCount == 0 {
		return []string{text.Count(r.Objects, "object") + "; every hash and link holds"}
	}
	lines := []string{fmt.Sprintf("%s; %s", text.Count(r.Objects, "object"), text.Count(r.FaultCount, "fault"))}
	for _, fault := range r.Faults {
		lines = append(lines, fault.Text)
	}
	return lines
}

// counted turns repeated lines into one, in order.
func counted(lines []string, noun string) []string {
	counts := map[string]int{}
	for _, line := range lines {
		counts[line]++
	}
	slices.Sort(lines)
	lines = slices.Compact(lines)
	for i, line := range lines {
		lines[i] = text.Count(counts[line], noun) + " " + line
	}
	return lines
}

func withheldLines(all []verify.Withheld) []string {
	var lines []string
	for _, withheld := range all {
		lines = append(lines, fmt.Sprintf("(%s): %s, by a notice from %s", cmp.Or(withheld.Kind, "file"), withheld.Ground, withheld.By.Fingerprint()))
	}
	return counted(lines, "body")
}

func (r *report) signatureLines() []string {
	total := 0
	var lines []string
	for _, signer := range r.Signers {
		total += signer.Signatures
		lines = append(lines, fmt.Sprintf("%d on %s by %s%s", signer.Signatures, signer.Kind, signer.Fingerprint, trustNote(signer.Principal)))
	}
	return append([]string{fmt.Sprintf("%d valid", total)}, lines...)
}

func (r *report) replayLines() []string {
	counts := r.Replay
	var line string
	switch {
	case counts.Results == 0:
		line = "there is no proof to replay"
	case !counts.Ran:
		line = fmt.Sprintf("not run, so %s only reported; --replay checks here", text.Count(counts.Results, "result"))
		if counts.Trusted > 0 {
			line = fmt.Sprintf("not run: %d checked earlier by a verifier trusted here, %d only reported", counts.Trusted, counts.Results-counts.Trusted)
		}
	default:
		line = fmt.Sprintf("%d of %s replayed here", counts.Accepted, text.Count(counts.Results, "result"))
		if counts.Accepted < counts.Results {
			line += fmt.Sprintf("; %d failed, %d could not be replayed", counts.Rejected, counts.Undecided)
		}
		if counts.Recorded > 0 {
			line += fmt.Sprintf("; %d recorded in this store", counts.Recorded)
		}
	}
	if r.Shard != "" {
		return []string{line, "this is shard " + r.Shard + " alone"}
	}
	return []string{line}
}

func (r *report) axiomLine() string {
	line := cmp.Or(strings.Join(r.Axioms, ", "), "none")
	if r.Replay.Accepted < r.Replay.Results {
		line += " (as reported)"
	}
	return line
}

func (r *report) reviewLines() []string {
	var lines []string
	for _, claim := range r.Claims {
		for _, review := range claim.Reviews {
			verb, key := "rejected", cmp.Or(review.Fingerprint, "unsigned")+", not trusted here"
			if review.Accepts {
				verb = "accepted"
			}
			if review.Trusted {
				key = review.Fingerprint + ", trusted here"
			}
			if review.ByAuthor {
				key += ", the statement's own author"
			}
			lines = append(lines, fmt.Sprintf("%s by %s: %s", verb, review, key))
		}
	}
	if len(lines) == 0 {
		return []string{"none"}
	}
	return counted(lines, "statement")
}

func (r *report) claimLines() []string {
	var failed, rest []string
	for _, claim := range r.Claims {
		if line := claim.Name + ": " + claim.summary(r.Replay.Ran); claim.exit() != 0 {
			failed = append(failed, line)
		} else {
			rest = append(rest, line)
		}
	}
	return append(failed, rest...)
}
