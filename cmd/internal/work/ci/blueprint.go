package ci

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/ingest"
	"github.com/mathclaim/mcl/cmd/internal/ingest/blueprint"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/imports"
	"github.com/mathclaim/mcl/object"
)

// readTable has one row: the entities of the blueprint as the last run read it.
const readTable = "blueprint_read"

func (r *run) importBlueprint(ctx context.Context, given work.Path) error {
	path := cmp.Or(given, work.Path(filepath.Join(r.dir, "blueprint")))
	if _, err := os.Stat(string(path)); err != nil && given == "" {
		return r.keepOnly(nil)
	}
	imported, err := imports.Import(ctx, r.store, blueprint.Format, path, ingest.Options{})
	if object.HasCode(err, ingest.CodeNothingToImport) && given == "" {
		r.notef("The blueprint has no nodes.")
	} else if err != nil {
		return err
	}
	r.report.Blueprint = imported.Warnings
	return r.keepOnly(imported.Read)
}

// keepOnly retracts the other nodes of the last run, which a fresh clone would lack. An import
// cannot, if their blueprint is gone, is empty, or goes by another name.
func (r *run) keepOnly(read []object.EntityID) error {
	key := []byte(blueprint.Format.Name)
	earlier, _, err := work.ReadLocal[[]object.EntityID](r.store.View, readTable, key)
	if err != nil || slices.Equal(earlier, read) {
		return err
	}
	var left []object.Record
	for _, id := range earlier {
		if _, stays := slices.BinarySearchFunc(read, id, object.EntityID.Compare); stays {
			continue
		}
		heads, err := r.store.View.Heads(id)
		if err != nil {
			return err
		}
		if head, _ := object.Current(heads); len(heads) > 0 && !head.Retracted && head.Origin != nil && (head.Of == object.KindClaim || head.Of == object.KindConcept) {
			left = append(left, head)
		}
	}
	if len(left) > 0 {
		r.notef("The blueprint has lost nodes as a whole: it is gone, or partly unbuilt, or has another name. %s", blueprintIdentity)
		if err := imports.Withdraw(r.store, left); err != nil {
			return err
		}
	}
	return r.store.SaveLocal(readTable, key, read)
}

const blueprintIdentity = `A blueprint is known by its \github, or else its \title, or else the project's folder.`
