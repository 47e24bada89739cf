package ci_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/claims"
	"github.com/mathclaim/mcl/cmd/internal/work/decisions"
	"github.com/mathclaim/mcl/cmd/internal/work/projects"
	"github.com/mathclaim/mcl/cmd/internal/work/releases"
	"github.com/mathclaim/mcl/cmd/internal/work/tracked"
	. "github.com/mathclaim/mcl/cmd/internal/work/worktest"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

const (
	source = `def double (n : Nat) : Nat := n + n

theorem low (n : Nat) : double n = n + n := by rfl

theorem goal (n : Nat) : double n = 2 * n := sorry

theorem top : double 1 = 2 * 1 := goal 1

/-- Twice one is two. -/
theorem spare : double 1 = 1 + 1 := low 1
`
	web       = "blueprint/src/web.tex"
	blueprint = `\documentclass{report}\title{P}\begin{document}
\begin{lemma}\label{low}\lean{low}\leanok Twice $n$ is $n + n$.\end{lemma}\begin{proof}\leanok x\end{proof}
\begin{lemma}\label{goal}\lean{goal}\leanok Twice $n$ is $2n$.\end{lemma}
\begin{lemma}\label{top}\lean{top}\leanok\uses{goal} Twice 1 is 2.\end{lemma}\begin{proof}\leanok x\end{proof}
\end{document}`
)

func TestTwoContributorsAndARunner(t *testing.T) {
	t.Parallel()
	ann := start(t, "ann", "P.lean", source, web, blueprint)
	bob, runner := ann.cloneAs("bob"), ann.cloneAs("runner")
	merge := func(from clone) {
		ann.git("pull", "--no-rebase", "--no-edit", from.Dir, "HEAD")
		runner.git("fetch")
		runner.git("checkout", "--detach", "origin/main")
		runner.expect("")
	}
	startOver := func() { bob.git("fetch"); bob.git("reset", "--hard", "origin/main") }

	// An honest sorry passes, and so does a finished proof that uses it.
	ann.says(ann.expect(""), "There is no base")
	ann.trust(ann)
	ann.trust(bob)
	Must(tracked.Track(t.Context(), ann.Store, false))
	if got := Review(t, ann.Store, ann.key, "low", true).Fidelity; got != verify.Attested {
		t.Errorf("the author's own review gives %s", got)
	}
	ann.commit()
	merge(ann)

	// A good change: bob proves ann's statement, which does not make it his, and reviews it though he imported it.
	startOver()
	bob.edit("P.lean", "2 * n := sorry", "2 * n := by unfold double; omega")
	bob.write("P/Unused.lean", "")
	bob.commit()
	bob.expect("")
	Review(t, bob.Store, bob.key, "goal", true)
	Review(t, bob.Store, bob.key, "low", true)
	bob.commit()
	runner.says(runner.pull(bob), "### Closed sorries\n\n- goal")
	if status := runner.status("goal"); status.Research != verify.Proved || !slices.Equal(status.Statements[0].Authors, []string{"ann <ann@example.org>"}) {
		t.Errorf("%+v", status)
	}
	// Ann's own records merge with his.
	Must(decisions.Lock(ann.Store, "top", ""))
	ann.commit()
	merge(bob)

	// A regression, in claims and in a theorem that is none.
	startOver()
	bob.edit("P.lean", "by rfl", "by sorry")
	bob.commit()
	runner.says(runner.pull(bob, "false_leanok low", "regression low", "regression spare"), "### New sorries\n\n- low", "the sorry in low")

	// A weakened theorem, which its author then accepts.
	startOver()
	bob.edit("P.lean", "theorem low (n : Nat) :", "theorem low (n : Nat) (_ : n = 1) :")
	bob.edit("P.lean", "low 1", "low 1 rfl")
	bob.commit()
	runner.says(runner.pull(bob, "reviewed_statement low"),
		"- theorem low : ∀ (n : Nat), double n = n + n\n+ theorem low : ∀ (n : Nat), n = 1 → double n = n + n", "### Reviews lost\n\n- low: bob")
	bob.expect("")
	Review(t, bob.Store, bob.key, "low", true)
	bob.commit()
	runner.says(runner.pull(bob, "reviewed_statement low"), "who wrote the statement")

	// Nor does it help to bring a reviewer along.
	friend := clone{t, As(bob.Store, "friend"), "friend", Trust(t, bob.Store, "friend", verify.Reviewer)}
	Must(tracked.Track(t.Context(), bob.Store, true))
	Review(t, friend.Store, friend.key, "low", true)
	bob.commit()
	runner.says(runner.pull(bob, "reviewed_statement low"), "counts only once it is merged")
	if _, trusted := runner.Policy.Trusts(object.KeyOf(friend.key.PublicKey()), verify.Reviewer); trusted {
		t.Error("the change made its own reviewer trusted")
	}

	// A changed definition, under reviewed and locked statements.
	startOver()
	bob.edit("P.lean", ":= n + n", ":= n + n + 0")
	bob.commit()
	runner.says(runner.pull(bob, "locked_statement top", "reviewed_statement goal", "reviewed_statement low"),
		"**double** (P.lean:1) changes the meaning of goal, low, spare, top", "+   fun (n : Nat) => n + n + 0")

	// A new axiom, with no claim near it; a lock's file deleted; other words; and a node bound to another theorem.
	startOver()
	bob.write("P.lean", string(Must(os.ReadFile(filepath.Join(bob.Dir, "P.lean"))))+"axiom cheat : False\ntheorem bad : 1 = 2 := cheat.elim\n")
	bob.git("rm", "-r", "mcl/decisions")
	bob.edit(web, "is $2n$", "is $3n$")
	bob.edit(web, `\lean{low}`, `\lean{spare}`)
	bob.commit()
	runner.says(runner.pull(bob, "new_axiom cheat", "record_removed top", "reviewed_statement goal", "reviewed_statement low"),
		"it is under bad", "its wording changed", "### New axioms\n\n- cheat")

	// None of that has stayed in the runner's store, and a fresh clone needs nothing but git.
	merge(ann)
	fresh := ann.cloneAs("fresh")
	fresh.expect("")
	for _, c := range []clone{runner, fresh} {
		ExpectResearch(t, c.Store, "low", verify.Proved)
	}
	// A key that the project withdraws stops counting.
	ann.git("rm", "mcl/keys/bob*")
	ann.commit()
	merge(ann)
	ExpectResearch(t, runner.Store, "low", verify.Active)
}

