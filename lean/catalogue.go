package lean

import (
	"context"
	"slices"

	"github.com/mathclaim/mcl/object"
)

// A Listing is what one built module declares. None of it has been checked.
type Listing struct {
	Module       string
	Imports      []string
	Declarations []object.Declaration
}

// modulesPerRequest keeps a reply to a few megabytes.
const modulesPerRequest = 24

// Catalogue reads the declarations of built modules, and hands them to visit one module at a time.
// It runs none of their code, and passes over a module that declares a name of the toolchain again.
func (j *Judge) Catalogue(ctx context.Context, env Environment, modules []string, limits Limits, visit func(Listing) error) error {
	err := j.together(ctx, env, modules, limits, func(loaded []byte, read []string) error {
		for batch := range slices.Chunk(read, modulesPerRequest) {
			args := struct {
				Modules []string `json:"modules"`
			}{batch}
			var listed []listedModule
			if _, err := j.askChecker(ctx, env, loaded, limits, "catalogue", args, &listed); err != nil {
				return err
			}
			for i, module := range listed[:min(len(listed), len(batch))] {
				if err := visit(module.listing(batch[i])); err != nil {
					return err
				}
			}
		}
		return nil
	})
	return libraryError(err, "the built modules could not be read")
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
