package index

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"iter"
	"os"
	"runtime"
	"slices"
	"sort"
	"sync/atomic"

	"github.com/fxamacker/cbor/v2"
	"golang.org/x/sync/errgroup"

	"github.com/mathclaim/mcl/object"
)

// A Derivation is a pure function of a claim, whose values a store keeps.
type Derivation[T any] struct {
	Name string
	// Given holds all that Derive reads beside its graph, such as a policy. It must encode as JSON.
	Given any
	// Derive runs on several goroutines. Its value must come back whole from CBOR.
	Derive func(g object.Graph, claim object.EntityID) (T, error)
}

// A derived value lists what it was read from, and stands until a version touches one of those.
type derived[T any] struct {
	_     struct{} `cbor:",toarray"`
	Claim object.EntityID
	// Reads is empty if the value cannot be kept.
	Reads []read
	Value T
}

// A read is a checksum of one question to the graph. Two that collide only cost a derivation.
type read uint32

func historyOf(id object.EntityID) read { return read(crc32.ChecksumIEEE(id[:])) }

func whatIsAbout(id object.EntityID) read { return ^historyOf(id) }

const (
	claimsPerPart = 1024
	// keepFrom is the work, in claims derived and versions looked through, that repays a write.
	keepFrom = 200
)

// All returns the value for every claim, by ID. It derives only those that a version has touched since
// the values were kept. The view must be a snapshot; one that hides something derives them all.
func (d Derivation[T]) All(ctx context.Context, v View) ([]T, error) {
	var rows []derived[T]
	for id, err := range v.Entities(object.KindClaim) {
		if err != nil {
			return nil, err
		}
		rows = append(rows, derived[T]{Claim: id})
	}
	question, err := json.Marshal([]any{program, d.Given})
	if err != nil {
		return nil, err
	}
	var work atomic.Int64
	if err := d.recall(v, question, rows, &work); err != nil {
		return nil, err
	}
	group, ctx := errgroup.WithContext(ctx)
	if group.SetLimit(runtime.GOMAXPROCS(0)); v.Whole() != nil {
		group.SetLimit(1)
	}
	for part := range slices.Chunk(rows, keepFrom) {
		group.Go(func() (err error) {
			for i := 0; i < len(part) && err == nil; i++ {
				if row := &part[i]; len(row.Reads) == 0 {
					g := &watched{view: v}
					if row.Value, err = d.Derive(g, row.Claim); !g.unsure {
						row.Reads = append(g.reads, historyOf(row.Claim))
						work.Add(1)
					}
					err = cmp.Or(err, ctx.Err())
				}
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	values := make([]T, len(rows))
	for i, row := range rows {
		values[i] = row.Value
	}
	if work.Load() < keepFrom || v.Whole() != nil {
		return values, nil
	}
	return values, d.keep(v, question, rows)
}

// program tells this build from another, whose rules may differ. It is read at the start, since a daemon's file can be replaced.
var program = func() string {
	path, _ := os.Executable()
	if file, err := os.Stat(path); err == nil {
		return fmt.Sprint(file.Size(), file.ModTime().UnixNano())
	}
	return rand.Text()
}()

// recall fills in the rows whose kept values still stand.
func (d Derivation[T]) recall(v View, question []byte, rows []derived[T], work *atomic.Int64) error {
	touched, seen := map[read]bool{}, map[object.EntityID]bool{}
	parts, err := v.Kept(d.Name, question, func(version object.Record) error {
		work.Add(1)
		isFirst := !seen[version.Entity]
		seen[version.Entity] = true
		touched[historyOf(version.Entity)] = true
		subjects, err := object.Subjects(v, version)
		if err == nil && isFirst && mayBeAlike(version.Of) {
			// No one asked for the heads of a version that was left out as alike, and this one need not be about the same.
			var others []object.Record
			others, err = v.Versions(version.Entity)
			for _, other := range others {
				subjects = slices.Concat(subjects, other.About)
			}
		}
		for _, subject := range subjects {
			touched[whatIsAbout(subject)] = true
		}
		return err
	})
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, part := range parts {
		group.Go(func() error {
			var kept []derived[T]
			err := cbor.Unmarshal(part, &kept)
			for _, row := range kept {
				at, found := placeOf(rows, row.Claim)
				if found && !slices.ContainsFunc(row.Reads, func(r read) bool { return touched[r] }) {
					rows[at].Reads, rows[at].Value = row.Reads, row.Value
				}
			}
			return err
		})
	}
	return cmp.Or(group.Wait(), err)
}

// placeOf reads the IDs alone, while other goroutines fill in the rest.
func placeOf[T any](rows []derived[T], claim object.EntityID) (int, bool) {
	return sort.Find(len(rows), func(i int) int { return claim.Compare(rows[i].Claim) })
}

func (d Derivation[T]) keep(v View, question []byte, rows []derived[T]) error {
	var parts [][]byte
	for part := range slices.Chunk(rows, claimsPerPart) {
		encoded, err := cbor.Marshal(part)
		if err != nil {
			return err
		}
		parts = append(parts, encoded)
	}
	v.Keep(d.Name, question, parts)
	return nil
}

// A watched graph notes what one derivation reads.
type watched struct {
	view  View
	reads []read
	// heads holds the last few answers, since a status asks for the same ones again.
	heads [][]object.Record
	// unsure is set once it has read something that can change without a version: that a block is absent, or a whole kind.
	unsure bool
}

const recent = 16

func (w *watched) note(r read) {
	if !slices.Contains(w.reads[max(0, len(w.reads)-recent):], r) {
		w.reads = append(w.reads, r)
	}
}

func (w *watched) Get(c object.CID) ([]byte, error) {
	data, err := w.view.Get(c)
	w.unsure = w.unsure || err != nil
	return data, err
}

func (w *watched) Heads(id object.EntityID) ([]object.Record, error) {
	w.note(historyOf(id))
	for _, heads := range w.heads[max(0, len(w.heads)-recent):] {
		if heads[0].Entity == id {
			return slices.Clone(heads), nil
		}
	}
	heads, err := w.view.Heads(id)
	if len(heads) > 0 && id != object.CurrentCheckout {
		w.heads = append(w.heads, slices.Clone(heads))
	}
	return heads, err
}

func (w *watched) Versions(id object.EntityID) ([]object.Record, error) {
	w.note(historyOf(id))
	return w.view.Versions(id)
}

func (w *watched) About(id object.EntityID, kinds ...object.Kind) ([]object.Record, error) {
	w.note(whatIsAbout(id))
	return w.view.About(id, kinds...)
}

func (w *watched) AboutInBrief(id object.EntityID, kinds ...object.Kind) ([]object.Record, map[object.CID]int, error) {
	w.note(whatIsAbout(id))
	return w.view.AboutInBrief(id, kinds...)
}

func (w *watched) Entities(kind object.Kind) iter.Seq2[object.EntityID, error] {
	w.unsure = true
	return w.view.Entities(kind)
}

func (w *watched) Whole() object.Graph { return w.view.Whole() }