func TestAChangeThroughAVariableHasAnAuthorToo(t *testing.T) {
	t.Parallel()
	ann := start(t, "ann", "P.lean", "variable (n : Nat)\n\n\n/-- Reflexive. -/\ntheorem t : n = n := rfl\n")
	Must(projects.BindAll(t.Context(), Judge(ann.Store), projects.Selection{}))
	ann.expect("")
	ann.edit("P.lean", "(n : Nat)", "(n : Empty)")
	git(t, ann.Dir, "bob", "commit", "-am", "weaken")
	ann.says(ann.expect("HEAD~"), "+ theorem t : ∀ (n : Empty), n = n")
	if authors := ann.status("t").Statements[0].Authors; !slices.Equal(authors, []string{"ann <ann@example.org>", "bob <bob@example.org>"}) {
		t.Errorf("by %q", authors)
	}
	// A move does not hide that.
	ann.git("rm", "P.lean")
	ann.write("P.lean", "import P.Moved\n", "P/Moved.lean", "variable (n : Unit)\n/-- Reflexive. -/\ntheorem t : n = n := rfl\n")
	ann.git("add", "-A")
	git(t, ann.Dir, "dave", "commit", "-m", "move")
	ann.expect("HEAD~")
	if authors := ann.status("t").Statements[0].Authors; !slices.Equal(authors, []string{"ann <ann@example.org>", "dave <dave@example.org>"}) {
		t.Errorf("by %q", authors)
	}
	ann.git("reset", "--hard", "HEAD~")
	// What is not committed is by whoever checks it.
	ann.edit("P.lean", "/-- Reflexive. -/\ntheorem t : n = n", "def other := 1\n/-- Reflexive. -/\ntheorem t (_ : True) : n = n")
	carol := clone{t, As(ann.Store, "carol"), "carol", nil}
	carol.expect("HEAD")
	if authors := ann.status("t").Statements[0].Authors; !slices.Equal(authors, []string{"ann <ann@example.org>", "carol"}) {
		t.Errorf("by %q", authors)
	}
}

func TestACachedStoreLosesWhatTheBlueprintLoses(t *testing.T) {
	t.Parallel()
	ann := start(t, "ann", "P.lean", source, web, blueprint)
	ann.expect("")
	bob := Trust(t, ann.Store, "bob", verify.Reviewer)
	Review(t, ann.Store, bob, "low", true)
	Must(decisions.Lock(ann.Store, "top", ""))
	for _, change := range []func(){
		func() { ann.git("rm", "-r", "blueprint") },
		func() { ann.write(web, `\title{P}`) },
		func() { ann.edit(web, `\title{P}`, `\title{Q}`) },
	} {
		change()
		ann.expect("HEAD", "locked_statement top", "reviewed_statement low")
		ann.git("reset", "--hard")
		ann.expect("HEAD")
		ExpectResearch(t, ann.Store, "low", verify.Proved)
	}

	// A relabelled node passes once it is reviewed under its new label.
	ann.edit(web, `\label{low}`, `\label{lower}`)
	ann.expect("HEAD", "reviewed_statement low")
	Review(t, ann.Store, bob, "lower", true)
	ann.expect("HEAD")
}

