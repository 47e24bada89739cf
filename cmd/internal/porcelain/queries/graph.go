package queries

import (
	"cmp"
	"context"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/query"
)

const edgesHelp = `

It follows logic.depends_on and logic.uses_definition unless --edges names other
namespaces or types. An edge is its writer's assertion, and passes no status along.`

func init() {
	porcelain.Register(porcelain.Action{
		Name: "graph closure", Summary: "List all that a claim or declaration rests on", Needs: porcelain.Reading,
		Help:    "Lists what can be reached along edges, nearest first." + edgesHelp,
		Example: "mcl graph closure odd-sum\nmcl graph closure odd-sum --format dot | dot -Tsvg > odd-sum.svg",
	}, func(ctx context.Context, s *porcelain.Session, in reachInput) (graph, error) {
		return walk(ctx, s, walkInput{Walk: walkClosure, Ref: in.Ref, Depth: in.Depth, Limit: in.Limit, Drawing: in.Drawing})
	}, printGraph)
	porcelain.Register(porcelain.Action{
		Name: "graph rdeps", Summary: "List all that rests on a claim or declaration", Needs: porcelain.Reading,
		Help:    "Lists what can be reached against the direction of edges, nearest first." + edgesHelp,
		Example: "mcl graph rdeps odd-sum\nmcl graph rdeps Nat.add_comm --depth 1",
	}, func(ctx context.Context, s *porcelain.Session, in reachInput) (graph, error) {
		return walk(ctx, s, walkInput{Walk: walkDependents, Ref: in.Ref, Depth: in.Depth, Limit: in.Limit, Drawing: in.Drawing})
	}, printGraph)
	porcelain.Register(porcelain.Action{
		Name: "graph path", Summary: "Show how one claim or declaration rests on another", Needs: porcelain.Reading,
		Help:    "Prints a shortest chain of edges, and exits 1 if there is none." + edgesHelp,
		Example: "mcl graph path main-theorem key-lemma",
	}, func(ctx context.Context, s *porcelain.Session, in pathInput) (graph, error) {
		return walk(ctx, s, walkInput{Walk: walkPath, Ref: in.Ref, Other: in.Other, Drawing: in.Drawing})
	}, printGraph)
	porcelain.Register(porcelain.Action{
		Name: "graph frontier", Summary: "List the open claims whose needs are all done", Needs: porcelain.Reading,
		Help: `Lists what can be worked on now, the most needed first. Done means proved;
--done checked also takes kernel-checked claims that await review, and --done
reported also those that a blueprint or another source calls proved. A
definition is done once all that it needs is.` + edgesHelp,
		Example: "mcl graph frontier\nmcl graph frontier main-theorem --done checked",
	}, func(ctx context.Context, s *porcelain.Session, in frontierInput) (graph, error) {
		return walk(ctx, s, walkInput{Walk: walkFrontier, Ref: in.Ref, Done: in.Done, Limit: in.Limit, Drawing: in.Drawing})
	}, printGraph)
	porcelain.Register(porcelain.Action{
		Name: "graph walk", Summary: "Follow edges from a claim or declaration: closure, rdeps, path or frontier", Needs: porcelain.Reading,
		Hidden: true, MCP: "query.graph", Example: "mcl graph walk --walk rdeps --ref odd-sum",
	}, walk, printGraph)
}

// Drawing says which edges to follow and how to show them.
type Drawing struct {
	Edges  []string    `json:"edges,omitempty" split:"true" help:"namespaces or types of edge to follow, or all"`
	Format graphFormat `json:"format,omitempty" only:"cli" help:"how to print the graph"`
}

type reachInput struct {
	Ref   string `json:"ref" arg:"NAME" help:"an entity or a catalogued declaration"`
	Depth int    `json:"depth,omitempty" help:"the most steps to take"`
	Limit int    `json:"limit,omitempty" short:"n" help:"the most results to return"`
	Drawing
}

type pathInput struct {
	Ref   string `json:"ref" arg:"FROM" help:"an entity or a catalogued declaration"`
	Other string `json:"other" arg:"TO" help:"where the path ends"`
	Drawing
}

type frontierInput struct {
	Ref   string     `json:"ref,omitempty" arg:"[GOAL]" help:"a claim or campaign; only what it still needs is listed"`
	Done  query.Done `json:"done,omitempty" help:"what counts as done (default proved)"`
	Limit int        `json:"limit,omitempty" short:"n" help:"the most results to return"`
	Drawing
}

type walkKind string

const (
	walkClosure    walkKind = "closure"
	walkDependents walkKind = "rdeps"
	walkPath       walkKind = "path"
	walkFrontier   walkKind = "frontier"
)

func (walkKind) Values() []string {
	return []string{string(walkClosure), string(walkDependents), string(walkPath), string(walkFrontier)}
}

type walkInput struct {
	Walk  walkKind   `json:"walk,omitempty" help:"closure (default): what ref rests on; rdeps: what rests on it; path: to other; frontier: open claims with all needs done"`
	Ref   string     `json:"ref,omitempty" help:"an entity or a catalogued declaration"`
	Other string     `json:"other,omitempty" help:"where the path ends"`
	Depth int        `json:"depth,omitempty" help:"the most steps to take"`
	Limit int        `json:"limit,omitempty" help:"the most results to return"`
	Done  query.Done `json:"done,omitempty" help:"what a frontier counts as done (default proved)"`
	Drawing
}

// agentNodes keeps a graph within what MCP clients show.
const agentNodes = 30

func walk(ctx context.Context, s *porcelain.Session, in walkInput) (graph, error) {
	out := graph{walk: cmp.Or(in.Walk, walkClosure), format: in.Format}
	if in.Ref == "" && out.walk != walkFrontier || in.Other == "" && out.walk == walkPath {
		return out, work.Usagef("a walk needs ref, and a path needs other too")
	}
	if s.Agent {
		in.Limit = cmp.Or(in.Limit, agentNodes)
	}
	bounds := query.Walk{Edges: in.Edges, Depth: in.Depth, Limit: in.Limit}
	return work.Ask(s.Store, func(e query.Engine) (_ graph, err error) {
		switch out.walk {
		case walkClosure:
			out.Graph, err = e.Closure(ctx, in.Ref, bounds)
		case walkDependents:
			out.Graph, err = e.Dependents(ctx, in.Ref, bounds)
		case walkPath:
			out.Graph, err = e.Path(ctx, in.Ref, in.Other, bounds)
		case walkFrontier:
			q := query.Frontier{Done: in.Done, Edges: in.Edges, Limit: in.Limit}
			if q.Goal, err = optionalEntity(e, in.Ref, object.KindClaim, object.KindCampaign, object.KindConcept); err == nil {
				out.Graph, err = e.Frontier(ctx, q)
			}
		}
		return out, err
	})
}
