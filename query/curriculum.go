package query

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/object"
)

// A Curriculum reads the teaching graph: units, the claims and concepts that
// they teach, and prerequisite edges. It follows no logical edge. It loads
// only what a question reaches, and is not safe for concurrent use.
type Curriculum struct {
	graph object.Graph
	nodes map[object.EntityID]*courseNode
	err   error // the first failed read
}

// A Topic names a unit, a claim or a concept.
type Topic struct {
	ID    object.EntityID `json:"id"`
	Name  string          `json:"name"`
	Kind  object.Kind     `json:"kind"`
	Title string          `json:"title,omitempty"`
}

type courseNode struct {
	Topic
	unit   *object.Unit // nil for a claim or a concept
	usable bool         // present, unretracted and in no conflict

	linked     bool
	hard, soft []*courseNode
	units      []*courseNode
}

// NewCurriculum returns the teaching graph of g.
func NewCurriculum(g object.Graph) *Curriculum {
	return &Curriculum{graph: g, nodes: map[object.EntityID]*courseNode{}}
}

func (c *Curriculum) node(id object.EntityID) *courseNode {
	if n, ok := c.nodes[id]; ok {
		return n
	}
	n := &courseNode{Topic: Topic{ID: id, Name: id.String()}}
	c.nodes[id] = n
	heads, err := c.graph.Heads(id)
	c.err = cmp.Or(c.err, err)
	if len(heads) == 0 {
		return n
	}
	head, conflict := object.Current(heads)
	n.Name, n.Kind = head.Label(), head.Of
	body, err := object.Load[object.Body](c.graph, head.Body)
	if !object.HasCode(err, object.CodeMissingObject) {
		c.err = cmp.Or(c.err, err)
	}
	n.usable = err == nil && !conflict && !head.Retracted
	switch body := body.(type) {
	case *object.Unit:
		n.unit, n.Title = body, body.Title
	case *object.Concept:
		n.Title = body.Title
	case *object.Claim:
		n.Title = body.Title
	}
	return n
}

// link loads a node's prerequisites and the units that teach it.
func (c *Curriculum) link(n *courseNode) *courseNode {
	if n.linked {
		return n
	}
	n.linked = true
	edges, err := object.Edges(c.graph, n.ID)
	c.err = cmp.Or(c.err, err)
	for _, edge := range edges {
		if edge.From == n.ID && edge.Type == object.EdgeHardPrerequisite {
			n.hard = append(n.hard, c.node(edge.To))
		} else if edge.From == n.ID && edge.Type == object.EdgeSoftPrerequisite {
			n.soft = append(n.soft, c.node(edge.To))
		}
	}
	units, err := object.Live(c.graph, n.ID, object.KindUnit)
	c.err = cmp.Or(c.err, err)
	for _, record := range units {
		if unit := c.node(record.Entity); unit.usable && unit.unit.Target == n.ID {
			n.units = append(n.units, unit)
		}
	}
	for _, list := range [][]*courseNode{n.hard, n.soft, n.units} {
		slices.SortFunc(list, courseOrder)
	}
	return n
}

var unitStages = object.UnitType("").Values()

// stage is a unit's place in a course. Claims and concepts come before any.
func (n *courseNode) stage() int {
	if n.unit == nil {
		return -1
	}
	return slices.Index(unitStages, string(n.unit.Type))
}

func courseOrder(a, b *courseNode) int {
	return cmp.Or(cmp.Compare(a.stage(), b.stage()), strings.Compare(a.Name, b.Name), a.ID.Compare(b.ID))
}

// essential reports whether a unit is part of knowing its target. History,
// applications and frontier notes are not.
func (n *courseNode) essential() bool {
	return n.stage() <= slices.Index(unitStages, string(object.UnitMasteryCheck))
}

func (n *courseNode) onTrack(audience string) bool {
	return slices.ContainsFunc(n.unit.Audiences, func(a string) bool { return strings.EqualFold(a, audience) })
}

// before lists what must be learnt before n counts as known on a track.
func (c *Curriculum) before(n *courseNode, audience string) []*courseNode {
	needs := slices.Clone(c.link(n).hard)
	if n.unit != nil {
		needs = append(needs, c.link(c.node(n.unit.Target)).hard...)
	}
	for _, unit := range n.units {
		if unit.onTrack(audience) && unit.essential() {
			needs = append(needs, unit)
		}
	}
	return needs
}

// Audiences lists the tracks that have a unit on a claim or concept, the
// fullest first. For a unit it lists the unit's own.
func (c *Curriculum) Audiences(target object.EntityID) ([]string, error) {
	n := c.link(c.node(target))
	if n.unit != nil {
		return slices.Clone(n.unit.Audiences), c.err
	}
	var tracks []string
	size := map[string]int{}
	for _, unit := range n.units {
		for _, track := range unit.unit.Audiences {
			if size[track]++; size[track] == 1 {
				tracks = append(tracks, track)
			}
		}
	}
	slices.SortFunc(tracks, func(a, b string) int { return cmp.Or(cmp.Compare(size[b], size[a]), strings.Compare(a, b)) })
	return tracks, c.err
}

// CodePrerequisiteCycle means that hard prerequisites would form a cycle.
const CodePrerequisiteCycle = "prerequisite_cycle"

// CheckCycles returns an error that shows a cycle of hard prerequisites, if
// one can be reached from the roots. To need a claim or concept is to need its
// units, so each track is checked by itself: two tracks may teach two topics
// in opposite orders.
func (c *Curriculum) CheckCycles(roots ...object.EntityID) error {
	for _, audience := range c.tracksReached(roots) {
		finished := map[*courseNode]bool{}
		for _, root := range roots {
			if cycle := c.findCycle(c.node(root), audience, finished, nil); cycle != nil {
				return cmp.Or(c.err, cycleError(cycle))
			}
		}
	}
	return c.err
}

// tracksReached starts with the empty track, on which only edges count.
func (c *Curriculum) tracksReached(roots []object.EntityID) []string {
	tracks := []string{""}
	seen := map[*courseNode]bool{}
	var queue []*courseNode
	for _, root := range roots {
		queue = append(queue, c.node(root))
	}
	for ; len(queue) > 0; queue = queue[1:] {
		n := queue[0]
		if seen[n] {
			continue
		}
		seen[n] = true
		queue = append(append(queue, c.before(n, "")...), n.units...)
		if n.unit != nil {
			tracks = append(tracks, n.unit.Audiences...)
		}
	}
	slices.Sort(tracks)
	return slices.Compact(tracks)
}

func (c *Curriculum) findCycle(n *courseNode, audience string, finished map[*courseNode]bool, trail []*courseNode) []*courseNode {
	if done, seen := finished[n]; done {
		return nil
	} else if seen {
		return append(trail[slices.Index(trail, n):], n)
	}
	finished[n] = false
	trail = append(trail, n)
	for _, next := range c.before(n, audience) {
		if cycle := c.findCycle(next, audience, finished, trail); cycle != nil {
			return cycle
		}
	}
	finished[n] = true
	return nil
}

func cycleError(cycle []*courseNode) error {
	names := make([]string, len(cycle))
	for i, n := range cycle {
		names[i] = n.Name
	}
	return object.Errorf(object.No, CodePrerequisiteCycle, "hard prerequisites form a cycle: %s", strings.Join(names, " -> ")).
		WithObject(names[0]).
		WithRemedy("make one of them soft or drop it; to require a claim or concept is to require its units, so name the one unit that is needed")
}
