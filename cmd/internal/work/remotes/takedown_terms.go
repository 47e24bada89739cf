package remotes

import (
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/lean/kernel/snapshot"
	"github.com/mathclaim/mcl/object"
)

// withDeclarations adds, to blocks that are to be erased, the declarations of the modules among them
// that nothing else needs. To erase one that is shared would break every other proof that has it.
func (o *TakenDown) withDeclarations(view index.View, blocks []object.CID) ([]object.CID, error) {
	current, err := currentDeclarations(view)
	if err != nil {
		return nil, err
	}
	// An older snapshot shares modules with the current one.
	if len(blocks) > 1 {
		blocks = slices.DeleteFunc(blocks, func(block object.CID) bool { return current[block] })
	}
	var files []object.CID
	doomed := map[object.CID]bool{}
	for _, block := range blocks {
		if !snapshot.IsModule(view, block) {
			continue
		}
		_, some, err := snapshot.Files(view, block)
		if err := unlessMissing(err); err != nil {
			return nil, err
		}
		holders, err := view.Holders(block)
		if err != nil {
			return nil, err
		}
		for _, holder := range holders {
			doomed[holder.CID] = true
		}
		files = append(files, some...)
	}
	if len(files) == 0 {
		return blocks, nil
	}
	var unshared []object.CID
	for _, file := range slices.Compact(slices.SortedFunc(slices.Values(files), object.CID.Compare)) {
		holders, err := view.Holders(file)
		if err != nil {
			return nil, err
		}
		if current[file] || slices.ContainsFunc(holders, func(holder object.Record) bool { return !doomed[holder.CID] }) {
			o.Spared = append(o.Spared, file)
		} else {
			unshared = append(unshared, file)
		}
	}
	unshared, err = withFiles(view, unshared)
	return append(blocks, unshared...), err
}

// currentDeclarations holds those of the current snapshot, with its modules and their notes.
func currentDeclarations(view index.View) (map[object.CID]bool, error) {
	declared := map[object.CID]bool{}
	checkout, err := object.CheckoutOf(view)
	if checkout == nil {
		return declared, err
	}
	project, err := object.Load[*object.Snapshot](view, checkout.At.Snapshot.CID)
	for i := 0; err == nil && i < len(project.Modules); i++ {
		_, files, lack := snapshot.Files(view, project.Modules[i].Module)
		for _, file := range append(files, project.Modules[i].Module, project.Modules[i].Notes) {
			declared[file] = true
		}
		err = unlessMissing(lack)
	}
	return declared, unlessMissing(err)
}

// releasedSnapshots names the snapshots that releases hold, if the target is or has a binding. They have its declaration and its docstring.
func releasedSnapshots(view index.View, target object.EntityID) (names []string, err error) {
	statements, err := view.About(target, object.KindFormalization)
	heads, _ := view.Heads(target)
	if !slices.ContainsFunc(append(statements, heads...), func(version object.Record) bool {
		body, _ := object.Load[*object.Formalization](view, version.Body)
		return body != nil && body.Source.IsZero()
	}) {
		return nil, err
	}
	versions, _, err := judge.Snapshots(view, func(s *object.Snapshot) bool { return !s.Libraries })
	for _, version := range versions {
		names = append(names, "snapshot "+version.Entity.String())
	}
	return names, err
}
