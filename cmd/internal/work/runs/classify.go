package runs

import (
	"cmp"
	"context"
	"encoding/json"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/refs"
	"github.com/mathclaim/mcl/verify"
)

const maxDetail = 100

// classify puts a claim in its one section. A win's doubts move it later.
func classify(s *Service, view index.View, claim object.EntityID, runs []*history) (item ReportItem, err error) {
	status, err := verify.Assess(view, s.Policy, claim)
	if err != nil {
		return item, err
	}
	item = ReportItem{Name: status.Name, Research: status.Research, status: status}
	if len(runs) > 0 {
		item.Run = runs[len(runs)-1].head.Label()
	}
	busy, err := inProgress(s, view, claim, runs)
	hidden, errHidden := runsHidden(view, claim)
	switch err = cmp.Or(err, errHidden); {
	case err != nil:
	case slices.Contains([]verify.Research{verify.Proved, verify.Disproved, verify.ConditionallyResolved, verify.Superseded}, status.Research):
		item.Section, item.Detail = Settled, string(status.Research)
	case status.Conflict:
		item.Section, item.Detail = Suspicious, status.Why(verify.AxisResearch)
	case status.Fidelity == verify.FidelityRejected:
		item.Section, item.Cause, item.Detail = Unsolved, "statement_rejected", "a reviewer rejected its statement"
	case status.Verification.Checked() && hidden:
		item.Section = AwaitingReview
	case status.Verification.Checked():
		err = item.weighWin(view)
	case busy:
		item.Section = InProgress
	default:
		err = item.weighFailures(view, runs)
	}
	if hidden {
		item.Detail, item.hidden = hiddenNote, true
	}
	item.Detail = text.Shorten(strings.Join(strings.Fields(item.Detail), " "), maxDetail)
	return item, err
}

func (item *ReportItem) weighWin(g object.Graph) error {
	statement := item.status.Statements[0]
	counted := slices.DeleteFunc(slices.Clone(statement.Results), func(r verify.Result) bool { return r.Standing != verify.Counts })
	if len(counted) == 0 { // the proof alone is hidden
		item.Section, item.Detail, item.hidden = AwaitingReview, hiddenNote, true
		return nil
	}
	result := counted[0]
	item.Section, item.Detail = AwaitingReview, "proof by "+result.Record.Actor.Name
	if result.Refutes {
		item.Detail = "refutation by " + result.Record.Actor.Name
	}
	open := item.status.Claim != nil && item.status.Claim.Type == object.ClaimOpenQuestion
	for _, reported := range item.status.Reports {
		version, err := object.LoadRecord(g, reported.Evidence)
		if err != nil {
			return err
		}
		evidence, err := object.Load[*object.Evidence](g, version.Body)
		if err != nil {
			return err
		}
		open = open || evidence.Report.Open
	}
	if open {
		item.doubts = append(item.doubts, "it is held to be an open problem")
	}
	if names := statement.Body.AutoBound; len(names) > 0 {
		item.doubts = append(item.doubts, "Lean made variables of "+strings.Join(names, ", "))
	}
	if author := statement.Head.Actor; author.Kind == object.Model && author.Name == result.Record.Actor.Name && !slices.Contains(item.status.Head.Tags, promotedTag) {
		item.doubts = append(item.doubts, "the same agent wrote the statement")
	}
	return nil
}

