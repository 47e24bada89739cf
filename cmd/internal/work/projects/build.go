package projects

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/lake"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/lean/kernel/snapshot"
	"github.com/mathclaim/mcl/object"
)

// A build is an environment whose project, if it has one, Lake has confirmed to be up to date.
type build struct {
	judge.Environment
	judge *judge.Judge
	// owner is store with nothing hidden. Nothing that is read through it may be shown.
	store, owner *work.Store
	modules      []lake.Module // the project's own
	// leftOut names the builds whose sources are gone.
	leftOut []string
	own     map[string]bool
	// code is set by capture.
	code *judge.Code
}

func openBuild(ctx context.Context, j *judge.Judge) (*build, error) {
	environment, err := j.Built(ctx)
	if err != nil {
		return nil, err
	}
	b := newBuild(ctx, j, environment)
	if err := b.checkCurrent(ctx); err != nil || !b.wasRestored() {
		return b, err
	}
	if environment, err = j.Built(ctx); err != nil {
		return nil, err
	}
	return newBuild(ctx, j, environment), nil
}

func newBuild(ctx context.Context, j *judge.Judge, environment judge.Environment) *build {
	b := &build{Environment: environment, judge: j, store: j.Store(), owner: j.Store().Unveiled(), own: map[string]bool{}}
	if b.Project != nil {
		b.modules, b.leftOut = b.Project.AllModules(ctx, b.Lean.Toolchain, b.store.Environ)
	}
	for _, m := range b.modules {
		b.own[m.Name] = true
	}
	return b
}

func (b *build) checkCurrent(ctx context.Context) error {
	if b.Project == nil {
		return nil
	}
	return b.Project.CheckCurrent(ctx, b.Lean.Toolchain, b.store.Environ, b.modules)
}

// wasRestored reports whether Lake, when it was asked about the build, took newer modules from its artifact cache.
func (b *build) wasRestored() bool {
	return slices.ContainsFunc(b.Lean.Libraries, func(l lean.Library) bool { return !l.Trusted && l.Revision != lake.Stamp(lake.Built(l.Dir)) })
}

func (b *build) close() {
	if b.code != nil {
		b.code.Close()
	}
}

func (b *build) isOwn(module string) bool { return b.own[module] }

// has reports whether a module can be imported here.
func (b *build) has(module string) bool {
	return b.isOwn(module) || b.InToolchain(module) ||
		slices.ContainsFunc(b.Lean.Libraries, func(l lean.Library) bool { return !l.Own && lake.IsBuiltIn(l.Dir, module) })
}

// capture reads the project's declarations, beside those of the further modules that are here.
func (b *build) capture(ctx context.Context, further []string, keep bool) (err error) {
	further = slices.DeleteFunc(append(further, "Init"), func(module string) bool { return b.isOwn(module) || !b.has(module) })
	b.close()
	b.code, err = b.judge.Capture(ctx, b.Environment, b.modules, further, keep)
	return err
}

// choose picks among the declarations of one name. The module decides only between several, so a declaration may move.
func choose(name, module string, found []snapshot.Constant) (snapshot.Constant, error) {
	if i := slices.IndexFunc(found, func(c snapshot.Constant) bool { return c.Module() == snapshot.Canonical(module) }); i >= 0 {
		return found[i], nil
	}
	switch len(found) {
	case 0:
		return snapshot.Constant{}, object.Errorf(object.BadInput, object.CodeNotFound, "no built module here declares %s", name).
			WithRemedy("give its full name, namespace included, and build its module; for a library that is not imported, add --module")
	case 1:
		return found[0], nil
	}
	var modules []string
	for _, c := range found {
		modules = append(modules, c.Module())
	}
	return snapshot.Constant{}, object.Errorf(object.BadInput, work.CodeAmbiguousName, "%s is declared in several modules: %s", name, strings.Join(modules, ", ")).
		WithRemedy("choose one with --module")
}

