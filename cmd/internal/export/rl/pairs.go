package rl

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/export"
	"github.com/mathclaim/mcl/cmd/internal/ingest/leantext"
	"github.com/mathclaim/mcl/object"
)

// An attempt is a verdict with its Lean file.
type attempt struct {
	*object.Check
	part   part
	text   string
	result object.Outcome
	// thread is its run, or else its author. An attempt follows from the one before in its thread.
	thread string
}

func (e *exporter) attempts(list []export.Evidence) ([]attempt, error) {
	var attempts []attempt
	for _, evidence := range list {
		text, err := e.Text(evidence.Check.Proof)
		if err != nil {
			return nil, err
		}
		origin, err := e.part(evidence.Record)
		if err != nil {
			return nil, err
		}
		thread := evidence.Record.Actor.Name
		if run := evidence.Record.Run; !run.IsZero() {
			thread = run.String()
		}
		if evidence.Type == object.EvidenceCertificate {
			text = "" // mcl wrote it.
		}
		attempts = append(attempts, attempt{evidence.Check, origin, text, evidence.Result, thread})
	}
	return attempts, nil
}

var (
	// A tactic that asks for a suggestion is a search, and shows a model no proof.
	asksLean = regexp.MustCompile(`\b(?:exact|apply|rw|try|simp|simp_all|simpa|dsimp|grind|aesop|bv_decide)\?`)
	// assembled matches a proof that mcl put together from its obligations.
	assembled = regexp.MustCompile(`exact @part_\d+\.hole_\d+`)
)

func (a attempt) isAccepted() bool { return a.result == object.Accepted }

func hasImports(text string) bool { return strings.Contains(text, "/- mcl imports its proof -/") }

// isOwn reports whether its author wrote all of the file, which then stands alone.
func (a attempt) isOwn() bool {
	return a.text != "" && a.Witness == "" && len(a.Lemmas) == 0 && !hasImports(a.text) && !assembled.MatchString(a.text)
}

// isTarget reports whether a model should learn to write it.
func (a attempt) isTarget() bool {
	code := a.text
	if file, err := leantext.Parse(a.text); err == nil {
		code = file.Code // without its comments
	}
	return a.isAccepted() && a.isOwn() && !asksLean.MatchString(code)
}

func messagesOf(check *object.Check) []string {
	messages := []string{}
	for _, d := range check.Diagnostics {
		if d.Goal != "" && !strings.Contains(d.Message, d.Goal) {
			d.Message += "\n" + d.Goal
		}
		messages = append(messages, fmt.Sprintf("%d:%d: %s: %s", d.Line, d.Column, d.Severity, d.Message))
	}
	if len(messages) == 0 && check.Detail != "" {
		return []string{check.Detail}
	}
	return messages
}

// pairTasks takes the attempts on one goal, oldest first. Each failure is set against a proof, and
// is repaired by one only if that was the very next attempt in its thread.
func (e *exporter) pairTasks(p posed, basis Basis, attempts []attempt, parts ...part) error {
	paired := map[string]bool{}
	for i, failure := range attempts {
		if failure.result != object.Rejected || !failure.isOwn() || slices.ContainsFunc(attempts, func(a attempt) bool { return a.isAccepted() && a.text == failure.text }) {
			continue
		}
		later := attempts[i+1:]
		chosen := slices.IndexFunc(attempts, attempt.isTarget)
		if next := slices.IndexFunc(later, func(a attempt) bool { return a.thread == failure.thread }); next >= 0 && later[next].isTarget() {
			chosen = i + 1 + next
			record := &proofRepair{Goal: p.goal, FailedProof: failure.text, Reason: string(failure.Reason), Diagnostics: messagesOf(failure.Check), Proof: later[next].text, Footer: p.footer()}
			if err := e.emit(record, basis, p.about, append(parts, p.part, failure.part, later[next].part)...); err != nil {
				return err
			}
		}
		if chosen < 0 || paired[failure.text] {
			continue
		}
		paired[failure.text] = true
		record := &preference{Goal: p.goal, Chosen: attempts[chosen].text, Rejected: failure.text, Reason: string(failure.Reason), Footer: p.footer()}
		if err := e.emit(record, basis, p.about, append(parts, p.part, failure.part, attempts[chosen].part)...); err != nil {
			return err
		}
	}
	return nil
}

// history lists the proofs of a statement that count and each time that one was rejected or undecided, oldest first.
func (e *exporter) history(p posed) ([]attempt, error) {
	all := export.Settled(p.statement, false)
	undecided := slices.DeleteFunc(slices.Clone(p.claim.Evidence), func(ev export.Evidence) bool {
		return !ev.IsAttempt() || ev.Result != object.Undecided || ev.Check.Refutes || ev.Check.StatementHash != p.statement.StatementHash
	})
	for _, failure := range append(p.claim.Failures(p.statement), undecided...) {
		// An attempt that a run repeats has one more version.
		versions, err := e.Versions(failure.Record.Entity)
		if err != nil {
			return nil, err
		}
		for _, version := range versions {
			marked := *failure.Record.Version
			marked.Time, marked.Run, marked.Actor = version.Time, version.Run, version.Actor
			all = append(all, export.Evidence{Evidence: failure.Evidence, Record: object.Record{CID: version.CID, Version: &marked}})
		}
	}
	isAccepted := func(ev export.Evidence) int { return strings.Count(string(ev.Result), string(object.Accepted)) }
	slices.SortStableFunc(all, func(a, b export.Evidence) int {
		return cmp.Or(cmp.Compare(a.Record.Time, b.Record.Time), isAccepted(a)-isAccepted(b), a.Record.CID.Compare(b.Record.CID))
	})
	return e.attempts(all)
}
