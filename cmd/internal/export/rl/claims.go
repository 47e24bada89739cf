package rl

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/export"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// A subject is what tasks across claims need to know of a claim or concept.
// It holds no text, so that a large release fits in memory.
type subject struct {
	id       object.EntityID
	name     string
	body     object.CID
	part     part
	fidelity verify.Fidelity
	research verify.Research
	sources  []string
	// formal is nil unless a Lean file states the claim and no reviewer rejects it.
	formal *formal
}

type formal struct {
	body    object.CID
	part    part
	proof   *part // an accepted proof
	refuted *part // an accepted refutation
	witness string
}

func (s *subject) proved() bool  { return s != nil && s.formal != nil && s.formal.proof != nil }
func (s *subject) refuted() bool { return s != nil && s.formal != nil && s.formal.refuted != nil }

func (e *exporter) claimTasks(claim *export.Claim) error {
	about := &subject{id: claim.Entity, name: claim.Name, body: claim.Head.Body, fidelity: claim.Fidelity, research: claim.Research}
	var err error
	if about.part, err = e.part(claim.Head); err != nil {
		return err
	}
	about.part.training = export.MoreCautious(about.part.training, claim.Training)
	if claim.Conflict {
		about.part.training = object.TrainingIneligible
	}
	e.subjects[about.id], e.order = about, append(e.order, about)
	if err := e.recordKin(claim, about); err != nil {
		return err
	}
	for i := range claim.Statements {
		statement := &claim.Statements[i]
		if statement.Fidelity == verify.FidelityRejected {
			continue
		}
		if err := e.statementTasks(claim, about, statement); err != nil {
			return err
		}
	}
	return nil
}

func (e *exporter) goal(body *object.Formalization) (Goal, error) {
	text, err := e.Text(body.Source)
	if err != nil || body.Environment.IsZero() {
		return Goal{text, body.Theorem, body.Needs}, err
	}
	if _, known := e.environments[body.Environment]; !known {
		environment, err := object.Load[*object.Environment](e, body.Environment)
		if err != nil {
			return Goal{}, err
		}
		parts := []string{"Lean " + environment.LeanVersion}
		for _, dependency := range environment.Dependencies {
			parts = append(parts, strings.TrimSpace(dependency.Name+" "+dependency.Revision))
		}
		e.environments[body.Environment] = strings.Join(parts, ", ")
	}
	return Goal{text, body.Theorem, e.environments[body.Environment]}, nil
}

// A posed is one statement of a claim, ready to go into tasks.
type posed struct {
	*formal
	claim     *export.Claim
	about     *subject
	statement *verify.Statement
	goal      Goal
}

// footer carries this statement's fidelity, which may be lower than the claim's.
func (p posed) footer() Footer { return Footer{Trust: Trust{Fidelity: string(p.statement.Fidelity)}} }

func (e *exporter) statementTasks(claim *export.Claim, about *subject, statement *verify.Statement) error {
	goal, err := e.goal(statement.Body)
	if err != nil || goal.Statement == "" {
		return err
	}
	p := posed{&formal{body: statement.Head.Body}, claim, about, statement, goal}
	if p.part, err = e.part(statement.Head); err != nil {
		return err
	}
	if about.formal == nil {
		about.formal = p.formal
	}
	if statement.Fidelity == verify.Verified {
		if err := cmp.Or(e.emit(&formalization{Claim: claim.Claim.Text, Goal: goal}, Reviewed, about, p.part), e.selectionTask(p)); err != nil {
			return err
		}
	}
	return cmp.Or(e.proofTasks(p), e.counterexampleTasks(p), e.episodeTasks(p))
}

