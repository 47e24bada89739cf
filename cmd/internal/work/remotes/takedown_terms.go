package remotes

import (
	"slices"

	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/lean/kernel/snapshot"
	"github.com/mathclaim/mcl/object"
)

// withDeclarations adds, to blocks that are to be erased, the declarations of the modules among them
// that nothing else needs. To erase one that is shared would break every other proof that has it.
func (o *TakenDown) withDeclarations(view index.View, blocks []object.CID) ([]object.CID, error) {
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
	current, err := currentDeclarations(view)
	if err != nil {
		return nil, err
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

func currentDeclarations(view index.View) (map[object.CID]bool, error) {
	declared := map[object.CID]bool{}
	checkout, err := object.CheckoutOf(view)
	if checkout == nil {
		return declared, err
	}
	project, err := object.Load[*object.Snapshot](view, checkout.At.Snapshot.CID)
	for i := 0; err == nil && i < len(project.Modules); i++ {
		_, files, lack := snapshot.Files(view, project.Modules[i].Module)
		for _, file := range files {
			declared[file] = true
		}
		err = unlessMissing(lack)
	}
	return declared, unlessMissing(err)
}
