package lean

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/mathclaim/mcl/lean/kernel/snapshot"
	"github.com/mathclaim/mcl/object"
)

// A Place is where a declaration is. Line is 0 if that is not known.
type Place struct {
	Name   string `json:"name"`
	Module string `json:"module,omitempty"`
	Line   int    `json:"line,omitempty"`
}

// A Declaration is a constant of a built module, as [Judge.Survey] found it.
type Declaration struct {
	Place
	Kind string `json:"kind"`
	// Fingerprint changes when the declaration does, or anything that it reaches in the user's own project.
	Fingerprint string `json:"fingerprint"`
	// Order is larger than that of any declaration that this one uses.
	Order int `json:"order"`

	// loaded is the terms that import the modules among which it was found.
	loaded []byte
}

// A Survey tells where some declarations are and what they use.
type Survey struct {
	// Found holds the declarations of each name. Modules that do not import each other may share a name.
	Found map[string][]Declaration
	// Uses holds the direct uses of all that these reach in the user's own project.
	// It leaves out the constants of libraries, but for those that were asked for.
	Uses map[string][]string
}

// importing returns terms that declare nothing and import these modules.
func importing(modules []string) []byte {
	list, _ := json.Marshal(append([]string{}, modules...)) // Strings always encode.
	return []byte(`{"meta":{"format":{"version":"3.1.0"},"imports":` + string(list) + "}}\n")
}

func unreadable(err error) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	return libraryError(refuse(object.ReasonUnavailable, "%v", err), "the built modules could not be read")
}

// openBuilt reads some modules, with all that they import of the user's own project, into memory.
func (e Environment) openBuilt(ctx context.Context, modules []string) (*snapshot.Code, error) {
	path, err := e.searchPath()
	if err != nil {
		return nil, err
	}
	store, own, seen := new(snapshot.Memory), e.roots(isOwn), map[string]bool{}
	var contents snapshot.Contents
	for pending := slices.Clone(modules); len(pending) > 0; pending = pending[1:] {
		name := snapshot.Canonical(pending[0])
		if seen[name] {
			continue
		}
		if seen[name] = true; !own.has(name) {
			contents.Imports = append(contents.Imports, name)
			continue
		}
		stored, err := snapshot.Capture(store, name, e.Libraries[slices.IndexFunc(e.Libraries, isOwn)].Dir)
		var module *object.Module
		if err == nil {
			module, err = object.Load[*object.Module](store, stored.Module)
		}
		if err != nil {
			return nil, unreadable(err)
		}
		contents.Modules, pending = append(contents.Modules, stored), append(pending, module.Imports...)
	}
	code, err := snapshot.Open(ctx, store, snapshot.Libraries{Roots: path}, contents)
	return code, unreadable(err)
}

func placeOf(code *snapshot.Code, constant snapshot.Constant) Place {
	note, _ := code.Note(constant)
	return Place{Name: constant.Name, Module: constant.Module(), Line: note.Line}
}

// Survey looks names up in some built modules and in all that they import. It runs none of their code.
func (*Judge) Survey(ctx context.Context, env Environment, modules, names []string, _ Limits) (Survey, error) {
	s := Survey{Found: map[string][]Declaration{}, Uses: map[string][]string{}}
	code, err := env.openBuilt(ctx, append([]string{"Init"}, modules...))
	if err != nil {
		return s, err
	}
	defer code.Close()
	var roots []*snapshot.Declaration
	for _, name := range names {
		for _, constant := range code.Find(name) {
			roots = append(roots, constant.Declaration)
		}
	}
	if err := code.Link(ctx, roots...); err != nil {
		return s, unreadable(err)
	}
	order := map[*snapshot.Declaration]int{}
	for i, d := range snapshot.Reached(roots...) {
		order[d] = i
		for _, used := range d.Uses() {
			if d.IsStored() && (used.IsStored() || slices.Contains(roots, used)) && !slices.Contains(s.Uses[d.Name()], used.Name()) {
				s.Uses[d.Name()] = append(s.Uses[d.Name()], used.Name())
			}
		}
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		for _, c := range code.Find(name) {
			s.Found[name] = append(s.Found[name], Declaration{placeOf(code, c), c.Keyword(), c.Fingerprint(), order[c.Declaration], importing([]string{c.Module()})})
		}
	}
	return s, nil
}
