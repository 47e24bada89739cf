package projects

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/mathclaim/mcl/cmd/internal/lake"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/object"
)

// Catalogued counts what was listed.
type Catalogued struct {
	Counts struct {
		Declarations int `json:"declarations"`
		Modules      int `json:"modules"`
	} `json:"counts"`
	// Read counts the modules that had changed, and Retracted those that are gone.
	Read      int      `json:"read"`
	Retracted int      `json:"retracted"`
	Warnings  []string `json:"warnings"`
}

// A shelved module is one to be catalogued.
type shelved struct {
	lake.Module
	library string
}

const toolchainLibrary = "lean"

// Catalogue lists the declarations of the matching modules of a Lake project or a toolchain.
func Catalogue(ctx context.Context, j *judge.Judge, path string, patterns []string) (Catalogued, error) {
	out := Catalogued{Warnings: []string{}}
	b, err := buildAt(ctx, j, path)
	if err != nil {
		return out, err
	}
	modules, err := b.matching(patterns)
	if err != nil {
		return out, err
	}
	c := &cataloguer{build: b, out: &out, pending: map[string]*object.Catalogue{}}
	if err := c.plan(modules); err != nil {
		return out, err
	}
	if err := c.read(ctx); err != nil {
		return out, err
	}
	for _, module := range c.order {
		if c.pending[module] != nil {
			out.Warnings = append(out.Warnings, module+" was left out: it declares a name that its imports or Lean's own library declare")
		}
	}
	return out, c.retractVanished()
}

// buildAt opens the project or the toolchain that a user points at.
func buildAt(ctx context.Context, j *judge.Judge, path string) (*build, error) {
	if _, err := os.Stat(path); err != nil {
		return nil, object.Errorf(object.BadInput, object.CodeNotFound, "there is no folder %s", path).WithRemedy("give a Lake project or a toolchain's folder")
	}
	if lake.IsBuiltIn(filepath.Join(path, "lib", "lean"), "Init") {
		environment, err := j.At(path, "MCL_LEAN="+path).Bare(ctx)
		return newBuild(ctx, j, environment), err
	} else if lake.FindDir(path) == "" {
		return nil, object.Invalidf("%s is neither in a Lake project nor a toolchain's folder", path).
			WithRemedy("give the folder that holds lakefile.toml or lakefile.lean, or the one that `lean --print-prefix` prints")
	}
	return openBuild(ctx, j.At(path))
}

