package query

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// Done says when a frontier takes a claim to be finished.
type Done string

// The meanings of done. Each includes those before it.
const (
	DoneProved   Done = "proved"   // its research status is proved
	DoneChecked  Done = "checked"  // the kernel accepted a proof, reviewed or not
	DoneReported Done = "reported" // someone else says that it is proved
)

// Values lists the meanings.
func (Done) Values() []string {
	return []string{string(DoneProved), string(DoneChecked), string(DoneReported)}
}

// needTypes are the edges by which one thing waits for another.
var needTypes = []object.EdgeType{
	object.EdgeDependsOn, object.EdgeUsesDefinition, object.EdgeReducesTo, object.EdgeOpenObligationOf, object.EdgeHardPrerequisite,
}

// A Frontier asks for the claims that are open while all that they need is done.
type Frontier struct {
	// Goal, if set, is a claim or a campaign: only it and what it still needs are considered.
	Goal object.EntityID
	// Done is [DoneProved] by default.
	Done Done
	// Edges and Limit are as in a [Walk]. Only edges that express a need count.
	Edges []string
	Limit int
}

// A standing is all that a frontier knows of one entity. A store keeps those of its claims.
type standing struct {
	_      struct{} `cbor:",toarray"`
	Entity object.EntityID
	// Kind is empty for an entity that is not here.
	Kind                  object.Kind
	Name                  string
	CID                   []byte
	Status                verify.Research
	Retracted, Done, Open bool
	Needs                 []object.EntityID
	NeededBy              int
}

func (s *standing) node() Node {
	c, _ := object.CIDFromBytes(s.CID)
	return Node{ID: s.Entity.String(), Name: s.Name, Kind: s.Kind, CID: c, Status: s.Status, Retracted: s.Retracted, NeededBy: s.NeededBy}
}

// frontiering is the state of one question.
type frontiering struct {
	Engine
	done  Done
	types []object.EdgeType
	known map[object.EntityID]*standing
}

// Frontier returns those claims, the most needed first. What is no claim, such
// as a definition, is done once all that it needs is.
func (e Engine) Frontier(ctx context.Context, q Frontier) (Graph, error) {
	types, err := Walk{Edges: q.Edges, Limit: q.Limit}.types()
	if err != nil {
		return Graph{}, err
	}
	types = slices.DeleteFunc(types, func(t object.EdgeType) bool { return !slices.Contains(needTypes, t) })
	if len(types) == 0 {
		return Graph{}, object.Invalidf("none of those edges says that one thing needs another").WithRemedy("use logic, research or pedagogy")
	}
	f := &frontiering{e, cmp.Or(q.Done, DoneProved), types, map[object.EntityID]*standing{}}
	if !slices.Contains(f.done.Values(), string(f.done)) {
		return Graph{}, object.Invalidf("%q is not a meaning of done", q.Done).WithRemedy("use proved, checked or reported")
	}
	candidates, err := f.scope(ctx, q.Goal)
	if err != nil {
		return Graph{}, err
	}
	g := Graph{Nodes: []Node{}, Edges: []Arc{}}
	for _, id := range candidates {
		ready, err := f.ready(id)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return Graph{}, err
		} else if ready {
			g.Nodes = append(g.Nodes, f.known[id].node())
		}
	}
	slices.SortStableFunc(g.Nodes, func(a, b Node) int { return cmp.Or(b.NeededBy-a.NeededBy, cmp.Compare(a.Name, b.Name)) })
	if q.Limit > 0 && len(g.Nodes) > q.Limit {
		g.Nodes, g.Truncated = g.Nodes[:q.Limit], true
	}
	return g, nil
}

func (f *frontiering) scope(ctx context.Context, goal object.EntityID) ([]object.EntityID, error) {
	if goal.IsZero() {
		all, err := index.Derivation[*standing]{Name: "frontier", Given: []any{f.Policy, f.done, f.types}, Derive: f.read}.All(ctx, f.View)
		claims := make([]object.EntityID, len(all))
		for i, s := range all {
			claims[i], f.known[s.Entity] = s.Entity, s
		}
		return claims, err
	}
	links, err := object.Edges(f.View, goal)
	if err != nil {
		return nil, err
	}
	roots := []object.EntityID{goal}
	for _, link := range links {
		if link.Type == object.EdgePartOf && link.To == goal {
			roots = append(roots, link.From)
		}
	}
	return f.below(roots, func(s *standing) bool { return !s.Done })
}

