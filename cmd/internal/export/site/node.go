package site

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/export"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/object/plaintext"
	"github.com/mathclaim/mcl/verify"
)

// A look shows a status by colour, sign and word, so that none has to do alone.
type look struct{ Class, Sign, Word string }

func (l look) String() string { return l.Sign + " " + l.Word }

var (
	lookProved      = look{"proved", "✓", "proved"}
	lookDisproved   = look{"disproved", "✗", "disproved"}
	lookConditional = look{"conditional", "◐", "conditional"}
	lookChecked     = look{"checked", "◆", "checked, needs review"}
	lookOpen        = look{"open", "?", "open"}
	lookActive      = look{"active", "▸", "in progress"}
	lookReported    = look{"reported", "◇", "outside report only"}
	lookUntouched   = look{"untouched", "○", "not started"}
	lookFaulty      = look{"faulty", "!", "ambiguous or malformed"}
	lookSuperseded  = look{"superseded", "×", "superseded"}
	lookConcept     = look{"concept", "≡", "concept"}
	lookLesson      = look{"lesson", "¶", "lesson"}

	looks = []look{
		lookProved, lookDisproved, lookConditional, lookChecked, lookOpen, lookActive,
		lookReported, lookUntouched, lookFaulty, lookSuperseded, lookConcept,
	}
)

func lookOf(status *verify.Status) look {
	switch status.Research {
	case verify.Proved:
		return lookProved
	case verify.Disproved:
		return lookDisproved
	case verify.ConditionallyResolved:
		return lookConditional
	case verify.Open:
		return lookOpen
	case verify.Malformed, verify.Ambiguous:
		return lookFaulty
	case verify.Superseded:
		return lookSuperseded
	case verify.Active, verify.NotStarted:
	}
	switch {
	case status.Verification.Checked() && status.Fidelity != verify.FidelityRejected:
		return lookChecked
	case len(status.Reports) > 0:
		return lookReported
	case status.Research == verify.Active:
		return lookActive
	}
	return lookUntouched
}

// A node is a claim, concept or unit, as other pages show it.
type node struct {
	Name, Title string
	Look        look
	// Stem is the path of its files, without an ending.
	Stem string
	// Graph is the address of its place in the graph, if it has one.
	Graph string
	Paths []*learningPath
	Units []*node

	id                object.EntityID
	head              object.CID
	stage             int // a unit's place in a course
	summary, keywords string
	relations         []relation
	arrows            []arrow
}

func (n *node) URL() string     { return n.Stem + ".html" }
func (n *node) Heading() string { return cmp.Or(n.Title, n.Name) }

type relation struct {
	label string
	other *node
}

// An arrow leads to what a node rests on or, if loose, is otherwise tied to.
type arrow struct {
	to    *node
	loose bool
}

const (
	summaryLength  = 280
	keywordsLength = 1500
)

func (s *site) addNode(folder string, head object.Record, title, text string, keywords ...string) *node {
	n := &node{Name: head.Label(), Title: title, id: head.Entity, head: head.CID}
	n.Stem = s.folder.Stem(folder, n.Name, head.Entity.String())
	n.summary = summarize(text, summaryLength)
	rest := strings.TrimPrefix(text, strings.TrimSuffix(n.summary, "…"))
	n.keywords = plaintext.Shorten(strings.TrimSpace(strings.Join(slices.Concat(keywords, head.Aliases, head.Tags, []string{rest}), " ")), keywordsLength)
	s.nodes[n.id] = n
	for _, name := range append([]string{n.Name}, head.Aliases...) {
		if s.named[name] == nil {
			s.named[name] = n
		}
	}
	return n
}

func (s *site) readNodes(ctx context.Context) error {
	err := s.EachClaim(ctx, func(claim *export.Claim) error {
		var theorems []string
		for _, statement := range claim.Statements {
			theorems = append(theorems, statement.Theorem)
		}
		n := s.addNode("claims", claim.Head, claim.Claim.Title, claim.Claim.Text, theorems...)
		n.Look, s.claims = lookOf(&claim.Status), append(s.claims, n)
		return nil
	})
	defer s.sortNodes()
	return cmp.Or(err,
		eachLive(s, func(head object.Record, concept *object.Concept) {
			n := s.addNode("concepts", head, concept.Title, concept.Description, slices.Concat(concept.Aliases, concept.Declarations)...)
			n.Look, s.concepts = lookConcept, append(s.concepts, n)
		}),
		eachLive(s, func(head object.Record, unit *object.Unit) {
			n := s.addNode("lessons", head, unit.Title, strings.Join(unit.Objectives, ". "), unit.Text)
			n.Look, s.units = lookLesson, append(s.units, n)
			n.Look.Word, n.stage = words(unit.Type), slices.Index(unit.Type.Values(), string(unit.Type))
			if target := s.nodes[unit.Target]; target != nil {
				target.Units = append(target.Units, n)
			}
		}))
}

