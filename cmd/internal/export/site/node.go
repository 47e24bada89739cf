package site

import (
	"cmp"
	"context"
	"html"
	"html/template"
	"math"
	"net/url"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/definition"
	"github.com/mathclaim/mcl/cmd/internal/export"
	"github.com/mathclaim/mcl/cmd/internal/export/site/typeset"
	"github.com/mathclaim/mcl/cmd/internal/ingest"
	"github.com/mathclaim/mcl/cmd/internal/ingest/blueprint"
	"github.com/mathclaim/mcl/object"
)

// A node is a claim, concept or unit, as other pages show it.
type node struct {
	Name           string
	Title, Summary template.HTML
	Look           look
	// Stem is the path of its files, without an ending.
	Stem  string
	Tags  []string
	Prize string
	// Part, Proofs and Chapter are set for a node that a blueprint's document has.
	Part    *typeset.Part
	Proofs  []typeset.Part
	Chapter *chapter
	// Lean lists the declarations that it is bound to.
	Lean []declaration
	// Statement is kept only for a claim that cites another, whose page shows it.
	Statement string
	InGraph   bool
	Paths     []*learningPath
	Units     []*node
	// Steps are where a unit stands on a path of each of its tracks.
	Steps []pathPlace

	id     object.EntityID
	head   object.CID
	format string
	source *source
	marks  *blueprint.Marks
	proofs object.CID
	// status is its word in index.json.
	status string
	// place is its number in the blueprints, or a unit's stage in a course, and row its number in the list of all.
	place, row int
	// These are dropped once they are typeset and indexed.
	title, text string
	keywords    []string
	relations   []relation
	arrows      []arrow
}

func (n *node) URL() string { return n.Stem + ".html" }

// Anchor names it in the address of the graph.
func (n *node) Anchor() string { return strings.Replace(n.Stem, "/", ".", 1) }

// Label is such as "Lemma 2.1", or "".
func (n *node) Label() string {
	if n.Part == nil {
		return ""
	}
	return strings.TrimSpace(n.Part.Kind + " " + n.Part.Number)
}

// Heading is its title, or else its name, which is never TeX.
func (n *node) Heading() template.HTML {
	return cmp.Or(n.Title, template.HTML(html.EscapeString(n.Name)))
}

func (n *node) book() *book {
	if n.source == nil {
		return nil
	}
	return n.source.book
}

// Discussion is the address of the issue that the blueprint names for it, or "".
func (n *node) Discussion() string {
	if n.marks == nil || n.source == nil || n.marks.Discussion == "" || !typeset.IsWebAddress(n.source.Locator) {
		return ""
	}
	return strings.TrimRight(n.source.Locator, "/") + "/issues/" + url.PathEscape(strings.TrimPrefix(n.marks.Discussion, "#"))
}

// A declaration is one of Lean that a node names.
type declaration struct {
	Name string
	// Place is its file and line, and Source their address at the snapshot's commit.
	Place, Source string
	IsMissing     bool
	node          *node
}

// URL leads to its source, or else to the project's documentation, which is of no one commit.
func (d declaration) URL() string {
	if b := d.node.book(); d.Source == "" && !d.IsMissing && b != nil && b.docs != "" {
		return b.docs + "/find/#doc/" + d.Name
	}
	return d.Source
}

func (s *site) declare(n *node, name, place string, isMissing bool) declaration {
	d := declaration{Name: name, Place: place, IsMissing: isMissing, node: n}
	if repository := s.repositoryOf(n.source); place != "" && repository != "" && s.Checkout.At.Commit != "" {
		file, line, _ := strings.Cut(place, ":")
		address := url.URL{Path: "/blob/" + s.Checkout.At.Commit + "/" + s.Checkout.Folder + file}
		if line != "" && !s.Checkout.At.Dirty { // or else the commit may have it elsewhere
			address.Fragment = "L" + line
		}
		d.Source = repository + address.String()
	}
	return d
}

// repositoryOf prefers the repository that was checked to the one that a blueprint names. The source may be nil.
func (s *site) repositoryOf(cited *source) string {
	switch {
	case s.Checkout == nil:
	case typeset.IsWebAddress(s.Checkout.Repository):
		return s.Checkout.Repository
	case cited != nil && formatOf(cited.Version) == blueprint.Format.Name && typeset.IsWebAddress(cited.Locator):
		return strings.TrimSuffix(strings.TrimRight(cited.Locator, "/"), ".git")
	}
	return ""
}

type relation struct {
	label string
	other *node
}

// An arrow leads to what a node rests on or, if loose, is otherwise tied to.
type arrow struct {
	to    *node
	loose bool
}

func (s *site) addNode(folder string, head object.Record, title, text string, citations []object.Citation, keywords ...string) (n *node, err error) {
	n = &node{
		Name: head.Label(), id: head.Entity, head: head.CID, format: formatOf(head.Version), Tags: head.Tags,
		title: title, text: text, keywords: slices.Concat(keywords, head.Aliases),
	}
	if len(citations) > 0 {
		n.source = s.sources[citations[0].Source]
	}
	// An import gives a definition with no title its label for one.
	if isLaTeX(head.Version) && strings.HasSuffix(head.Origin.ID, "#"+title) {
		n.title = ""
	}
	n.Stem, s.nodes[n.id] = s.folder.Stem(folder, n.Name, head.Entity.String()), n
	for _, name := range append([]string{n.Name}, head.Aliases...) {
		if s.named[name] == nil || s.named[name].Look == lookRetracted {
			s.named[name] = n
		}
	}
	n.marks, n.proofs, err = s.marksOf(head)
	return n, err
}

