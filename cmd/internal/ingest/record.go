// Package ingest brings outside records into a store.
//
// A format's reader turns files into [Record] values. [Prepare] validates all
// of them and spools them to disk; only then does [Plan.Commit] write, in
// chunks that are safe to repeat. Nothing that passes through here is signed
// or run, so nothing gains trust.
package ingest

import (
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/ingest/canon"
	"github.com/mathclaim/mcl/object"
)

// A Format is one kind of outside file.
type Format struct {
	Name string
	// Holds names its records for messages, such as "OEIS entries".
	Holds string
	// Units are the counts that are reported even when they are zero.
	Units []string
	// OwnLicense means that a LICENSE file beside the records does not cover what they describe.
	OwnLicense bool
	// Generated is a folder of the Lake project around the input that it may read too.
	Generated string
	Read      func(*Input) error
}

// A Place is a line of a file under the root.
type Place struct {
	File string
	Line int
}

// A Record is one outside record and all that it becomes. It is taken or left whole.
type Record struct {
	Place
	// Origin.ID identifies the record within its format.
	Origin object.Origin
	// OtherFiles are files beside Place.File that it was read from.
	OtherFiles []string

	License     string
	Restricted  bool
	Quarantined bool
	Training    object.TrainingStatus

	// Partial means that other files may tell more of the same record, so what
	// an earlier import gave it is not retracted for being absent now.
	Partial bool
	// Scope goes before a name that something else already has.
	Scope string
	// Edges are written if both their ends exist when the import is done.
	Edges []object.Edge
	// LooseEdges are the same, but an absent end draws no warning.
	LooseEdges []object.Edge
	// Counts is what the record adds to the import's totals.
	Counts map[string]int

	cited    bool
	entities []*Entity
	blocks   object.Blocks
}

// An Entity is one thing that a record becomes.
type Entity struct {
	ID      object.EntityID
	Body    object.Body
	Name    string
	Aliases []string
	Tags    []string
	About   []object.EntityID
	Run     object.EntityID
	// License, if set, replaces the record's.
	License string
	// Origin, if set, replaces the record's.
	Origin *object.Origin
	// StandIn means that it is written only if the store has no such entity.
	StandIn bool
	// subject is the entity whose body this one's body points at.
	subject *Entity
}

// NewRecord starts the record that a format knows by id.
func NewRecord(format, id string, at Place) *Record {
	return &Record{
		Place: at, Origin: object.Origin{Format: format, ID: id},
		Scope: format, Counts: map[string]int{}, blocks: object.Blocks{},
	}
}

// ID returns the entity that an outside record becomes, in every store.
func ID(kind object.Kind, format, id string) object.EntityID {
	return object.DeriveEntityID(kind, format, id)
}

// Main sets what the record chiefly is. It comes before its other parts.
func (r *Record) Main(name string, body object.Body) *Entity {
	return r.Add(&Entity{ID: ID(body.Kind(), r.Origin.Format, r.Origin.ID), Name: name, Body: body})
}

// Add adds an entity as it is.
func (r *Record) Add(e *Entity) *Entity {
	r.entities = append(r.entities, e)
	return e
}

// Part adds an entity about the main one. Its key tells it from others of its kind.
func (r *Record) Part(key string, body object.Body) *Entity {
	id := object.DeriveEntityID(body.Kind(), r.Origin.Format, r.Origin.ID, key)
	return r.Add(&Entity{ID: id, Body: body, About: []object.EntityID{r.entities[0].ID}})
}

// Statement adds an unelaborated reading of the main claim in Lean.
func (r *Record) Statement(key string, f *object.Formalization) *Entity {
	f.System = object.SystemLean4
	e := r.Part(key, f)
	e.subject = r.entities[0]
	return e
}

// Report adds what someone else says of a claim or a statement of this record.
func (r *Record) Report(key string, subject *Entity, report *object.Report) *Entity {
	return r.evidence(key, subject, object.Undecided, report)
}

// Failure adds someone else's failed attempt. It refutes nothing.
func (r *Record) Failure(key string, subject *Entity, report *object.Report) *Entity {
	return r.evidence(key, subject, object.Rejected, report)
}

func (r *Record) evidence(key string, subject *Entity, result object.Outcome, report *object.Report) *Entity {
	e := r.Part(key, &object.Evidence{Type: object.EvidenceReport, Result: result, Report: report})
	e.subject = subject
	return e
}

// Link adds an edge from the main entity.
func (r *Record) Link(kind object.EdgeType, to object.EntityID, notes string) {
	if from := r.entities[0].ID; from != to {
		r.Edges = append(r.Edges, object.Edge{Type: kind, From: from, To: to, Notes: notes})
	}
}

// Keep stores text as a file. Empty text gives the zero CID.
func (r *Record) Keep(text string) object.CID {
	if text == "" {
		return object.CID{}
	}
	// Blocks in memory cannot fail, and no text here nears a file's limit.
	c, _, _ := object.WriteFile(r.blocks, strings.NewReader(text))
	return c
}

// Artifact returns the body that describes text as a file, and keeps the text.
func (r *Record) Artifact(text, mediaType, description string) *object.Artifact {
	return &object.Artifact{
		Content: r.Keep(text), MediaType: mediaType, Size: int64(len(text)),
		SHA256: canon.Sum([]byte(text)), Description: description,
	}
}

// Properties pairs names with values, and leaves out the empty values.
func Properties(pairs ...string) []object.Property {
	var properties []object.Property
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			properties = append(properties, object.Property{Name: pair[0], Value: pair[1]})
		}
	}
	return properties
}

// Values returns the values of the properties of one name.
func Values(properties []object.Property, name string) []string {
	var values []string
	for _, p := range properties {
		if p.Name == name {
			values = append(values, p.Value)
		}
	}
	return values
}

// Value returns the first of [Values], or "".
func Value(properties []object.Property, name string) string {
	if values := Values(properties, name); len(values) > 0 {
		return values[0]
	}
	return ""
}

// OneLine joins text's words with single spaces.
func OneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// Distinct drops empty and repeated items and keeps the order of the rest.
func Distinct(items []string) []string {
	var kept []string
	seen := map[string]bool{"": true}
	for _, item := range items {
		if !seen[item] {
			seen[item] = true
			kept = append(kept, item)
		}
	}
	return kept
}
