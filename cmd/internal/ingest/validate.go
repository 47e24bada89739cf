package ingest

import (
	"cmp"
	"encoding/hex"
	"slices"

	"github.com/mathclaim/mcl/object"
)

func (p *Plan) add(r *Record) (taken bool, err error) {
	if !p.filter.takes(r) {
		p.result.Filtered++
		// Its file may be kept for the sake of other records, and holds this one too.
		for _, name := range append([]string{r.File}, r.OtherFiles...) {
			p.file(name).mark(r)
		}
		return false, p.noteKeys(r)
	}
	main := r.entities[0]
	if first, seen := p.places[main.ID]; seen {
		return false, object.Invalidf("%q appears twice, first at %s", r.Origin.ID, first).WithRemedy("remove or rename one")
	}
	r.License = p.licenses.of(r)
	r.Origin.Place = r.String()
	r.Origin.Mentions = Distinct(r.Origin.Mentions)
	f := &frame{Sweep: !r.Partial}
	for _, e := range r.entities {
		next, err := p.entryOf(r, e, f.Entries)
		if err != nil {
			return false, err
		}
		f.Entries = append(f.Entries, next)
	}
	edges, err := p.edgesOf(r)
	if err != nil {
		return false, err
	}
	if err := p.keepFiles(r, f); err != nil {
		return false, err
	}
	for _, edge := range edges {
		if err := p.spoolEdge(edge); err != nil {
			return false, p.abort(err)
		}
	}
	p.register(r, f)
	return true, p.abort(p.records.write(f))
}

// spoolEdge lets the first record that gives an edge have it. Otherwise each would overwrite the other's.
func (p *Plan) spoolEdge(edge entry) error {
	if _, given := p.places[edge.Version.Entity]; given {
		return nil
	}
	p.places[edge.Version.Entity] = Place{}
	return p.edges.write(&frame{Entries: []entry{edge}})
}

func (p *Plan) register(r *Record, f *frame) {
	for _, e := range f.Entries {
		p.places[e.Version.Entity] = r.Place
		if e.Version.Name != "" {
			p.names[kindName{e.Version.Of, e.Version.Name}] = struct{}{}
		}
		if e.Version.Of == object.KindClaim {
			p.result.Counts["claims"]++
		}
	}
	for unit, n := range r.Counts {
		p.result.Counts[unit] += n
	}
	if r.cited {
		return
	}
	if p.taken++; p.taken%1000 == 0 {
		p.progress("reading", p.taken, 0)
	}
}

func (p *Plan) entryOf(r *Record, e *Entity, earlier []entry) (entry, error) {
	subject := slices.Index(r.entities, e.subject) + 1
	if subject > 0 {
		pointAt(e.Body, earlier[subject-1].Version.Body)
	}
	origin := *cmp.Or(e.Origin, &r.Origin)
	if origin.Place = r.Origin.Place; len(earlier) > 0 {
		origin.Mentions = nil
	}
	v := &object.Version{
		Entity: e.ID, Name: e.Name, About: e.About, Run: e.Run, Tags: Distinct(e.Tags), Origin: &origin,
		Aliases:    slices.DeleteFunc(Distinct(e.Aliases), func(alias string) bool { return alias == e.Name }),
		License:    cmp.Or(p.licenses.normal(e.License, r.Place), r.License),
		Restricted: r.Restricted, Quarantined: r.Quarantined, Training: r.Training,
	}
	next, err := newEntry(v, e.Body)
	if err != nil {
		return entry{}, err
	}
	next.Subject, next.StandIn = subject, e.StandIn
	return next, p.chooseName(r, v)
}

// pointAt ties a statement to its claim's body, or a report to its subject's.
func pointAt(body object.Body, subject object.CID) {
	switch b := body.(type) {
	case *object.Formalization:
		b.Claim = object.Mention{CID: subject}
	case *object.Evidence:
		b.Subject = subject
	}
}

