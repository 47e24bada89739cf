package fsck

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/cmd/internal/work/fsck"
	"github.com/mathclaim/mcl/cmd/internal/work/packs"
	"github.com/mathclaim/mcl/object"
)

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

func printReport(p *porcelain.Printer, r *fsck.Report) {
	s := sheet{p}
	if r.Release != nil {
		s.section("release", releaseLines(r.Release)...)
	}
	s.section("bytes", byteLines(r)...)
	s.section("withheld", packs.DescribeWithheld(r.Withheld)...)
	s.section("policy", cmp.Or(r.Policy, "none given, so no key is trusted; --policy FILE names yours"))
	s.section("signatures", signatureLines(r)...)
	if r.FaultCount == 0 {
		s.section("libraries", r.Libraries()...)
		s.section("snapshot", snapshotLines(r)...)
	}
	if r.FaultCount == 0 && (len(r.Claims) > 0 || len(r.Snapshots) == 0) {
		s.section("replay", replayLines(r)...)
		s.section("kernels", kernelLines(r)...)
		s.section("axioms", axiomLine(r))
		s.section("reviews", reviewLines(r)...)
		s.section("claims", claimLines(r)...)
	}
	if r.Challenge != nil {
		s.section("challenge", challengeLine(r.Challenge))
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

func releaseLines(r *fsck.ReleaseReport) []string {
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

func byteLines(r *fsck.Report) []string {
	if r.FaultCount == 0 {
		return []string{text.Count(r.Objects, "object") + "; every hash and link holds"}
	}
	lines := []string{fmt.Sprintf("%s; %s", text.Count(r.Objects, "object"), text.Count(r.FaultCount, "fault"))}
	for _, fault := range r.Faults {
		lines = append(lines, fault.Text)
	}
	return lines
}

func signatureLines(r *fsck.Report) []string {
	total := 0
	var lines []string
	for _, signer := range r.Signers {
		total += signer.Signatures
		lines = append(lines, fmt.Sprintf("%d on %s by %s%s", signer.Signatures, signer.Kind, signer.Fingerprint, trustNote(signer.Principal)))
	}
	return append([]string{fmt.Sprintf("%d valid", total)}, lines...)
}

func replayLines(r *fsck.Report) []string {
	counts := r.Replay
	var line string
	switch {
	case counts.Results == 0 && counts.Withheld > 0:
		line = "there is no proof to replay, and some evidence is withheld"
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

func kernelLines(r *fsck.Report) (lines []string) {
	for _, name := range slices.Sorted(maps.Keys(r.Replay.Kernels)) {
		lines = append(lines, fmt.Sprintf("%s accepted %d", name, r.Replay.Kernels[name]))
	}
	return lines
}

func axiomLine(r *fsck.Report) string {
	line := cmp.Or(strings.Join(r.Axioms, ", "), "none")
	if r.Replay.Accepted < r.Replay.Results {
		line += " (as reported)"
	}
	return line
}

func reviewLines(r *fsck.Report) []string {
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
	return text.Tally(lines, "statement")
}

func claimLines(r *fsck.Report) []string {
	var failed, rest []string
	for _, claim := range r.Claims {
		if line := claim.Name + ": " + claim.Summary(r.Replay.Ran); claim.ExitCode() != 0 {
			failed = append(failed, line)
		} else {
			rest = append(rest, line)
		}
	}
	return append(failed, rest...)
}

func challengeLine(c *fsck.ChallengeReport) string {
	axioms := "no axioms"
	if len(c.Axioms) > 0 {
		axioms = strings.Join(c.Axioms, ", ")
	}
	switch {
	case c.Verdict == object.Accepted:
		return fmt.Sprintf("your statement %s is proved: the kernel here accepted the proof in %s, with %s", c.Theorem, c.Claim, axioms)
	case c.Refuted:
		return fmt.Sprintf("your statement %s is REFUTED: the kernel here accepted the refutation in %s, with %s", c.Theorem, c.Claim, axioms)
	case c.Verdict == object.Undecided:
		return fmt.Sprintf("could not tell whether %s is proved (%s): %s", c.Theorem, c.Reason, c.Detail)
	}
	return fmt.Sprintf("your statement %s is NOT proved (%s): %s", c.Theorem, c.Reason, c.Detail)
}

func snapshotLines(r *fsck.Report) (lines []string) {
	for _, s := range r.Snapshots {
		switch {
		case s.Unavailable != "":
			lines = append(lines, s.Project+" could not be replayed: "+s.Unavailable)
		case s.Replay == nil:
			lines = append(lines, fmt.Sprintf("%s, %s at %s; not replayed", s.Project, text.Count(s.Modules, "module"), s.At))
		default:
			lines = append(lines, s.Replay.Summary()...)
			for _, hole := range s.Replay.Holes {
				lines = append(lines, strings.TrimSuffix(fmt.Sprintf("%s %s (%s): %s", hole.Kind, hole.Name, hole.Place, hole.Detail), ": "))
			}
		}
	}
	for _, claim := range r.Claims {
		if claim.Snapshot != nil {
			return append(lines, "the publisher gives the bound claims as of "+claim.Snapshot.String())
		}
	}
	return lines
}
