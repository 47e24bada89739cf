package query

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/object"
)

// codeNoLessons means that no lesson teaches the goal.
const codeNoLessons = "no_lessons"

// A Route is the units that lead to a target. Each comes after its hard prerequisites.
type Route struct {
	Target   Topic       `json:"target"`
	Audience string      `json:"audience"`
	Steps    []RouteStep `json:"steps"`
	// Gaps are hard prerequisites that no usable unit of this track teaches.
	Gaps []Topic `json:"gaps,omitempty"`
	// OtherAudiences are the other tracks that lead to the target.
	OtherAudiences []string `json:"other_audiences,omitempty"`
}

// A RouteStep is one unit of a [Route].
type RouteStep struct {
	Topic
	Type    object.UnitType `json:"type"`
	Teaches Topic           `json:"teaches"`
	// Alternatives could be taken in this unit's place.
	Alternatives []Topic `json:"alternatives,omitempty"`
	// Helpful are soft prerequisites that are neither known nor earlier on the route.
	Helpful []Topic `json:"helpful,omitempty"`
}

// Path returns the route to a claim, concept or unit for a learner who has
// the known ones, and so their hard prerequisites. An empty audience means the
// target's fullest track. Of several explanations or worked proofs of one
// topic it takes the one that needs the fewest new units.
func (c *Curriculum) Path(target object.EntityID, audience string, known ...object.EntityID) (*Route, error) {
	goal := c.node(target)
	tracks, err := c.Audiences(target)
	if err != nil {
		return nil, err
	}
	if len(tracks) == 0 {
		return nil, object.Errorf(object.No, codeNoLessons, "no unit teaches %s", goal.Name).
			WithObject(goal.Name).WithRemedy("write one and add it with `mcl pedagogy import`")
	}
	chosen := slices.IndexFunc(tracks, func(track string) bool { return audience == "" || strings.EqualFold(track, audience) })
	if chosen < 0 {
		return nil, object.Invalidf("no unit teaches %s to the audience %q", goal.Name, audience).
			WithObject(goal.Name).WithRemedy("use one of: %s", strings.Join(tracks, ", "))
	}
	audience = tracks[chosen]
	if cycle := c.findCycle(goal, audience, map[*courseNode]bool{}, nil); cycle != nil {
		return nil, cycleError(cycle)
	}
	plan := &planner{Curriculum: c, audience: audience, goal: goal, had: map[*courseNode]bool{}}
	for _, id := range known {
		plan.know(c.node(id))
	}
	plan.learn(goal)
	route := &Route{Target: goal.Topic, Audience: audience, Steps: plan.steps(), Gaps: plan.gaps}
	route.OtherAudiences = slices.Delete(tracks, chosen, chosen+1)
	return route, c.err
}

type planner struct {
	*Curriculum
	audience string
	goal     *courseNode
	had      map[*courseNode]bool // known already, or planned
	order    []*courseNode
	gaps     []Topic
}

func (p *planner) know(n *courseNode) {
	if p.had[n] {
		return
	}
	p.had[n] = true
	for _, earlier := range p.link(n).hard {
		p.know(earlier)
	}
	// Knowing a topic says nothing of which of its units were read, so their
	// own prerequisites stay unknown.
	for _, unit := range n.units {
		p.had[unit] = p.had[unit] || unit.essential()
	}
}

func (p *planner) learn(n *courseNode) {
	if p.had[n] {
		return
	}
	p.had[n] = true
	for _, earlier := range p.before(n, "") {
		p.learn(earlier)
	}
	if n.unit != nil && n.usable {
		p.order = append(p.order, n)
		return
	}
	units := slices.DeleteFunc(slices.Clone(n.units), func(unit *courseNode) bool {
		return !unit.onTrack(p.audience) || n != p.goal && !unit.essential()
	})
	if len(units) == 0 {
		p.gaps = append(p.gaps, n.Topic)
	}
	for _, unit := range units {
		if rivals := p.rivals(unit); len(rivals) == 0 || p.cheapest(rivals) == unit {
			p.learn(unit)
		}
	}
}

// rivals lists the units, this one among them, of which a learner needs only one.
func (p *planner) rivals(n *courseNode) []*courseNode {
	if n.unit.Type != object.UnitExplanation && n.unit.Type != object.UnitWorkedProof {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(p.link(p.node(n.unit.Target)).units), func(other *courseNode) bool {
		return other.unit.Type != n.unit.Type || !other.onTrack(p.audience)
	})
}

func (p *planner) cheapest(units []*courseNode) *courseNode {
	cost := map[*courseNode]int{}
	for _, unit := range units {
		cost[unit] = p.countNew(unit, map[*courseNode]bool{})
	}
	return slices.MinFunc(units, func(a, b *courseNode) int { return cmp.Compare(cost[a], cost[b]) })
}

func (p *planner) countNew(n *courseNode, counted map[*courseNode]bool) int {
	if p.had[n] || counted[n] {
		return 0
	}
	counted[n] = true
	count := 1
	for _, earlier := range p.before(n, p.audience) {
		count += p.countNew(earlier, counted)
	}
	return count
}

func (p *planner) steps() []RouteStep {
	steps := make([]RouteStep, len(p.order))
	covered := maps.Clone(p.had)
	for _, n := range p.order {
		covered[n] = false
	}
	for i, n := range p.order {
		covered[n] = true
		step := RouteStep{Topic: n.Topic, Type: n.unit.Type, Teaches: p.node(n.unit.Target).Topic}
		for _, rival := range p.rivals(n) {
			if !p.had[rival] {
				step.Alternatives = append(step.Alternatives, rival.Topic)
			}
		}
		for _, soft := range n.soft {
			if !covered[soft] && soft.usable {
				step.Helpful = append(step.Helpful, soft.Topic)
			}
		}
		steps[i] = step
	}
	return steps
}
