// Package rl exports a release as training and evaluation tasks, in the layout
// that Hugging Face's datasets library loads.
package rl

import (
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// A family is one kind of task.
type family struct {
	name          string
	input, target string // the columns
	// source says what a release must hold for the family to have records.
	source string
	record task
}

var families = []family{
	{"formalization", "claim", "statement", "a Lean statement with a verified fidelity review", new(formalization)},
	{"fidelity_selection", "claim, candidates", "answer", "a claim with one verified and one rejected statement", new(fidelitySelection)},
	{"counterexample", "claim, statement", "witness", "a refutation by a witness", new(counterexample)},
	{"statement_repair", "claim, statement, witness", "repaired_claim, repaired_statement", "a proved statement that `research.repairs` a refuted one", new(statementRepair)},
	{"declaration_retrieval", "statement", "declarations", "a proof that uses library declarations", new(declarationRetrieval)},
	{"decomposition", "statement", "obligations", "a proved statement with proved lemmas", new(decomposition)},
	{"proof_generation", "statement", "proof", "an accepted proof", new(proofGeneration)},
	{"proof_repair", "statement, failed_proof, diagnostics", "proof", "a rejected proof whose author's next was accepted", new(proofRepair)},
	{"generalization", "claim, statement", "general_claim, general_statement", "a proved statement that `logic.generalizes` another", new(generalization)},
	{"explanation", "claim, statement, audiences", "explanation", "a grounded explanation or worked proof of a formal claim", new(explanation)},
	{"curriculum_ordering", "topic, items", "prerequisites", "learning units with hard prerequisites", new(curriculumOrdering)},
	{"frontier_selection", "claim, candidates, dependencies", "next, justification", "an open claim with an unsettled obligation", new(frontierSelection)},
	{"prompt", "statement", "none", "a statement that is neither proved nor refuted", new(prompt)},
	{"step", "statement", "action, by, proof, reward", "a run with a step", new(step)},
	{"obligation", "statement", "proof", "a run with a sketch", new(obligation)},
	{"preference", "statement", "chosen, rejected", "a rejected and an accepted proof of one statement", new(preference)},
}

// A task is one record. Each family's type embeds [Header] first and [Footer] last.
type task interface {
	header() *Header
	footer() *Footer
}

// Header opens every record.
type Header struct {
	// Split and Group come first, so they can be filled in once all records are known.
	Split  string `json:"split"`
	Group  string `json:"group"`
	ID     string `json:"id"`
	Family string `json:"family"`
	// Name is that of the claim or concept.
	Name string `json:"name"`
}

// Footer closes every record.
type Footer struct {
	Trust      Trust                 `json:"trust"`
	Provenance Provenance            `json:"provenance"`
	License    string                `json:"license"`
	Training   object.TrainingStatus `json:"training"`
}

func (h *Header) header() *Header { return h }
func (f *Footer) footer() *Footer { return f }

// Trust says why a record's target should be believed.
type Trust struct {
	Basis Basis `json:"basis"`
	// Standing is "reported" if the results are the publisher's, and "counts" under the reader's policy.
	Standing verify.Standing `json:"standing"`
	// Fidelity and Research are empty in a record about a concept.
	Fidelity string `json:"fidelity"`
	Research string `json:"research"`
}

// A Basis is what stands behind a target.
type Basis string

// The bases.
const (
	KernelChecked Basis = "kernel_checked"
	Reviewed      Basis = "reviewed"
	Asserted      Basis = "asserted" // someone recorded it, and nothing checks it
	Derived       Basis = "derived"  // computed from asserted edges by a fixed rule
	Recorded      Basis = "recorded" // a run's events say so, and no signed evidence does
)

// Provenance says where a record comes from.
type Provenance struct {
	Release string `json:"release"`
	// Objects are the CIDs of the versions that the record was made from.
	Objects []string `json:"objects"`
	Authors []string `json:"authors"`
	Sources []string `json:"sources"`
	// Date is that of the latest of those versions.
	Date string `json:"date"`
}

// Goal is a Lean statement, under the field names of `mcl check --batch`.
type Goal struct {
	Statement string `json:"statement"`
	Theorem   string `json:"theorem"`
	// Environment names the version of Lean and of each library.
	Environment string `json:"environment"`
}

type formalization struct {
	Header
	Claim string `json:"claim"`
	Goal
	Footer
}

type fidelitySelection struct {
	Header
	Claim      string   `json:"claim"`
	Candidates []string `json:"candidates"`
	Answer     int      `json:"answer"`
	// Objections holds, for each candidate, why a reviewer rejected it.
	Objections []string `json:"objections"`
	Footer
}

type counterexample struct {
	Header
	Claim string `json:"claim"`
	Goal
	Witness string `json:"witness"`
	Proof   string `json:"proof"`
	Refute  bool   `json:"refute"`
	Footer
}

type statementRepair struct {
	Header
	Claim string `json:"claim"`
	Goal
	Witness           string `json:"witness"`
	RepairedClaim     string `json:"repaired_claim"`
	RepairedStatement string `json:"repaired_statement"`
	Footer
}

type declarationRetrieval struct {
	Header
	Goal
	Declarations []string `json:"declarations"`
	Footer
}

type decomposition struct {
	Header
	Goal
	Obligations []string `json:"obligations"`
	Footer
}

type proofGeneration struct {
	Header
	Goal
	Proof  string   `json:"proof"`
	Axioms []string `json:"axioms"`
	Footer
}

type proofRepair struct {
	Header
	Goal
	FailedProof string   `json:"failed_proof"`
	Reason      string   `json:"reason"`
	Diagnostics []string `json:"diagnostics"`
	Proof       string   `json:"proof"`
	Footer
}

type prompt struct {
	Header
	Claim string `json:"claim"`
	Goal
	FailedAttempts int `json:"failed_attempts"`
	Footer
}

type step struct {
	Header
	Episode string `json:"episode"`
	Number  int    `json:"number"`
	// Goal is that of the obligation, if the step is on one.
	Goal
	Obligation string `json:"obligation"`
	// By or Proof is what was sent.
	Action string `json:"action"`
	By     string `json:"by"`
	Proof  string `json:"proof"`
	Refute bool   `json:"refute"`
	// Outcome is a verdict, decomposed or gave_up.
	Outcome     string   `json:"outcome"`
	Reason      string   `json:"reason"`
	Diagnostics []string `json:"diagnostics"`
	Obligations []string `json:"obligations"`
	Reward      int      `json:"reward"`
	// Done marks the last step of an episode.
	Done         bool   `json:"done"`
	Provider     string `json:"provider"`
	Model        string `json:"model"`
	Cost         int    `json:"cost"`
	Milliseconds int    `json:"milliseconds"`
	Footer
}

type obligation struct {
	Header
	Goal
	// Parent is the claim's own theorem.
	Parent string `json:"parent"`
	Solved bool   `json:"solved"`
	// Proof is empty unless it has one that can be a target.
	Proof string `json:"proof"`
	Footer
}

type preference struct {
	Header
	Goal
	Chosen   string `json:"chosen"`
	Rejected string `json:"rejected"`
	Reason   string `json:"reason"`
	Footer
}

type generalization struct {
	Header
	Claim string `json:"claim"`
	Goal
	GeneralClaim     string `json:"general_claim"`
	GeneralStatement string `json:"general_statement"`
	Footer
}

type explanation struct {
	Header
	Claim string `json:"claim"`
	Goal
	Audiences   []string `json:"audiences"`
	Objectives  []string `json:"objectives"`
	Explanation string   `json:"explanation"`
	Footer
}

type curriculumOrdering struct {
	Header
	Topic         string       `json:"topic"`
	Items         []item       `json:"items"`
	Prerequisites []dependency `json:"prerequisites"`
	Footer
}

type item struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

type dependency struct {
	Item  string `json:"item"`
	Needs string `json:"needs"`
}

type frontierSelection struct {
	Header
	Claim         string       `json:"claim"`
	Candidates    []candidate  `json:"candidates"`
	Dependencies  []dependency `json:"dependencies"`
	Next          []string     `json:"next"`
	Justification string       `json:"justification"`
	Footer
}

type candidate struct {
	Name     string `json:"name"`
	Text     string `json:"text"`
	Research string `json:"research"`
	// BlockedBy names the recorded obstructions to it.
	BlockedBy []string `json:"blocked_by"`
}
