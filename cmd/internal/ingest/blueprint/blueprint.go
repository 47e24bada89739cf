// Package blueprint reads a leanblueprint, and compares what it says with what the kernel found.
package blueprint

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/ingest"
	"github.com/mathclaim/mcl/cmd/internal/ingest/tex"
	"github.com/mathclaim/mcl/object"
)

// Format reads statements as claims, definitions as concepts, \uses as edges and \lean as bindings.
var Format = ingest.Format{
	Name: name, Holds: "blueprint nodes", Units: []string{"nodes", "edges", "proofs", "unresolved"}, Generated: tex.Generated, Read: read,
}

const name = "blueprint"

// The properties of a node's report.
const (
	markLean        = "lean"
	markStatementOK = "statement_leanok"
	markProofOK     = "proof_leanok"
)

func read(in *ingest.Input) error {
	for _, main := range mains(in) {
		document, err := tex.Load(in, main)
		if err != nil {
			in.Fail(ingest.Place{File: main}, err)
			continue
		}
		b := parse(in, document)
		if len(b.nodes) == 0 {
			continue
		}
		source := &object.Source{Type: object.SourceRepository, Title: cmp.Or(tex.Plain(b.Argument("title")), b.project), Locator: b.Argument("github")}
		if !in.AddSource(b.Source(name, b.project, b.scope+"-blueprint", b.document(in), source)) {
			continue
		}
		for _, n := range b.nodes {
			r, unresolved := b.record(n)
			if in.Add(r) {
				for _, use := range unresolved {
					in.Warn(use.Place, `\uses{%s} names no node; mend the label, or add the node`, use.label)
				}
			}
		}
		if err := b.withdrawLeft(in); err != nil {
			return err
		}
	}
	return in.Err()
}

type use struct {
	ingest.Place
	label string
}

func (b *blueprint) record(n *node) (*ingest.Record, []use) {
	r := ingest.NewRecord(name, b.outsideID(n), n.Place)
	r.Scope = b.scope
	declarations := n.declarations()
	citations := []object.Citation{{Source: b.source(), Place: n.key}}
	var main *ingest.Entity
	if n.kind == "definition" {
		main = r.Main(n.key, &object.Concept{Title: cmp.Or(n.Title, n.key), Description: n.Text, Declarations: declarations, Citations: citations})
	} else {
		main = r.Main(n.key, &object.Claim{Text: cmp.Or(n.Text, n.Title, n.key), Title: n.Title, Citations: citations})
		for _, declaration := range declarations {
			r.Statement(declaration, &object.Formalization{Theorem: declaration, Needs: "the Lean project of the blueprint " + b.scope})
		}
	}
	main.Aliases, main.Tags = slices.Concat(n.labels, []string{b.scope + "/" + n.key}), []string{tex.Slug(n.kind, 2)}
	r.Report("marks", main, b.report(r, n, declarations))

	r.Counts["nodes"]++
	r.Counts["proofs"] = len(n.proofs)
	r.Counts[plural(n.kind)]++
	r.Counts["unlabelled"] = count(len(n.labels) == 0)
	r.Counts["with_lean"] = count(len(declarations) > 0)
	return r, b.link(r, n)
}

func plural(kind string) string {
	if kind == "corollary" {
		return "corollaries"
	} else if slices.Contains(usualKinds, kind) {
		return kind + "s"
	}
	return "other_nodes"
}

func count(yes bool) int {
	if yes {
		return 1
	}
	return 0
}

// report keeps the hand-typed marks out of the claim, so that adding a \leanok stales no review.
func (b *blueprint) report(r *ingest.Record, n *node, declarations []string) *object.Report {
	report := &object.Report{By: "the blueprint " + b.scope, Label: "stated in prose"}
	add := func(name, value string) {
		report.Properties = append(report.Properties, ingest.Properties(name, value)...)
	}
	for _, declaration := range declarations {
		add(markLean, declaration)
	}
	add("discussion", ingest.Value(n.Marks, "discussion"))
	if n.Has("notready") {
		add("notready", "true")
		report.Label = "notready"
	}
	if n.Has("leanok") {
		add(markStatementOK, "true")
		report.Label = "leanok (statement)"
		r.Counts["leanok_statements"]++
	}
	var prose []string
	for _, proof := range n.proofs {
		r.OtherFiles = append(r.OtherFiles, proof.File)
		if prose = append(prose, proseOf(proof)); proof.Has("leanok") {
			add(markProofOK, "true")
			report.Label = "leanok (proof)"
			r.Counts["leanok_proofs"]++
		}
	}
	if n.Has("mathlibok") {
		add("mathlibok", "true")
		report.Label = "mathlibok"
	}
	report.Original = r.Keep(strings.Join(prose, proofJoint))
	return report
}

// link gives a node one edge to each node that it uses. The edge's notes say whether the statement or the proof does.
func (b *blueprint) link(r *ingest.Record, n *node) (unresolved []use) {
	var targets []*node
	usedIn := map[*node][]string{}
	for i, e := range append([]*tex.Environment{n.Environment}, n.proofs...) {
		part := "statement"
		if i > 0 {
			part = "proof"
		}
		for _, label := range e.List("uses") {
			r.Counts["uses"]++
			target := b.byLabel[label]
			if target == nil {
				unresolved = append(unresolved, use{e.Place, label})
			} else if !slices.Contains(usedIn[target], part) {
				if usedIn[target] == nil {
					targets = append(targets, target)
				}
				usedIn[target] = append(usedIn[target], part)
				r.Counts[part+"_edges"]++
			}
		}
	}
	for _, target := range targets {
		kind := object.EdgeDependsOn
		if target.kind == "definition" {
			kind = object.EdgeUsesDefinition
		}
		r.Link(kind, b.entity(target), `\uses in the `+strings.Join(usedIn[target], " and the "))
		r.Counts["uses_of_itself"] += count(target == n)
	}
	r.Counts["edges"], r.Counts["unresolved"] = len(r.Edges), len(unresolved)
	return unresolved
}
