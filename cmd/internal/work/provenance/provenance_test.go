package provenance_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/claims"
	"github.com/mathclaim/mcl/cmd/internal/work/decisions"
	"github.com/mathclaim/mcl/cmd/internal/work/provenance"
	"github.com/mathclaim/mcl/cmd/internal/work/scope"
	. "github.com/mathclaim/mcl/cmd/internal/work/worktest"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

func TestADisclosureNamesModelsAndNoRestrictedSource(t *testing.T) {
	s := NewStore(t)
	_, err := provenance.Disclose(t.Context(), s, scope.Choice{}, "", "")
	Refused(t, object.CodeInvalid, err)
	State(t, s, "c", "theorem t : 1 = 1")
	for title, marks := range map[string]claims.Marks{"Open": {}, "Secret": {Restricted: true}} {
		Must(claims.PutSource(s, claims.Source{Ref: title, Title: title + " book"}, marks, false))
		Must(claims.Add(t.Context(), Judge(s), claims.Claim{Ref: "c", Cites: claims.Cites{Source: title}, Marks: claims.Marks{License: "MIT"}}))
	}
	Prove(t, As(s, "carol"), "c", "rfl")
	Review(t, s, Trust(t, s, "robot", verify.Reviewer), "c", true)
	Must(decisions.Lock(s, "c", ""))
	credit := provenance.Credit{Ref: "c", Who: "the prover", Role: object.CreditProofAuthor, Model: "prover-7b", Provider: "acme"}
	Must(provenance.AddCredit(s, credit))

	path := filepath.Join(s.Dir, "formalization.yaml")
	out := Must(provenance.Disclose(t.Context(), s, scope.Choice{}, "Sums", work.Path(path)))
	file := string(Must(os.ReadFile(path)))
	for _, want := range []string{"name: Sums", "license: MIT", "Open book", "- prover-7b", "declaration: t", "claim_status: proved", "status: agent-reviewed"} {
		if !strings.Contains(file, want) {
			t.Errorf("no %q in:\n%s", want, file)
		}
	}
	if strings.Contains(file, "Secret") || !strings.Contains(out.Paragraph, "the prover (model, acme, prover-7b)") {
		t.Error(file)
	}

	credit.Remove = true
	Must(provenance.AddCredit(s, credit))
	shown := Must(provenance.Show(t.Context(), s, scope.Choice{Refs: []string{"c"}}))
	if said := fmt.Sprint(shown.Contributions); strings.Contains(said, "prover") || !strings.Contains(said, "carol") || len(shown.Decisions) != 1 {
		t.Errorf("%+v", shown)
	}
	credit.Kind = object.Human
	_, err = provenance.AddCredit(s, credit)
	Refused(t, work.CodeUsage, err)
}

func TestAQuarantineTakesAllThatOneActorWrote(t *testing.T) {
	s := NewStore(t)
	for _, who := range []string{"alice", "carol"} {
		Must(claims.Add(t.Context(), Judge(As(s, who)), claims.Claim{Ref: "of-" + who, Text: "By " + who}))
	}
	held := Must(provenance.Quarantine(t.Context(), s, provenance.Suspects{By: "carol"})).Changed
	if len(held) != 1 || held[0].Name != "of-carol" || !Must(s.Head("of-carol")).Quarantined {
		t.Errorf("%+v", held)
	}
	lifted := Must(provenance.Quarantine(t.Context(), s, provenance.Suspects{Refs: []string{"of-carol", "of-alice"}, Lift: true})).Changed
	if len(lifted) != 1 || Must(s.Head("of-carol")).Quarantined {
		t.Errorf("%+v", lifted)
	}
	for code, bad := range map[string]provenance.Suspects{work.CodeUsage: {}, object.CodeNotFound: {By: "nobody"}} {
		_, err := provenance.Quarantine(t.Context(), s, bad)
		Refused(t, code, err)
	}
}