func (item *ReportItem) weighFailures(g object.Graph, runs []*history) error {
	last, err := lastFailure(g, item.status.Entity)
	if err != nil {
		return err
	}
	var fault, note string
	stopped := false
	for _, h := range runs {
		if len(h.faults) > 0 {
			fault = h.faults[len(h.faults)-1]
		}
		if h.ending == object.EndedGivingUp || h.state == Paused || h.spent.Steps > 0 {
			stopped, note = stopped || !h.onlyFaulted(), h.note
		}
	}
	faultedLast := len(runs) > 0 && runs[len(runs)-1].endedInFault()
	switch frozen := frozenAmong(runs); {
	case frozen != nil:
		item.Section, item.Cause, item.Detail, item.Run = Unsolved, "frozen", frozen.note, frozen.head.Label()
	case fault != "" && (faultedLast || last == nil && !stopped):
		item.Section, item.Detail = OurFaults, fault
	case last != nil && last.Check.Reason == object.ReasonUnavailable:
		item.Section, item.Detail = OurFaults, last.Check.Detail
	case last != nil:
		item.Section = Unsolved
		item.Cause, item.Detail = last.Fault()
		item.Detail = cmp.Or(note, item.Detail)
	case stopped:
		item.Section, item.Cause, item.Detail = Unsolved, "unfinished", cmp.Or(note, "its run was left with no failed step")
	case len(item.status.Statements) == 0:
		item.Section, item.Detail = NotAttempted, "it has no Lean statement"
	case len(runs) > 0:
		item.Section, item.Detail = NotAttempted, "a run began and took no step"
	default:
		item.Section = NotAttempted
	}
	return nil
}

// endedInFault reports whether the run's last step was lost to a fault of ours.
func (h *history) endedInFault() bool {
	for _, e := range slices.Backward(h.events) {
		if e.Type == object.EventFinished && e.Job != nil && e.Job.State != object.JobCancelled {
			return e.Job.State == object.JobFailed
		}
	}
	return false
}

// lastFailure returns the latest check of a claim that was not accepted, in a run or not.
func lastFailure(g object.Graph, claim object.EntityID) (last *object.Evidence, err error) {
	versions, err := object.Live(g, claim, object.KindEvidence)
	slices.SortStableFunc(versions, func(a, b object.Record) int { return cmp.Compare(b.Time, a.Time) })
	for _, version := range versions {
		evidence, err := object.Load[*object.Evidence](g, version.Body)
		if object.HasCode(err, object.CodeMissingObject) {
			continue
		} else if err != nil || evidence.IsAttempt() && evidence.Failed() {
			return evidence, err
		}
	}
	return nil, err
}

// probeTable remembers what Lean's probes made of each statement's terms.
const probeTable = "probes"

// probe adds to the doubts about each unreviewed proof. It gives hints, so its failure is only a warning.
func (r *Report) probe(ctx context.Context, s *Service) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	progress := s.Progress("probing statements", 0)
	defer progress.Done()
	for i := range r.Items {
		item := &r.Items[i]
		if item.Section != AwaitingReview || item.hidden || strings.HasPrefix(item.Detail, "refutation") {
			continue
		}
		group.Go(func() (err error) {
			defer progress.Add(1)
			probes, err := probesOf(ctx, s, item.status.Statements[0].Body)
			for _, probe := range probes {
				if probe.Kind == lean.ProbeContradiction || probe.Kind == lean.ProbeNoHypothesis {
					item.doubts = append(item.doubts, probe.Detail)
				}
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		r.Warnings = append(r.Warnings, "not every statement could be probed: "+err.Error())
	}
}

func probesOf(ctx context.Context, s *Service, body *object.Formalization) (probes []lean.Probe, err error) {
	key := body.Environment.Append(body.Terms.Bytes())
	if stored, found, err := s.View.Local(probeTable).Get(key); err != nil {
		return nil, err
	} else if found && json.Unmarshal(stored, &probes) == nil {
		return probes, nil
	}
	unflagged := *body
	unflagged.AutoBound = nil
	if probes, err = s.judge().Probe(ctx, &unflagged); err != nil || s.Workspace.ReadOnly {
		return probes, err
	}
	stored, err := json.Marshal(probes)
	if err != nil {
		return nil, err
	}
	return probes, s.Workspace.Store.Update(refs.UpdateOptions{}, func(tx *refs.Tx) error { return tx.WriteLocal(probeTable).Set(key, stored) })
}
