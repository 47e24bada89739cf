package rl

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/mathclaim/mcl/cmd/internal/export"
	"github.com/mathclaim/mcl/object"
)

// A Split is one part of the dataset.
type Split string

// The splits.
const (
	Train      Split = "train"
	Validation Split = "validation"
	Test       Split = "test"
	HeldOut    Split = "heldout"
)

// splits runs from the least guarded to the most.
var splits = []Split{Train, Validation, Test, HeldOut}

// sharedAt is how many claims must rest on a lemma for it to count as library.
const sharedAt = 8

// ReportFile is the name of the leakage report.
const ReportFile = "leakage.json"

// A Report says what was kept together, and why.
type Report struct {
	Groups []*Group `json:"groups"`
	// SharedLemmas are used so widely that they join nothing to anything.
	SharedLemmas []string `json:"shared_lemmas,omitempty"`
	// Contaminated were in the previous training split and are now in another.
	Contaminated []string `json:"contaminated,omitempty"`
	// Absent carries forward the previous evaluation items that this release lacks.
	Absent []Item `json:"absent,omitempty"`
}

// A Group is a set of items that share a split.
type Group struct {
	// ID is that of its oldest item.
	ID    string `json:"id"`
	Split Split  `json:"split"`
	Why   string `json:"why"`
	Items []Item `json:"items"`
	// Joins are enough to connect the items; further ties are not listed.
	Joins []Join `json:"joins,omitempty"`
}

// An Item is a claim or a concept, with all records about it.
type Item struct {
	ID    object.EntityID `json:"id"`
	Name  string          `json:"name"`
	Split Split           `json:"split"`
}

// A Join is one tie between two items.
type Join struct {
	A       string `json:"a"`
	B       string `json:"b"`
	Tie     Tie    `json:"tie"`
	Through string `json:"through"`
}

// ReadReport reads the leakage report of the export in dir.
func ReadReport(dir string) (*Report, error) {
	report := new(Report)
	data, err := os.ReadFile(filepath.Join(dir, ReportFile))
	if err == nil {
		err = json.Unmarshal(data, report)
	}
	if err != nil || report.Groups == nil {
		return nil, object.Invalidf("%s holds no readable %s", dir, ReportFile).WithRemedy("name the folder of an earlier `mcl export rl`")
	}
	return report, nil
}

// A member is a node of the disjoint-set forest. One that an edge names and
// the release holds back is not listed, and still joins its neighbours.
type member struct {
	id        object.EntityID
	name      string
	born      object.Time
	listed    bool
	isConcept bool
	heldOut   string // why
	parent    *member
	group     *Group
}

type sharedKey struct {
	tie   Tie
	value string
}

type madeJoin struct {
	a, b *member
	sharedKey
}

type grouping struct {
	Options
	members map[object.EntityID]*member
	order   []*member
	holders map[sharedKey]*member
	joins   []madeJoin
	shared  []string
}

func newGrouping(options Options) *grouping {
	return &grouping{Options: options, members: map[object.EntityID]*member{}, holders: map[sharedKey]*member{}}
}

func (g *grouping) member(id object.EntityID) *member {
	m := g.members[id]
	if m == nil {
		m = &member{id: id, name: id.String()}
		m.parent = m
		g.members[id], g.order = m, append(g.order, m)
	}
	return m
}

func (m *member) root() *member {
	for m.parent != m {
		m.parent = m.parent.parent
		m = m.parent
	}
	return m
}

func (g *grouping) add(id object.EntityID, name string, born object.Time) {
	m := g.member(id)
	m.name, m.born, m.listed = name, born, true
}

func (g *grouping) holdOut(id object.EntityID, why string) {
	m := g.member(id)
	m.heldOut = cmp.Or(m.heldOut, why)
}

// date notes when a record about an item was made.
func (g *grouping) date(id object.EntityID, made object.Time) {
	if !g.Cutoff.IsZero() && !made.UTC().Before(g.Cutoff) {
		g.holdOut(id, "it has a record dated "+made.UTC().Format(time.DateOnly)+", past the cut-off")
	}
}

