package lean

import (
	"bytes"
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/object/plaintext"
)

// codeHelperBuildFailed means that the checker does not build with this Lean.
const codeHelperBuildFailed = "helper_build_failed"

// Mcl/Core decides verdicts. Mcl/Tools elaborates, searches and prints, and Core believes none of it.
//
//go:embed helper/native.c helper/Mcl/*/*.lean
var helperSource embed.FS

var helperImport = regexp.MustCompile(`(?m)^import (Mcl\.[\w.]+)`)

// A unit is one source file of the helper. It is compiled once for each key.
type unit struct {
	path    string // such as Mcl/Core/Hash.lean
	source  []byte
	imports []*unit
	key     string
	done    chan struct{}
}

// helperUnits lists the helper's files, each after its imports. The last is a
// generated Main that imports every module, whose requests register themselves.
func helperUnits() ([]*unit, error) {
	paths, err := fs.Glob(helperSource, "helper/Mcl/*/*.lean")
	if err != nil {
		return nil, err
	}
	sources := map[string][]byte{}
	var main bytes.Buffer
	for _, path := range append(paths, "helper/native.c") {
		source, err := helperSource.ReadFile(path)
		if err != nil {
			return nil, err
		}
		path = strings.TrimPrefix(path, "helper/")
		sources[path] = source
		if module, ok := strings.CutSuffix(path, ".lean"); ok {
			fmt.Fprintf(&main, "import %s\n", strings.ReplaceAll(module, "/", "."))
		}
	}
	sources["Main.lean"] = append(main.Bytes(), "def main : IO Unit := Mcl.serve\n"...)

	var units []*unit
	byPath := map[string]*unit{}
	var visit func(path string) *unit
	visit = func(path string) *unit {
		if byPath[path] != nil {
			return byPath[path]
		}
		u := &unit{path: path, source: sources[path], key: keyOf(path, sources[path]), done: make(chan struct{})}
		byPath[path] = u
		for _, match := range helperImport.FindAllSubmatch(u.source, -1) {
			imported := visit(strings.ReplaceAll(string(match[1]), ".", "/") + ".lean")
			u.imports, u.key = append(u.imports, imported), keyOf(u.key, imported.key)
		}
		units = append(units, u)
		return u
	}
	visit("native.c")
	visit("Main.lean")
	return units, nil
}

// A builder makes the helper for one toolchain.
type builder struct {
	toolchain Toolchain
	cache     string // compiled units and finished helpers
	work      string
}

