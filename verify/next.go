package verify

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/object"
)

// ShellWord quotes a name so that a suggested command can be pasted safely.
func ShellWord(word string) string {
	plain := func(r rune) bool {
		return r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' || strings.ContainsRune("-_./:@+=", r)
	}
	if word != "" && !strings.ContainsFunc(word, func(r rune) bool { return !plain(r) }) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// reviewNeeded says what stands between the first statement and verified fidelity.
func (s *Status) reviewNeeded() string {
	statement := s.Statements[0]
	switch {
	case statement.Fidelity == Verified:
		return "reviewed"
	case statement.Fidelity == FidelityRejected:
		return "a reviewer rejected the statement"
	case slices.ContainsFunc(statement.Reviews, awaitsTrust):
		return "needs a review by a key that you trust"
	case len(statement.Authors) == 0:
		return "needs a review"
	}
	names := make([]string, len(statement.Authors))
	for i, author := range statement.Authors {
		names[i] = object.ParseActor(author).Name
	}
	return "needs a review by someone other than " + strings.Join(slices.Compact(names), " or ")
}

func awaitsTrust(r Review) bool { return r.Accepts && !r.Trusted && !r.ByAuthor && r.Fingerprint != "" }

// fellShortHere marks a trusted result that lacks something which another replay would lack too.
func fellShortHere(r Result) bool { return r.Standing == Outdated && !r.Past && r.next != "" }

func (s *Status) nextStep(file *dossier) string {
	name := ShellWord(s.Name)
	switch {
	case len(file.diverged) > 0:
		return "choose between the edits with `mcl merge " + ShellWord(file.diverged[0]) + "`"
	case s.Conflict && !s.former.IsZero():
		return "if the former statement misreads the claim, reject it with `mcl review " + s.former.String() + " --reject`"
	case s.Conflict:
		return "find the statement that misreads the claim, and reject it with `mcl review " + name + " --reject`"
	case s.Research == Superseded || file.claim == nil:
		return ""
	case s.Research == Proved:
		return s.releaseStep(name)
	case s.Research == Disproved || s.Research == Malformed:
		return "record what is true in its place with `mcl claim repair " + name + " NEW-NAME TEXT`"
	case s.Research == ConditionallyResolved:
		return "prove it without assuming " + strings.Join(s.Conditions, ", ")
	case len(s.Statements) == 0:
		return "state it in Lean with `mcl add " + name + " --lean Statement.lean`"
	}
	statement := s.Statements[0]
	has := func(standing Standing) bool {
		return slices.ContainsFunc(statement.Results, func(r Result) bool { return r.Standing == standing })
	}
	switch {
	case s.Fidelity == FidelityRejected:
		return "correct the statement with `mcl add " + name + " --lean Statement.lean`"
	case s.Verification.Checked() && slices.ContainsFunc(statement.Reviews, awaitsTrust):
		return "if you know the reviewer's key, trust it with `mcl trust add NAME KEY.pub --role reviewer`"
	case s.Verification.Checked():
		return "kernel-checked; " + s.reviewNeeded() + ": `mcl review " + name + " --accept --key KEY`"
	case s.Broken != nil && s.Broken.Reason == "other_environment":
		return "move it to this project's Lean and libraries with `mcl bump`"
	case s.Broken != nil:
		return "`mcl why " + name + "` shows what broke it; mend that, build, and run `mcl check`"
	case has(OnlyReported) && !slices.ContainsFunc(statement.Results, fellShortHere):
		return "replay the reported result here with `mcl fsck --replay`"
	case has(Outdated):
		rank := func(r Result) int { return 2*one(r.Standing == Outdated) + one(!r.Past) }
		stale := slices.MaxFunc(statement.Results, func(a, b Result) int { return rank(a) - rank(b) })
		return cmp.Or(stale.next, "check it again with `mcl bump`")
	case statement.waits:
		return "prove the claims that its proof cites; `mcl check " + name + "` names them, or completes the proof"
	case !statement.Body.Elaborated() && len(statement.Body.Answers) > 0:
		return "answer it with `mcl check " + name + " Proof.lean`, which must define " + strings.Join(statement.Body.Answers, ", ")
	case statement.Body.Source.IsZero():
		return "in the built Lake project that declares " + statement.Body.Theorem + ", run `mcl check`; `mcl why " + name + "` shows what holds it back"
	case !statement.Body.Elaborated():
		return "in a project that has the statement's libraries, run `mcl formalization elaborate " + name + "`"
	}
	return "submit a proof with `mcl check " + name + " Proof.lean`, or a refutation with --refute"
}

func (s *Status) releaseStep(name string) string {
	if s.Publication == Released {
		return ""
	}
	return "share it with `mcl release build TAG " + name + " -o FILE`"
}