// bodyDigest is the length of the first half of a digest, which covers the body alone.
const bodyDigest = 24

// newEntry validates a version and its body, and sets the version's digest.
func newEntry(v *object.Version, body object.Body) (entry, error) {
	block, err := object.Encode(body)
	if err != nil {
		return entry{}, err
	}
	v.Of, v.Body = body.Kind(), block.CID
	// Where a record stands in its file, and who imports it, is no part of what it says.
	said := *v
	said.Actor.Name = "import"
	if v.Origin != nil {
		origin := *v.Origin
		origin.Place = ""
		said.Origin = &origin
	}
	encoded, err := object.Encode(&said)
	if err != nil {
		return entry{}, err
	}
	// A version travels even when its body may not, and a digest would confirm a guess at that body.
	if v.Origin != nil && !v.Restricted {
		ofBody, ofAll := block.CID.Digest(), encoded.CID.Digest()
		v.Origin.Digest = hex.EncodeToString(append(ofBody[:bodyDigest/2], ofAll[:bodyDigest/2]...))
	}
	return entry{Version: v, Body: block.Data}, nil
}

// chooseName keeps an import from taking a name that something else has.
func (p *Plan) chooseName(r *Record, v *object.Version) error {
	wanted := v.Name
	if wanted == "" {
		return nil
	}
	scoped := OneLine(r.Scope) + "/" + wanted
	for _, v.Name = range []string{wanted, scoped, scoped + "-" + v.Entity.String()[:8]} {
		free, err := p.isFree(v)
		if err != nil {
			return p.abort(err)
		}
		if free {
			break
		}
	}
	if v.Name != wanted {
		p.warn(r.Origin.Place + ": another " + string(v.Of) + " is named " + wanted + ", so this one is " + v.Name)
	}
	return object.CheckName(v.Name)
}

func (p *Plan) isFree(v *object.Version) (bool, error) {
	if _, taken := p.names[kindName{v.Of, v.Name}]; taken {
		return false, nil
	}
	named, err := p.store.Named(v.Name, v.Of)
	if err != nil {
		return false, err
	}
	free := true
	for _, other := range named {
		if other.Entity == v.Entity {
			return true, nil
		}
		heads, err := p.store.Heads(other.Entity)
		if err != nil {
			return false, err
		}
		free = free && !slices.ContainsFunc(heads, func(h object.Record) bool { return h.Name == v.Name && !h.Retracted })
	}
	return free, nil
}

func (p *Plan) edgesOf(r *Record) ([]entry, error) {
	main := r.entities[0]
	var entries []entry
	add := func(edge object.Edge, origin *object.Origin, optional bool) error {
		e, err := edgeEntry(edge, origin)
		e.Optional = optional
		entries = append(entries, e)
		return err
	}
	var err error
	for _, edge := range r.Edges {
		err = cmp.Or(err, add(edge, &r.Origin, false))
	}
	for _, edge := range r.LooseEdges {
		err = cmp.Or(err, add(edge, &r.Origin, true))
	}
	for _, mention := range r.Origin.Mentions {
		if edge, ok := mentionEdge(main.ID, main.Body.Kind(), mention); ok {
			err = cmp.Or(err, add(edge, &r.Origin, true))
		}
	}
	if campaign := object.CampaignID(p.options.Campaign); p.options.Campaign != "" && !r.cited && main.ID != campaign {
		// With no origin, membership outlasts a later import that names no campaign.
		err = cmp.Or(err, add(object.Edge{Type: object.EdgePartOf, From: main.ID, To: campaign}, nil, false))
	}
	return entries, err
}

func edgeEntry(edge object.Edge, of *object.Origin) (entry, error) {
	v := &object.Version{Entity: edge.ID(), About: []object.EntityID{edge.From, edge.To}}
	if of != nil {
		v.Origin = &object.Origin{Format: of.Format, ID: of.ID, Place: of.Place}
	}
	e, err := newEntry(v, &edge)
	e.StandIn = of == nil
	return e, err
}
