package work

import (
	"bytes"
	"cmp"
	"reflect"
	"slices"
	"strconv"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/refs"
	"github.com/mathclaim/mcl/verify"
)

// A Writer turns bodies into versions within one atomic update. It reads its
// own writes. Tx stores files and other blocks.
type Writer struct {
	index.View
	Tx *refs.Tx

	store    *Store
	run      object.EntityID
	now      object.Time
	expected object.Record
}

// Write applies write as one update, on behalf of the caller and under their
// --dry-run, --run and --expect. It must not wait for Lean or the network.
func (s *Store) Write(write func(*Writer) error) error {
	options := refs.UpdateOptions{IdempotencyKey: s.IdempotencyKey, DryRun: s.DryRun}
	return s.Workspace.Store.Update(options, func(tx *refs.Tx) (err error) {
		w := &Writer{View: s.viewOf(tx.Reader), Tx: tx, store: s, now: object.TimeOf(time.Now())}
		if s.Run != "" {
			if w.run, err = w.ResolveEntity(s.Run, object.KindRun); err != nil {
				return err
			}
			s.Trail.Run = w.run
		}
		if err := w.checkExpected(); err != nil {
			return err
		}
		return write(w)
	})
}

// Status derives a claim's status as this update leaves it so far.
func (w *Writer) Status(claim object.EntityID) (verify.Status, error) {
	return verify.Assess(w, w.store.Policy, claim)
}

// A Draft is the wanted state of an entity. What it leaves empty stays as the
// entity's head has it.
type Draft struct {
	// Entity is zero for a new entity with a fresh ID.
	Entity object.EntityID
	Name   string
	// Body is nil to keep the head's.
	Body    object.Body
	About   []object.EntityID
	License string
	// Restricted is also inherited from any entity that this one is about.
	Restricted bool
	// Tags and Aliases are added to the head's.
	Tags, Aliases []string
	Origin        *object.Origin
	// Edit makes any other change, such as retracting or lifting a mark.
	Edit func(*object.Version)
	// Merge lets the version replace heads that conflict.
	Merge bool
}

// A Written is the head of an entity after a write.
type Written struct {
	Name   string          `json:"name,omitempty"`
	Kind   object.Kind     `json:"kind"`
	Entity object.EntityID `json:"entity"`
	// CID is the head version: what a later --expect names.
	CID     object.CID `json:"cid"`
	Body    object.CID `json:"body"`
	Created bool       `json:"created"`
	// Changed is false if the entity was already as drafted.
	Changed bool `json:"changed"`

	Record object.Record `json:"-"`
}

// Unchanged describes a head that a write left alone.
func Unchanged(head object.Record) Written {
	return Written{Name: head.Name, Kind: head.Of, Entity: head.Entity, CID: head.CID, Body: head.Body, Record: head}
}

// NewID returns an ID for a new entity. Under an idempotency key a repeated
// call gets the same IDs, and so writes nothing twice.
func (w *Writer) NewID(kind object.Kind) object.EntityID {
	s := w.store
	if s.IdempotencyKey == "" {
		return object.NewEntityID()
	}
	s.entitiesMade++
	return object.DeriveEntityID(kind, s.Workspace.Store.JournalID(), s.IdempotencyKey, s.Operation, strconv.Itoa(s.entitiesMade))
}

// Put makes an entity as drafted. If it is so already, nothing is written.
func (w *Writer) Put(draft Draft) (Written, error) {
	if draft.Entity.IsZero() {
		draft.Entity = w.NewID(draft.Body.Kind())
	}
	heads, err := w.Heads(draft.Entity)
	if err != nil {
		return Written{}, err
	}
	head, conflict := object.Current(heads)
	if conflict && !draft.Merge || len(heads) == 0 && draft.Body == nil {
		_, err := object.Head(w, draft.Entity)
		return Written{}, err
	}
	version := draft.over(head)
	version.Actor, version.Run, version.Time, version.Parents = w.store.Actor, w.run, w.now, nil
	for _, parent := range heads {
		version.Parents = append(version.Parents, object.Mention{CID: parent.CID})
	}
	if err := w.inheritRestriction(&version); err != nil {
		return Written{}, err
	}
	if draft.Edit != nil {
		draft.Edit(&version)
	}
	respell(&version)
	if err := w.setBody(&version, draft.Body); err != nil {
		return Written{}, err
	}
	if len(heads) > 0 && !conflict && sameState(version, *head.Version) && (len(heads) == 1 || !draft.Merge) {
		return Unchanged(head), nil
	}
	record, err := w.Tx.Add(&version)
	if err != nil {
		return Written{}, err
	}
	w.store.Trail.note(record)
	written := Unchanged(record)
	written.Created, written.Changed = len(heads) == 0, true
	return written, nil
}

