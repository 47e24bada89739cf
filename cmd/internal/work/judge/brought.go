package judge

import (
	"cmp"
	"context"
	"slices"

	"github.com/mathclaim/mcl/lean/kernel/snapshot"
	"github.com/mathclaim/mcl/object"
)

// A self-contained release brings along what its results reach in the libraries, Lean's own among them, as a snapshot.
// That needs no authority, since all of it is checked and a statement's hash covers what it defines. For the
// same reason a failure on top of it says nothing against a result, and is never recorded.

// Snapshots lists the current snapshots of a graph that pass a test, with their versions.
func Snapshots(g object.Graph, keep func(*object.Snapshot) bool) (versions []object.Record, bodies []*object.Snapshot, err error) {
	for id, err := range g.Entities(object.KindSnapshot) {
		var head object.Record
		var body *object.Snapshot
		if err == nil {
			head, err = object.Head(g, id)
		}
		if err == nil {
			body, err = object.Load[*object.Snapshot](g, head.Body)
		}
		if err == nil && !head.Retracted && keep(body) {
			versions, bodies = append(versions, head), append(bodies, body)
		} else if err != nil && !object.HasCode(err, object.CodeMissingObject) && !object.HasCode(err, object.CodeConflict) {
			return nil, nil, err
		}
	}
	return versions, bodies, nil
}

// A site is where the results of one environment can be replayed on this machine.
type site struct {
	Environment
	// brought stands in for the libraries that are not here.
	brought []object.SnapshotModule
}

// locateSite prefers built libraries to those that were brought along, unless Lean is to play no part.
func (j *Judge) locateSite(ctx context.Context, g object.Graph, scratch snapshot.Store, recorded object.CID, anyLean bool) (at site, err error) {
	pinned, err := object.Load[*object.Environment](g, recorded)
	if err != nil {
		return at, err
	}
	_, bodies, err := Snapshots(g, func(s *object.Snapshot) bool { return s.Libraries && s.Environment == recorded })
	if err != nil {
		return at, err
	}
	if len(bodies) == 0 || !j.isWithoutLean() {
		if at.Environment, err = j.Locate(ctx, g, recorded); err == nil {
			return at, nil
		}
		bare, lack := j.Bare(ctx)
		switch isSame := bare.Pinned.LeanVersion == pinned.LeanVersion; {
		case lack == nil && anyLean && len(pinned.Dependencies) == 0 && object.HasCode(err, CodeUnavailable):
			bare.Pinned = *pinned
			return site{Environment: bare}, nil
		case len(bodies) == 0 || ctx.Err() != nil:
			return at, err
		case lack == nil && isSame:
			at.Environment = bare
		case len(j.kernels) > 0:
			return at, err // Lean's kernel was asked for by name.
		default:
			at.Environment = Environment{}
		}
	}
	at.Pinned = *pinned
	at.brought, err = mergeModules(scratch, bodies, at.InToolchain)
	return at, err
}

// mergeModules joins what several releases have brought of one environment.
func mergeModules(scratch snapshot.Store, bodies []*object.Snapshot, isHere func(module string) bool) (merged []object.SnapshotModule, err error) {
	places := map[string]int{}
	for _, body := range bodies {
		for _, m := range body.Modules {
			at, known := places[m.Name]
			if !known && !isHere(m.Name) {
				places[m.Name], merged = len(merged), append(merged, m)
			} else if known && merged[at].Module != m.Module {
				a, lackOfA := object.Load[*object.Module](scratch, merged[at].Module)
				b, lackOfB := object.Load[*object.Module](scratch, m.Module)
				if err = cmp.Or(lackOfA, lackOfB); err != nil {
					return nil, err
				}
				a.Declarations = slices.Compact(slices.SortedFunc(slices.Values(append(a.Declarations, b.Declarations...)), object.CID.Compare))
				if merged[at].Module, err = object.Save(scratch, a); err != nil {
					return nil, err
				}
			}
		}
	}
	return merged, nil
}

// asModule returns terms of either format as a module.
func asModule(scratch snapshot.Store, terms object.CID) (object.CID, error) {
	if snapshot.IsModule(scratch, terms) {
		return terms, nil
	}
	text, err := object.LoadFile(scratch, terms)
	if err != nil {
		return terms, err
	}
	module, err := snapshot.SaveTerms(scratch, text)
	if err != nil {
		err = object.Errorf(object.Unknown, CodeUnavailable, "mcl's kernel cannot read the terms: %w", err).WithRemedy("replay them where there is Lean")
	}
	return module, err
}