func (s *site) sortNodes() {
	for _, nodes := range [][]*node{s.claims, s.concepts, s.units} {
		slices.SortStableFunc(nodes, func(a, b *node) int { return compareNames(a.Name, b.Name) })
	}
	for _, n := range s.nodes {
		slices.SortStableFunc(n.Units, func(a, b *node) int { return cmp.Or(cmp.Compare(a.stage, b.stage), compareNames(a.Name, b.Name)) })
	}
}

// compareNames puts problem-9 before problem-10.
func compareNames(a, b string) int {
	stem := func(name string) string { return strings.ToLower(strings.TrimRight(name, "0123456789")) }
	return cmp.Or(strings.Compare(stem(a), stem(b)), cmp.Compare(len(a), len(b)), strings.Compare(a, b))
}

// eachLive visits the unretracted entities whose bodies have the type B.
func eachLive[B object.Body](s *site, visit func(object.Record, B)) error {
	var none B
	heads, err := s.Current(none.Kind())
	if err != nil {
		return err
	}
	for _, head := range heads {
		body, err := object.Load[B](s, head.Body)
		if err != nil {
			return err
		}
		if !head.Retracted {
			visit(head, body)
		}
	}
	return nil
}

// phrases says how an edge reads from each of its ends.
var phrases = map[object.EdgeType][2]string{
	object.EdgeDependsOn:        {"Rests on", "Used by"},
	object.EdgeUsesDefinition:   {"Rests on", "Used by"},
	object.EdgeReducesTo:        {"Reduces to", "Would settle"},
	object.EdgeOpenObligationOf: {"Obligation of", "Obligations"},
	object.EdgeImplies:          {"Implies", "Follows from"},
	object.EdgeEquivalentTo:     {"Equivalent to", "Equivalent to"},
	object.EdgeContradicts:      {"Contradicts", "Contradicts"},
	object.EdgeGeneralizes:      {"Generalizes", "Special case of"},
	object.EdgeSpecializes:      {"Special case of", "Generalizes"},
	object.EdgeRepairs:          {"Repairs", "Repaired by"},
	object.EdgeSupersedes:       {"Supersedes", "Superseded by"},
	object.EdgeBlocksMethod:     {"Obstructs", "Obstructed by"},
	object.EdgeUsesTechnique:    {"Uses the technique", "Technique of"},
	object.EdgeHardPrerequisite: {"Learn first", "Prepares for"},
	object.EdgeSoftPrerequisite: {"Helpful first", "Helps with"},
	object.EdgeRecommendedNext:  {"Read next", "Follows"},
	object.EdgeMotivates:        {"Motivates", "Motivated by"},
	object.EdgeExampleOf:        {"Example of", "Examples"},
	object.EdgeCounterexampleTo: {"Counterexample to", "Counterexamples"},
	object.EdgeMisconceptionFor: {"Misconception about", "Misconceptions"},
}

func (s *site) readLinks() error {
	links, err := s.Links()
	for _, link := range links {
		from, to := s.nodes[link.From], s.nodes[link.To]
		phrase, shown := phrases[link.Type]
		if from == nil || to == nil || !shown {
			continue
		}
		from.relations = append(from.relations, relation{phrase[0], to})
		to.relations = append(to.relations, relation{phrase[1], from})
		if link.Type.Namespace() != "pedagogy" && from.Look.Class != lookLesson.Class && to.Look.Class != lookLesson.Class {
			later, earlier, needs := export.Needs(link.Edge)
			s.nodes[later].arrows = append(s.nodes[later].arrows, arrow{s.nodes[earlier], !needs})
		}
	}
	return err
}

// A linkGroup is the nodes that stand in one relation to a page.
type linkGroup struct {
	Label string
	Nodes []*node
}

func groupRelations(relations []relation) []linkGroup {
	slices.SortStableFunc(relations, func(a, b relation) int {
		return cmp.Or(strings.Compare(a.label, b.label), strings.Compare(a.other.Stem, b.other.Stem))
	})
	var groups []linkGroup
	for _, r := range slices.Compact(slices.Clone(relations)) {
		if len(groups) == 0 || groups[len(groups)-1].Label != r.label {
			groups = append(groups, linkGroup{Label: r.label})
		}
		last := &groups[len(groups)-1]
		last.Nodes = append(last.Nodes, r.other)
	}
	return groups
}

// readMacros takes the TeX macros that imported sources define.
func (s *site) readMacros() error {
	return eachLive(s, func(_ object.Record, source *object.Source) {
		for _, property := range source.Citation {
			if strings.HasPrefix(property.Name, `\`) {
				s.macros[property.Name] = property.Value
			}
		}
	})
}
