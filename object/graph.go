package object

import (
	"cmp"
	"iter"
	"slices"
)

// A Graph is a set of versions and the blocks behind them: a store or a pack.
// Lists are in an order that depends only on the set.
type Graph interface {
	Getter
	// Heads returns an entity's childless versions, by CID. None means that
	// the entity is unknown.
	Heads(EntityID) ([]Record, error)
	// Versions returns every version of an entity, by CID.
	Versions(EntityID) ([]Record, error)
	// About returns every version, current or not, that has the entity among
	// its [Subjects], by kind and then CID. Kinds, if given, narrow the list.
	About(id EntityID, kinds ...Kind) ([]Record, error)
	// Entities lists the entities of a kind, by ID.
	Entities(Kind) iter.Seq2[EntityID, error]
}

// Current reduces an entity's heads to one. Heads with different bodies are a
// conflict, and nothing picks between them. Heads that share a body differ
// only in their marks, and the result carries the most cautious of each.
func Current(heads []Record) (current Record, conflict bool) {
	if len(heads) == 0 {
		return Record{}, false
	}
	current = heads[0]
	if len(heads) == 1 {
		return current, false
	}
	merged := *current.Version
	for _, head := range heads[1:] {
		conflict = conflict || head.Body != merged.Body
		merged.Retracted = merged.Retracted || head.Retracted
		merged.Restricted = merged.Restricted || head.Restricted
		merged.Quarantined = merged.Quarantined || head.Quarantined
		if head.License != merged.License {
			merged.License = ""
		}
		if trainingCaution(head.Training) > trainingCaution(merged.Training) {
			merged.Training = head.Training
		}
	}
	return Record{current.CID, &merged}, conflict
}

func trainingCaution(mark TrainingStatus) int {
	return slices.Index([]TrainingStatus{TrainingPrivate, TrainingHeldOut, TrainingQuarantined, TrainingIneligible}, mark)
}

// Head returns an entity's current version. An unknown entity and a conflict are errors.
func Head(g Graph, id EntityID) (Record, error) {
	heads, err := g.Heads(id)
	if err != nil {
		return Record{}, err
	}
	if len(heads) == 0 {
		return Record{}, Errorf(BadInput, CodeNotFound, "there is no entity %s", id).WithObject(id.String()).
			WithRemedy("list what there is with `mcl show-ref`")
	}
	current, conflict := Current(heads)
	if conflict {
		return current, Errorf(No, CodeConflict, "%s %s has %d heads that differ", current.Of, current.Label(), len(heads)).
			WithObject(current.Ref()).WithRemedy("choose between them with `mcl merge %s`", id)
	}
	return current, nil
}

// Live returns the current, unretracted versions of the entities of one kind
// that are about id, by entity ID. Each head of a conflict is listed, and no reading.
func Live(g Graph, id EntityID, kind Kind) ([]Record, error) {
	versions, err := g.About(id, kind)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(versions, func(a, b Record) int { return a.Entity.Compare(b.Entity) })
	versions = slices.CompactFunc(versions, func(a, b Record) bool { return a.Entity == b.Entity })
	var live []Record
	for _, version := range versions {
		heads, err := g.Heads(version.Entity)
		if err != nil {
			return nil, err
		}
		if current, conflict := Current(heads); !conflict && len(heads) > 0 {
			heads = []Record{current}
		}
		for _, head := range heads {
			if !head.Retracted && !head.IsReading() && (kind == KindRelease || slices.Contains(head.About, id)) {
				live = append(live, head)
			}
		}
	}
	return live, nil
}

// Subjects returns the entities that a version is about. For a release these
// are the claims of its manifest, which are too many to list in the version.
func Subjects(from Getter, r Record) ([]EntityID, error) {
	if r.Of != KindRelease {
		return r.About, nil
	}
	claims, err := releasedClaims(from, r.Body)
	if HasCode(err, CodeMissingObject) {
		return r.About, nil
	}
	return append(claims, r.About...), err
}

// A Referrer is a body that names other entities, which a release must include.
type Referrer interface{ Refers() []EntityID }

// A Catalog is a [Graph] that keeps its lists in memory and reads blocks from
// a [Getter]. It may be read concurrently once every version is added.
type Catalog struct {
	Getter
	entities map[EntityID]*catalogEntity
	about    map[EntityID][]catalogLink
	// checkouts are versions. A release holds one.
	checkouts []CID
}

