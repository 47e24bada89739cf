package projects_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mathclaim/mcl/cmd/internal/definition"
	"github.com/mathclaim/mcl/cmd/internal/ingest"
	"github.com/mathclaim/mcl/cmd/internal/ingest/blueprint"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/claims"
	"github.com/mathclaim/mcl/cmd/internal/work/exports"
	"github.com/mathclaim/mcl/cmd/internal/work/imports"
	"github.com/mathclaim/mcl/cmd/internal/work/projects"
	"github.com/mathclaim/mcl/cmd/internal/work/releases"
	. "github.com/mathclaim/mcl/cmd/internal/work/worktest"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

func TestABlueprintStandsAsOfItsCommit(t *testing.T) {
	t.Parallel()
	r := newRepository(t)
	r.git("remote", "add", "origin", "https://user:token@example.org/a/p.git")
	load := func(text string) {
		file := filepath.Join(r.Dir, "web.tex")
		Check(os.WriteFile(file, []byte(text), 0o666))
		Must(imports.Import(t.Context(), r.Store, blueprint.Format, work.Path(file), ingest.Options{License: "MIT"}))
	}
	const nodes = `\begin{definition}\label{double}\lean{double, Pair}A.\end{definition}
		\begin{definition}\label{hollow}\lean{hollow, Pair}B.\end{definition}\begin{definition}\label{words}C.\end{definition}
		\begin{lemma}\label{low}\lean{low}\uses{double}D.\end{lemma}\begin{lemma}\label{high}\lean{high}\uses{low}E.\end{lemma}
		\begin{lemma}\label{built}\lean{larger}F.\end{lemma}`
	const rest = "structure Pair where\n  a : Nat\ndef hollow : Nat := sorry\ndef larger (n : Nat) : {m // n < m} := ⟨n + 1, Nat.lt_succ_self n⟩\n"
	load(nodes + `\begin{definition}\label{ghost}\lean{Ghost}\leanok G.\end{definition}\begin{lemma}\label{gone}\lean{gone}\leanok H.\end{lemma}`)
	if state := Must(claims.Status(r.Store, "double")).Definition.State; state != definition.Unchecked {
		t.Errorf("before any check, double is %s", state)
	}
	r.commit(strings.Replace(sound, "rfl", "sorry", 1) + rest)
	for name, want := range map[string]definition.State{"double": definition.Defined, "hollow": definition.Incomplete, "words": definition.NotStated, "ghost": definition.Missing} {
		if got := Must(claims.Status(r.Store, name)).Definition; got.State != want {
			t.Errorf("%s: %+v", name, got)
		}
	}
	site := r.site("v1")
	r.expectPage(site, "claims/low.html", "ready to prove", "https://example.org/a/p/blob/"+r.git("rev-parse", "HEAD")+"/P.lean#L3")
	r.expectPage(site, "index.html", ">2 of 8<")
	for page, state := range map[string]string{"claims/high": "proved, but rests on a sorry", "claims/built": "kernel-checked", "claims/gone": "not stated", "concepts/double": "defined"} {
		r.expectPage(site, page+".html", " "+state+"</span></h1>")
	}

	load(nodes)
	r.commit(sound + rest)
	if report := Must(projects.Check(t.Context(), Judge(r.Store), "", false)); report.ExitCode() != 0 || !r.status("built").Verification.Checked() {
		t.Errorf("what has left the blueprint fails no check: %+v", report)
	}
	checkout := Must(object.CheckoutOf(r.View))
	var counts []int
	for _, tally := range checkout.Progress {
		counts = append(counts, tally.Stated, tally.Proved)
	}
	if !slices.Equal(counts, []int{3, 1, 3, 3}) || checkout.Repository != "https://example.org/a/p" {
		t.Errorf("%+v", checkout)
	}
	r.git("reset", "--hard", "HEAD~")
	r.commit(strings.Replace(sound, "low 1", "sorry", 1) + rest)
	Review(t, r.Store, Trust(t, r.Store, "bob", verify.Reviewer), "low", true)
	r.expectPage(r.site("v2"), "index.html", "1 checked and reviewed, 1 kernel-checked, 1 defined,", "1 broken", "2 accepted by the kernel", ": 1 of 3")
	if progress := Must(object.CheckoutOf(r.View)).Progress; len(progress) != 2 || progress[1].Commit != r.git("rev-parse", "HEAD") {
		t.Errorf("a commit that did not lead here is among %+v", progress)
	}
}

func (r repository) site(tag string) string {
	release := Must(releases.Build(r.Context(), Judge(r.Store), releases.Request{Tag: tag, Output: work.Path(filepath.Join(r.TempDir(), "pack"))}))
	return Must(exports.Site(r.Context(), exports.Request{Pack: work.Path(release.Path), Output: work.Path(r.TempDir())}, exports.SiteOptions{})).Folder
}

func (r repository) expectPage(site, page string, texts ...string) {
	r.Helper()
	content := string(Must(os.ReadFile(filepath.Join(site, page))))
	for _, text := range texts {
		if !strings.Contains(content, text) {
			r.Errorf("%s lacks %s:\n%s", page, text, content)
		}
	}
}
