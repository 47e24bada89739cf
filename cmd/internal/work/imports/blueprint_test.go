package imports_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mathclaim/mcl/cmd/internal/ingest"
	"github.com/mathclaim/mcl/cmd/internal/ingest/blueprint"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/claims"
	"github.com/mathclaim/mcl/cmd/internal/work/imports"
	. "github.com/mathclaim/mcl/cmd/internal/work/worktest"
	"github.com/mathclaim/mcl/object"
)

func put(s *work.Store, file, content string) {
	path := filepath.Join(s.Dir, file)
	Check(os.MkdirAll(filepath.Dir(path), 0o777))
	Check(os.WriteFile(path, []byte(content), 0o600))
}

func importBlueprint(t *testing.T, s *work.Store, path string, options ingest.Options) (imports.Imported, error) {
	return imports.Import(t.Context(), s, blueprint.Format, work.Path(filepath.Join(s.Dir, path)), options)
}

func warns(result imports.Imported, text string) bool {
	return slices.ContainsFunc(result.Warnings, func(warning string) bool { return strings.Contains(warning, text) })
}

func TestLeanArchitectsOutputImports(t *testing.T) {
	s := NewStore(t)
	built := filepath.ToSlash(s.Dir) + "/.lake/build/blueprint/"
	put(s, "lakefile.toml", `name = "demo"`)
	put(s, "secret.tex", `\begin{lemma}\label{secret}Hidden.\end{lemma}`)
	put(s, "blueprint/src/web.tex", `\input{../../.lake/build/blueprint/library/Demo}\title{Sums}
		\begin{document}\inputleanmodule{Demo}\inputleannode{typo}\input{web.bbl}\end{document}`)
	put(s, ".lake/build/blueprint/library/Demo.tex", `\input{`+built+`module/Demo.tex}`)
	put(s, ".lake/build/blueprint/module/Demo.tex", `\providecommand{\newleannode}[2]{%
		\expandafter\gdef\csname leannode@#1\endcsname{#2}}
		\newleannode{one}{\input{`+built+`module/Demo.artifacts/one}}
		\newleannode{unused}{\begin{lemma}\label{unused}Never put in.\end{lemma}}
		\newleanmodule{Demo}{
		\inputleannode{one}
		\begin{lemma}\label{two}\uses{lost}Two.\end{lemma}}`)
	put(s, ".lake/build/blueprint/module/Demo.artifacts/one.tex", `\begin{theorem}\label{one}\lean{Demo.sum\_one}One.\end{theorem}`)
	for _, root := range []string{"blueprint", ".", "blueprint/src/web.tex"} {
		result := Must(importBlueprint(t, s, root, ingest.Options{}))
		if result.Counts["nodes"] != 2 || len(result.Warnings) != 3 || !warns(result, `\inputleannode{typo} names nothing`) ||
			!warns(result, `\input{web.bbl} is left out`) || !warns(result, `module/Demo.tex:7: \uses{lost}`) {
			t.Errorf("%s: %+v", root, result)
		}
	}
	if theorem := Must(claims.Status(s, "one")).Statements[0].Theorem; theorem != "Demo.sum_one" {
		t.Errorf("one is bound to %s", theorem)
	}

	// With the build gone, its nodes have not left.
	Check(os.RemoveAll(filepath.Join(s.Dir, ".lake")))
	put(s, "blueprint/src/web.tex", `\input{../../.lake/build/blueprint/library/Demo}\title{Sums}\begin{lemma}\label{three}Three.\end{lemma}`)
	if result := Must(importBlueprint(t, s, "blueprint", ingest.Options{})); result.Retracted > 0 || !warns(result, "lake build :blueprint") {
		t.Errorf("%+v", result)
	}
	for _, outside := range []string{filepath.ToSlash(s.Dir) + "/secret", "../../secret"} {
		put(s, "blueprint/src/web.tex", `\input{`+outside+`}`)
		_, err := importBlueprint(t, s, "blueprint", ingest.Options{})
		Refused(t, "broken_record", err)
	}
}

func TestNodesThatLeftAreRetractedUntilTheyComeBack(t *testing.T) {
	s := NewStore(t)
	const kept = `\title{T}\begin{lemma}\label{kept}Kept.\end{lemma}`
	const before = kept + `\begin{lemma}\label{gone}\lean{gone}\uses{kept}Gone.\end{lemma}
		\begin{lemma}\label{old}\lean{moved}Moved.\end{lemma}\begin{definition}\label{d}A thing.\end{definition}`
	retracted := func() (names []string) {
		for _, name := range []string{"kept", "gone", "old", "d"} {
			if Must(s.Head(name)).Retracted {
				names = append(names, name)
			}
		}
		return names
	}
	put(s, "src/web.tex", before)
	Must(importBlueprint(t, s, "src", ingest.Options{}))

	put(s, "src/part.tex", kept)
	Must(importBlueprint(t, s, "src/part.tex", ingest.Options{}))
	Must(importBlueprint(t, s, "src", ingest.Options{Include: []string{"kept"}}))
	if names := retracted(); names != nil {
		t.Errorf("an import of a part retracted %v", names)
	}

	put(s, "src/web.tex", kept+`\begin{lemma}\label{new}\lean{moved}Reworded.\end{lemma}\begin{definition}\label{e}A thing.\end{definition}`)
	result := Must(importBlueprint(t, s, "src", ingest.Options{}))
	if !slices.Equal(retracted(), []string{"gone", "old", "d"}) || result.Counts["left"] != 1 || result.Counts["relabelled"] != 2 ||
		!warns(result, "gone has left") || !warns(result, "old is now the lemma new") || !warns(result, "d is now the definition e") {
		t.Errorf("%v are retracted: %+v", retracted(), result)
	}
	if edges := Must(object.Edges(s.View, Must(s.Head("kept")).Entity)); len(edges) > 0 {
		t.Errorf("what has left still needs kept: %+v", edges)
	}
	if again := Must(importBlueprint(t, s, "src", ingest.Options{})); again.Retracted > 0 || len(again.Warnings) > 0 {
		t.Errorf("%+v", again)
	}

	put(s, "src/web.tex", before)
	Must(importBlueprint(t, s, "src", ingest.Options{}))
	if edges := Must(object.Edges(s.View, Must(s.Head("kept")).Entity)); retracted() != nil || len(edges) != 1 {
		t.Errorf("%v are still retracted, with the edges %+v", retracted(), edges)
	}
}
