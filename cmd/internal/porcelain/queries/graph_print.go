package queries

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/query"
	"github.com/mathclaim/mcl/verify"
)

type graphFormat string

const (
	formatText    graphFormat = "text"
	formatJSON    graphFormat = "json"
	formatDOT     graphFormat = "dot"
	formatMermaid graphFormat = "mermaid"
)

func (graphFormat) Values() []string {
	return []string{string(formatText), string(formatJSON), string(formatDOT), string(formatMermaid)}
}

type graph struct {
	query.Graph
	walk   walkKind
	format graphFormat
}

func (g graph) ExitCode() int {
	if g.walk == walkPath && len(g.Nodes) == 0 {
		return int(object.No)
	}
	return 0
}

func printGraph(p *porcelain.Printer, g graph) {
	switch cmp.Or(g.format, formatText) {
	case formatJSON:
		encoded, _ := work.MarshalJSON(g) // strings, IDs and numbers always encode
		p.Linef("%s", encoded)
	case formatDOT:
		g.printDOT(p)
	case formatMermaid:
		g.printMermaid(p)
	case formatText:
		g.printTable(p)
	}
}

const truncatedNote = "the limit left some out"

// describe gives a claim's status, and any other node's kind.
func describe(node query.Node) string {
	if node.Retracted {
		return "retracted"
	}
	return cmp.Or(string(node.Status), string(node.Kind))
}

func (g graph) printTable(p *porcelain.Printer) {
	rows := make([][]any, len(g.Nodes))
	for i, node := range g.Nodes {
		rows[i] = []any{p.Bold(node.Name), styleStatus(p, verify.Research(describe(node)))}
		switch {
		case g.walk == walkFrontier && node.NeededBy > 0:
			rows[i] = append(rows[i], fmt.Sprintf("needed by %d", node.NeededBy))
		case g.walk == walkPath && i < len(g.Edges):
			rows[i] = append(rows[i], string(g.Edges[i].Type)+" ↓")
		case g.walk != walkPath && node.Depth > 0:
			rows[i] = append(rows[i], text.Count(node.Depth, "step"))
		}
	}
	p.Table(rows)
	switch {
	case g.Truncated:
		p.Linef(truncatedNote)
	case g.walk == walkFrontier && len(rows) == 0:
		p.Linef("no open claim has all of its needs done")
	case g.walk == walkPath && len(rows) == 0:
		p.Linef("there is no path along those edges; the other direction or --edges all may have one")
	case (g.walk == walkClosure || g.walk == walkDependents) && len(rows) == 1:
		p.Linef("no such edge leads further; --edges all follows every kind")
	}
}

// numbers gives each node a short ID, since a name may hold anything.
func (g graph) numbers() map[string]int {
	numbers := make(map[string]int, len(g.Nodes))
	for i, node := range g.Nodes {
		numbers[node.ID] = i
	}
	return numbers
}

var fills = map[verify.Research]string{
	verify.Proved: "#b7e4c7", verify.Disproved: "#f8c4c4", verify.ConditionallyResolved: "#fde9b0", verify.Ambiguous: "#fde9b0",
}

// relation leaves the usual edge unlabelled.
func relation(arc query.Arc) string {
	if arc.Type == object.EdgeDependsOn {
		return ""
	}
	return strings.TrimPrefix(string(arc.Type), arc.Type.Namespace()+".")
}

func (g graph) printDOT(p *porcelain.Printer) {
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;", "\n", " ")
	p.Linef("digraph claims {")
	p.Linef(`  node [shape=box, style="rounded,filled", fillcolor=white];`)
	for i, node := range g.Nodes {
		fill := ""
		if fills[node.Status] != "" {
			fill = fmt.Sprintf(", fillcolor=%q", fills[node.Status])
		}
		p.Linef(`  n%d [label="%s\n%s"%s];`, i, escape.Replace(text.Sanitize(node.Name)), describe(node), fill)
	}
	numbers := g.numbers()
	for _, arc := range g.Edges {
		label := ""
		if relation(arc) != "" {
			label = fmt.Sprintf(" [label=%q]", relation(arc))
		}
		p.Linef("  n%d -> n%d%s;", numbers[arc.From], numbers[arc.To], label)
	}
	if g.Truncated {
		p.Linef("  label=%q;", truncatedNote)
	}
	p.Linef("}")
}

// mermaidText writes by number each character that Mermaid, Markdown or HTML could read as markup.
func mermaidText(text string) string {
	var safe strings.Builder
	for _, r := range text {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" -./", r) {
			safe.WriteRune(r)
		} else {
			fmt.Fprintf(&safe, "#%d;", r)
		}
	}
	return safe.String()
}

func (g graph) printMermaid(p *porcelain.Printer) {
	p.Linef("flowchart TD")
	for i, node := range g.Nodes {
		p.Linef(`  n%d["%s<br/>%s"]`, i, mermaidText(node.Name), describe(node))
		if fills[node.Status] != "" {
			p.Linef("  style n%d fill:%s,color:#000", i, fills[node.Status])
		}
	}
	numbers := g.numbers()
	for _, arc := range g.Edges {
		label := ""
		if relation(arc) != "" {
			label = "|" + relation(arc) + "|"
		}
		p.Linef("  n%d -->%s n%d", numbers[arc.From], label, numbers[arc.To])
	}
	if g.Truncated {
		p.Linef("  %%%% %s", truncatedNote)
	}
}