// share joins an item to the first one that had the same key.
func (g *grouping) share(id object.EntityID, tie Tie, value string) {
	key := sharedKey{tie, value}
	if first, taken := g.holders[key]; taken {
		g.join(first, g.member(id), key)
	} else {
		g.holders[key] = g.member(id)
	}
}

// join keeps the oldest listed member as the root, so a group that grows keeps its split.
func (g *grouping) join(a, b *member, why sharedKey) {
	older, newer := a.root(), b.root()
	if older == newer {
		return
	}
	if newer.listed && (!older.listed || cmp.Or(cmp.Compare(newer.born, older.born), newer.id.Compare(older.id)) < 0) {
		older, newer = newer, older
	}
	newer.parent = older
	g.joins = append(g.joins, madeJoin{a, b, why})
}

func (g *grouping) joinLinks(links []export.Link) {
	users := map[object.EntityID]int{}
	for _, link := range links {
		if link.Type == object.EdgeDependsOn {
			users[link.To]++
		}
	}
	for _, link := range links {
		tie := tieOf[link.Type]
		if tie == "" {
			continue
		}
		from, to := g.member(link.From), g.member(link.To)
		isLibrary := link.Type == object.EdgeDependsOn && users[link.To] >= sharedAt && to.heldOut == ""
		switch {
		case tie == TieDependency && (from.isConcept || to.isConcept):
		case link.Type == object.EdgeDerivedFrom && !to.listed: // a source, which was weighed by its type
		case isLibrary:
			g.shared = append(g.shared, to.name)
		default:
			g.join(from, to, sharedKey{tie, string(link.Type)})
		}
	}
}

func (g *grouping) groupOf(id object.EntityID) *Group { return g.members[id].root().group }

// drawn gives four groups in five to training, and half the rest to each of validation and test.
func drawn(oldest object.EntityID) Split {
	sum := sha256.Sum256(oldest[:])
	switch binary.BigEndian.Uint64(sum[:]) % 10 {
	case 0:
		return Test
	case 1:
		return Validation
	}
	return Train
}

func (g *grouping) assign() *Report {
	report := &Report{Groups: []*Group{}, SharedLemmas: export.Distinct(g.shared)}
	previous := map[object.EntityID]Split{}
	for _, item := range g.Previous.items() {
		previous[item.ID] = item.Split
		if m := g.members[item.ID]; item.Split != Train && (m == nil || !m.listed) {
			report.Absent = append(report.Absent, item)
		}
	}
	for _, m := range g.order {
		root := m.root()
		if !root.listed {
			continue
		}
		if root.group == nil {
			root.group = &Group{ID: root.id.String(), Split: drawn(root.id), Why: "drawn by the hash of its oldest item, " + root.name}
			report.Groups = append(report.Groups, root.group)
		}
		if m.heldOut != "" {
			root.group.raise(HeldOut, m.name+": "+m.heldOut)
		}
		root.group.raise(previous[m.id], m.name+": the previous export had it there")
	}
	for _, m := range g.order {
		if !m.listed {
			continue
		}
		group := m.root().group
		group.Items = append(group.Items, Item{m.id, m.name, group.Split})
		if previous[m.id] == Train && group.Split != Train {
			report.Contaminated = append(report.Contaminated, m.name)
		}
	}
	for _, j := range g.joins {
		if group := j.a.root().group; group != nil {
			group.Joins = append(group.Joins, Join{j.a.name, j.b.name, j.tie, j.value})
		}
	}
	return report
}

func (g *Group) raise(to Split, why string) {
	if slices.Index(splits, to) > slices.Index(splits, g.Split) {
		g.Split, g.Why = to, why
	}
}

func (r *Report) items() []Item {
	if r == nil {
		return nil
	}
	items := slices.Clone(r.Absent)
	for _, group := range r.Groups {
		items = append(items, group.Items...)
	}
	return items
}
