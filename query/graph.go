package query

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// A Node is an entity or a catalogued declaration.
type Node struct {
	// ID is an entity's ID, or a declaration's name.
	ID     string          `json:"id"`
	Name   string          `json:"name"`
	Kind   object.Kind     `json:"kind"`
	CID    object.CID      `json:"cid,omitzero"`
	Status verify.Research `json:"status,omitempty"`
	// Depth is the least number of edges from where the walk began.
	Depth     int  `json:"depth"`
	Retracted bool `json:"retracted,omitempty"`
	// NeededBy counts, on a frontier, what directly needs this claim.
	NeededBy int `json:"needed_by,omitempty"`
}

// An Arc is an edge between the IDs of two nodes.
type Arc struct {
	From string          `json:"from"`
	To   string          `json:"to"`
	Type object.EdgeType `json:"type"`
}

// A Graph is part of the store's graph. An edge is its writer's assertion, and passes no status along.
type Graph struct {
	Nodes []Node `json:"nodes"`
	Edges []Arc  `json:"edges"`
	// Truncated is set when the limit left nodes out.
	Truncated bool `json:"truncated,omitempty"`
}

// A Walk says which edges to follow, and how far.
type Walk struct {
	// Edges holds namespaces and types of edge. The default is
	// logic.depends_on and logic.uses_definition.
	Edges []string
	// Depth and Limit bound the steps and the nodes. Zero is no bound.
	Depth, Limit int
}

func (w Walk) types() ([]object.EdgeType, error) {
	if w.Depth < 0 || w.Limit < 0 {
		return nil, object.Invalidf("a depth or limit cannot be negative").WithRemedy("leave it out for no bound")
	}
	if len(w.Edges) == 0 {
		return []object.EdgeType{object.EdgeDependsOn, object.EdgeUsesDefinition}, nil
	}
	var types []object.EdgeType
	for _, word := range w.Edges {
		before := len(types)
		for _, name := range object.EdgeType("").Values() {
			if namespace, relation, _ := strings.Cut(name, "."); slices.Contains([]string{name, namespace, relation, "all"}, word) {
				types = append(types, object.EdgeType(name))
			}
		}
		if len(types) == before {
			return nil, object.Invalidf("%q is no namespace or type of edge", word).
				WithRemedy("use logic, pedagogy, research, provenance, implementation, all, or a type such as logic.implies")
		}
	}
	return types, nil
}

// A walker moves among entities, or among declarations.
type walker struct {
	Engine
	Walk
	types []object.EdgeType
	// declarations is nil in a walk among entities.
	declarations *catalogue
}

// start resolves names. An exact name, of an entity or else of a declaration, beats a prefix.
func (e Engine) start(w Walk, names ...string) (*walker, []string, error) {
	types, err := w.types()
	if err != nil {
		return nil, nil, err
	}
	entities, declared := 0, 0
	for _, name := range names {
		named, errName := e.View.Named(name)
		isConstant, errDeclaration := e.isConstant(name)
		if err := cmp.Or(errName, errDeclaration); err != nil {
			return nil, nil, err
		}
		entities += min(len(named), 1)
		if isConstant {
			declared++
		}
	}
	if declared == len(names) && entities < len(names) {
		return &walker{e, w, types, e.catalogue()}, names, nil
	}
	ids := make([]string, len(names))
	for i, name := range names {
		id, err := e.View.ResolveEntity(name)
		if err != nil {
			return nil, nil, err
		}
		ids[i] = id.String()
	}
	return &walker{e, w, types, nil}, ids, nil
}

// isConstant also knows a constant that is only used by catalogued ones, as sorryAx may be.
func (e Engine) isConstant(name string) (bool, error) {
	for _, q := range []index.DeclarationQuery{{Name: name}, {Uses: name}} {
		if found, err := e.catalogue().best(q, maxExact); err != nil || len(found) > 0 {
			return err == nil, err
		}
	}
	return false, nil
}

// arcs returns the edges that leave a node, or with backward those that reach it.
func (w *walker) arcs(id string, backward bool) ([]Arc, error) {
	if w.declarations != nil {
		return w.declarationArcs(id, backward)
	}
	entity, err := object.ParseEntityID(id)
	if err != nil {
		return nil, err
	}
	links, err := object.Edges(w.View, entity)
	var arcs []Arc
	for _, link := range links {
		arc := Arc{link.From.String(), link.To.String(), link.Type}
		if link.Type == object.EdgeEquivalentTo && (link.To == entity) != backward {
			arc.From, arc.To = arc.To, arc.From // equivalence runs both ways
		}
		if slices.Contains(w.types, link.Type) && arc.end(!backward) == id {
			arcs = append(arcs, arc)
		}
	}
	return arcs, err
}

// end returns where an arc leads, or with backward where it comes from.
func (a Arc) end(backward bool) string {
	if backward {
		return a.From
	}
	return a.To
}