// below returns the roots and what they need, going on only through what passes.
func (f *frontiering) below(roots []object.EntityID, passes func(*standing) bool) ([]object.EntityID, error) {
	var reached []object.EntityID
	seen := map[object.EntityID]bool{}
	for queue := slices.Clone(roots); len(queue) > 0; queue = queue[1:] {
		if seen[queue[0]] {
			continue
		}
		seen[queue[0]], reached = true, append(reached, queue[0])
		s, err := f.standing(queue[0])
		if err != nil {
			return nil, err
		} else if passes(s) {
			queue = append(queue, s.Needs...)
		}
	}
	return reached, nil
}

func (f *frontiering) ready(id object.EntityID) (bool, error) {
	s, err := f.standing(id)
	if err != nil || !s.Open {
		return false, err
	}
	isDefinition := func(s *standing) bool {
		return s.Kind != object.KindClaim && s.Kind != "" && !s.Retracted
	}
	needs, err := f.below(s.Needs, isDefinition)
	waits := func(need object.EntityID) bool {
		return need != id && !f.known[need].Done && !isDefinition(f.known[need])
	}
	return !slices.ContainsFunc(needs, waits), err
}

func (f *frontiering) standing(id object.EntityID) (*standing, error) {
	if s := f.known[id]; s != nil {
		return s, nil
	}
	s, err := f.read(f.View, id)
	f.known[id] = s
	return s, err
}

func (f *frontiering) read(g object.Graph, id object.EntityID) (*standing, error) {
	s := &standing{Entity: id}
	heads, err := g.Heads(id)
	if err != nil || len(heads) == 0 {
		return s, err
	}
	head, _ := object.Current(heads)
	links, err := object.Edges(g, id)
	if err != nil {
		return nil, err
	}
	neededBy := map[object.EntityID]bool{}
	for _, link := range links {
		waiting, needed := link.From, link.To
		if link.Type == object.EdgeOpenObligationOf {
			waiting, needed = needed, waiting
		}
		if slices.Contains(f.types, link.Type) && waiting == id {
			s.Needs = append(s.Needs, needed)
		} else if slices.Contains(f.types, link.Type) {
			neededBy[waiting] = true
		}
	}
	s.Name, s.Kind, s.CID, s.Retracted, s.NeededBy = head.Label(), head.Of, head.CID.Bytes(), head.Retracted, len(neededBy)
	if head.Of != object.KindClaim {
		return s, nil
	}
	status, err := verify.AssessResearch(g, f.Policy, id)
	if err != nil {
		return nil, err
	}
	s.Status = status.Research
	if closed := []verify.Research{verify.Disproved, verify.Malformed, verify.Superseded}; head.Retracted || slices.Contains(closed, status.Research) {
		return s, nil
	}
	s.Done, err = f.isDone(status)
	s.Open = !s.Done
	return s, err
}

func (f *frontiering) isDone(status verify.Status) (bool, error) {
	if _, checked := kernelProof(status); status.Research == verify.Proved || checked && f.done != DoneProved {
		return true, nil
	} else if f.done != DoneReported {
		return false, nil
	}
	for _, statement := range status.Statements {
		if slices.ContainsFunc(statement.Results, func(r verify.Result) bool { return r.Standing == verify.OnlyReported && !r.Refutes }) {
			return true, nil
		}
	}
	return slices.ContainsFunc(status.Reports, func(r verify.Reported) bool {
		label, _, _ := strings.Cut(strings.ToLower(r.Label), " by ")
		return slices.Contains(provedLabels, label)
	}), nil
}

// provedLabels are the words by which imported records say that a proof exists.
var provedLabels = []string{"leanok (proof)", "mathlibok", "proved", "kernel_verified", "certified"}
