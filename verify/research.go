package verify

import (
	"slices"
	"strings"

	"github.com/mathclaim/mcl/object"
)

// deciding returns the results on statements whose fidelity is verified. A proof of one part of a binding needs the others'.
func (s *Status) deciding(keep func(Result) bool) (proofs, refutations []Result) {
	proves := func(r Result) bool { return keep(r) && !r.Refutes }
	incomplete := slices.ContainsFunc(s.Statements, func(part Statement) bool {
		return part.Binding != "" && !slices.ContainsFunc(part.Results, proves)
	})
	for _, statement := range s.Statements {
		for _, result := range statement.Results {
			switch {
			case statement.Fidelity != Verified || !keep(result):
			case result.Refutes:
				refutations = append(refutations, result)
			case statement.Binding == "" || !incomplete:
				proofs = append(proofs, result)
			}
		}
	}
	return proofs, refutations
}

func (s *Status) deriveResearch(file *dossier, policy Policy) {
	reportedOpen := s.collectReports(file)
	switch {
	case file.head.Retracted:
		s.Research = Superseded
		s.explain(AxisResearch, "the claim was retracted")
	case len(file.diverged) > 0:
		s.Research, s.Conflict = Ambiguous, true
		s.explain(AxisResearch, "%s was edited in two places, and the edits are not merged", strings.Join(file.diverged, " and "))
	case file.claim == nil:
		s.Research = NotStarted
		s.explain(AxisResearch, "the claim's text is withheld")
	default:
		if !s.resolve(file, policy) {
			s.leaveUnresolved(file, reportedOpen)
		}
	}
	for _, report := range s.Reports {
		s.explain(AxisResearch, "%s reports it as %q, which is not checked here", report.By, report.Label)
	}
}

func (s *Status) collectReports(file *dossier) (open bool) {
	for _, item := range file.evidence {
		report := item.body.Report
		if report == nil || !item.current {
			continue
		}
		if item.body.Type == object.EvidenceComparator && !slices.ContainsFunc(file.formalizations, func(f filed[*object.Formalization]) bool {
			return f.Body == item.body.Subject
		}) {
			report = &object.Report{By: report.By, Label: "stale"}
		}
		open = open || report.Open
		if !slices.ContainsFunc(s.Reports, func(r Reported) bool { return r.By == report.By && r.Label == report.Label }) {
			s.Reports = append(s.Reports, Reported{report.By, report.Label, item.CID})
		}
	}
	return open
}

// resolve reports whether reviewed, checked results decide the axis.
func (s *Status) resolve(file *dossier, policy Policy) bool {
	readings := file.reviewedReadings(policy)
	s.Disputed = disputed(readings)
	if slices.ContainsFunc(readings, reading.isProved) && slices.ContainsFunc(readings, reading.isRefuted) {
		s.Research, s.Conflict = Ambiguous, true
		s.explain(AxisResearch, "a reviewed proof and a reviewed refutation both stand, so neither counts")
		s.noteFormer(file, readings, func(r reading) bool { return r.isProved() || r.isRefuted() })
		return true
	}
	if file.unreadStatements > 0 {
		s.explain(AxisResearch, "a statement of this claim is withheld, and it could say otherwise")
		return false
	}
	proofs, refutations := s.deciding(Result.unconditional)
	// Anyone may withhold evidence, so it is taken to be whatever would count against the claim.
	mayOppose := func(r reading) bool {
		return len(proofs) > 0 && !r.isProved() || len(refutations) > 0 && !r.isRefuted()
	}
	// So is a result that has not been replayed, or else taking down its terms would end the conflict in every clone.
	isSaidToOppose := func(r reading) bool {
		return mayOppose(r) && slices.ContainsFunc(r.awaited, func(result Result) bool { return result.Refutes == (len(proofs) > 0) })
	}
	switch {
	case slices.ContainsFunc(readings, isSaidToOppose):
		s.Research, s.Conflict = Ambiguous, true
		s.explain(AxisResearch, "another reviewed statement is reported to be settled the other way, and that has not been replayed here")
		s.noteFormer(file, readings, isSaidToOppose)
		return true
	case file.unreadEvidence > 0 && slices.ContainsFunc(readings, mayOppose):
		s.Research, s.Conflict = Ambiguous, true
		s.explain(AxisResearch, "some evidence is withheld, and it could settle another reviewed statement the other way")
		s.noteFormer(file, readings, mayOppose)
		return true
	case len(proofs) > 0:
		s.Research = Proved
		s.explain(AxisResearch, "the kernel accepted a proof of the reviewed statement")
		return true
	case len(refutations) > 0:
		s.Research = Disproved
		s.explain(AxisResearch, "the kernel accepted a refutation of the reviewed statement")
		return true
	}
	proofs, refutations = s.deciding(func(r Result) bool { return r.Standing == Counts })
	for _, result := range slices.Concat(proofs, refutations) {
		s.Research = ConditionallyResolved
		s.Conditions = append(s.Conditions, result.Conditions...)
		s.explain(AxisResearch, "the kernel accepted %s that assumes %s", result.noun(), strings.Join(result.Conditions, ", "))
	}
	slices.Sort(s.Conditions)
	s.Conditions = slices.Compact(s.Conditions)
	return s.Research == ConditionallyResolved
}