func (s *site) readNodes(ctx context.Context) error {
	if err := s.EachClaim(ctx, s.readClaim); err != nil {
		return err
	}
	return cmp.Or(eachLive(s, s.readConcept), eachLive(s, s.readUnit))
}

func (s *site) readClaim(claim *export.Claim) error {
	n, err := s.addNode("claims", claim.Head, claim.Claim.Title, claim.Claim.Text, claim.Claim.Citations)
	parts, unread := s.partsOf(claim)
	hidden, unknown := s.withheldOf(claim)
	if err := cmp.Or(err, unread, unknown); err != nil {
		return err
	}
	for _, statement := range claim.Statements {
		n.keywords = append(n.keywords, statement.Theorem)
	}
	for _, p := range parts {
		n.Lean = append(n.Lean, s.declare(n, p.Theorem, p.bound.Place, p.bound.Reason == string(object.ReasonMissingTheorem)))
	}
	if origin := claim.Head.Origin; origin != nil && len(origin.Mentions) > 0 && len(claim.Statements) > 0 {
		n.Statement = withoutHole(cmp.Or(claim.Statements[0].Body.Rendering, claim.Statements[0].Theorem), claim.Statements[0].Theorem)
	}
	if prize := ingest.Value(problemFacts(claim), "prize"); prize != "no" {
		n.Prize = prize
	}
	n.Look, n.status, s.claims = refine(claim, parts, n.marks, hidden), lookOf(&claim.Status).Word, append(s.claims, n)
	return nil
}

func (s *site) readConcept(head object.Record, concept *object.Concept) error {
	n, err := s.addNode("concepts", head, concept.Title, concept.Description, concept.Citations, slices.Concat(concept.Aliases, concept.Declarations)...)
	status, unread := definition.Assess(s, s.Checkout, head.Entity, concept)
	for _, d := range status.Declarations {
		n.Lean = append(n.Lean, s.declare(n, d.Name, d.Place, d.State == definition.Missing))
	}
	n.Look, n.status, s.concepts = lookOfDefinition(status.State, n.marks), lookConcept.Word, append(s.concepts, n)
	return cmp.Or(err, unread)
}

func (s *site) readUnit(head object.Record, unit *object.Unit) error {
	n, err := s.addNode("lessons", head, unit.Title, strings.Join(unit.Objectives, ". "), nil, unit.Text)
	n.Look, s.units = lookLesson, append(s.units, n)
	n.Look.Word, n.status, n.place = words(unit.Type), words(unit.Type), slices.Index(unit.Type.Values(), string(unit.Type))
	if target := s.nodes[unit.Target]; target != nil {
		target.Units = append(target.Units, n)
	}
	return err
}

const summaryLength = 140

// describeNodes puts the nodes in order, and typesets and indexes what lists show of each.
func (s *site) describeNodes() error {
	byName := func(a, b *node) int { return compareNames(a.Name, b.Name) }
	inOrder := func(a, b *node) int {
		return cmp.Or(cmp.Compare(cmp.Or(a.place, math.MaxInt), cmp.Or(b.place, math.MaxInt)), byName(a, b))
	}
	slices.SortStableFunc(s.claims, inOrder)
	slices.SortStableFunc(s.concepts, inOrder)
	slices.SortStableFunc(s.units, byName)
	s.listed = slices.Concat(s.claims, s.concepts)
	slices.SortStableFunc(s.listed, func(a, b *node) int { return cmp.Compare(cmp.Or(a.place, math.MaxInt), cmp.Or(b.place, math.MaxInt)) })
	for row, n := range slices.Concat(s.listed, s.units) {
		slices.SortStableFunc(n.Units, func(a, b *node) int { return cmp.Or(cmp.Compare(a.place, b.place), byName(a, b)) })
		var body template.HTML
		if n.Part != nil {
			n.Title, body = n.Part.Title, n.Part.Body
		} else {
			n.Title, body = s.setLine(n, n.title), s.setText(n, n.text)
		}
		if n.row, n.Title = row, typeset.Unlinked(n.Title); n.format != ingest.Erdos { // whose text only repeats its title
			n.Summary = typeset.Summary(body, summaryLength)
		}
		s.words.add(n, typeset.Words(body))
		n.title, n.text, n.keywords = "", "", nil
	}
	return nil
}

// compareNames puts problem-9 before problem-10.
func compareNames(a, b string) int {
	stem := func(name string) string { return strings.ToLower(strings.TrimRight(name, "0123456789")) }
	return cmp.Or(strings.Compare(stem(a), stem(b)), cmp.Compare(len(a), len(b)), strings.Compare(a, b))
}

// eachLive visits the unretracted entities whose bodies have the type B.
func eachLive[B object.Body](s *site, visit func(object.Record, B) error) error {
	var none B
	heads, err := s.Current(none.Kind())
	if err != nil {
		return err
	}
	for _, head := range heads {
		body, err := object.Load[B](s, head.Body)
		if err == nil && !head.Retracted {
			err = visit(head, body)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

const citedBy = "Cited by"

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
	object.EdgeCites:            {"Cites", citedBy},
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
		if link.Type.Namespace() != "pedagogy" && link.Type != object.EdgeCites && from.Look.Class != lookLesson.Class && to.Look.Class != lookLesson.Class {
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
		return cmp.Or(strings.Compare(a.label, b.label), cmp.Compare(a.other.row, b.other.row))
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