type catalogEntity struct {
	kind              Kind
	versions, parents []CID
}

type catalogLink struct {
	kind    Kind
	version CID
}

// NewCatalog returns an empty catalog over blocks.
func NewCatalog(blocks Getter) *Catalog {
	return &Catalog{Getter: blocks, entities: map[EntityID]*catalogEntity{}, about: map[EntityID][]catalogLink{}}
}

// Add lists a version. Order does not matter, and repeating one changes nothing.
func (c *Catalog) Add(r Record) error {
	entity := c.entities[r.Entity]
	if entity == nil {
		entity = &catalogEntity{kind: r.Of}
		c.entities[r.Entity] = entity
	}
	if entity.kind != r.Of {
		return KindChanged(r, entity.kind)
	}
	at, found := slices.BinarySearchFunc(entity.versions, r.CID, CID.Compare)
	if found {
		return nil
	}
	entity.versions = slices.Insert(entity.versions, at, r.CID)
	if r.Of == KindCheckout {
		c.checkouts = append(c.checkouts, r.CID)
	}
	for _, parent := range r.Parents {
		entity.parents = append(entity.parents, parent.CID)
	}
	subjects, err := Subjects(c.Getter, r)
	for _, subject := range subjects {
		c.about[subject] = append(c.about[subject], catalogLink{r.Of, r.CID})
	}
	return err
}

// KindChanged returns the error for a version that gives its entity another kind.
func KindChanged(r Record, was Kind) error {
	return Errorf(No, CodeCorrupt, "version %s makes a %s of the %s %s", r.CID, r.Of, was, r.Entity).
		WithObject(r.CID.String()).WithRemedy("record it as a new entity")
}

func (c *Catalog) load(versions []CID) ([]Record, error) {
	records := make([]Record, len(versions))
	for i, version := range versions {
		var err error
		if records[i], err = LoadRecord(c.Getter, version); err != nil {
			return nil, err
		}
	}
	return records, nil
}

// Heads implements [Graph].
func (c *Catalog) Heads(id EntityID) ([]Record, error) {
	if id == CurrentCheckout {
		return c.load(slices.SortedFunc(slices.Values(c.checkouts), CID.Compare))
	}
	entity := c.entities[id]
	if entity == nil {
		return nil, nil
	}
	return c.load(slices.DeleteFunc(slices.Clone(entity.versions), func(v CID) bool { return slices.Contains(entity.parents, v) }))
}

// Versions implements [Graph].
func (c *Catalog) Versions(id EntityID) ([]Record, error) {
	if entity := c.entities[id]; entity != nil {
		return c.load(entity.versions)
	}
	return nil, nil
}

// About implements [Graph].
func (c *Catalog) About(id EntityID, kinds ...Kind) ([]Record, error) {
	links := slices.DeleteFunc(slices.Clone(c.about[id]), func(l catalogLink) bool {
		return len(kinds) > 0 && !slices.Contains(kinds, l.kind)
	})
	slices.SortFunc(links, func(a, b catalogLink) int { return cmp.Or(cmp.Compare(a.kind, b.kind), a.version.Compare(b.version)) })
	var versions []CID
	for _, link := range slices.Compact(links) {
		versions = append(versions, link.version)
	}
	return c.load(versions)
}

// Entities implements [Graph].
func (c *Catalog) Entities(kind Kind) iter.Seq2[EntityID, error] {
	return func(yield func(EntityID, error) bool) {
		var ids []EntityID
		for id, entity := range c.entities {
			if entity.kind == kind {
				ids = append(ids, id)
			}
		}
		slices.SortFunc(ids, EntityID.Compare)
		for _, id := range ids {
			if !yield(id, nil) {
				return
			}
		}
	}
}

// Blocks holds blocks in memory. It is a [Getter] and a [Putter].
type Blocks map[CID][]byte

// Get implements [Getter].
func (b Blocks) Get(c CID) ([]byte, error) {
	if data, ok := b[c]; ok {
		return data, nil
	}
	return nil, Missing(c)
}

// Put implements [Putter].
func (b Blocks) Put(block Block) error {
	b[block.CID] = block.Data
	return nil
}
