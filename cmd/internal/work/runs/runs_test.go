package runs_test

import (
	"context"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/campaigns"
	"github.com/mathclaim/mcl/cmd/internal/work/claims"
	"github.com/mathclaim/mcl/cmd/internal/work/health"
	"github.com/mathclaim/mcl/cmd/internal/work/inspect"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/cmd/internal/work/runs"
	. "github.com/mathclaim/mcl/cmd/internal/work/worktest"
	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/query"
)

// A host has one open store and no daemon. The only call that it can adopt shows an object.
type host struct {
	store  *work.Store
	runner *runs.Runner
	// fault, if set, is the answer to every call.
	fault error
}

func newHost(t *testing.T) *host {
	h := &host{store: NewStore(t)}
	h.runner = runs.NewRunner(h, false)
	return h
}

func (h *host) Open(_ context.Context, caller work.Caller, _ io.Writer, use func(*work.Store) error) error {
	return use(Must(h.store.As(caller)))
}

func (h *host) Call(_ context.Context, caller work.Caller, _ string, _ []byte) runs.Answer {
	s := Must(h.store.As(caller))
	shown := Must(inspect.Show(context.Background(), s, "one"))
	return runs.Answer{JSON: Must(work.MarshalJSON(shown)), Err: h.fault, Sources: s.Trail.Sources()}
}

func (*host) Judge(s *work.Store) *judge.Judge      { return Judge(s) }
func (*host) Hold() func()                          { return func() {} }
func (*host) LogStep(*work.Store, time.Time, error) {}

func (h *host) owner() *runs.Service {
	return &runs.Service{Store: As(h.store, "alice"), Runner: h.runner}
}

func (h *host) agent(name string) *runs.Service {
	return &runs.Service{Store: AsAgent(h.store, name), Runner: h.runner}
}

func (h *host) restrict(ref string) {
	Must(claims.Mark(h.store, ref, claims.Marking{Marks: claims.Marks{Restricted: true}}))
}

func (h *host) step(t *testing.T, run string, move runs.Move, want runs.Outcome) runs.StepOutcome {
	t.Helper()
	out := Must(h.agent("bot").Submit(t.Context(), runs.Submission{Run: run, Move: move}))
	if out.Outcome != want {
		t.Fatalf("%+v gave %+v, want %s", move, out, want)
	}
	return out
}

func asJSON(values ...any) string { return string(Must(work.MarshalJSON(values))) }

func TestAnAdoptedCallsAnswerIsHiddenOnceItsSubjectIs(t *testing.T) {
	h, ctx := newHost(t), t.Context()
	Must(claims.Add(ctx, Judge(h.store), claims.Claim{Ref: "one", Text: "zebra"}))
	adopt := func(input string) string {
		job := Must(h.owner().Adopt(ctx, "show", []byte(input))).Job.String()
		Must(h.agent("bot").ShowJob(ctx, job, time.Minute))
		return job
	}
	show := func(s *runs.Service, job string) string { return asJSON(Must(s.ShowJob(ctx, job, 0))) }
	answered, private := adopt(`{}`), adopt(`{"restricted":true}`)
	h.fault = object.Invalidf("no zebra")
	failed := adopt(`{}`)
	for job, visible := range map[string]bool{answered: true, failed: true, private: false} {
		if got := show(h.agent("other"), job); strings.Contains(got, "zebra") != visible {
			t.Errorf("before the restriction: %s", got)
		}
	}
	h.restrict("one")
	for _, job := range []string{answered, failed, private} {
		if got := show(h.agent("other"), job) + asJSON(Must(h.agent("other").ListJobs(ctx, object.JobFailed, 0, 0))); strings.Contains(got, "zebra") {
			t.Errorf("an agent read %s", got)
		}
		if got := show(h.owner(), job); !strings.Contains(got, "zebra") {
			t.Errorf("the owner read only %s", got)
		}
	}
}

func TestABlockedJobIsRetriedOrCancelled(t *testing.T) {
	h, ctx := newHost(t), t.Context()
	Must(claims.Add(ctx, Judge(h.store), claims.Claim{Ref: "one", Text: "zebra"}))
	h.fault = object.Errorf(object.Unknown, lean.CodeNoLean, "no Lean")
	first, second := Must(h.owner().Adopt(ctx, "check", []byte(`{}`))).Job.String(), Must(h.owner().Adopt(ctx, "add", []byte(`{}`))).Job.String()
	Must(h.owner().ListJobs(ctx, "", 0, time.Minute))
	if load := Must(h.agent("bot").Load()); load.Blocked != 2 {
		t.Fatalf("the load is %+v", load)
	}
	if found := asJSON(health.CheckStore(ctx, Judge(h.store), h.agent("bot"))); !strings.Contains(found, "2 blocked") {
		t.Error(found)
	}
	h.fault = nil
	Must(h.agent("bot").CancelJob(first))
	Must(h.owner().RetryJob(second))
	_, err := h.owner().RetryJob(second)
	Refused(t, "not_blocked", err)
	if counts := Must(h.owner().ListJobs(ctx, "", 0, time.Minute)).Counts; counts[object.JobCancelled] != 1 || counts[object.JobSucceeded] != 1 {
		t.Errorf("the jobs are %v", counts)
	}
}