// selectionTask offers only rejected statements as wrong answers: an unreviewed one may be right.
func (e *exporter) selectionTask(p posed) error {
	type option struct{ hash, text, objection string }
	options, parts := []option{{p.statement.StatementHash, p.goal.Statement, ""}}, []part{p.part}
	for _, other := range p.claim.Statements {
		at := slices.IndexFunc(other.Reviews, func(r verify.Review) bool { return r.Trusted && !r.Accepts })
		if at < 0 {
			continue
		}
		text, err := e.Text(other.Body.Source)
		if err != nil {
			return err
		}
		rejected, err := e.part(other.Head)
		if err != nil {
			return err
		}
		if text != "" {
			options, parts = append(options, option{other.StatementHash, text, other.Reviews[at].Notes}), append(parts, rejected)
		}
	}
	if len(options) < 2 {
		return nil
	}
	// The order of the hashes tells nothing about the answer.
	slices.SortStableFunc(options, func(a, b option) int { return strings.Compare(a.hash, b.hash) })
	record := &fidelitySelection{Claim: p.claim.Claim.Text}
	for i, o := range options {
		record.Candidates, record.Objections = append(record.Candidates, o.text), append(record.Objections, o.objection)
		if o.hash == p.statement.StatementHash {
			record.Answer = i
		}
	}
	return e.emit(record, Reviewed, p.about, parts...)
}

func (e *exporter) proofTasks(p posed) error {
	attempts, err := e.history(p)
	if err != nil {
		return err
	}
	proofs := slices.DeleteFunc(slices.Clone(attempts), func(a attempt) bool { return !a.isAccepted() })
	if len(proofs) == 0 {
		if p.statement.Verification.Checked() || p.statement.StatementHash == "" && len(p.statement.Body.Answers) > 0 {
			return nil
		}
		return e.emit(&prompt{Claim: p.claim.Claim.Text, Goal: p.goal, FailedAttempts: p.statement.FailedAttempts, Footer: p.footer()}, Asserted, p.about, p.part)
	}
	p.proof = new(proofs[0].part)
	proofs = slices.DeleteFunc(proofs, func(a attempt) bool { return !a.isTarget() })
	for _, proof := range proofs {
		var axioms []string
		for _, axiom := range proof.Axioms {
			axioms = append(axioms, axiom.Name)
		}
		err := e.emit(&proofGeneration{Goal: p.goal, Proof: proof.text, Axioms: export.Distinct(axioms), Footer: p.footer()}, KernelChecked, p.about, p.part, proof.part)
		if named := namedIn(proof.text, p.goal.Statement, proof.Uses); err == nil && len(named) > 0 {
			err = e.emit(&declarationRetrieval{Goal: p.goal, Declarations: named, Footer: p.footer()}, KernelChecked, p.about, p.part, proof.part)
		}
		if err != nil {
			return err
		}
	}
	return e.pairTasks(p, KernelChecked, attempts)
}

// namedIn keeps the declarations that the proof's author had to find. A
// proof's terms also use hundreds that tactics and notation bring in.
func namedIn(proof, statement string, uses []string) []string {
	words := map[string]bool{}
	for _, word := range leanWords(proof) {
		words[word] = true
	}
	for _, word := range leanWords(statement) {
		delete(words, word)
	}
	return export.Distinct(slices.DeleteFunc(slices.Clone(uses), func(name string) bool {
		short := name[strings.LastIndex(name, ".")+1:]
		// A short name such as `succ` or `intro` is more often a keyword or a case label.
		return !words[name] && (!words[short] || !strings.Contains(short, "_"))
	}))
}

func leanWords(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \t\r\n()[]{}⟨⟩,;:@←▸|<>=", r) })
}

func (e *exporter) counterexampleTasks(p posed) error {
	refutations, err := e.attempts(export.Settled(p.statement, true))
	if err != nil {
		return err
	}
	for _, refutation := range refutations {
		if p.witness == "" {
			p.refuted, p.witness = new(refutation.part), refutation.Witness
		}
		if refutation.Witness == "" || refutation.text == "" {
			continue
		}
		record := &counterexample{Claim: p.claim.Claim.Text, Goal: p.goal, Witness: refutation.Witness, Proof: refutation.text, Refute: true, Footer: p.footer()}
		if err := e.emit(record, KernelChecked, p.about, p.part, refutation.part); err != nil {
			return err
		}
	}
	return nil
}

// wording reads a subject's text again, and its statement if it has one.
func (e *exporter) wording(s *subject) (string, Goal, error) {
	claim, err := object.Load[*object.Claim](e, s.body)
	if err != nil {
		return "", Goal{}, err
	}
	if s.formal == nil {
		return claim.Text, Goal{}, nil
	}
	body, err := object.Load[*object.Formalization](e, s.formal.body)
	if err != nil {
		return "", Goal{}, err
	}
	goal, err := e.goal(body)
	return claim.Text, goal, err
}
