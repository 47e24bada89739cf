package judge

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/lake"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/lean/kernel"
	"github.com/mathclaim/mcl/lean/kernel/snapshot"
	"github.com/mathclaim/mcl/object"
	"golang.org/x/sync/errgroup"
)

// Code is stored declarations in an environment, which the judge can check. It must be closed.
type Code struct {
	*snapshot.Code
	// Modules are the project's own.
	Modules []object.SnapshotModule
	// Checked counts the constants that have been sent through a kernel.
	Checked int

	judge       *Judge
	environment Environment
	store       snapshot.Store
	// vault is nil for code that is replayed.
	vault   *vault
	kernels snapshot.Kernels
}

// libraries leaves out the project's own modules, which are read from its snapshot.
func (e Environment) libraries() snapshot.Libraries {
	toolchain := e.Lean.Toolchain
	if toolchain.Root == "" {
		return snapshot.Libraries{}
	}
	all := snapshot.Libraries{Roots: []kernel.Root{{Dir: toolchainDir(toolchain), Trusted: true}}, Identity: toolchain.Version + " " + toolchain.Commit}
	for _, library := range e.Lean.Libraries {
		if !library.Own {
			all.Roots = append(all.Roots, kernel.Root{Dir: library.Dir, Trusted: library.Trusted})
		}
		if pin, _ := e.dependency(library.Name); library.Trusted {
			all.Identity += fmt.Sprintf(" %q %q", pin.Name, pin.Revision)
		}
	}
	return all
}

func toolchainDir(t lean.Toolchain) string { return filepath.Join(t.Root, "lib", "lean") }

// InToolchain reports whether a module is one of Lean's own.
func (e Environment) InToolchain(module string) bool {
	return e.Lean.Toolchain.Root != "" && lake.IsBuiltIn(toolchainDir(e.Lean.Toolchain), module)
}

// Capture stores the built modules of an environment's project, and opens them with some further
// modules of the libraries. Unless keep is set it writes nothing, and remembers nothing.
func (j *Judge) Capture(ctx context.Context, environment Environment, modules []lake.Module, further []string, keep bool) (*Code, error) {
	return j.capture(ctx, environment, modules, further, newVault(j.store, keep))
}

// CaptureAfresh is [Judge.Capture] for a check that is to rest on no earlier one.
func (j *Judge) CaptureAfresh(ctx context.Context, environment Environment, modules []lake.Module, further []string) (*Code, error) {
	v := newVault(j.store, true)
	v.forgets = true
	return j.capture(ctx, environment, modules, further, v)
}