// over lays the draft over a head, which is empty for a new entity.
func (d Draft) over(head object.Record) object.Version {
	var version object.Version
	if head.Version != nil {
		version = *head.Version
	}
	version.Entity = d.Entity
	if d.Body != nil {
		version.Of = d.Body.Kind()
	}
	version.Name, version.License = cmp.Or(d.Name, version.Name), cmp.Or(d.License, version.License)
	version.Restricted = version.Restricted || d.Restricted
	version.Tags, version.Aliases = union(version.Tags, d.Tags), union(version.Aliases, d.Aliases)
	version.Origin = cmp.Or(d.Origin, version.Origin)
	if len(d.About) > 0 {
		version.About = d.About
	}
	return version
}

// respell leaves each name in one of the two normal forms of Unicode, which are those that a look-up tries.
func respell(version *object.Version) {
	normal := func(name string) string {
		if norm.NFD.IsNormalString(name) {
			return name
		}
		return norm.NFC.String(name)
	}
	for i, alias := range version.Aliases {
		version.Aliases[i] = normal(alias)
	}
	version.Name, version.Aliases = normal(version.Name), union(version.Aliases, nil)
}

func union(a, b []string) []string {
	all := slices.Concat(a, b)
	slices.Sort(all)
	return slices.Compact(all)
}

func sameState(a, b object.Version) bool {
	a.Actor, a.Run, a.Time, a.Parents = b.Actor, b.Run, b.Time, b.Parents
	return reflect.DeepEqual(a, b)
}

// inheritRestriction spares edges: they hold only IDs, which versions show anyway.
func (w *Writer) inheritRestriction(version *object.Version) error {
	if version.Of == object.KindEdge {
		return nil
	}
	for _, subject := range version.About {
		heads, err := w.Heads(subject)
		if err != nil {
			return err
		}
		version.Restricted = version.Restricted || slices.ContainsFunc(heads, func(h object.Record) bool { return h.Restricted })
	}
	return nil
}

// setBody keeps the head's body, and so its salt, if the content is the same.
func (w *Writer) setBody(version *object.Version, body object.Body) error {
	var current []byte
	if !version.Body.IsZero() {
		var err error
		if current, err = w.Tx.Get(version.Body); err != nil && !object.HasCode(err, object.CodeMissingObject) {
			return err
		}
	}
	needsSalt := version.Restricted && !object.IsSalted(current)
	if body == nil {
		if current == nil || version.Restricted == object.IsSalted(current) {
			return nil
		}
		var err error
		if body, err = object.Decode(current); err != nil {
			return err
		}
	}
	block, err := object.Encode(body)
	if err != nil {
		return err
	}
	if version.Restricted {
		if !needsSalt && bytes.Equal(block.Data, object.Unsalted(current)) {
			return nil
		}
		if block, err = object.EncodeSalted(body); err != nil {
			return err
		}
	}
	version.Body = block.CID
	return w.Tx.Put(block)
}

// Restore is the [Draft.Edit] that brings a retracted entity back.
func Restore(v *object.Version) { v.Retracted = false }

// Retract is the opposite of [Restore].
func Retract(v *object.Version) { v.Retracted = true }

// PutFact records a body that is its own identity, such as evidence or an
// environment: recording it again, in any store, gives the same entity.
func (w *Writer) PutFact(body object.Body, about ...object.EntityID) (Written, error) {
	id, err := FactID(body, about...)
	if err != nil {
		return Written{}, err
	}
	if heads, err := w.Heads(id); err != nil {
		return Written{}, err
	} else if len(heads) > 1 {
		return Unchanged(heads[0]), nil
	}
	return w.Put(Draft{Entity: id, Body: body, About: about})
}

// FactID returns the entity ID that [Writer.PutFact] gives a body.
func FactID(body object.Body, about ...object.EntityID) (object.EntityID, error) {
	block, err := object.Encode(body)
	parts := []string{block.CID.String()}
	for _, subject := range about {
		parts = append(parts, subject.String())
	}
	return object.DeriveEntityID(body.Kind(), parts...), err
}

// Relate records an edge, or brings back one that was retracted.
func (w *Writer) Relate(edge object.Edge) (Written, error) {
	return w.Put(Draft{
		Entity: edge.ID(), Body: &edge, About: []object.EntityID{edge.From, edge.To}, Merge: true,
		Edit: Restore,
	})
}

// Unrelate retracts an edge. One that was never recorded is [object.CodeNotFound].
func (w *Writer) Unrelate(edge object.Edge) (Written, error) {
	return w.Put(Draft{Entity: edge.ID(), Merge: true, Edit: Retract})
}

// JoinCampaign puts a claim in the campaign of that name, which it makes if need be.
func (w *Writer) JoinCampaign(name string, claim object.EntityID) error {
	id := object.CampaignID(name)
	heads, err := w.HeadCIDs(id)
	if err == nil && len(heads) == 0 {
		_, err = w.Put(Draft{Entity: id, Name: name, Body: &object.Campaign{}})
	}
	if err == nil {
		_, err = w.Relate(object.Edge{Type: object.EdgePartOf, From: claim, To: id})
	}
	return err
}
