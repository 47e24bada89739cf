package lean

import (
	"context"
	"slices"

	"github.com/mathclaim/mcl/lean/kernel/snapshot"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/object/plaintext"
)

// A Listing is what one built module declares. None of it has been checked.
type Listing struct {
	Module       string
	Imports      []string
	Declarations []object.Declaration
}

// Catalogue reads the declarations of built modules, and hands them to visit one module at a time, in any order.
// Only the user's own modules get printed types, which costs far more than the rest. It passes over
// a module that declares a name of the toolchain again.
func (j *Judge) Catalogue(ctx context.Context, env Environment, modules []string, limits Limits, visit func(Listing) error) error {
	path, err := env.searchPath()
	if err != nil {
		return err
	}
	own := env.roots(isOwn)
	// Listings wait to be printed together, since a worker takes a while to start.
	var waiting []Listing
	var loaded []string
	var failure error
	flush := func() error {
		j.printTypes(ctx, env, loaded, waiting, limits)
		for ; len(waiting) > 0 && failure == nil; waiting = waiting[1:] {
			failure = visit(waiting[0])
		}
		return failure
	}
	err = snapshot.Libraries{Roots: path}.List(ctx, modules, func(module string, together, imports []string, all []object.Declaration) error {
		listing := Listing{module, imports, all}
		if !own.has(module) {
			failure = visit(listing)
			return failure
		}
		if (len(waiting) == modulesPerRequest || !slices.Equal(loaded, together)) && flush() != nil {
			return failure
		}
		waiting, loaded = append(waiting, listing), together
		return nil
	})
	if err != nil && failure == nil {
		return unreadable(err)
	}
	return flush()
}

// modulesPerRequest keeps a reply to a few megabytes.
const modulesPerRequest = 24

// printTypes fills in what it can: a catalogue serves without printed types.
func (j *Judge) printTypes(ctx context.Context, env Environment, imports []string, listings []Listing, limits Limits) {
	var args struct {
		Names []string `json:"names"`
	}
	var entries []*object.Declaration
	for _, listing := range listings {
		for n, entry := range listing.Declarations {
			if !entry.Generated {
				args.Names, entries = append(args.Names, entry.Name), append(entries, &listing.Declarations[n])
			}
		}
	}
	if _, err := importsOf(importing(imports)); err != nil || len(entries) == 0 {
		return
	}
	var types []string
	_, _ = j.do(ctx, call{env: env, role: worker, header: headerFor(imports), limits: limits, name: "types", args: args}, &types)
	for i, text := range types[:min(len(types), len(entries))] {
		entries[i].Type = printable(plaintext.Shorten(text, 2000))
	}
}
