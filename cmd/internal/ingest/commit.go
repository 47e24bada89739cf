package ingest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/object"
)

// A Writer is one update of a store.
type Writer interface {
	object.Graph
	object.Putter
	// Write records body as the entity's next version, with v's name and marks,
	// unless that would change nothing. It returns the entity's head.
	Write(v object.Version, body object.Body) (head object.Record, changed bool, err error)
}

// Commit writes the plan, one call of update for each chunk. A chunk holds
// whole records, and writing one twice changes nothing, so an interrupted
// import is finished by running it again.
func (p *Plan) Commit(update func(func(Writer) error) error) (*Result, error) {
	done, total := 0, p.records.entries+p.edges.entries
	write := func(chunk []*frame) error {
		if err := p.ctx.Err(); err != nil {
			return err
		}
		err := update(func(w Writer) error {
			for _, f := range chunk {
				if err := p.writeFrame(w, f); err != nil {
					return err
				}
				done += len(f.Entries)
			}
			return nil
		})
		p.progress("writing", done, total)
		return err
	}
	if err := p.records.chunks(write); err != nil {
		return nil, err
	}
	if err := p.edges.chunks(write); err != nil {
		return nil, err
	}
	if len(p.withdrawn) > 0 {
		if err := update(p.withdraw); err != nil {
			return nil, err
		}
	}
	if p.moreWarnings > 0 {
		p.result.Warnings = append(p.result.Warnings, fmt.Sprintf("and %d more warnings", p.moreWarnings))
	}
	return &p.result, nil
}

func (p *Plan) writeFrame(w Writer, f *frame) error {
	// A block that only a skipped entry needs would be garbage, so blocks wait for the first write.
	putBlocks := func() error {
		for _, block := range f.Blocks {
			if err := w.Put(object.Block(block)); err != nil {
				return err
			}
		}
		f.Blocks = nil
		return nil
	}
	if len(f.Entries) == 0 {
		return putBlocks()
	}
	bodies := make([]object.CID, len(f.Entries))
	known := false
	for i, e := range f.Entries {
		heads, err := w.Heads(e.Version.Entity)
		if err != nil {
			return err
		}
		known = known || len(heads) > 0
		if bodies[i] = p.settled(e, heads); !bodies[i].IsZero() {
			continue
		}
		if err := putBlocks(); err != nil {
			return err
		}
		if bodies[i], err = p.writeEntry(w, e, heads, bodies); err != nil {
			return err
		}
	}
	if f.Sweep && known {
		return p.sweep(w, f.Entries[0].Version, object.KindFormalization, object.KindEvidence, object.KindEdge)
	}
	return nil
}

// settled returns the body that stands for an entry if the entry needs no writing.
func (p *Plan) settled(e entry, heads []object.Record) object.CID {
	if len(heads) == 0 {
		return object.CID{}
	}
	head, conflict := object.Current(heads)
	if e.StandIn {
		p.result.Unchanged++
		return head.Body
	}
	// An edit keeps its parent's origin, so the digest is that of the last import.
	digest := e.Version.Origin.Digest
	same := digest != "" && slices.ContainsFunc(heads, func(h object.Record) bool { return h.Origin != nil && h.Origin.Digest == digest })
	switch {
	case same && !head.Restricted:
		p.result.Unchanged++
		return e.Version.Body
	case same:
		p.result.Unchanged++
		return head.Body
	case conflict:
		p.warn(fmt.Sprintf("%s: left as it is, because its heads differ: choose with `mcl merge %s`, then import again",
			e.Version.Origin.Place, head.Entity))
		return head.Body
	}
	return object.CID{}
}

