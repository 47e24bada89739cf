package blueprint

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/ingest"
	"github.com/mathclaim/mcl/object"
)

// A Declaration is what is known here of one declaration of the Lean project.
type Declaration struct {
	Found bool
	// Judged means that the kernel has been asked, and Proved that it accepted.
	Judged, Proved bool
	// Blocker says what holds back one that was judged and not proved.
	Blocker string
	// Inherited means that all which holds it back lies in the declarations of other nodes.
	Inherited bool
	// Uses names the project's declarations that it uses directly.
	Uses []string
}

// A Kernel looks a declaration up.
type Kernel func(declaration string) (Declaration, error)

// A FindingKind is a way in which a blueprint and its Lean project differ.
type FindingKind string

// The kinds of finding.
const (
	UnsupportedLeanOK  FindingKind = "unsupported_leanok"
	MissingDeclaration FindingKind = "missing_declaration"
	// UnusedUses is a \uses that the Lean code does not bear out; UndeclaredUse is the reverse.
	UnusedUses    FindingKind = "unused_uses"
	UndeclaredUse FindingKind = "undeclared_use"
)

// Values lists the kinds.
func (FindingKind) Values() []string {
	return []string{string(UnsupportedLeanOK), string(MissingDeclaration), string(UnusedUses), string(UndeclaredUse)}
}

// A Finding is one such difference.
type Finding struct {
	Kind FindingKind `json:"kind"`
	Node string      `json:"node"`
	Text string      `json:"text"`
	// False marks a \leanok that is untrue even as leanblueprint means it, which allows a finished proof to use an unfinished node.
	False bool `json:"-"`
}

func (f Finding) String() string { return f.Node + ": " + f.Text }

type storedNode struct {
	name                 string
	declarations         []string
	statementOK, proofOK bool
	isDefinition         bool
	uses                 []*storedNode
}

// Compare checks every imported blueprint's marks against the Lean project.
func Compare(g object.Graph, kernel Kernel) ([]Finding, error) {
	nodes, err := loadNodes(g)
	if err != nil {
		return nil, err
	}
	c := &comparison{kernel: kernel, known: map[string]Declaration{}, owners: map[string][]*storedNode{}}
	for _, n := range nodes {
		for _, declaration := range n.declarations {
			c.owners[declaration] = append(c.owners[declaration], n)
		}
	}
	for _, n := range nodes {
		if c.compareMarks(n) {
			c.compareUses(n)
		}
	}
	return c.findings, c.err
}

func loadNodes(g object.Graph) ([]*storedNode, error) {
	byID := map[object.EntityID]*storedNode{}
	for _, kind := range []object.Kind{object.KindClaim, object.KindConcept} {
		for id, err := range g.Entities(kind) {
			var n *storedNode
			if err == nil {
				n, err = loadNode(g, id)
			}
			if err != nil {
				return nil, err
			} else if n != nil {
				byID[id] = n
			}
		}
	}
	for id, n := range byID {
		links, err := object.Edges(g, id)
		if err != nil {
			return nil, err
		}
		for _, link := range links {
			if link.From != id || byID[link.To] == nil {
				continue
			}
			// A check may have recorded the same edge since, so the history says whether the blueprint gave it.
			versions, err := g.Versions(link.ID())
			if err != nil {
				return nil, err
			}
			if slices.ContainsFunc(versions, isImported) {
				n.uses = append(n.uses, byID[link.To])
			}
		}
		slices.SortFunc(n.uses, byName)
	}
	return slices.SortedFunc(maps.Values(byID), byName), nil
}

func byName(a, b *storedNode) int { return cmp.Compare(a.name, b.name) }

func isImported(r object.Record) bool { return r.Origin != nil && r.Origin.Format == name }

