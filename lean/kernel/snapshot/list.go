package snapshot

import (
	"cmp"
	"context"
	"slices"

	"github.com/mathclaim/mcl/lean/kernel/internal/digest"
	"github.com/mathclaim/mcl/lean/kernel/internal/olean"
	"github.com/mathclaim/mcl/lean/kernel/internal/term"
	"github.com/mathclaim/mcl/object"
)

// List describes the constants of built modules, one module at a time, and stores and checks nothing. It
// passes over a module that declares a name of its imports again. Together are modules that can be loaded with it.
func (l Libraries) List(ctx context.Context, modules []string, visit func(module string, together, imports []string, all []object.Declaration) error) error {
	closure, err := l.open(modules)
	if err != nil {
		return err
	}
	defer closure.Close()
	if closure.Clashes() {
		for half := range slices.Chunk(modules, (len(modules)+1)/2) {
			if len(modules) > 1 && err == nil {
				err = l.List(ctx, half, visit)
			}
		}
		return err
	}
	wanted := map[string]string{}
	for _, module := range modules {
		wanted[pathOf(module)] = module
	}
	s := term.NewStore()
	library := closure.Library(s)
	hasher := digest.New(s, func(name term.Name) (*term.Declaration, error) {
		d, _, err := library.Find(name)
		// Unsafe and partial definitions may mention themselves, so they are cited by name and type.
		if d != nil && d.Constants[0].Safety != term.Safe && d.Constants[0].Kind < term.Inductive {
			d = asAxiom(d.Constants[0])
		}
		return d, err
	}, nil)
	for path, built := range closure.Modules() {
		if wanted[path] == "" {
			continue
		}
		listed, err := list(built, s, library, hasher)
		if err == nil {
			err = visit(wanted[path], modules, importsOf(built), listed)
		}
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

// list reads proofs into a store of their own, which does not outlive the module.
func list(built *olean.Module, hashed *term.Store, library *olean.Library, hasher *digest.Hasher) (listed []object.Declaration, err error) {
	s := term.NewStore()
	reader, names, walker := built.Reader(s), newSpeller(s), term.NewWalker(s)
	declarations, err := reader.Declarations()
	if err != nil {
		return nil, err
	}
	notes, err := notesOf(reader, names)
	if err != nil {
		return nil, err
	}
	for _, d := range declarations {
		for i, c := range d.Constants {
			entry := object.Declaration{Name: names.spell(c.Name), Kind: keywords[c.Kind]}
			note, isWritten := findNote(notes, entry.Name)
			if entry.Doc, entry.Generated = note.Doc, !isWritten || c.Kind == term.Recursor || digest.IsAuxiliary(s.NameParts(c.Name)); isWritten {
				entry.Line = note.Line
			}
			entry.TypeUses = each(walker.Exprs(c.Type).Constants, names.spell)
			entry.ValueUses = each(walker.Exprs(c.Value).Constants, names.spell)
			found, _, err := library.Find(hashed.NameOf(s.NameParts(c.Name)))
			if err == nil && found != nil && i < len(found.Constants) {
				entry.StatementHash, _ = hasher.Statement(found.Constants[i].Type) // One that is ill-formed has none.
			}
			listed = append(listed, entry)
		}
	}
	return listed, nil
}