func TestClaimsWithNoBlueprintTravelInGitAndInPacks(t *testing.T) {
	t.Parallel()
	ann := start(t, "ann", "P.lean", source+"axiom old : 1 = 1\n")
	ann.expect("", "new_axiom old")
	bob := clone{t, ann.Store, "bob", Trust(t, ann.Store, "bob", verify.Reviewer)}
	Must(claims.Add(t.Context(), Judge(ann.Store), claims.Claim{Ref: "by hand", Text: "Twice n is n + n.", Statement: claims.Statement{Decl: "low"}}))
	Must(claims.Add(t.Context(), Judge(ann.Store), claims.Claim{Ref: "secret", Text: "Hush.", Statement: claims.Statement{Decl: "top"}, Marks: claims.Marks{Restricted: true}}))
	Must(projects.BindAll(t.Context(), Judge(ann.Store), projects.Selection{Documented: true}))
	ann.expect("HEAD")
	for _, claim := range []string{"by hand", "spare", "secret"} {
		Review(t, bob.Store, bob.key, claim, true)
	}
	if written := Must(tracked.Track(t.Context(), ann.Store, false)); len(written.Files) != 5 || len(written.LeftOut) != 1 || Holding(filepath.Join(ann.Dir, "mcl"), "secret") != nil {
		t.Errorf("%+v", written)
	}
	ann.commit()
	runner := ann.cloneAs("runner")
	_, err := runner.try("origin/main")
	Refused(t, object.CodeNotFound, err)
	runner.expect("", "new_axiom old")
	ExpectResearch(t, runner.Store, "by hand", verify.Proved)
	ExpectResearch(t, runner.Store, "spare", verify.Proved)
	packs := t.TempDir()
	Must(releases.Build(t.Context(), Judge(runner.Store), releases.Request{Tag: "v1", Output: work.Path(filepath.Join(packs, "v1.mclpack")), Choice: releases.Choice{Snapshot: true}}))
	server := httptest.NewServer(http.FileServer(http.Dir(packs)))
	defer server.Close()

	// An axiom that was there passes, until it says something else.
	ann.git("checkout", "-b", "change")
	ann.edit("P.lean", "Twice one is two", "Twice one is three")
	ann.edit("P.lean", "old : 1 = 1", "old : 1 = 2")
	ann.edit("P.lean", "by rfl", "by sorry")
	ann.commit()
	want := []string{"new_axiom old", "reviewed_statement spare", "regression by hand", "regression spare"}
	runner.says(runner.pull(ann, want...), "- axiom old : 1 = 1\n+ axiom old : 1 = 2")
	runner.expect("v1", want...)
	other := ann.cloneAs("other")
	other.expect(server.URL+"/v1.mclpack", want...)

	// A claim leaves with its file.
	ann.git("checkout", "main")
	ann.git("rm", "-r", "mcl/claims")
	ann.commit()
	runner.pull(ann, "reviewed_statement by hand")
}

func TestWhatNoBaseExcuses(t *testing.T) {
	t.Parallel()
	ann := start(t, "ann", "P.lean", "")
	ann.expect("", "nothing_to_check "+filepath.Base(ann.Dir))
	ann.write(web, strings.Replace(blueprint, `\lean{goal}\leanok`, `\lean{planned}`, 1), "P.lean", "import Lean\n"+strings.Replace(source, "theorem low", "theorem lower", 1)[:strings.Index(source, "/--")+2]+
		"open Lean in\nset_option debug.skipKernelTC true in\nrun_meta addDecl (.thmDecl { name := `bad, levelParams := [], type := .const ``False [], value := .const ``trivial [] })\n")
	ann.expect("", "refused bad", "false_leanok low", "false_leanok top")

	ann.write("mcl/reviews/r.json", `{"name": "low", "review": {}}`)
	_, err := ann.try("")
	Refused(t, "bad_record", err)
	ann.write("mcl/reviews/r.json", "", "mcl/policy.toml", "axiom = 1")
	Check(os.Remove(filepath.Join(ann.Dir, "mcl/reviews/r.json")))
	_, err = ann.try("")
	Refused(t, "invalid_policy", err)
	ann.git("add", "-f", ".mcl/policy.toml")
	_, err = ann.try("")
	Refused(t, "tracked_store", err)
}
