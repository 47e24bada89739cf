package projects

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/lake"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/object"
)

// A build is an environment whose project, if it has one, Lake has confirmed to be up to date.
type build struct {
	judge.Environment
	judge   *judge.Judge
	store   *work.Store
	modules []lake.Module // the project's own
	files   map[string]string
}

func openBuild(ctx context.Context, j *judge.Judge) (*build, error) {
	environment, err := j.Current(ctx)
	if err != nil {
		return nil, err
	}
	b := newBuild(j, environment)
	return b, b.checkCurrent(ctx)
}

func newBuild(j *judge.Judge, environment judge.Environment) *build {
	b := &build{Environment: environment, judge: j, store: j.Store(), files: map[string]string{}}
	if b.Project != nil {
		b.modules = b.Project.Modules()
	}
	for _, m := range b.modules {
		b.files[m.Name] = m.File
	}
	return b
}

func (b *build) checkCurrent(ctx context.Context) error {
	if b.Project == nil {
		return nil
	}
	return b.Project.CheckCurrent(ctx, b.Lean.Toolchain, b.store.Environ, b.modules)
}

func (b *build) isOwn(module string) bool { return b.files[module] != "" }

func toolchainDir(t lean.Toolchain) string { return filepath.Join(t.Root, "lib", "lean") }

func isBuiltIn(dir, module string) bool {
	file := filepath.FromSlash(lake.PathOf(module)) + ".olean"
	_, err := os.Stat(filepath.Join(dir, file))
	return err == nil && filepath.IsLocal(file)
}

func (b *build) inToolchain(module string) bool {
	return isBuiltIn(toolchainDir(b.Lean.Toolchain), module)
}

// has reports whether a module can be imported here.
func (b *build) has(module string) bool {
	return b.isOwn(module) || b.inToolchain(module) ||
		slices.ContainsFunc(b.Lean.Libraries, func(l lean.Library) bool { return !l.Own && isBuiltIn(l.Dir, module) })
}

// survey looks names up in the project, in what it imports and in those of the further modules that are here.
func (b *build) survey(ctx context.Context, names, further []string) (lean.Survey, error) {
	further = slices.DeleteFunc(slices.Clone(further), func(module string) bool { return b.isOwn(module) || !b.has(module) })
	slices.Sort(further)
	return b.judge.Survey(ctx, b.Environment, append(lake.Names(b.modules), slices.Compact(further)...), names)
}

// choose picks among the declarations of one name. The module decides only between several, so a declaration may move.
func choose(name, module string, found []lean.Declaration) (lean.Declaration, error) {
	if i := slices.IndexFunc(found, func(d lean.Declaration) bool { return d.Module == module }); i >= 0 {
		return found[i], nil
	}
	switch len(found) {
	case 0:
		return lean.Declaration{}, object.Errorf(object.BadInput, object.CodeNotFound, "no built module here declares %s", name).
			WithRemedy("give its full name, namespace included, and build its module; for a library that is not imported, add --module")
	case 1:
		return found[0], nil
	}
	var modules []string
	for _, d := range found {
		modules = append(modules, d.Module)
	}
	return lean.Declaration{}, object.Errorf(object.BadInput, work.CodeAmbiguousName, "%s is declared in several modules: %s", name, strings.Join(modules, ", ")).
		WithRemedy("choose one with --module")
}

// find returns one declaration that a user names.
func (b *build) find(ctx context.Context, name, module string) (lean.Declaration, error) {
	if module != "" && !b.has(module) {
		return lean.Declaration{}, object.Errorf(object.BadInput, object.CodeNotFound, "there is no built module %s here", module).
			WithRemedy("correct its name, or run `lake build +%s`", module)
	}
	survey, err := b.survey(ctx, []string{name}, []string{module})
	if err == nil && module == "" && len(survey.Found[name]) == 0 {
		if listed := cataloguedIn(b.store.View, name); listed != "" {
			survey, err = b.survey(ctx, []string{name}, []string{listed})
		}
	}
	if err != nil {
		return lean.Declaration{}, err
	}
	d, err := choose(name, module, survey.Found[name])
	if err == nil && module != "" && d.Module != module && b.isOwn(d.Module) {
		err = object.Errorf(object.BadInput, object.CodeNotFound, "%s is declared in %s, not in %s", name, d.Module, module).WithRemedy("leave out --module")
	}
	return d, err
}

// cataloguedIn returns the module in which `import lean` saw a name, or "".
func cataloguedIn(view index.View, name string) string {
	results, err := view.SearchDeclarations(index.DeclarationQuery{Name: name})
	if err != nil || results.Len() == 0 {
		return ""
	}
	listing, err := results.At(0)
	if err != nil {
		return ""
	}
	head, err := object.Head(view, listing.Catalogue)
	if err != nil {
		return ""
	}
	catalogue, err := object.Load[*object.Catalogue](view, head.Body)
	if err != nil {
		return ""
	}
	return catalogue.Module
}

// State reads the statement of a built declaration. The module may be "".
func State(ctx context.Context, j *judge.Judge, name, module string) (judge.Elaborated, error) {
	b, err := openBuild(ctx, j)
	if err != nil {
		return judge.Elaborated{}, err
	}
	d, err := b.find(ctx, name, module)
	if err != nil {
		return judge.Elaborated{}, err
	}
	return j.StateDeclaration(ctx, b.Environment, d)
}

// where gives a place as an editor can follow it.
func (b *build) where(place lean.Place) string {
	file := cmp.Or(b.files[place.Module], place.Module)
	if file == "" || place.Line == 0 {
		return file
	}
	return fmt.Sprintf("%s:%d", file, place.Line)
}
