package audits_test

import (
	"slices"
	"testing"

	"github.com/mathclaim/mcl/cmd/internal/work/audits"
	"github.com/mathclaim/mcl/cmd/internal/work/claims"
	"github.com/mathclaim/mcl/cmd/internal/work/decisions"
	"github.com/mathclaim/mcl/cmd/internal/work/scope"
	. "github.com/mathclaim/mcl/cmd/internal/work/worktest"
	"github.com/mathclaim/mcl/verify"
)

func TestTheGateFailsOnDriftAndAnAuditOnlyWarnsOfLess(t *testing.T) {
	s := NewStore(t)
	State(t, s, "c", "theorem t : 1 = 1")
	Prove(t, s, "c", "rfl")
	all := scope.Choice{}
	if report := Must(audits.Audit(t.Context(), s, all, []audits.RuleName{"review"})); !report.Passed || len(report.Findings) != 1 {
		t.Errorf("want one warning: %+v", report)
	}
	if Must(audits.Gate(t.Context(), s, all, false, false)).ExitCode() != 0 || Must(audits.Gate(t.Context(), s, all, true, true)).ExitCode() != 1 {
		t.Error("an unreviewed claim should fail only a gate that wants it settled")
	}
	Must(decisions.Lock(s, "c", ""))
	Must(claims.Add(t.Context(), Judge(s), claims.Claim{Ref: "c", Text: "Other words."}))
	report := Must(audits.Gate(t.Context(), s, all, true, false))
	if report.Passed || !slices.ContainsFunc(report.Findings, func(f verify.Finding) bool { return f.Rule == "lock" }) {
		t.Errorf("a change behind a lock: %+v", report)
	}
	if listed := audits.List(nil); len(listed.Rules) != len(audits.RuleName("").Values()) || !listed.Passed {
		t.Errorf("%+v", listed)
	}
}
