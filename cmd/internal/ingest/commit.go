package ingest

import (
	"cmp"
	"fmt"
	"slices"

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
		if bodies[i], err = p.settled(w, e, heads); err != nil {
			return err
		} else if !bodies[i].IsZero() {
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
		return p.sweep(w, f)
	}
	return nil
}

// settled returns the body that stands for an entry if the entry needs no writing.
func (p *Plan) settled(w Writer, e entry, heads []object.Record) (object.CID, error) {
	if len(heads) == 0 {
		return object.CID{}, nil
	}
	head, conflict := object.Current(heads)
	if e.StandIn {
		p.result.Unchanged++
		return head.Body, nil
	}
	last, err := lastImport(w, heads)
	switch digest := e.Version.Origin.Digest; {
	case err != nil:
		return object.CID{}, err
	case digest != "" && slices.Contains(last, digest) && !head.Restricted:
		p.result.Unchanged++
		return e.Version.Body, nil
	case digest != "" && slices.Contains(last, digest):
		p.result.Unchanged++
		return head.Body, nil
	case conflict:
		p.warn(fmt.Sprintf("%s: left as it is, because its heads differ: choose with `mcl merge %s`, then import again",
			e.Version.Origin.Place, head.Entity))
		return head.Body, nil
	}
	return object.CID{}, nil
}

// lastImport returns the digests of the imported versions that these ones are, or descend from.
func lastImport(g object.Graph, versions []object.Record) ([]string, error) {
	var digests []string
	seen := map[object.CID]bool{}
	for queue := slices.Clone(versions); len(queue) > 0; queue = queue[1:] {
		if origin := queue[0].Origin; origin != nil {
			digests = append(digests, origin.Digest)
			continue
		}
		for _, parent := range queue[0].Parents {
			if seen[parent.CID] {
				continue
			}
			seen[parent.CID] = true
			record, err := object.LoadRecord(g, parent.CID)
			if err == nil {
				queue = append(queue, record)
			} else if !object.HasCode(err, object.CodeMissingObject) {
				return nil, err
			}
		}
	}
	return digests, nil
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

// sweep retracts the statements, reports and edges that a record no longer has.
func (p *Plan) sweep(w Writer, f *frame) error {
	main := f.Entries[0].Version
	done := map[object.EntityID]bool{}
	about, err := w.About(main.Entity, object.KindFormalization, object.KindEvidence, object.KindEdge)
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
	if err != nil || conflict || head.Retracted {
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