func TestRunsOnARestrictedStatementShowAnAgentNoText(t *testing.T) {
	h, ctx := newHost(t), t.Context()
	State(t, h.store, "one", "theorem one (zebra : Nat) : zebra < 2")
	Must(claims.Add(ctx, Judge(h.store), claims.Claim{Ref: "one", Text: "A bound."}))
	Must(campaigns.Add(h.store, "night", []string{"o*"}, campaigns.Settings{}))
	run := Must(h.agent("bot").Lease(ctx, runs.LeaseRequest{})).Run
	job := h.step(t, run, runs.Move{By: "exact zebra"}, runs.Failed).Job.String()
	Must(h.agent("bot").Freeze(run, "zebra is free", "zebra is bound"))
	everything := func(s *runs.Service) string {
		_, errStart := s.Start("one", object.Run{Type: object.RunFormalize}, 0)
		observed, errObserve := s.Observe("one", 0, true, 0)
		shown, errJob := s.ShowJob(ctx, job, 0)
		return asJSON(work.AsError(errStart), observed, errObserve, shown, errJob,
			Must(s.Report(ctx, runs.ReportRequest{Quick: true})), Must(s.Lease(ctx, runs.LeaseRequest{})), Must(inspect.Show(t.Context(), s.Store, "one")),
			Must(work.Ask(s.Store, func(e query.Engine) (query.Hits, error) { return e.Search(query.Search{Text: "zebra"}, query.Page{}) })),
			Must(work.Ask(s.Store, func(e query.Engine) (query.Failures, error) { return e.Failures(query.FailureSearch{}, query.Page{}) })))
	}
	if got := everything(h.agent("other")); !strings.Contains(got, "zebra is free") {
		t.Fatalf("before the restriction: %s", got)
	}
	h.restrict("one/lean")
	if got := everything(h.agent("other")); strings.Contains(got, "zebra") || !strings.Contains(got, `"cause":"frozen"`) || !strings.Contains(got, `"restricted":1`) {
		t.Errorf("after it: %s", got)
	}
}

func TestASketchIsAssembledPromotedBorrowedAndReplayed(t *testing.T) {
	h, ctx := newHost(t), t.Context()
	State(t, h.store, "both", "theorem both : 1 < 3 ∧ 2 < 4")
	State(t, h.store, "weaker", "theorem weaker : 1 ≤ 3")
	Must(campaigns.Add(h.store, "night", []string{"both"}, campaigns.Settings{}))
	run := Must(h.agent("bot").Lease(ctx, runs.LeaseRequest{})).Run
	h.step(t, run, runs.Move{Step: object.StepDecompose, By: "exact ⟨sorry, by decide⟩"}, runs.Decomposed)
	h.step(t, run, runs.Move{Obligation: "o1", By: "exact absent"}, runs.Failed)
	h.step(t, run, runs.Move{Obligation: "o1", By: "decide"}, runs.ProofChecked)
	Must(h.agent("bot").Promote(ctx, runs.Promotion{Run: run, Obligation: "o1", Name: "one-three", Text: "1 < 3", Reason: "handy"}))
	if report := Must(h.owner().Report(ctx, runs.ReportRequest{})); report.Counts[runs.AwaitingReview] != 1 || len(report.Lemmas) != 1 {
		t.Errorf("the report is %+v", report)
	}
	if replayed := Must(h.owner().Replay(ctx, Judge(h.store), run)); !replayed.Agrees || len(replayed.Steps) != 4 {
		t.Errorf("the replay gave %+v", replayed)
	}

	borrow := runs.Move{By: "exact Nat.le_of_lt one_three", Uses: []string{"one-three"}}
	h.step(t, Must(h.agent("bot").Start("weaker", object.Run{}, 0)).Run, borrow, runs.ProofChecked)
	h.restrict("one-three")
	_, err := h.owner().Submit(ctx, runs.Submission{Run: Must(h.owner().Start("weaker", object.Run{}, 0)).Run, Move: borrow})
	Refused(t, "no_proof", err) // an open run would give its text away
}

func TestThreeBarrenRunsFreezeAClaimUntilAPersonReopensIt(t *testing.T) {
	h, ctx := newHost(t), t.Context()
	State(t, h.store, "one", "theorem one : 1 < 2")
	Must(campaigns.Add(h.store, "night", []string{"one"}, campaigns.Settings{Tries: 5}))
	var last runs.StepOutcome
	for range 3 {
		last = h.step(t, Must(h.agent("bot").Lease(ctx, runs.LeaseRequest{})).Run, runs.Move{Step: object.StepGiveUp, Reason: "hard"}, runs.GaveUp)
	}
	h.restrict(last.Run) // a freeze binds those who may not read it
	if lease := Must(h.agent("bot").Lease(ctx, runs.LeaseRequest{})); lease.PassedOver["frozen"] != 1 {
		t.Fatalf("got %+v", lease)
	}
	if standing := Must(h.owner().Reopen(last.Run, "a new idea", campaigns.Allowance{MaxSteps: 2})); standing.State != runs.Open || standing.Remaining != "2 steps" {
		t.Errorf("got %+v", standing)
	}
	if standing := Must(h.owner().End(last.Run, "done")); standing.State != runs.Closed {
		t.Errorf("got %+v", standing)
	}
	if left := Must(campaigns.Remove(h.store, "night", []string{"one"})); left.Claims != 0 || len(Must(campaigns.List(h.store)).Campaigns) != 1 {
		t.Errorf("the campaign is %+v", left)
	}
}
