package inspect_test

import (
	"strings"
	"testing"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/claims"
	"github.com/mathclaim/mcl/cmd/internal/work/inspect"
	"github.com/mathclaim/mcl/cmd/internal/work/queries"
	"github.com/mathclaim/mcl/cmd/internal/work/stores"
	. "github.com/mathclaim/mcl/cmd/internal/work/worktest"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/query"
	"github.com/mathclaim/mcl/refs"
)

func reworded(t *testing.T) *work.Store {
	s := NewStore(t)
	for _, words := range []string{"A horse.", "A zebra."} {
		Must(claims.Add(t.Context(), Judge(s), claims.Claim{Ref: "one", Text: words}))
	}
	return s
}

func TestHistoryIsListedNewestFirst(t *testing.T) {
	s := reworded(t)
	for _, ref := range []string{"", "one"} {
		if log := Must(inspect.Log(t.Context(), s, ref, 1)); !log.More || log.Versions[0].Summary != "one: A zebra." {
			t.Errorf("the log of %q is %+v", ref, log)
		}
	}
	if versions, blocks := Must(inspect.RevList(t.Context(), s, "one", false)), Must(inspect.RevList(t.Context(), s, "one", true)); len(versions.CIDs) != 2 || len(blocks.CIDs) != 4 {
		t.Errorf("got %v and %v", versions, blocks)
	}
	if patch := Must(inspect.DiffObjects(s.View, "one", "")).Patch; !strings.Contains(patch, "-text: A horse.") || !strings.Contains(patch, "+text: A zebra.") {
		t.Error(patch)
	}
	if stats := Must(stores.Count(t.Context(), s)); stats.Entities[object.KindClaim] != 1 {
		t.Errorf("got %+v", stats)
	}
}

func TestAnAgentIsShownNeitherARestrictedPastNorNotesOnItsEdges(t *testing.T) {
	s := reworded(t)
	other := Must(claims.Add(t.Context(), Judge(s), claims.Claim{Ref: "other", Text: "Open."}))
	first := Must(inspect.Log(t.Context(), s, "one", 0)).Versions[1]
	Check(s.Write(func(w *work.Writer) error {
		_, err := w.Relate(object.Edge{Type: object.EdgeDependsOn, From: other.Entity, To: first.Entity, Notes: "as the zebra shows"})
		return err
	}))
	Must(claims.Mark(s, "one", claims.Marking{Marks: claims.Marks{Restricted: true}}))
	agent := AsAgent(s, "bot")
	for _, word := range []string{"one", first.CID.String()} {
		_, err := inspect.Show(t.Context(), agent, word)
		Refused(t, query.CodeRestricted, err)
	}
	_, err := queries.Context(s, "one", 0, false)
	Refused(t, query.CodeRestricted, err)
	hits := Must(work.Ask(agent, func(e query.Engine) (query.Hits, error) { return e.Search(query.Search{Text: "zebra"}, query.Page{}) }))
	if shown := Must(inspect.Show(t.Context(), agent, "other")); len(shown.About)+len(hits.Results) != 0 || len(Must(inspect.Show(t.Context(), s, "other")).About) != 1 {
		t.Errorf("an agent found %+v and %+v", shown.About, hits)
	}
}

func TestBlocksAndRefsComeBackAsStored(t *testing.T) {
	s := reworded(t)
	file := Must(inspect.Hash(s, "-", strings.NewReader("notes"), false, true)).CID.String()
	foreign := Must(inspect.Hash(s, "-", strings.NewReader("\xa1\x61a\x81\x41x"), true, true)).CID.String()
	if view := Must(work.MarshalJSON(Must(inspect.ViewOf(Must(inspect.Block(s.View, foreign, false)), false)).Content)); string(view) != `{"a":[{"/":{"bytes":"eA"}}]}` {
		t.Error(string(view))
	}
	Must(inspect.UpdateRef(s, inspect.RefUpdate{Ref: "refs/user/best", Target: file, Old: "none"}))
	_, err := inspect.UpdateRef(s, inspect.RefUpdate{Ref: "refs/user/best", Target: "one", Old: "none"})
	Refused(t, refs.CodeStale, err)
	var batch strings.Builder
	Check(inspect.CatBatch(t.Context(), s.View, strings.NewReader("refs/user/best\nabsent\n"), &batch))
	if batch.String() != file+" file 5\nnotes\nabsent missing\n" {
		t.Error(batch.String())
	}
	if listed := Must(inspect.ListRefs(t.Context(), s, "user")).Refs; len(listed) != 1 || listed[0].CID != Must(inspect.RevParse(s, file)).CID {
		t.Errorf("the refs are %v", listed)
	}
}