// find captures the project, and returns one declaration that a user names.
func (b *build) find(ctx context.Context, name, module string, keep bool) (snapshot.Constant, error) {
	if module != "" && !b.has(module) {
		return snapshot.Constant{}, object.Errorf(object.BadInput, object.CodeNotFound, "there is no built module %s here", module).
			WithRemedy("correct its name, or run `lake build +%s`", module)
	}
	err := b.capture(ctx, []string{module}, keep)
	if err == nil && module == "" && len(b.code.Find(name)) == 0 {
		if listed := cataloguedIn(b.store.View, name); listed != "" {
			err = b.capture(ctx, []string{listed}, keep)
		}
	}
	if err != nil {
		return snapshot.Constant{}, err
	}
	c, err := choose(name, module, b.code.Find(name))
	if err == nil && module != "" && c.Module() != snapshot.Canonical(module) && c.IsStored() {
		err = object.Errorf(object.BadInput, object.CodeNotFound, "%s is declared in %s, not in %s", name, c.Module(), module).WithRemedy("leave out --module")
	}
	return c, err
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

// An unfixedError says that what a constant asserts has no fixed meaning.
type unfixedError struct {
	verdict lean.Verdict
	reason  object.Reason
}

func (e *unfixedError) Error() string { return e.verdict.Detail }

// assert returns what a constant asserts, or an [*unfixedError].
func (b *build) assert(ctx context.Context, constant snapshot.Constant) (snapshot.Assertion, error) {
	if constant.Keyword(); constant.IsUnsafe() {
		return snapshot.Assertion{}, &unfixedError{lean.Verdict{Detail: constant.Name + " is unsafe or partial"}, object.ReasonUnsafeDeclaration}
	}
	// Conjectures are often written so, and to call one proved for being well defined would mislead.
	if constant.IsProposition() {
		return snapshot.Assertion{}, &unfixedError{lean.Verdict{Detail: constant.Name + " defines a proposition, and proves nothing"}, reasonWanted}
	}
	a, err := b.code.Assert(ctx, constant)
	if err != nil && ctx.Err() == nil {
		return a, &unfixedError{lean.Verdict{Detail: "its statement cannot be read: " + err.Error()}, lean.CodeBadStatement}
	} else if err != nil {
		return a, err
	}
	switch unfixed := b.code.Unfixed(a); {
	case a.IsDefinition() && constant.Keyword() == "opaque":
		return a, &unfixedError{lean.Verdict{Detail: constant.Name + " is opaque or partial, so no kernel sees its definition"}, object.ReasonUnsafeDeclaration}
	case unfixed == nil:
		return a, nil
	case a.IsDefinition():
		return a, &unfixedError{*unfixed, unfixed.Reason}
	default:
		unfixed.Detail = "its statement has no fixed meaning: " + unfixed.Detail + " (" + strings.Join(unfixed.Path, " → ") + ")"
		return a, &unfixedError{*unfixed, lean.CodeBadStatement}
	}
}

// State reads the statement of a built declaration, and checks nothing. The module may be "".
func State(ctx context.Context, j *judge.Judge, name, module string) (judge.Elaborated, error) {
	b, err := openBuild(ctx, j)
	if err != nil {
		return judge.Elaborated{}, err
	}
	defer b.close()
	constant, err := b.find(ctx, name, module, true)
	if err != nil {
		return judge.Elaborated{}, err
	}
	a, err := b.assert(ctx, constant)
	if unfixed, ok := errors.AsType[*unfixedError](err); ok {
		remedy := "finish the definitions that it uses; `mcl why " + name + "` shows the way to them"
		if len(unfixed.verdict.Path) == 0 {
			remedy = "bind the claim to a theorem about it, whose proof may be sorry; or record it with `mcl concept`"
		}
		return judge.Elaborated{}, object.Errorf(object.BadInput, lean.CodeBadStatement, "%s cannot be bound: %w", name, err).WithRemedy("%s", remedy)
	} else if err != nil {
		return judge.Elaborated{}, err
	}
	statement, err := b.code.State(ctx, a, constant.Module())
	return statement, cmp.Or(err, b.code.Save())
}
