package judge

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/lean/kernel/snapshot"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/query"
	"github.com/mathclaim/mcl/verify"
)

// CodeNoProof means that a lemma or an obligation has no proof to use.
const CodeNoProof = "no_proof"

// A Lemma is a claim that a proof may cite.
type Lemma struct {
	// Version is that of its evidence or, while it is open, of its statement.
	Version object.Record
	Claim   string
	lean    lean.Lemma
}

// IsOpen reports whether the lemma has no proof to import.
func (l Lemma) IsOpen() bool { return l.lean.Open }

// A Library finds the lemmas that a proof of one claim may cite.
type Library struct {
	View   index.View
	Policy verify.Policy
	For    object.EntityID
	// Restricted says that the proof will be. No other may take in what is restricted.
	Restricted bool
}

// Library returns the lemmas for a proof of a target.
func (j *Judge) Library(target Target, restricted bool) Library {
	return Library{j.store.View, j.store.Policy, target.Claim.Entity, restricted || target.Claim.Restricted || target.Formalization.Restricted}
}

// Visible returns all the lemmas that the caller can read, for a proof that is not recorded.
func (j *Judge) Visible() Library {
	return Library{View: j.store.View, Policy: j.store.Policy, Restricted: true}
}

// Named finds, for each claim or statement, a proof that counts, or else the statement as an open lemma.
func (l Library) Named(words []string) (versions []object.Mention, err error) {
	for _, word := range words {
		head, err := work.HeadIn(l.View, word, object.KindClaim, object.KindFormalization)
		if err != nil {
			return nil, err
		}
		claim := head.Entity
		if head.Of == object.KindFormalization && len(head.About) > 0 {
			claim = head.About[0]
		}
		version, err := l.find(claim, func(s verify.Statement) bool { return head.Of == object.KindClaim || s.Entity == head.Entity })
		if err != nil {
			return nil, err
		} else if !slices.Contains(versions, version) {
			versions = append(versions, version)
		}
	}
	return versions, nil
}

// Load is [LoadLemmas] for what [Library.Named] finds.
func (l Library) Load(words []string) ([]Lemma, error) {
	versions, err := l.Named(words)
	if err != nil {
		return nil, err
	}
	return LoadLemmas(l.View, versions)
}

// Current finds lemmas that were named earlier as they stand now, so a proof that has stopped counting
// is not imported. It leaves out one that can no longer be cited, and a proof that needs that then fails.
func (l Library) Current(earlier []object.Mention) ([]Lemma, error) {
	var versions []object.Mention
	for _, mention := range earlier {
		record, _, statement, err := readLemma(l.View, mention)
		var version object.Mention
		if err == nil {
			version, err = l.find(record.About[0], func(s verify.Statement) bool { return s.StatementHash == statement.StatementHash })
		}
		if err != nil && !object.HasCode(err, object.CodeMissingObject) && !object.HasCode(err, CodeNoProof) {
			return nil, err
		} else if err == nil && !slices.Contains(versions, version) {
			versions = append(versions, version)
		}
	}
	return LoadLemmas(l.View, versions)
}

func (l Library) find(claim object.EntityID, chosen func(verify.Statement) bool) (object.Mention, error) {
	status, err := verify.Assess(l.View, l.Policy, claim)
	if err != nil {
		return object.Mention{}, err
	}
	refuse := func(why, remedy string) (object.Mention, error) {
		return object.Mention{}, object.Errorf(object.BadInput, CodeNoProof, "%s cannot be cited: %s", status.Name, why).WithObject(status.Head.Ref()).WithRemedy("%s", remedy)
	}
	answers, err := l.blindStatements()
	if err != nil {
		return object.Mention{}, err
	} else if slices.ContainsFunc(status.Statements, func(s verify.Statement) bool { return answers[s.StatementHash] }) {
		return refuse("it states what is to be proved, and that claim is blind", "leave it out of uses")
	}
	restrictions := object.NewRestrictions(l.whole())
	mayTake := func(version object.Record) bool {
		secret, err := restrictions.Covers(version)
		return l.Restricted || err == nil && !secret
	}
	var proofs []verify.Result
	var open object.Mention
	for _, statement := range status.Statements {
		if !chosen(statement) || statement.Body.Source.IsZero() || !statement.Body.Elaborated() || !mayTake(statement.Head) {
			continue
		}
		counted := slices.DeleteFunc(statement.Results, func(r verify.Result) bool { return r.Standing != verify.Counts })
		if slices.ContainsFunc(counted, func(r verify.Result) bool { return r.Refutes }) {
			continue
		}
		open.CID = cmp.Or(open.CID, statement.CID)
		proofs = append(proofs, slices.DeleteFunc(counted, func(r verify.Result) bool { return r.Evidence.Check.Proof.IsZero() || !mayTake(r.Record) })...)
	}
	proved, seen := len(proofs) > 0, map[object.CID]bool{}
	proofs = slices.DeleteFunc(proofs, func(r verify.Result) bool { return len(answers) > 0 && l.imports(r.Evidence.Check, answers, seen) })
	switch {
	case status.Head.Retracted:
		return refuse("it was retracted", "leave it out of uses")
	case proved && len(proofs) == 0:
		return refuse("its proof imports what is to be proved, and that claim is blind", "leave it out of uses")
	case len(proofs) > 0:
		return object.Mention{CID: slices.MinFunc(proofs, func(a, b verify.Result) int { return len(a.Conditions) - len(b.Conditions) }).CID}, nil
	case claim == l.For:
		return refuse("it is what is to be proved", "leave it out of uses")
	case open.IsZero():
		return refuse("it has no statement file that Lean has read, that is not refuted, and that this proof may quote",
			"leave it out of uses; a theorem of a library or a project needs only its import")
	}
	return open, nil
}

