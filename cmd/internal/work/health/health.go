// Package health checks Lean, the sandbox and a store, and says what to mend.
package health

import (
	"context"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/cmd/internal/work/runs"
	"github.com/mathclaim/mcl/cmd/internal/workspace"
	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/refs"
	"github.com/mathclaim/mcl/verify"
)

// A Severity says how a check came out.
type Severity string

// The severities.
const (
	OK      Severity = "ok"
	Warning Severity = "warning"
	Failed  Severity = "failed"
)

// Values lists them from the best to the worst.
func (Severity) Values() []string { return []string{string(OK), string(Warning), string(Failed)} }

// A Finding is the outcome of one check.
type Finding struct {
	Name   string   `json:"name"`
	Status Severity `json:"status"`
	Detail string   `json:"detail"`
	Remedy string   `json:"remedy,omitempty"`
}

// A Diagnosis is the findings of some checks.
type Diagnosis struct {
	Healthy bool      `json:"healthy"`
	Checks  []Finding `json:"checks"`
}

func (d *Diagnosis) pass(name, format string, args ...any) {
	d.Checks = append(d.Checks, Finding{name, OK, fmt.Sprintf(format, args...), ""})
}

func (d *Diagnosis) warn(name, detail, remedy string) {
	d.Checks = append(d.Checks, Finding{name, Warning, detail, remedy})
}

// judge records err at that severity, or else that the check passed.
func (d *Diagnosis) judge(name string, err error, severity Severity, format string, args ...any) {
	if err == nil {
		d.pass(name, format, args...)
		return
	}
	fault := work.AsError(err)
	d.Checks = append(d.Checks, Finding{name, severity, fault.Message, fault.Remedy})
}

// ExitCode is 1 if a check Failed.
func (d Diagnosis) ExitCode() int {
	if d.Healthy {
		return 0
	}
	return int(object.No)
}

// Diagnose runs every check. The store may not open, so checkStore runs [CheckStore] wherever it can.
func Diagnose(ctx context.Context, j *judge.Judge, checkStore func() (Diagnosis, error)) (Diagnosis, error) {
	var d Diagnosis
	d.checkLean(ctx, j)
	if _, err := workspace.Find(j.Store().Dir); object.HasCode(err, workspace.CodeNoStore) {
		d.warn("store", "this folder is in no store", "make one with `mcl init`")
	} else if store, err := checkStore(); err != nil {
		d.judge("store", err, Failed, "")
	} else {
		d.Checks = append(d.Checks, store.Checks...)
	}
	d.Healthy = !slices.ContainsFunc(d.Checks, func(f Finding) bool { return f.Status == Failed })
	return d, ctx.Err()
}

func (d *Diagnosis) checkLean(ctx context.Context, j *judge.Judge) {
	toolchain, err := j.Toolchain(ctx)
	if err != nil {
		// All but checking proofs works without Lean.
		d.judge("lean", err, Warning, "")
		return
	}
	d.judge("lean", j.SelfTest(ctx, toolchain), Failed, "Lean %s in %s passed its self-test", toolchain.Version, toolchain.Root)
	if bugs := verify.KernelWarning(toolchain.Version); bugs != "" {
		d.warn("kernel", bugs, "upgrade Lean when you can; `mcl policy set --minimum-kernel` then turns older evidence stale")
	}
	if isolation, full := lean.Isolation(); full {
		d.pass("sandbox", "%s", isolation)
	} else {
		d.warn("sandbox", "submitted Lean code is confined only by: "+isolation, "check strangers' proofs on Linux; the publication profile needs it")
	}
}