func (p *Plan) writeEntry(w Writer, e entry, heads []object.Record, bodies []object.CID) (object.CID, error) {
	body, err := object.Decode(e.Body)
	if err != nil {
		return object.CID{}, err
	}
	if e.Subject > 0 {
		// A restricted body is salted, so its CID is known only now.
		pointAt(body, bodies[e.Subject-1])
	}
	if edge, ok := body.(*object.Edge); ok {
		if whole, err := p.hasEnds(w, edge); err != nil || !whole {
			if !e.Optional && e.Version.Origin != nil {
				p.warn(fmt.Sprintf("%s: a %s edge is left out, as its other end is not here; import that, then this again", e.Version.Origin.Place, edge.Type))
				p.result.Counts["edges_left"]++
			}
			return object.CID{}, err
		}
	}
	v := *e.Version
	if len(heads) > 0 {
		head, _ := object.Current(heads)
		if body, err = keepLocalBody(w, &v, head, body); err != nil {
			return object.CID{}, err
		}
		keepLocalMarks(&v, head)
	}
	head, changed, err := w.Write(v, body)
	switch {
	case err != nil:
		return object.CID{}, err
	case !changed:
		p.result.Unchanged++
	case len(heads) == 0:
		p.result.Added++
	default:
		p.result.Updated++
	}
	return head.Body, nil
}

// keepLocalBody keeps an edit made here where the source changed only its marks,
// and an elaboration where the source still gives the same Lean.
func keepLocalBody(g object.Graph, v *object.Version, head object.Record, imported object.Body) (object.Body, error) {
	local, err := object.Load[object.Body](g, head.Body)
	if object.HasCode(err, object.CodeMissingObject) || head.Origin == nil {
		return imported, nil
	} else if err != nil {
		return nil, err
	}
	if digest := v.Origin.Digest; digest != "" && strings.HasPrefix(head.Origin.Digest, digest[:bodyDigest]) {
		return local, nil
	}
	was, _ := local.(*object.Formalization)
	if now, ok := imported.(*object.Formalization); ok && was != nil && was.Elaborated() && was.Source == now.Source && was.Theorem == now.Theorem {
		was.Claim = now.Claim
		return was, nil
	}
	return imported, nil
}

// swept is the digest of a version that an import retracted.
const swept = "absent"

// keepLocalMarks keeps a changed source from lifting a restriction. An import
// can lift only what an import set: a quarantine, or its own retraction.
func keepLocalMarks(v *object.Version, head object.Record) {
	v.Restricted = v.Restricted || head.Restricted
	v.Retracted = head.Retracted && (head.Origin == nil || head.Origin.Digest != swept)
	v.Quarantined = v.Quarantined || head.Quarantined && (v.Of != object.KindArtifact || len(head.Parents) > 0)
	v.Training = cmp.Or(v.Training, head.Training)
	v.License = cmp.Or(v.License, head.License)
	if v.Restricted && head.Origin != nil {
		// With no digest to go by, a record that only moved would count as changed.
		v.Origin.Place, v.Origin.File, v.Origin.Digest = head.Origin.Place, object.Mention{}, ""
	}
}

func (p *Plan) hasEnds(g object.Graph, edge *object.Edge) (bool, error) {
	for _, end := range []object.EntityID{edge.From, edge.To} {
		if _, read := p.places[end]; read {
			continue
		}
		if heads, err := g.Heads(end); err != nil || len(heads) == 0 {
			return false, err
		}
	}
	return true, nil
}

// sweep retracts the parts of those kinds that a record no longer has.
func (p *Plan) sweep(w Writer, main *object.Version, kinds ...object.Kind) error {
	done := map[object.EntityID]bool{}
	about, err := w.About(main.Entity, kinds...)
	if err != nil {
		return err
	}
	for _, old := range about {
		if _, given := p.places[old.Entity]; given || done[old.Entity] || old.Origin == nil || old.Origin.Format != main.Origin.Format || old.Origin.ID != main.Origin.ID {
			continue
		}
		done[old.Entity] = true
		if err := p.retract(w, old); err != nil {
			return err
		}
	}
	return nil
}

func (p *Plan) retract(w Writer, imported object.Record) error {
	heads, err := w.Heads(imported.Entity)
	head, conflict := object.Current(heads)
	// A statement that was retracted by hand is still marked as gone from its source, or its binding would wait for it.
	if err != nil || conflict || head.Retracted && (head.Of != object.KindFormalization || head.Origin == nil || head.Origin.Digest == swept) {
		return err
	}
	body, err := object.Load[object.Body](w, head.Body)
	if object.HasCode(err, object.CodeMissingObject) {
		return nil // withheld
	} else if err != nil {
		return err
	}
	v, origin := *head.Version, *imported.Origin
	origin.Digest = swept
	v.Retracted, v.Origin = true, &origin
	p.result.Retracted++
	_, _, err = w.Write(v, body)
	return err
}