// whole sees past an agent's view. It only decides what may be cited, and nothing read through it is shown.
func (l Library) whole() index.View { return index.View{Reader: l.View.Reader.Whole()} }

// blindStatements returns the hashes of the claim's statements if it is blind, and otherwise none.
func (l Library) blindStatements() (map[string]bool, error) {
	if l.For.IsZero() {
		return nil, nil
	}
	if blind, err := query.IsBlind(l.whole(), l.For); err != nil || !blind {
		return nil, err
	}
	own, err := verify.Assess(l.View, l.Policy, l.For)
	hashes := map[string]bool{}
	for _, s := range own.Statements {
		hashes[s.StatementHash] = s.StatementHash != ""
	}
	return hashes, err
}

// imports reports whether a proof took in one of those statements, however indirectly. A lemma that cannot be read may have.
func (l Library) imports(proof *object.Check, hashes map[string]bool, seen map[object.CID]bool) bool {
	return slices.ContainsFunc(proof.Lemmas, func(lemma object.Mention) bool {
		if _, known := seen[lemma.CID]; !known {
			_, check, statement, err := readLemma(l.whole(), lemma)
			seen[lemma.CID] = err != nil || hashes[statement.StatementHash] || check != nil && l.imports(check, hashes, seen)
		}
		return seen[lemma.CID]
	})
}

// readLemma gives no check for a lemma that is open.
func readLemma(from object.Getter, version object.Mention) (record object.Record, check *object.Check, statement *object.Formalization, err error) {
	if record, err = object.LoadRecord(from, version.CID); err != nil {
		return record, nil, nil, err
	}
	subject := record.Body
	if record.Of == object.KindEvidence {
		evidence, err := object.Load[*object.Evidence](from, record.Body)
		if err != nil {
			return record, nil, nil, err
		}
		if subject = evidence.Subject; evidence.Settles() && !evidence.Check.Refutes {
			check = evidence.Check
		}
	}
	if len(record.About) == 0 || check == nil && record.Of != object.KindFormalization {
		return record, nil, nil, object.Errorf(object.BadInput, CodeNoProof, "%s is neither an accepted proof nor a statement", version.CID).WithRemedy("name the lemmas again")
	}
	statement, err = object.Load[*object.Formalization](from, subject)
	return record, check, statement, err
}

var notInNames = regexp.MustCompile(`[^A-Za-z0-9]+`)

// LeanName turns a claim's name into one for a theorem.
func LeanName(claim string) string { return strings.Trim(notInNames.ReplaceAllString(claim, "_"), "_") }

// LoadLemmas reads just those versions, but for any that is withheld. Nothing here is believed: the kernels check what is imported.
func LoadLemmas(from object.Graph, versions []object.Mention) (lemmas []Lemma, err error) {
	for _, version := range versions {
		lemma, err := loadLemma(from, version)
		if err == nil {
			lemmas = append(lemmas, lemma)
		} else if !object.HasCode(err, object.CodeMissingObject) {
			return nil, err
		}
	}
	return lemmas, nil
}

func loadLemma(from object.Graph, version object.Mention) (Lemma, error) {
	record, check, statement, err := readLemma(from, version)
	if err != nil {
		return Lemma{}, err
	}
	heads, err := from.Heads(record.About[0])
	if err != nil || len(heads) == 0 {
		return Lemma{}, cmp.Or[error](err, object.Missing(version.CID))
	}
	lemma := Lemma{Version: record, Claim: heads[0].Label()}
	terms, theorem := statement.Terms, statement.Theorem
	if lemma.lean.Open, lemma.lean.Alias = check == nil, "«"+LeanName(lemma.Claim)+"»"; check != nil {
		terms, theorem = check.Terms, check.Theorem
	}
	if lemma.lean.Statement, err = object.LoadFile(from, statement.Source); err != nil {
		return lemma, err
	}
	lemma.lean.Terms, lemma.lean.Theorem, err = snapshot.LoadTerms(from, terms, theorem)
	return lemma, err
}

// lemmas lists Uses and then Declared, whose statements the proof has already.
func (a Attempt) lemmas() (all []Lemma, forLean []lean.Lemma) {
	all = slices.Concat(a.Uses, a.Declared)
	for i, lemma := range all {
		if i >= len(a.Uses) {
			lemma.lean.Statement = nil
		}
		forLean = append(forLean, lemma.lean)
	}
	return all, forLean
}

// Mentions returns the versions of some lemmas.
func Mentions(lemmas []Lemma) (versions []object.Mention) {
	for _, lemma := range lemmas {
		versions = append(versions, object.Mention{CID: lemma.Version.CID})
	}
	return versions
}
