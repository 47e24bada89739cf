package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mathclaim/mcl/cmd/internal/lake"
	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/lean/kernel"
	"github.com/mathclaim/mcl/lean/kernel/snapshot"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/pack"
	"golang.org/x/sync/errgroup"
)

// Lean's own library is no Lake project, so these measure the packages beneath `mcl check --all`, with objects in memory.

func captureAll(store snapshot.Store, modules []lake.Module, libraries snapshot.Libraries) (*snapshot.Code, []object.SnapshotModule, error) {
	stored := make([]object.SnapshotModule, len(modules))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, m := range modules {
		group.Go(func() (err error) {
			stored[i], err = snapshot.Capture(store, m.Name, m.Dir)
			stored[i].File = m.File
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, nil, err
	}
	code, err := snapshot.Open(context.Background(), store, libraries, snapshot.Contents{Modules: stored})
	return code, stored, err
}

type lemma struct {
	*snapshot.Declaration
	dependents int
}

// byDependents lists the stored theorems, first those on which most declarations rest.
func byDependents(code *snapshot.Code) (lemmas []lemma) {
	all, counts := code.Declarations(), map[*snapshot.Declaration]int{}
	_ = code.Link(context.Background(), all...) // What cannot be linked counts for less.
	for _, d := range all {
		for _, reached := range snapshot.Reached(d.Uses()...) {
			counts[reached]++
		}
	}
	for _, d := range all {
		if d.Keyword() == "theorem" {
			lemmas = append(lemmas, lemma{d, counts[d]})
		}
	}
	slices.SortStableFunc(lemmas, func(a, b lemma) int { return b.dependents - a.dependents })
	return lemmas
}

func libraryModules(toolchain lean.Toolchain, roots ...string) []lake.Module {
	return slices.DeleteFunc(lake.Built(filepath.Join(toolchain.Root, "lib", "lean")), func(m lake.Module) bool { return !slices.ContainsFunc(roots, m.Matches) })
}

// checkAll closes the code, and fails unless the kernels accept all that is safe.
func checkAll(code *snapshot.Code, kernels snapshot.Kernels) (constants, checked int, err error) {
	defer code.Close()
	all := code.Declarations()
	sent, err := code.Check(context.Background(), all, kernels)
	if err != nil {
		return 0, 0, err
	}
	for _, d := range all {
		if constants += len(d.Constants()); d.Fault() != nil {
			return 0, 0, fmt.Errorf("%s: %s", d.Name(), d.Fault().Detail)
		}
	}
	return constants, len(sent), nil
}

func (b *bench) leanchecker(toolchain lean.Toolchain, args ...string) (cost, error) {
	peer := b.command(filepath.Join(toolchain.Root, "bin", "leanchecker"), args...)
	peer.Env = append(peer.Env, "LEAN_SYSROOT="+toolchain.Root)
	return measure(peer)
}

// benchStd takes Std for a project on top of Init. Below full scale it takes Std.Sat alone.
func (b *bench) benchStd(toolchain lean.Toolchain) error {
	ctx, root, judge := context.Background(), "Std", lean.NewJudge(lean.Options{})
	defer judge.Close()
	if b.scale < 1 {
		root = "Std.Sat"
	}
	peer, err := b.leanchecker(toolchain, root)
	if err = cmp.Or(err, judge.Prepare(ctx, toolchain, os.Stderr)); err != nil {
		return err
	}
	store, modules := new(snapshot.Memory), libraryModules(toolchain, root)
	libraries := snapshot.Libraries{Roots: []kernel.Root{{Dir: modules[0].Dir, Trusted: true}}}
	both := snapshot.Kernels{Ours: true, Lean: func(ctx context.Context, imports []string, given, asked [][]byte, places []int) ([]object.KernelAnswer, error) {
		return judge.CheckEncoded(ctx, lean.Environment{Toolchain: toolchain}, lean.Encoded{Imports: imports, Given: given, Asked: asked, Places: places}, lean.Limits{Timeout: time.Hour})
	}}
	started := time.Now()
	code, stored, err := captureAll(store, modules, libraries)
	if err != nil {
		return err
	}
	constants, checked, err := checkAll(code, both)
	if err != nil {
		return err
	}
	note(root+": modules, constants, declarations checked", "%d, %d, %d", len(modules), constants, checked)
	atMost("first check / leanchecker", time.Since(started), peer.wall, 1)
	again := func(what string, target float64) error {
		started := time.Now()
		for _, m := range modules {
			if _, err := m.Digest(); err != nil {
				return err
			}
		}
		if code, err = snapshot.Open(ctx, store, libraries, snapshot.Contents{Modules: stored}); err == nil {
			_, checked, err = checkAll(code, both)
		}
		atMost(fmt.Sprintf("%s (%d checked) / leanchecker", what, checked), time.Since(started), peer.wall, target)
		return err
	}
	if err := again("nothing changed", 0.03); err != nil {
		return err
	}
	if err := cmp.Or(b.packStd(toolchain, store, libraries, stored, root, builtSize(modules)), mendStd(store, code, stored)); err != nil {
		return err
	}
	if err := again("after mending", 0.1); err != nil || b.scale < 1 {
		return err
	}
	return b.benchWhole()
}

// mendStd wraps, in a `let`, the proof of the theorem on which most others rest.
func mendStd(store snapshot.Store, code *snapshot.Code, stored []object.SnapshotModule) error {
	theorem := byDependents(code)[0]
	alone, err := object.Save(store, &object.Module{Name: "Alone", Declarations: []object.CID{theorem.File()}})
	if err != nil {
		return err
	}
	text, _, err := snapshot.LoadTerms(store, alone, theorem.Name())
	last := regexp.MustCompile(`\{"thm":(.*"type":(\d+),"value":)(\d+)`).FindSubmatchIndex(text)
	if last == nil {
		return cmp.Or(err, errors.New("the terms have no theorem"))
	}
	part := func(i int) []byte { return text[last[2*i]:last[2*i+1]] }
	const variable, let = 1 << 30, 1<<30 + 1
	mended := fmt.Appendf(nil, `%s{"bvar":0,"ie":%d}`+"\n"+`{"ie":%d,"letE":{"body":%d,"name":0,"nondep":false,"type":%s,"value":%s}}`+"\n"+`{"thm":%s%d%s`,
		text[:last[0]], variable, let, variable, part(2), part(3), part(1), let, text[last[1]:])
	if alone, err = snapshot.SaveTerms(store, mended); err != nil {
		return err
	}
	at := slices.IndexFunc(stored, func(m object.SnapshotModule) bool { return m.Name == theorem.Module() })
	_, files, lack := snapshot.Files(store, alone)
	module, err := object.Load[*object.Module](store, stored[at].Module)
	if err = cmp.Or(err, lack); err != nil {
		return err
	}
	note("the mended proof", "%s, under %d others", theorem.Name(), theorem.dependents)
	module.Declarations[slices.Index(module.Declarations, theorem.File())] = files[0]
	stored[at].Module, err = object.Save(store, module)
	return err
}

func (b *bench) packStd(toolchain lean.Toolchain, store snapshot.Store, libraries snapshot.Libraries, stored []object.SnapshotModule, root string, built int64) error {
	ctx := context.Background()
	write := func(path string, modules []object.SnapshotModule) (size int64, err error) {
		var roots []object.CID
		for _, m := range modules {
			roots = append(roots, m.Module, cmp.Or(m.Notes, m.Module))
		}
		err = pack.WriteFile(path, roots[:1], func(w *pack.Writer) error { return (&pack.Closure{From: store, To: w}).Add(ctx, roots...) })
		if info, _ := os.Stat(path); info != nil {
			size = info.Size()
		}
		return size, err
	}
	size, err := write(b.path("own.mclpack"), stored)
	if err != nil {
		return err
	}
	share("pack / .olean files", size, built, 0.15)
	code, err := snapshot.Open(ctx, store, libraries, snapshot.Contents{Modules: stored})
	if err != nil {
		return err
	}
	defer code.Close()
	brought, err := code.Gather(ctx, code.Declarations())
	if err == nil {
		_, err = write(b.path("whole.mclpack"), slices.Concat(brought, stored))
	}
	fresh, failure := b.leanchecker(toolchain, "--fresh", root)
	if err = cmp.Or(err, failure); err != nil {
		return err
	}
	started := time.Now()
	whole, err := pack.Open(b.path("whole.mclpack"))
	if err != nil {
		return err
	}
	defer whole.Close()
	if err := whole.Scan(ctx, func([]object.Block) error { return nil }); err != nil {
		return err
	}
	replayed, err := snapshot.Open(ctx, &snapshot.Memory{Below: whole}, snapshot.Libraries{}, snapshot.Contents{Modules: stored, Brought: brought})
	if err == nil {
		_, _, err = checkAll(replayed, snapshot.Kernels{})
	}
	atLeast("replay with no Lean, against leanchecker --fresh", time.Since(started), fresh.wall, 8)
	return err
}

// benchWhole runs each snapshot in a process of its own, to see its memory.
func (b *bench) benchWhole() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	var perConstant []time.Duration
	var took cost
	for _, roots := range []string{"Init", "Init,Std,Lean"} {
		var out bytes.Buffer
		command := b.command(self, "-snapshot", roots)
		if command.Stdout = &out; err == nil {
			took, err = measure(command)
		}
		constants, unread := strconv.Atoi(strings.TrimSpace(out.String()))
		if err = cmp.Or(err, unread); err != nil {
			return err
		}
		note(roots+" as one snapshot, by our kernel", "%d constants in %s", constants, round(took.wall))
		perConstant = append(perConstant, took.wall*100_000/time.Duration(constants))
	}
	within("its memory", took.peak, 3<<30)
	atMost("time for 100,000 constants: all three / Init", perConstant[1], perConstant[0], 1.25)
	return nil
}

// checkSnapshot stores and checks parts of Lean's library on top of nothing, and prints how many constants they have.
func checkSnapshot(roots []string) error {
	toolchain, err := lean.Find(".", os.Getenv)
	if err != nil {
		return err
	}
	code, _, err := captureAll(new(snapshot.Memory), libraryModules(toolchain, roots...), snapshot.Libraries{})
	if err != nil {
		return err
	}
	constants, _, err := checkAll(code, snapshot.Kernels{})
	fmt.Println(constants)
	return err
}
