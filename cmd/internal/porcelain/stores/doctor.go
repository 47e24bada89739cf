package stores

import (
	"context"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/cmd/internal/workspace"
	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/refs"
	"github.com/mathclaim/mcl/verify"
)

// storeChecksAction is the part of doctor that needs the store, which may not open.
const storeChecksAction = "doctor-store"

func init() {
	porcelain.Register(porcelain.Action{
		Name: "doctor", Group: porcelain.Maintain, MCP: "system.doctor",
		Summary: "Check Lean, the sandbox and the store, and say what to mend",
		Help:    "It exits 1 if a check fails. A warning is something that you can work with. `mcl fsck` reads every object.",
		Example: "mcl doctor",
	}, doctor)
	porcelain.Register(porcelain.Action{Name: storeChecksAction, Hidden: true, Needs: writes}, checkStore)
}

type health string

const (
	healthy health = "ok"
	warning health = "warning"
	failed  health = "failed"
)

func (health) Values() []string { return []string{string(healthy), string(warning), string(failed)} }

type finding struct {
	Name   string `json:"name"`
	Status health `json:"status"`
	Detail string `json:"detail"`
	Remedy string `json:"remedy,omitempty"`
}

type diagnosis struct {
	Healthy bool      `json:"healthy"`
	Checks  []finding `json:"checks"`
}

func (d *diagnosis) pass(name, format string, args ...any) {
	d.Checks = append(d.Checks, finding{name, healthy, fmt.Sprintf(format, args...), ""})
}

func (d *diagnosis) warn(name, detail, remedy string) {
	d.Checks = append(d.Checks, finding{name, warning, detail, remedy})
}

// judge records err at that severity, or else that the check passed.
func (d *diagnosis) judge(name string, err error, severity health, format string, args ...any) {
	if err == nil {
		d.pass(name, format, args...)
		return
	}
	fault := work.AsError(err)
	d.Checks = append(d.Checks, finding{name, severity, fault.Message, fault.Remedy})
}

func (d diagnosis) ExitCode() int {
	if d.Healthy {
		return 0
	}
	return int(object.No)
}

func (d diagnosis) Text(p *porcelain.Printer) {
	styles := map[health]func(any) porcelain.Styled{healthy: p.Good, warning: p.Warn, failed: p.Bad}
	for _, check := range d.Checks {
		p.Linef("%-8s %-13s %s", styles[check.Status](check.Status), check.Name, check.Detail)
		if check.Remedy != "" {
			p.Linef("%23s%s", "", p.Dim(check.Remedy))
		}
	}
}

func doctor(ctx context.Context, s *porcelain.Session, _ struct{}) (diagnosis, error) {
	var d diagnosis
	d.checkLean(ctx, s)
	if s.Root == "" {
		d.warn("store", "this folder is in no store", "make one with `mcl init`")
	} else if store, err := porcelain.Call[diagnosis](ctx, s, storeChecksAction, struct{}{}); err != nil {
		d.judge("store", err, failed, "")
	} else {
		d.Checks = append(d.Checks, store.Checks...)
	}
	d.Healthy = !slices.ContainsFunc(d.Checks, func(f finding) bool { return f.Status == failed })
	return d, ctx.Err()
}

func (d *diagnosis) checkLean(ctx context.Context, s *porcelain.Session) {
	toolchain, err := s.Judge(porcelain.Limits{}).Toolchain(ctx)
	if err != nil {
		// All but checking proofs works without Lean.
		d.judge("lean", err, warning, "")
		return
	}
	d.judge("lean", s.Judge(porcelain.Limits{}).SelfTest(ctx, toolchain), failed, "Lean %s in %s passed its self-test", toolchain.Version, toolchain.Root)
	if bugs := verify.KernelWarning(toolchain.Version); bugs != "" {
		d.warn("kernel", bugs, "upgrade Lean when you can; `mcl policy set --minimum-kernel` then turns older evidence stale")
	}
	if isolation, full := lean.Isolation(); full {
		d.pass("sandbox", "%s", isolation)
	} else {
		d.warn("sandbox", "submitted Lean code is confined only by: "+isolation, "check strangers' proofs on Linux; the publication profile needs it")
	}
}

func checkStore(ctx context.Context, s *porcelain.Session, _ struct{}) (diagnosis, error) {
	var d diagnosis
	format, err := s.Root.Format()
	d.judge("store", err, failed, "%s has format %d; this mcl writes %d", s.Root, format, workspace.Format)
	d.judge("writing", probeWrite(s.Workspace.Store), failed, "a value was written, synced and read back")
	d.judge("journal", s.Workspace.CheckJournal(), failed, "it ends where this store last wrote")
	d.judge("schemas", checkSchemas(s), failed, "the first entity of each kind reads under schema %d", object.Schema)
	d.judge("indexes", s.Workspace.Store.EnsureIndexes(), failed, "up to date")
	d.judge("verifier", judge.CheckKey(s.Root), failed, "this store trusts its own verdicts")
	d.checkEnvironments(ctx, s)
	d.checkWork(s)
	if slices.ContainsFunc(s.Policy.Keys, func(k verify.TrustedKey) bool { return k.Role == verify.Reviewer }) {
		d.pass("releasing", "a reviewer is trusted; `mcl release preview --public` lists what else a release needs")
	} else {
		d.warn("releasing", "no reviewer is trusted, so no claim can be proved here", "`mcl trust add NAME KEY.pub --role reviewer`")
	}
	const comfortable = 1 << 30
	if free, err := s.Workspace.Store.FreeSpace(); err == nil && free < comfortable {
		d.warn("disk", "only "+humanize.IBytes(free)+" is free", "free some space; `mcl gc` removes what nothing reaches")
	} else {
		d.judge("disk", err, warning, "%s free", humanize.IBytes(free))
	}
	return d, nil
}

func (d *diagnosis) checkWork(s *porcelain.Session) {
	load, err := s.Runs().Load()
	if waiting := load.Blocked + load.Stalled; waiting > 0 || load.Queued > 0 && !s.Host.Lasting {
		d.warn("jobs", fmt.Sprintf("%d blocked, %d left by a daemon that died, %d queued", load.Blocked, load.Stalled, load.Queued), "`mcl jobs` lists them, and starts the daemon that takes them up")
	} else {
		d.judge("jobs", err, failed, "%d running, %d queued", load.Running, load.Queued)
	}
	if load.StaleLeases > 0 {
		d.warn("leases", text.Count(load.StaleLeases, "lease")+" lapsed before the run ended", "the next `mcl research lease` takes them over; `mcl report` shows the claims")
	} else {
		d.judge("leases", err, failed, "%d held, none stale", load.Leases)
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

func checkSchemas(s *porcelain.Session) error {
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

func (d *diagnosis) checkEnvironments(ctx context.Context, s *porcelain.Session) {
	for id, err := range s.View.Entities(object.KindEnvironment) {
		var head object.Record
		var environment judge.Environment
		if err == nil {
			head, err = object.Head(s.View, id)
		}
		if err == nil {
			environment, err = s.Judge(porcelain.Limits{}).Locate(ctx, s.View, head.Body)
		}
		if err != nil {
			err = fmt.Errorf("%s: %w", head.Body.Short(), err)
		} else if loose := environment.Pinned.Unpinned(); len(loose) > 0 {
			err = object.Invalidf("%s does not pin %s", head.Body.Short(), loose[0].Name).WithRemedy("commit it and give it a URL, then run `mcl bump`")
		}
		d.judge("environment", err, warning, "%s is on this machine, and pinned", head.Body.Short())
	}
}
