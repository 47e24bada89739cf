package lean

import (
	"context"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/object/plaintext"
)

// A Listing is what one built module declares. None of it has been checked.
type Listing struct {
	Module       string
	Imports      []string
	Declarations []object.Declaration
}

const (
	// modulesPerRequest keeps a reply to a few megabytes.
	modulesPerRequest = 24
	// maxCataloguers bounds memory, since each checker hashes the common definitions for itself.
	maxCataloguers = 4
)

// Catalogue reads the declarations of built modules, and hands them to visit one module at a time, in any order.
// Only the user's own modules get printed types, which costs far more than the rest. It passes over
// a module that declares a name of the toolchain again.
func (j *Judge) Catalogue(ctx context.Context, env Environment, modules []string, limits Limits, visit func(Listing) error) error {
	err := j.together(ctx, env, modules, limits, func(loaded []byte, read []string) error {
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(min(j.options.Jobs, maxCataloguers))
		var visiting sync.Mutex
		for batch := range slices.Chunk(read, modulesPerRequest) {
			group.Go(func() error {
				listed, err := j.list(ctx, env, loaded, batch, limits)
				visiting.Lock()
				defer visiting.Unlock()
				for i := 0; err == nil && i < len(listed); i++ {
					err = visit(listed[i].listing(batch[i]))
				}
				return err
			})
		}
		return group.Wait()
	})
	return libraryError(err, "the built modules could not be read")
}

func (j *Judge) list(ctx context.Context, env Environment, loaded []byte, modules []string, limits Limits) ([]listedModule, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	args := struct {
		Modules []string `json:"modules"`
	}{modules}
	var listed []listedModule
	if _, err := j.askChecker(ctx, env, loaded, limits, "catalogue", args, &listed); err != nil {
		return nil, err
	}
	listed = listed[:min(len(listed), len(modules))]
	j.printTypes(ctx, env, loaded, modules, listed, limits)
	return listed, nil
}

// printTypes fills in what it can: a catalogue serves without printed types.
func (j *Judge) printTypes(ctx context.Context, env Environment, loaded []byte, modules []string, listed []listedModule, limits Limits) {
	var args struct {
		Names []string `json:"names"`
	}
	var entries []*object.CatalogueEntry
	own := env.roots(isOwn)
	for i, module := range listed {
		for n, entry := range module.Entries {
			if !entry.Generated && slices.Contains(own, rootOf(modules[i])) {
				args.Names, entries = append(args.Names, entry.Name), append(entries, &module.Entries[n])
			}
		}
	}
	if len(entries) == 0 {
		return
	}
	var types []string
	imports, _ := importsOf(loaded)
	_, _ = j.do(ctx, call{env: env, role: worker, header: headerFor(imports), limits: limits, name: "types", args: args}, &types)
	for i, text := range types[:min(len(types), len(entries))] {
		entries[i].Type = printable(plaintext.Shorten(text, 2000))
	}
}

// A listedModule cites constants by their offsets, as a stored page does.
type listedModule struct {
	Imports []string `json:"imports"`
	object.CataloguePage
}

func (m *listedModule) listing(module string) Listing {
	l := Listing{Module: module, Imports: m.Imports, Declarations: make([]object.Declaration, len(m.Entries))}
	for i := range m.Entries {
		l.Declarations[i] = m.Declaration(i)
	}
	return l
}