// Terms are stored terms, and the theorem that they are about.
type Terms struct {
	File    object.CID
	Theorem string
}

// located is terms as Lean's checker reads them, with the environment to read them in.
type located struct {
	Environment
	text    []byte
	theorem string
	// isWhole means that they hold library terms which came with a release.
	isWhole bool
}

func loadTerms(from object.Getter, environment Environment, terms Terms) (l located, err error) {
	l.Environment = environment
	l.text, l.theorem, err = snapshot.LoadTerms(from, terms.File, terms.Theorem)
	return l, err
}

// locateTerms is [Judge.Locate] for some stored terms. Where their libraries are absent and a
// self-contained release has brought them along, the terms hold what they reach, for a bare toolchain.
func (j *Judge) locateTerms(ctx context.Context, g object.Graph, recorded object.CID, terms Terms, claims []object.EntityID, anyLean bool) (located, error) {
	scratch := &snapshot.Memory{Below: g}
	withLean := *j
	withLean.kernels = []object.KernelName{object.KernelLean}
	at, absence := withLean.locateSite(ctx, g, scratch, recorded, anyLean)
	var err error
	switch {
	case absence != nil:
		if at.Environment, terms.File, err = j.locateClosure(ctx, g, recorded, terms.File, claims); terms.File.IsZero() {
			return located{}, absence
		}
	case at.brought == nil:
		return loadTerms(g, at.Environment, terms)
	default:
		terms.File, err = j.standAlone(ctx, scratch, at, terms)
	}
	if err != nil {
		return located{}, err
	}
	l, err := loadTerms(scratch, at.Environment, terms)
	l.isWhole = true
	return l, err
}

func (j *Judge) standAlone(ctx context.Context, scratch snapshot.Store, at site, terms Terms) (object.CID, error) {
	module, err := asModule(scratch, terms.File)
	if err != nil {
		return module, err
	}
	code, err := j.openCode(ctx, at.Environment, scratch, snapshot.Contents{Brought: at.brought, Terms: []object.CID{module}})
	if err != nil {
		return module, err
	}
	defer code.Close()
	return code.StandAlone(ctx, module, terms.Theorem)
}

// locateClosure finds the library terms that a release of format 1 has for each result apart.
func (j *Judge) locateClosure(ctx context.Context, g object.Graph, recorded, terms object.CID, claims []object.EntityID) (environment Environment, whole object.CID, err error) {
	for _, claim := range claims[:min(len(claims), 1)] {
		heads, _ := g.Heads(object.ClosureID(claim, terms))
		for _, head := range heads {
			if closure, err := object.Load[*object.Closure](g, head.Body); err == nil && !head.Retracted {
				whole = closure.Whole
			}
		}
	}
	pinned, err := object.Load[*object.Environment](g, recorded)
	if err != nil {
		return environment, whole, err
	}
	if environment, err = j.Bare(ctx); err == nil {
		environment, err = environment.Narrow(&object.Environment{LeanVersion: pinned.LeanVersion})
	}
	environment.Pinned = *pinned
	return environment, whole, err
}

// Bring stores all that some terms, and a project's modules, reach in the libraries of a recorded environment.
func (j *Judge) Bring(ctx context.Context, recorded object.CID, project []object.SnapshotModule, all []Terms) (*object.Snapshot, error) {
	v := newVault(j.store, true)
	environment, err := j.Locate(ctx, v, recorded)
	if err != nil {
		return nil, err
	}
	// What is only read for this is not kept.
	scratch, contents := bringing{&snapshot.Memory{Below: v}, v}, snapshot.Contents{Modules: project}
	for _, terms := range all {
		module, err := asModule(scratch.Memory, terms.File)
		if err != nil {
			return nil, err
		}
		contents.Terms = append(contents.Terms, module)
	}
	code, err := j.openCode(ctx, environment, scratch, contents)
	if err != nil {
		return nil, err
	}
	defer code.Close()
	roots := code.Declarations()
	for i, terms := range all {
		roots = append(roots, code.Roots(ctx, contents.Terms[i], terms.Theorem)...)
	}
	brought := &object.Snapshot{Project: "libraries", Environment: recorded, Libraries: true}
	if brought.Modules, err = code.Gather(ctx, roots); err != nil {
		return nil, unreadable(ctx, err)
	}
	return brought, v.save()
}

// bringing reads through scratch memory, and otherwise is the vault.
type bringing struct {
	*snapshot.Memory
	vault *vault
}

func (b bringing) Put(block object.Block) error     { return b.vault.Put(block) }
func (b bringing) Recall(key []byte) ([]byte, bool) { return b.vault.Recall(key) }