// CheckStore runs the checks that need an open store.
func CheckStore(ctx context.Context, j *judge.Judge, queue *runs.Service) (d Diagnosis) {
	s := j.Store()
	format, err := s.Root.Format()
	d.judge("store", err, Failed, "%s has format %d; this mcl writes %d", s.Root, format, workspace.Format)
	d.judge("writing", probeWrite(s.Workspace.Store), Failed, "a value was written, synced and read back")
	d.judge("journal", s.Workspace.CheckJournal(), Failed, "it ends where this store last wrote")
	d.judge("schemas", checkSchemas(s), Failed, "the first entity of each kind reads under schema %d", object.Schema)
	d.judge("indexes", s.Workspace.Store.EnsureIndexes(), Failed, "up to date")
	d.judge("verifier", judge.CheckKey(s.Root), Failed, "this store trusts its own verdicts")
	d.checkEnvironments(ctx, j, s)
	d.checkWork(queue)
	if slices.ContainsFunc(s.Policy.Keys, func(k verify.TrustedKey) bool { return k.Role == verify.Reviewer }) {
		d.pass("releasing", "a reviewer is trusted; `mcl release preview --public` lists what else a release needs")
	} else {
		d.warn("releasing", "no reviewer is trusted, so no claim can be proved here", "`mcl trust add NAME KEY.pub --role reviewer`")
	}
	const comfortable = 1 << 30
	if free, err := s.Workspace.Store.FreeSpace(); err == nil && free < comfortable {
		d.warn("disk", "only "+humanize.IBytes(free)+" is free", "free some space; `mcl gc` removes what nothing reaches")
	} else {
		d.judge("disk", err, Warning, "%s free", humanize.IBytes(free))
	}
	return d
}

func (d *Diagnosis) checkWork(queue *runs.Service) {
	load, err := queue.Load()
	if waiting := load.Blocked + load.Stalled; waiting > 0 || load.Queued > 0 && !queue.Runner.Lasting {
		d.warn("jobs", fmt.Sprintf("%d blocked, %d left by a daemon that died, %d queued", load.Blocked, load.Stalled, load.Queued), "`mcl jobs` lists them, and starts the daemon that takes them up")
	} else {
		d.judge("jobs", err, Failed, "%d running, %d queued", load.Running, load.Queued)
	}
	if load.StaleLeases > 0 {
		d.warn("leases", text.Count(load.StaleLeases, "lease")+" lapsed before the run ended", "the next `mcl research lease` takes them over; `mcl report` shows the claims")
	} else {
		d.judge("leases", err, Failed, "%d held, none stale", load.Leases)
	}
}

func probeWrite(store *refs.Store) error {
	key, value := []byte("probe"), object.NewEntityID()
	if err := store.Update(refs.UpdateOptions{}, func(tx *refs.Tx) error { return tx.WriteLocal("doctor").Set(key, value[:]) }); err != nil {
		return err
	}
	// Another doctor may have written since, so only the length is certain.
	stored, _, err := store.Local("doctor").Get(key)
	if err == nil && len(stored) != len(value) {
		return object.Errorf(object.No, refs.CodeDamaged, "a value that was just written cannot be read").WithRemedy("run `mcl fsck --repair`")
	}
	return err
}

func checkSchemas(s *work.Store) error {
	for _, kind := range object.Kinds() {
		for id, err := range s.View.Entities(kind) {
			if err != nil {
				return err
			}
			heads, err := s.View.Heads(id)
			if err != nil {
				return err
			}
			if _, err := object.Load[object.Body](s.View, heads[0].Body); err != nil && !object.HasCode(err, object.CodeMissingObject) {
				return err
			}
			break
		}
	}
	return nil
}

func (d *Diagnosis) checkEnvironments(ctx context.Context, j *judge.Judge, s *work.Store) {
	for id, err := range s.View.Entities(object.KindEnvironment) {
		var head object.Record
		var environment judge.Environment
		if err == nil {
			head, err = object.Head(s.View, id)
		}
		if err == nil {
			environment, err = j.Locate(ctx, s.View, head.Body)
		}
		if err != nil {
			err = fmt.Errorf("%s: %w", head.Body.Short(), err)
		} else if loose := environment.Pinned.Unpinned(); len(loose) > 0 {
			err = object.Invalidf("%s does not pin %s", head.Body.Short(), loose[0].Name).WithRemedy("commit it and give it a URL, then run `mcl bump`")
		}
		d.judge("environment", err, Warning, "%s is on this machine, and pinned", head.Body.Short())
	}
}
