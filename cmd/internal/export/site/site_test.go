package site_test

import (
	"fmt"
	"html"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/mathclaim/mcl/cmd/internal/export"
	"github.com/mathclaim/mcl/cmd/internal/export/exporttest"
	"github.com/mathclaim/mcl/cmd/internal/export/site"
	"github.com/mathclaim/mcl/cmd/internal/ingest"
	"github.com/mathclaim/mcl/cmd/internal/ingest/blueprint"
	"github.com/mathclaim/mcl/cmd/internal/ingest/conjectures"
	"github.com/mathclaim/mcl/cmd/internal/ingest/erdos"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/exports"
	"github.com/mathclaim/mcl/cmd/internal/work/imports"
	"github.com/mathclaim/mcl/cmd/internal/work/releases"
	. "github.com/mathclaim/mcl/cmd/internal/work/worktest"
	"github.com/mathclaim/mcl/object"
)

// A built site is on the disk.
type built struct {
	*testing.T
	dir string
	export.Index
}

func take(t *testing.T, s *work.Store, format ingest.Format, files map[string]string) {
	dir := t.TempDir()
	for name, text := range files {
		Check(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	Must(imports.Import(t.Context(), s, format, work.Path(dir), ingest.Options{License: "MIT"}))
}

func ofStore(t *testing.T, s *work.Store, choice releases.Choice) built {
	release := Must(releases.Build(t.Context(), Judge(s), releases.Request{Tag: "v1", Choice: choice, Replace: true}))
	result := Must(exports.Site(t.Context(), exports.Request{Pack: work.Path(release.Path), Output: work.Path(t.TempDir())}, exports.SiteOptions{}))
	return built{t, result.Folder, result.Index}
}

func ofGraph(t *testing.T, b *exporttest.Builder) built {
	release, dir := Must(b.Release(true)), t.TempDir()
	options := site.Options{Katex: Must(site.KaTeX.Find("")), Viz: Must(site.Viz.Find(""))}
	return built{t, dir, *Must(export.Write(dir, "site", release, func(f *export.Folder) error { return site.Export(t.Context(), release, f, options) }))}
}

// expect looks for each text in a file, or for its absence if it starts with "!".
func (b built) expect(file string, texts ...string) {
	b.Helper()
	content := html.UnescapeString(string(Must(os.ReadFile(filepath.Join(b.dir, file)))))
	for _, text := range texts {
		if bare, absent := strings.CutPrefix(text, "!"); strings.Contains(content, bare) == absent {
			b.Errorf("%s fails %s:\n%.6000s", file, text, content)
		}
	}
}

var (
	reference = regexp.MustCompile(`<(\w+)[^<>]* (?:href|src|action)="([^"]*)"`)
	anchor    = regexp.MustCompile(` id="([^"]*)"`)
)

// pages lists them, and fails on a dead link or a request to another site.
func (b built) pages() (pages []string) {
	b.Helper()
	targets, links := map[string]bool{}, map[string]string{}
	Check(fs.WalkDir(os.DirFS(b.dir), ".", func(file string, _ fs.DirEntry, err error) error {
		if targets[file] = true; err != nil || !strings.HasSuffix(file, ".html") {
			return err
		}
		content := string(Must(os.ReadFile(filepath.Join(b.dir, file))))
		pages, targets["graph.html#"+strings.Replace(strings.TrimSuffix(file, ".html"), "/", ".", 1)] = append(pages, file), true
		for _, m := range anchor.FindAllStringSubmatch(content, -1) {
			targets[file+"#"+m[1]] = true
		}
		for _, m := range reference.FindAllStringSubmatch(content, -1) {
			isPinned := strings.HasPrefix(m[2], "https://cdn.") && strings.Contains(strings.Join(b.Notes, ""), "is not copied in")
			if m[1] != "base" && !isPinned && (m[1] != "a" || !strings.HasPrefix(m[2], "http")) {
				address, _, _ := strings.Cut(m[2], "?")
				address, _, _ = strings.Cut(address, "#group=")
				links[address] = file
			}
		}
		return nil
	}))
	for address, page := range links {
		if !targets[address] {
			b.Errorf("%s has the dead link %s", page, address)
		}
	}
	return pages
}

var smallBlueprint = map[string]string{"refs.bib": `@book{Knuth, author={Knuth, Donald}, title={The Book}, year=1984}`, "web.tex": `\title{Sums}\github{https://example.org/sums}
	\newtheorem{theorem}{Theorem}[chapter]\newtheorem{lemma}[theorem]{Lemma}\newcommand{\K}{\mathbb{R}}
	\begin{document}\chapter{Zeros}Some prose \cite{knuth}. \begin{equation}\label{op}T=0\end{equation}
	\begin{lemma}[On $\K$]\label{zero}\lean{zero}\leanok $T$ is as in \eqref{op}.\end{lemma}
	\begin{proof}\leanok Plainly. \begin{lemma}\label{inner}INNERMOST\end{lemma} So it is.\end{proof}
	\chapter{After}\begin{lemma}\label{next}\lean{next}\leanok\uses{zero}SECRET\end{lemma}\begin{proof}[By a WHISPER]HUSHED\end{proof}
	\begin{theorem}\label{last}\lean{last}\leanok\uses{next} By \Cref{next}.\end{theorem}\bibliography{refs}\end{document}`}

func TestABlueprintKeepsItsDocument(t *testing.T) {
	s := NewStore(t)
	take(t, s, blueprint.Format, smallBlueprint)
	b := ofStore(t, s, releases.Choice{Public: true})
	b.pages()
	b.expect("index.html", "<h1>Sums</h1>", "1 reported proved, 1 reported ready to prove, 1 reported stated, 1 not stated", "1 rests on it", "!data/")
	b.expect("chapters/zeros.html", `Some prose [<a href="chapters/references.html#knuth">1</a>]`, `(1.1)`, `Lemma 1.1</a> (On <span class="math">\mathbb{R}`, "So it is.", "INNERMOST", `rel="next" href="chapters/after.html"`)
	b.expect("chapters/references.html", "Donald Knuth. <em>The Book</em>. 1984.")
	b.expect("claims/zero.html", `<a href="chapters/zeros.html#op">(1.1)</a>`, "Plainly.", "!INNERMOST", `<a href="v1.mclpack">`, "mcl fsck v1.mclpack --replay")
	b.expect("claims/last.json", `"state": "reported stated"`, `"research": "active"`)
	b.expect("chapters/after.html", `rel="prev" href="chapters/zeros.html"`, "<summary>By a WHISPER</summary><p>HUSHED")
	b.expect("claims/zero.html", "<title>Lemma 1.1 On ℝ · Sums", "Recorded by ")
	if b.Counts["untypeset"] > 0 {
		t.Error(b.Notes)
	}

	for _, name := range []string{"next", "inner"} {
		Check(s.Write(func(w *work.Writer) error {
			_, err := w.Put(work.Draft{Entity: Must(s.Head(name)).Entity, Edit: func(v *object.Version) { v.Restricted = true }})
			return err
		}))
	}
	for _, choice := range []releases.Choice{{IncludeRestricted: true}, {WithholdRestricted: true}} {
		b = ofStore(t, s, choice)
		b.pages()
		b.expect("chapters/after.html", "Lemma 2.1 is not in this release", "Theorem 2.2")
		for _, secret := range []string{"SECRET", "secret", "HUSHED", "WHISPER", "INNERMOST", "innermost"} {
			if files := Holding(b.dir, secret); len(files) > 0 {
				t.Errorf("%s is in %v", secret, files)
			}
		}
		if _, err := os.Stat(filepath.Join(b.dir, "v1.mclpack")); (err == nil) == choice.IncludeRestricted {
			t.Errorf("the pack of %+v: %v", choice, err)
		}
	}
}

func TestEachSourceKeepsItsOwnMacros(t *testing.T) {
	s := NewStore(t)
	fields := map[string]string{"one": `\mathbb{R}`, "two": `\mathbb{F}_2`}
	for name, field := range fields {
		take(t, s, blueprint.Format, map[string]string{"web.tex": fmt.Sprintf(`\title{%s}\newcommand{\K}{%s}\chapter{Same}\begin{theorem}\label{%[1]s}$\K$ \odd\end{theorem}`, name, field)})
	}
	b := ofStore(t, s, releases.Choice{})
	b.pages()
	for name, field := range fields {
		b.expect("claims/"+name+".html", ">"+field+"<")
		b.expect("untypeset.txt", "at "+name+`: the command \odd is not known`)
	}
	b.expect("index.html", "!graph.html")
}

func TestAnUnknownCommandIsListedFromAnyText(t *testing.T) {
	g := course()
	g.Put("plain", &object.Claim{Text: `In C:\new, $\frac{\odd}{2}$ and $\def\own{1}\own$.`})
	g.Teach("on-plain", object.UnitExplanation, "plain", `Why $\strange$.`, "school")
	b := ofGraph(t, g)
	b.needLibraries()
	if got := string(Must(os.ReadFile(filepath.Join(b.dir, "untypeset.txt")))); got != "on-plain: KaTeX lacks the command \\strange\nplain: KaTeX lacks the command \\odd\n" {
		t.Error(got)
	}
}

func TestTheAddressesAndFieldsOfFormat1Stay(t *testing.T) {
	pack := work.Path(filepath.Join("..", "..", "..", "..", "fixtures", "golden", "format-1", "v1.mclpack"))
	result := Must(exports.Site(t.Context(), exports.Request{Pack: pack, Output: work.Path(t.TempDir())}, exports.SiteOptions{}))
	b := built{t, result.Folder, result.Index}
	b.pages()
	for line := range strings.Lines(string(Must(os.ReadFile(filepath.Join("testdata", "format-1.txt"))))) {
		fields := strings.Fields(line)
		b.expect(fields[0], fields[1:]...)
	}
}

func TestAProblemShowsWhatIsKnownOfIt(t *testing.T) {
	s := NewStore(t)
	take(t, s, erdos.Format, map[string]string{"problems.yaml": `
- {number: "1", prize: "$500", status: {state: open}, oeis: [A276661], tags: [number theory]}
- {number: "2", prize: "no", status: {state: disproved}}
- {number: "3", prize: "no", status: {state: proved}}`})
	take(t, s, conjectures.Format, map[string]string{"1.lean": "/-- A *sum-free* set. -/\n@[category research open]\ntheorem erdos_1 : 1 < 2 := by sorry\n"})
	b := ofStore(t, s, releases.Choice{})
	b.pages()
	b.expect("claims/erdos-1.html", "$500", "https://oeis.org/A276661", `href="https://www.erdosproblems.com/1"`, "search.html?tag=number+theory", "erdos_1 : 1 < 2")
	b.expect("claims/erdos_1.html", "<em>sum-free</em>")
	b.expect("claims/erdos-2.html", "reported disproved", "!Prize")
	b.expect("claims/erdos-3.html", "reported proved")
}

func course() *exporttest.Builder {
	b := exporttest.New()
	b.Prove(exporttest.Theorem{Name: "first"})
	b.Prove(exporttest.Theorem{Name: "second"})
	b.Link("second", object.EdgeDependsOn, "first")
	b.Teach("on-first", object.UnitExplanation, "first", "Why $1$.", "school")
	b.Teach("on-second", object.UnitExplanation, "second", "Why $2$.", "school")
	b.Link("on-second", object.EdgeHardPrerequisite, "first")
	return b
}

func TestNoPageSaysWhatIsUntrue(t *testing.T) {
	g := course()
	restrict := func(v *object.Version) { v.Restricted = true }
	g.Prove(exporttest.Theorem{Name: "spaced", Statement: "namespace A\ntheorem main : True := sorry\nend A\n"})
	g.Prove(exporttest.Theorem{Name: "proof", ProofMarks: []exporttest.Mark{restrict}})
	g.Put("statement", &object.Claim{Text: "It holds.", Assumptions: []string{"$n > 0$"}})
	g.Put("its", &object.Formalization{System: object.SystemLean4, Source: g.File("theorem t : True := sorry")}, exporttest.About("statement"), restrict)
	g.Put("gone", &object.Claim{Text: "It was wrong."}, func(v *object.Version) { v.Retracted = true })
	b := ofGraph(t, g)
	b.pages()
	b.expect("claims/spaced.html", "!sorry", "reviewed by bob", "!review recorded by alice", `href="claims/spaced.statement1.lean"`, "!RELEASE")
	b.expect("claims/proof.html", "evidence is withheld", "!no proof has been submitted")
	b.expect("claims/statement.html", "statement is withheld", "!no Lean statement", "!no work", `<span class="math">n > 0`)
	b.expect("claims/gone.html", "× retracted", "<b>retracted</b>", "!<b>superseded")
	b.expect("lessons/on-first.html", `Why <span class="math">1`, `rel="next" href="lessons/on-second.html"`, `!rel="prev"`)
	b.expect("lessons/on-second.html", `rel="prev" href="lessons/on-first.html"`, `rel="next" href="claims/second.html"`)
	b.expect("paths/second-school.html", `<li class="goal"><a href="claims/second.html">`)
}

func TestABranchThatTeXPassesOverIsNotPublished(t *testing.T) {
	s := NewStore(t)
	take(t, s, blueprint.Format, map[string]string{"web.tex": `\newif\ifdraft\newif\iflong\longtrue\newif\iflate\def\late{\latetrue}\begin{document}\chapter{H\"older}
		\ifdraft\begin{lemma}\label{draft}UNSEEN\end{lemma}\else one\fi, \iflong two\ifdraft UNSEEN\fi\else UNSEEN\iftrue\else\fi UNSEEN\fi,
		\ifplastex three $a\iff b$\else UNSEEN\fi, \let\ifdraft=\iftrue\ifdraft\begin{lemma}\label{kept}Kept.\end{lemma}\fi \late\iflate four\fi\end{document}`})
	b := ofStore(t, s, releases.Choice{})
	b.expect("chapters/holder.html", "one,", "two,", "three", "Kept.", "four", "!UNSEEN", "!ifdraft")
	b.expect("untypeset.txt", `the command \iflate is not known`)
	if b.Counts["claims"] != 1 {
		t.Errorf("%d claims", b.Counts["claims"])
	}
}