func (w *walker) declarationArcs(name string, backward bool) (arcs []Arc, err error) {
	if !slices.Contains(w.types, object.EdgeDependsOn) {
		return nil, nil
	}
	if backward {
		users, err := top(w.View.SearchDeclarations(index.DeclarationQuery{Words: index.Words{Restricted: w.Restricted}, Uses: name}))(math.MaxInt)
		for _, user := range users {
			if _, module, err := w.declarations.module(user.Catalogue); err != nil {
				return nil, err
			} else if module != nil {
				arcs = append(arcs, Arc{user.Name, name, object.EdgeDependsOn})
			}
		}
		return arcs, err
	}
	d, err := w.declarations.named(name)
	if d == nil {
		return nil, err
	}
	for _, used := range slices.Concat(d.TypeUses, d.ValueUses) {
		arcs = append(arcs, Arc{name, used, object.EdgeDependsOn})
	}
	return arcs, nil
}

// A search by breadth, which remembers the arc that first reached each node.
type sweep struct {
	order     []string
	depth     map[string]int
	via       map[string]Arc
	arcs      []Arc
	truncated bool
}

// sweep stops early once it has met goal, if one is given.
func (w *walker) sweep(ctx context.Context, root, goal string, backward bool) (*sweep, error) {
	s := &sweep{order: []string{root}, depth: map[string]int{root: 0}, via: map[string]Arc{}}
	for i := 0; i < len(s.order) && !s.truncated; i++ {
		at := s.order[i]
		if _, met := s.depth[goal]; met || w.Depth > 0 && s.depth[at] == w.Depth {
			break
		}
		arcs, err := w.arcs(at, backward)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		slices.SortFunc(arcs, func(a, b Arc) int {
			return cmp.Or(cmp.Compare(a.end(backward), b.end(backward)), cmp.Compare(a.Type, b.Type))
		})
		for _, arc := range slices.Compact(arcs) {
			next := arc.end(backward)
			if _, seen := s.depth[next]; !seen && len(s.order) == w.Limit {
				s.truncated = true
				continue
			} else if !seen {
				s.order, s.depth[next], s.via[next] = append(s.order, next), s.depth[at]+1, arc
			}
			if goal == "" && next != at {
				s.arcs = append(s.arcs, arc)
			}
		}
	}
	return s, nil
}

func (w *walker) node(id string, depth int) (Node, error) {
	node := Node{ID: id, Name: id, Kind: KindDeclaration, Depth: depth}
	if w.declarations != nil {
		return node, nil
	}
	entity, err := object.ParseEntityID(id)
	if err != nil {
		return Node{}, err
	}
	head, err := w.current(entity)
	if err != nil || head.Version == nil {
		node.Kind = "missing"
		return node, err
	}
	node.Name, node.Kind, node.CID, node.Retracted = head.Label(), head.Of, head.CID, head.Retracted
	if head.Of == object.KindClaim {
		status, err := w.assess(entity)
		node.Status = status.Research
		return node, err
	}
	return node, nil
}

func (w *walker) graph(ids []string, s *sweep, arcs []Arc) (Graph, error) {
	g := Graph{Nodes: make([]Node, len(ids)), Edges: append([]Arc{}, arcs...), Truncated: s.truncated}
	for i, id := range ids {
		var err error
		if g.Nodes[i], err = w.node(id, s.depth[id]); err != nil {
			return Graph{}, err
		}
	}
	slices.SortStableFunc(g.Nodes, func(a, b Node) int { return cmp.Or(a.Depth-b.Depth, cmp.Compare(a.Name, b.Name)) })
	return g, nil
}

// Closure returns an entity or declaration and all that it leads to, nearest first.
func (e Engine) Closure(ctx context.Context, name string, w Walk) (Graph, error) {
	return e.reach(ctx, name, w, false)
}

// Dependents returns an entity or declaration and all that leads to it, nearest first.
func (e Engine) Dependents(ctx context.Context, name string, w Walk) (Graph, error) {
	return e.reach(ctx, name, w, true)
}

func (e Engine) reach(ctx context.Context, name string, walk Walk, backward bool) (Graph, error) {
	w, ids, err := e.start(walk, name)
	if err != nil {
		return Graph{}, err
	}
	s, err := w.sweep(ctx, ids[0], "", backward)
	if err != nil {
		return Graph{}, err
	}
	return w.graph(s.order, s, s.arcs)
}

// Path returns a shortest chain of edges from one name to another. It has no
// nodes if there is none. The walk's limit does not apply.
func (e Engine) Path(ctx context.Context, from, to string, walk Walk) (Graph, error) {
	walk.Limit = 0
	w, ids, err := e.start(walk, from, to)
	if err != nil {
		return Graph{}, err
	}
	s, err := w.sweep(ctx, ids[0], ids[1], false)
	if err != nil {
		return Graph{}, err
	}
	if _, met := s.depth[ids[1]]; !met {
		return w.graph(nil, s, nil)
	}
	nodes, arcs := []string{ids[1]}, []Arc{}
	for at := ids[1]; at != ids[0]; at = s.via[at].From {
		nodes, arcs = append(nodes, s.via[at].From), append(arcs, s.via[at])
	}
	slices.Reverse(arcs)
	return w.graph(nodes, s, arcs)
}
