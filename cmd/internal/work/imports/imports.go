// Package imports writes what package ingest reads into a caller's store.
package imports

import (
	"cmp"
	"context"

	"github.com/mathclaim/mcl/cmd/internal/ingest"
	"github.com/mathclaim/mcl/cmd/internal/lake"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
)

// Imported says what an import found and did.
type Imported struct {
	ingest.Result
	DryRun bool `json:"dry_run"`
	// Read lists its entities, changed or not.
	Read []object.EntityID `json:"-"`
}

// Import validates all that lies at path, and only then writes it.
func Import(ctx context.Context, s *work.Store, format ingest.Format, path work.Path, options ingest.Options) (Imported, error) {
	if path == "-" {
		return Imported{}, work.Usagef("an import reads files, not standard input")
	}
	tree, err := ingest.OpenTree(string(path))
	if err != nil {
		return Imported{}, err
	}
	defer tree.Close()
	if project := lake.FindDir(tree.Dir); project != "" && format.Generated != "" {
		if err := tree.Mount(project, format.Generated); err != nil {
			return Imported{}, err
		}
	}
	meter := &meter{store: s}
	defer meter.stop()
	options.Progress = meter.show
	plan, err := ingest.Prepare(ctx, format, tree, s.View, options)
	if err != nil {
		return Imported{}, err
	}
	defer plan.Close()
	result, err := plan.Commit(func(write func(ingest.Writer) error) error {
		return s.Write(func(w *work.Writer) error { return write(writer{w.View, w}) })
	})
	if err != nil {
		return Imported{}, err
	}
	return Imported{*result, s.DryRun, plan.Entities()}, nil
}

// Withdraw retracts imported records until an import has them again.
func Withdraw(s *work.Store, heads []object.Record) error {
	return s.Write(func(w *work.Writer) error { return ingest.Withdraw(writer{w.View, w}, heads) })
}

// A meter shows each step of an import in turn.
type meter struct {
	store    *work.Store
	progress *work.Progress
	step     string
	done     int
}

func (m *meter) show(step string, done, total int) {
	if step != m.step {
		m.stop()
		m.progress, m.step, m.done = m.store.Progress(step, int64(total)), step, 0
	}
	m.progress.Add(int64(done - m.done))
	m.done = done
}

func (m *meter) stop() {
	if m.progress != nil {
		m.progress.Done()
	}
}

// writer implements [ingest.Writer].
type writer struct {
	index.View
	to *work.Writer
}

func (w writer) Put(block object.Block) error { return w.to.Tx.Put(block) }

func (w writer) Write(v object.Version, body object.Body) (object.Record, bool, error) {
	written, err := w.to.Put(work.Draft{
		Entity: v.Entity, Name: v.Name, Body: body, About: v.About, License: v.License, Restricted: v.Restricted,
		Tags: v.Tags, Aliases: v.Aliases, Origin: v.Origin,
		Edit: func(next *object.Version) {
			next.Retracted, next.Quarantined, next.Training, next.Run = v.Retracted, v.Quarantined, v.Training, cmp.Or(v.Run, next.Run)
		},
	})
	return written.Record, written.Changed, err
}