func loadNode(g object.Graph, id object.EntityID) (*storedNode, error) {
	heads, err := g.Heads(id)
	head, _ := object.Current(heads)
	if err != nil || len(heads) == 0 || head.Retracted || !isImported(head) {
		return nil, err
	}
	reports, err := g.Heads(ReportOf(head.Origin))
	if err != nil || len(reports) == 0 {
		return nil, err
	}
	evidence, err := object.Load[*object.Evidence](g, reports[0].Body)
	if object.HasCode(err, object.CodeMissingObject) || err == nil && evidence.Report == nil {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	marks := evidence.Report.Properties
	return &storedNode{
		name: head.Label(), declarations: ingest.Values(marks, markLean), isDefinition: head.Of == object.KindConcept,
		statementOK: ingest.Value(marks, markStatementOK) != "", proofOK: ingest.Value(marks, markProofOK) != "",
	}, nil
}

type comparison struct {
	kernel   Kernel
	known    map[string]Declaration
	owners   map[string][]*storedNode
	findings []Finding
	err      error
}

func (c *comparison) lookUp(name string) Declaration {
	declaration, ok := c.known[name]
	if !ok && c.err == nil {
		declaration, c.err = c.kernel(name)
		c.known[name] = declaration
	}
	return declaration
}

func (c *comparison) find(kind FindingKind, n *storedNode, format string, args ...any) {
	c.findings = append(c.findings, Finding{kind, n.name, fmt.Sprintf(format, args...), false})
}

func (c *comparison) lastIsFalse(is bool) { c.findings[len(c.findings)-1].False = is }

// compareMarks reports whether the node is wholly in Lean, so that its uses can be compared.
func (c *comparison) compareMarks(n *storedNode) (complete bool) {
	if len(n.declarations) == 0 && (n.statementOK || n.proofOK) {
		c.find(UnsupportedLeanOK, n, `it has \leanok but no \lean, so nothing can be checked; name its declaration`)
		c.lastIsFalse(true)
	}
	complete = len(n.declarations) > 0
	for _, name := range n.declarations {
		d := c.lookUp(name)
		switch claimed := n.proofOK || n.isDefinition && n.statementOK; {
		case !d.Found && (n.statementOK || n.proofOK):
			c.find(MissingDeclaration, n, `it has \leanok, but there is no declaration %s; mend \lean, or build the module that has it`, name)
			c.lastIsFalse(true)
		case !d.Found:
			c.find(MissingDeclaration, n, `there is no declaration %s; mend \lean, or build the module that has it`, name)
		case claimed && d.Judged && !d.Proved:
			c.find(UnsupportedLeanOK, n, `it has \leanok, but the kernel does not support %s: %s`, name, cmp.Or(d.Blocker, "it was not accepted"))
			c.lastIsFalse(!d.Inherited)
		}
		complete = complete && d.Found && (d.Proved || !d.Judged && (n.proofOK || n.isDefinition))
	}
	return complete
}

// reached returns the nodes that a node's Lean code uses. With nearest, it looks no further than each node that it meets.
func (c *comparison) reached(n *storedNode, nearest bool) map[*storedNode]bool {
	nodes, seen := map[*storedNode]bool{}, map[string]bool{}
	for queue := slices.Clone(n.declarations); len(queue) > 0; queue = queue[1:] {
		for _, used := range c.lookUp(queue[0]).Uses {
			if seen[used] {
				continue
			}
			seen[used] = true
			owners := c.owners[used]
			for _, owner := range owners {
				nodes[owner] = true
			}
			if !nearest || len(owners) == 0 {
				queue = append(queue, used)
			}
		}
	}
	return nodes
}

func (c *comparison) compareUses(n *storedNode) {
	nearest := c.reached(n, true)
	var all map[*storedNode]bool
	for _, used := range n.uses {
		// A declaration of a library is not among the project's uses, and one of the node's own is no use at all.
		isJudged := slices.ContainsFunc(used.declarations, func(name string) bool { return c.lookUp(name).Judged }) &&
			!slices.ContainsFunc(used.declarations, func(name string) bool { return slices.Contains(n.declarations, name) })
		if nearest[used] || !isJudged {
			continue
		}
		if all == nil {
			all = c.reached(n, false)
		}
		if !all[used] {
			c.find(UnusedUses, n, `it has \uses{%s}, but its Lean code does not use %s`, used.name, strings.Join(used.declarations, " or "))
		}
	}
	// Blueprints leave out what follows from the uses that they give.
	declared := map[*storedNode]bool{n: true}
	for queue := slices.Clone(n.uses); len(queue) > 0; queue = queue[1:] {
		if !declared[queue[0]] {
			declared[queue[0]] = true
			queue = append(queue, queue[0].uses...)
		}
	}
	for _, used := range slices.SortedFunc(maps.Keys(nearest), byName) {
		if !declared[used] {
			c.find(UndeclaredUse, n, `its Lean code uses %s, which no \uses leads to; add \uses{%[1]s}`, used.name)
		}
	}
}