func (s *Status) leaveUnresolved(file *dossier, reportedOpen bool) {
	chosen := s.Fidelity == Verified
	search := file.widestSearch()
	switch finding, by := s.finding(); {
	case finding == object.FindingMalformed:
		s.Research = Malformed
		s.explain(AxisResearch, "%s found the claim malformed", by)
	case finding == object.FindingAmbiguous:
		s.Research = Ambiguous
		s.explain(AxisResearch, "%s found the claim ambiguous", by)
	case file.claim.Ambiguous && !chosen:
		s.Research = Ambiguous
		s.explain(AxisResearch, "it has several readings, and no review has chosen one%s", after(": ", strings.Join(file.claim.Ambiguities, "; ")))
	case len(file.supersededBy) > 0:
		s.Research = Superseded
		s.explain(AxisResearch, "superseded by %s", file.supersededBy[0])
	case s.Broken != nil:
		s.Research = Active
		s.explain(AxisResearch, "broken at %s: %s", s.Snapshot, s.Broken)
	case s.Verification.Checked():
		s.Research = Active
		s.explain(AxisResearch, "kernel-checked; %s", s.reviewNeeded())
	case search != nil:
		s.Research = Open
		s.explain(AxisResearch, "a search of %d cases (%s) found no counterexample, which proves nothing", search.Cases, search.Bound)
	case reportedOpen || file.claim.Type == object.ClaimOpenQuestion:
		s.Research = Open
		s.explain(AxisResearch, "it is an open question, and nothing here settles it")
	case len(s.Statements) > 0 || file.hasRuns:
		s.Research = Active
		s.explain(AxisResearch, "work has begun, and no proof or refutation counts here")
	default:
		s.Research = NotStarted
		s.explain(AxisResearch, "no work is recorded")
	}
}

func (s *Status) finding() (object.Finding, string) {
	for _, review := range s.claimReviews {
		if review.Trusted && !review.Accepts && review.Finding != "" {
			return review.Finding, review.String()
		}
	}
	return "", ""
}

func (d *dossier) widestSearch() *object.Search {
	var widest *object.Search
	for _, item := range d.evidence {
		search := item.body.Search
		if search != nil && item.current && d.hasStatement(search.StatementHash, object.EntityID{}) && (widest == nil || search.Cases > widest.Cases) {
			widest = search
		}
	}
	return widest
}

// deriveNovelty lets one known source outweigh any number of searches that found none.
func (s *Status) deriveNovelty(file *dossier, policy Policy) {
	s.Novelty = object.NoveltyNotAssessed
	var conclusions []object.NoveltyStatus
	for _, item := range file.reviews {
		body := item.body
		if body.Type == object.ReviewFidelity || body.Novelty == "" || body.ClaimBody.CID != file.head.Body {
			continue
		}
		review := weighReview(item, policy, []string{file.head.Actor.String()})
		conclusion := body.Novelty
		if item.unsourced != "" {
			s.explain(AxisNovelty, "the review by %s does not count: %s", review, item.unsourced)
			continue
		}
		if conclusion == object.NoveltyExpertReviewed && (!review.Trusted || review.Kind != object.Human || review.ByAuthor) {
			s.explain(AxisNovelty, "expert_reviewed needs a trusted person other than the claim's author, which %s is not", review)
			continue
		}
		if !review.Trusted {
			s.explain(AxisNovelty, "%s suggests %s, with no key trusted here", review, conclusion)
		} else {
			s.explain(AxisNovelty, "%s concludes %s", review, conclusion)
		}
		conclusions = append(conclusions, conclusion)
	}
	if len(conclusions) > 0 {
		s.Novelty = slices.MinFunc(conclusions, func(a, b object.NoveltyStatus) int { return strength(a) - strength(b) })
		if slices.Contains(conclusions, object.NoveltyExpertReviewed) && strength(s.Novelty) > strength(object.NoveltyFormalization) {
			s.Novelty = object.NoveltyExpertReviewed
		}
	} else if s.Why(AxisNovelty) == "" {
		s.explain(AxisNovelty, "no one has compared it with the literature")
	}
}