func (b *build) matching(patterns []string) ([]shelved, error) {
	var all []shelved
	shelve := func(library string, modules []lake.Module) {
		for _, m := range modules {
			all = append(all, shelved{m, library})
		}
	}
	if b.Project == nil && len(patterns) == 0 {
		patterns = []string{"Init", "Std", "Lean"}
	}
	if len(patterns) > 0 {
		shelve(toolchainLibrary, lake.Built(filepath.Join(b.Lean.Toolchain.Root, "lib", "lean")))
		for _, library := range b.Lean.Libraries {
			if !library.Own {
				shelve(library.Name, lake.Built(library.Dir))
			}
		}
	}
	if b.Project != nil {
		shelve(b.Project.Name, b.modules)
	}
	for _, pattern := range patterns {
		if !slices.ContainsFunc(all, func(m shelved) bool { return m.Matches(pattern) }) {
			return nil, object.Errorf(object.BadInput, object.CodeNotFound, "no built module matches %s", pattern).
				WithRemedy("write it as Lean does, such as Init.Data.Nat, and build it first")
		}
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(all, func(m shelved) bool {
		hidden := seen[m.Name] // by an earlier library
		seen[m.Name] = true
		return hidden || len(patterns) > 0 && !slices.ContainsFunc(patterns, m.Matches)
	}), nil
}

type cataloguer struct {
	*build
	out *Catalogued
	// pending holds the catalogues that are still to be filled, and order their modules.
	pending map[string]*object.Catalogue
	order   []string
}

// plan passes over each module whose catalogue is of this very build.
func (c *cataloguer) plan(modules []shelved) error {
	view, environment := c.store.View, object.CID{}
	err := c.store.Write(func(w *work.Writer) error {
		written, err := w.PutFact(&c.Pinned)
		environment = written.Body
		return err
	})
	if err != nil {
		return err
	}
	// A statement's hash covers imported definitions, so it can change while its own module does not.
	loose := ""
	for _, library := range c.Lean.Libraries {
		if library.Own || len(c.Pinned.Unpinned()) > 0 {
			loose += library.Revision
		}
	}
	for _, m := range modules {
		fingerprint := m.Stamp
		if c.isLoose(m.Name) {
			fingerprint += loose
		}
		known, err := currentCatalogue(view, m.Name)
		if err != nil {
			return err
		}
		if known != nil && known.Fingerprint == fingerprint && (known.Environment == environment || m.library == toolchainLibrary) {
			c.out.Counts.Modules++
			c.out.Counts.Declarations += known.Count
			continue
		}
		c.pending[m.Name] = &object.Catalogue{Module: m.Name, Library: m.library, File: m.File, Environment: environment, Fingerprint: fingerprint}
		c.order = append(c.order, m.Name)
	}
	return nil
}

func currentCatalogue(g object.Graph, module string) (*object.Catalogue, error) {
	head, err := object.Head(g, object.CatalogueID(module))
	var catalogue *object.Catalogue
	if err == nil && !head.Retracted {
		catalogue, err = object.Load[*object.Catalogue](g, head.Body)
	}
	if isPassedOver(err) {
		return nil, nil
	}
	return catalogue, err
}

// declarationsPerUpdate bounds memory, and what an interruption loses.
const declarationsPerUpdate = 25_000

// read stores one batch while Lean lists the next.
func (c *cataloguer) read(ctx context.Context) error {
	if len(c.order) == 0 {
		return nil
	}
	progress := c.store.Progress("cataloguing modules", int64(len(c.order)))
	defer progress.Done()
	batches := make(chan []lean.Listing)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		defer close(batches)
		var batch []lean.Listing
		size := 0
		send := func() error {
			select {
			case batches <- batch:
				batch, size = nil, 0
				return nil
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		err := c.judge.Catalogue(ctx, c.Environment, c.order, func(listing lean.Listing) error {
			progress.Add(1)
			if batch, size = append(batch, listing), size+len(listing.Declarations); size < declarationsPerUpdate {
				return nil
			}
			return send()
		})
		if err != nil {
			return err
		}
		return send()
	})
	group.Go(func() error {
		for batch := range batches {
			if err := c.store.Write(func(w *work.Writer) error { return c.save(w, batch) }); err != nil {
				return err
			}
		}
		return nil
	})
	return group.Wait()
}

// maxDoc keeps a page of declarations within one block.
const maxDoc = 16 << 10

func (c *cataloguer) save(w *work.Writer, batch []lean.Listing) error {
	for _, listing := range batch {
		catalogue := c.pending[listing.Module]
		delete(c.pending, listing.Module)
		for i, d := range listing.Declarations {
			listing.Declarations[i].Doc = strings.ToValidUTF8(strings.TrimSpace(d.Doc[:min(len(d.Doc), maxDoc)]), "")
		}
		catalogue.Imports = slices.Compact(listing.Imports)
		if err := catalogue.SetDeclarations(w.Tx, listing.Declarations); err != nil {
			return err
		}
		_, err := w.Put(work.Draft{
			Entity: object.CatalogueID(listing.Module), Body: catalogue, Merge: true, Edit: work.Restore,
		})
		if err != nil {
			return err
		}
		c.out.Read++
		c.out.Counts.Modules++
		c.out.Counts.Declarations += catalogue.Count
	}
	return nil
}

// retractVanished drops the catalogues of the project's modules that it has no more.
func (c *cataloguer) retractVanished() error {
	if c.Project == nil {
		return nil
	}
	return c.store.Write(func(w *work.Writer) error {
		var gone []object.EntityID
		err := eachLive(w, object.KindCatalogue, func(head object.Record) error {
			catalogue, err := object.Load[*object.Catalogue](w, head.Body)
			if err == nil && catalogue.Library == c.Project.Name && !c.isOwn(catalogue.Module) {
				gone = append(gone, head.Entity)
			}
			return err
		})
		for _, id := range gone {
			if err == nil {
				_, err = w.Put(work.Draft{Entity: id, Edit: work.Retract})
			}
		}
		c.out.Retracted = len(gone)
		return err
	})
}