func (j *Judge) capture(ctx context.Context, environment Environment, modules []lake.Module, further []string, v *vault) (*Code, error) {
	stored := make([]object.SnapshotModule, len(modules))
	progress := j.store.Progress("reading modules", int64(len(modules)))
	defer progress.Done()
	group, reading := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, m := range modules {
		group.Go(func() (err error) {
			defer progress.Add(1)
			if err = reading.Err(); err == nil {
				stored[i], err = v.capture(m)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, unreadable(ctx, err)
	}
	slices.SortFunc(stored, func(a, b object.SnapshotModule) int { return cmp.Compare(a.Name, b.Name) })
	c, err := j.openCode(ctx, environment, v, snapshot.Contents{Modules: stored, Imports: further})
	if err == nil {
		c.vault = v
	}
	return c, err
}

// capture reads a module only if its bytes are new here. A file's time says too little for a verdict to rest on.
func (v *vault) capture(m lake.Module) (stored object.SnapshotModule, err error) {
	digest, err := m.Digest()
	if err != nil {
		return stored, err
	}
	key := []byte(snapshot.AboutModules + "built " + m.Name + " " + digest)
	if known, found := v.Recall(key); !found || json.Unmarshal(known, &stored) != nil {
		if stored, err = snapshot.Capture(v, m.Name, m.Dir); err != nil {
			return stored, err
		}
		known, _ = json.Marshal(stored) // Texts and CIDs always encode.
		v.Remember(key, known)
	}
	stored.File = m.File
	return stored, nil
}

func unreadable(ctx context.Context, err error) error {
	if _, isKnown := errors.AsType[*object.Error](err); err == nil || isKnown || ctx.Err() != nil {
		return cmp.Or(ctx.Err(), err)
	}
	return object.Errorf(object.Unknown, CodeUnavailable, "the built modules could not be read: %w", err).
		WithRemedy("run `lake build` in the project, with the Lean that its lean-toolchain names")
}

// OpenStored opens stored modules with no libraries, to be looked at.
func OpenStored(ctx context.Context, s *work.Store, from object.Getter, modules []object.SnapshotModule) (*snapshot.Code, error) {
	var store snapshot.Store = &snapshot.Memory{Below: from}
	if _, inStore := from.(index.View); inStore {
		store = newVault(s, false) // which has their outlines
	}
	return snapshot.Open(ctx, store, snapshot.Libraries{}, snapshot.Contents{Modules: modules})
}

func (j *Judge) openCode(ctx context.Context, environment Environment, store snapshot.Store, contents snapshot.Contents) (*Code, error) {
	code, err := snapshot.Open(ctx, store, environment.libraries(), contents)
	if err != nil {
		return nil, unreadable(ctx, err)
	}
	limits := j.Generous().bounds()
	c := &Code{Code: code, Modules: contents.Modules, judge: j, environment: environment, store: store, kernels: snapshot.Kernels{
		Ours: j.asks(object.KernelMcl), Demanded: slices.Contains(j.Demanded(), object.KernelMcl),
		Jobs: j.store.Config.Check.Jobs, Memory: limits.Memory / 2, LeanVersion: environment.Lean.Toolchain.Version,
	}}
	if environment.Lean.Toolchain.Root != "" && !j.isWithoutLean() {
		c.kernels.Lean = func(ctx context.Context, imports []string, given, asked [][]byte, places []int) ([]object.KernelAnswer, error) {
			return j.lean.CheckEncoded(ctx, environment.Lean, lean.Encoded{Imports: imports, Given: given, Asked: asked, Places: places}, limits)
		}
	}
	return c, nil
}

// Save writes what is new. It must come before any version that links to it.
func (c *Code) Save() error { return c.vault.save() }

// Close keeps the receipts of a check that did not finish.
func (c *Code) Close() {
	if c.Code.Close(); c.vault != nil {
		_ = c.vault.save() // Nothing is lost that cannot be derived again.
	}
}

// Put implements [object.Putter]. The block is stored by [Code.Save].
func (c *Code) Put(block object.Block) error { return c.store.Put(block) }

// Identity changes whenever a declaration's fingerprint might no longer stand for its verdict.
func (c *Code) Identity() string {
	return fmt.Sprint(c.environment.libraries().Identity, kernel.Version(), c.judge.kernels, c.judge.Demanded())
}

// Check sends declarations through the judge's kernels, with all that they reach, but for what has a receipt.
func (c *Code) Check(ctx context.Context, roots ...*snapshot.Declaration) error {
	var progress *work.Progress
	kernels := c.kernels
	kernels.Progress = func(total int) func(int) {
		progress = c.judge.store.Progress("checking declarations", int64(total))
		return func(done int) { progress.Add(int64(done)) }
	}
	if kernels.Lean != nil {
		if err := c.judge.SelfTest(ctx, c.environment.Lean.Toolchain); err != nil {
			return err
		}
	}
	sent, err := c.Code.Check(ctx, roots, kernels)
	if progress != nil {
		progress.Done()
	}
	for _, d := range sent {
		c.Checked += len(d.Constants())
	}
	return unreadable(ctx, err)
}

// Where gives a declaration's place as an editor can follow it.
func Where(code *snapshot.Code, constant snapshot.Constant) string {
	file := cmp.Or(constant.Source(), constant.Module())
	if note, _ := code.Note(constant); note.Line > 0 {
		return fmt.Sprintf("%s:%d", file, note.Line)
	}
	return file
}

// Catalogue lists the declarations of built modules.
func (j *Judge) Catalogue(ctx context.Context, environment Environment, modules []string, visit func(lean.Listing) error) error {
	return j.lean.Catalogue(ctx, environment.Lean, modules, j.Generous().bounds(), visit)
}
