package ingest_test

import (
	"slices"
	"testing"

	"github.com/mathclaim/mcl/cmd/internal/ingest/blueprint"
)

func TestBlueprintIsComparedWithTheKernel(t *testing.T) {
	store := newMemory()
	if _, err := store.take(t, blueprint.Format, "web.tex", []byte(`
		\begin{lemma}\label{base}\lean{base}\leanok A.\end{lemma}\begin{proof}\leanok\end{proof}
		\begin{lemma}\label{side}\lean{side}\leanok B.\end{lemma}\begin{proof}\leanok\uses{base}\end{proof}
		\begin{lemma}\label{top}\lean{top}\leanok C.\end{lemma}\begin{proof}\leanok\end{proof}
		\begin{lemma}\label{stated}\lean{stated}\leanok D.\end{lemma}\begin{proof}\uses{base}\end{proof}
		\begin{lemma}\label{hollow}\lean{hollow}\leanok E.\end{lemma}\begin{proof}\leanok\end{proof}
		\begin{lemma}\label{gone}\lean{gone} F.\end{lemma}
		\begin{lemma}\label{bare}\leanok G.\end{lemma}`)); err != nil {
		t.Fatal(err)
	}
	proved := func(uses ...string) blueprint.Declaration {
		return blueprint.Declaration{Found: true, Judged: true, Proved: true, Uses: uses}
	}
	sorry := blueprint.Declaration{Found: true, Judged: true, Blocker: "sorry"}
	project := map[string]blueprint.Declaration{"base": proved(), "side": proved(), "helper": proved("base"), "top": proved("helper"), "stated": sorry, "hollow": sorry}
	findings, err := blueprint.Compare(store, func(name string) (blueprint.Declaration, error) { return project[name], nil })
	var got []string
	for _, finding := range findings {
		got = append(got, finding.Node+" "+string(finding.Kind))
	}
	want := []string{"bare unsupported_leanok", "gone missing_declaration", "hollow unsupported_leanok", "side unused_uses", "top undeclared_use"}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}
