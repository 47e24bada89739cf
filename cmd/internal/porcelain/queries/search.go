package queries

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/query"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name:    "search",
		Summary: "Find anything by words, name or hash",
		Help: `Searches claims, sources, concepts, statements, lessons and every other
entity, together with the catalogued Lean declarations.

A result must have all the words. "Quotes" make a phrase and a final * a prefix.
Case, accents and plurals do not matter; a symbol, its LaTeX command and its
name in Lean are one word (≤, \le, le), as are a word and Lean's short form
(commutativity, comm). A name, ID, CID, statement hash or file hash finds its
owner first. With filters alone, it lists what passes them.`,
		Example: `mcl search commutativity of addition
mcl search '"sum of two primes"' --status open
mcl search --kind claim --glob 'erdos-*'`,
		Needs: porcelain.Reading,
		MCP:   "query.search",
	}, search, printHits)
}

// Words are a query as separate arguments, or as one string from an agent.
type Words struct {
	Arguments []string `json:"words,omitempty" arg:"[QUERY...]" only:"cli" help:"words, a name or a hash"`
	Query     string   `json:"query,omitempty" only:"mcp" help:"words, a \"phrase\", a prefix*, a name or a hash"`
}

func (w Words) text() string { return cmp.Or(w.Query, strings.Join(w.Arguments, " ")) }

type searchInput struct {
	Words
	Any     bool     `json:"any,omitempty" help:"rank whatever has some of the words"`
	Kind    []string `json:"kinds,omitempty" flag:"kind" split:"true" help:"only these kinds, such as claim, source or declaration"`
	Status  string   `json:"status,omitempty" help:"only claims with this research, verification or fidelity status"`
	Concept string   `json:"concept,omitempty" help:"only what uses this concept"`
	Glob    string   `json:"glob,omitempty" help:"only names that match this pattern"`
	Tag     string   `json:"tag,omitempty" help:"only what has this tag"`
	Paging
}

type hits struct {
	query.Hits
	couldLoosen bool
}

func search(_ context.Context, s *porcelain.Session, in searchInput) (hits, error) {
	return work.Ask(s.Store, func(e query.Engine) (out hits, err error) {
		q := query.Search{Text: in.text(), Any: in.Any, Status: in.Status, Glob: in.Glob, Tag: in.Tag}
		for _, kind := range in.Kind {
			q.Kinds = append(q.Kinds, object.Kind(kind))
		}
		if q.Concept, err = optionalEntity(e, in.Concept, object.KindConcept); err != nil {
			return hits{}, err
		}
		out.Hits, err = e.Search(q, in.page(s))
		out.couldLoosen = !in.Any && len(strings.Fields(q.Text)) > 1
		return out, err
	})
}

func printHits(p *porcelain.Printer, h hits) {
	switch {
	case len(h.Results) == 0 && h.couldLoosen:
		p.Linef("nothing has all of those words; --any ranks what has some")
	case len(h.Results) == 0:
		p.Linef("nothing matches")
	}
	for _, hit := range h.Results {
		printHit(p, hit)
	}
	printMore(p, h.Next)
}

func printHit(p *porcelain.Printer, hit query.Hit) {
	what, about := string(hit.Kind), []string{hit.Title, hit.Snippet}
	switch {
	case hit.Kind == query.KindDeclaration:
		what, about = hit.Title+" in "+hit.Module, about[1:]
	case !slices.Contains([]object.Kind{object.KindClaim, object.KindConcept, object.KindSource}, hit.Kind):
		what += " " + hit.CID.Short() // its name may be that of its claim
	}
	if hit.Restricted {
		what += ", restricted"
	}
	if hit.Retracted {
		what += ", retracted"
	}
	if hit.Status == "" {
		p.Linef("%s  %s", p.Bold(hit.Name), p.Dim(what))
	} else {
		p.Linef("%s  %s %s", p.Bold(hit.Name), p.Dim(what+","), styleStatus(p, hit.Status))
	}
	about = slices.DeleteFunc(about, func(text string) bool { return text == "" || text == hit.Name })
	p.Block("    ", strings.Join(slices.Compact(about), ": "))
}