// buildHelper returns the path of the helper, and first builds it if it is not in the cache.
func buildHelper(ctx context.Context, toolchain Toolchain, onBuild func()) (string, error) {
	if err := refuseOld(toolchain.Version); err != nil {
		return "", err
	}
	units, err := helperUnits()
	if err != nil {
		return "", err
	}
	cache, err := cacheDir()
	if err != nil {
		return "", err
	}
	b := builder{toolchain: toolchain, cache: filepath.Join(cache, "lean", keyOf(toolchain)[:16])}
	helper := filepath.Join(b.cache, keyOf(units[0].key, units[len(units)-1].key)[:16], executable("mcl-lean"))
	if exists(helper) {
		return helper, nil
	}
	onBuild()
	unlock, err := lockFile(ctx, filepath.Join(b.cache, "build.lock"))
	if err != nil {
		return "", err
	}
	defer unlock()
	if exists(helper) {
		return helper, nil
	}
	if err := b.build(ctx, units, helper); err != nil {
		if ctx.Err() != nil {
			return "", ctx.Err()
		}
		return "", object.Errorf(object.Unknown, codeHelperBuildFailed, "the checker does not build with Lean %s: %w", toolchain.Version, err).
			WithRemedy("check the free space in %s, or use Lean %s, which it is tested with", b.cache, testedVersion)
	}
	return helper, nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (b *builder) build(ctx context.Context, units []*unit, helper string) error {
	b.work = filepath.Join(b.cache, "work")
	if err := errors.Join(os.RemoveAll(b.work),
		os.MkdirAll(filepath.Join(b.work, "Mcl", "Core"), 0o700), os.MkdirAll(filepath.Join(b.work, "Mcl", "Tools"), 0o700),
		os.MkdirAll(filepath.Join(b.cache, "units"), 0o700), os.MkdirAll(filepath.Dir(helper), 0o700)); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(b.work) }()

	group, groupCtx := errgroup.WithContext(ctx)
	cores := make(chan struct{}, runtime.GOMAXPROCS(0))
	var objects []string
	for _, u := range units {
		objects = append(objects, b.cached(u, ".o"))
		group.Go(func() error { return b.compile(groupCtx, u, cores) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	linked := filepath.Base(helper)
	link := append([]string{"-o", linked}, objects...)
	// Linking against Lean's shared libraries takes a second; a static link takes a minute.
	if b.run(ctx, "leanc", append(link, b.sharedLibraries()...)...) != nil {
		if err := b.run(ctx, "leanc", append(link, "-rdynamic")...); err != nil {
			return err
		}
	}
	return install(filepath.Join(b.work, linked), helper)
}

func (b *builder) cached(u *unit, extension string) string {
	return filepath.Join(b.cache, "units", u.key+extension)
}

func (b *builder) compile(ctx context.Context, u *unit, cores chan struct{}) error {
	for _, imported := range u.imports {
		select {
		case <-imported.done:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	cores <- struct{}{}
	defer func() { <-cores }()

	stem, isLean := strings.CutSuffix(u.path, ".lean")
	stem = strings.TrimSuffix(stem, ".c")
	olean := filepath.Join(b.work, stem+".olean")
	if exists(b.cached(u, ".o")) && (!isLean || copyFile(b.cached(u, ".olean"), olean) == nil) {
		close(u.done)
		return nil
	}
	if err := os.WriteFile(filepath.Join(b.work, u.path), u.source, 0o600); err != nil {
		return err
	}
	optimization := "-O2"
	if isLean {
		if err := b.run(ctx, "lean", "-o", stem+".olean", "-c", stem+".c", u.path); err != nil {
			return err
		}
		if err := errors.Join(copyFile(olean, olean+".copy"), install(olean+".copy", b.cached(u, ".olean"))); err != nil {
			return err
		}
		optimization = "-Og" // This compiles three times as fast as -O1, and the time at run time is Lean's own.
	}
	close(u.done)
	if err := b.run(ctx, "leanc", "-c", optimization, "-DNDEBUG", "-o", stem+".o", stem+".c"); err != nil {
		return err
	}
	return install(filepath.Join(b.work, stem+".o"), b.cached(u, ".o"))
}

func (b *builder) sharedLibraries() []string {
	flags := []string{"-leanshared"}
	for _, name := range []string{"Init_shared", "leanshared_2", "leanshared_1", "leanshared"} {
		for _, suffix := range []string{".so", ".dylib", ".dll.a"} {
			if exists(filepath.Join(b.toolchain.lib(), "lib"+name+suffix)) {
				flags = append(flags, "-l"+name)
			}
		}
	}
	if runtime.GOOS == "linux" {
		flags = append(flags, "-Wl,--allow-shlib-undefined")
	}
	if runtime.GOOS != "windows" {
		flags = append(flags, "-Xlinker", "-rpath", "-Xlinker", b.toolchain.lib())
	}
	return flags
}

func (b *builder) run(ctx context.Context, program string, args ...string) error {
	cmd := exec.CommandContext(ctx, b.toolchain.program(program), args...)
	cmd.Dir = b.work
	cmd.Env = append(os.Environ(), "LEAN_PATH="+b.work, "LEAN_SYSROOT="+b.toolchain.Root, "TMPDIR="+b.work,
		"PATH="+b.toolchain.bin()+string(filepath.ListSeparator)+os.Getenv("PATH"))
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", program, err, plaintext.Shorten(string(out), 4000))
	}
	return nil
}

func copyFile(from, to string) error {
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return os.WriteFile(to, data, 0o600)
}

// install moves a finished file into the cache, so that a crash leaves it whole or absent.
func install(from, to string) error {
	f, err := os.Open(from)
	if err != nil {
		return err
	}
	_ = f.Sync() // Windows cannot sync a file that is open for reading.
	if err := f.Close(); err != nil {
		return err
	}
	return os.Rename(from, to)
}
