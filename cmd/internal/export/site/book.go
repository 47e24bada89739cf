package site

import (
	"cmp"
	"fmt"
	"html/template"
	"maps"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/export"
	"github.com/mathclaim/mcl/cmd/internal/export/site/typeset"
	"github.com/mathclaim/mcl/cmd/internal/ingest/blueprint"
	"github.com/mathclaim/mcl/cmd/internal/ingest/latex"
	"github.com/mathclaim/mcl/cmd/internal/ingest/tex"
	"github.com/mathclaim/mcl/object"
)

// A source is one that claims cite. One that was LaTeX has a book, at least of its macros.
type source struct {
	object.Record
	*object.Source
	book *book
}

// A book is a LaTeX source as the site has it.
type book struct {
	*typeset.Book
	Source   *source
	Chapters []*chapter

	site *site
	// docs is where the project's Lean is documented.
	docs string
	// placed counts the nodes that have been met, and fault is the first error on the way.
	placed int
	fault  error
	nodes  map[*typeset.Chapter][]*node
}

type chapter struct {
	*typeset.Chapter
	Book           *book
	Previous, Next *chapter
	Tally          []tally
	// Finished counts those of its nodes that are proved or defined with nothing assumed, and Group is its view in the graph.
	Finished, Nodes, Group int
}

func (c *chapter) Label() string { return strings.TrimSpace(c.Number + " " + typeset.Caption(c.Title)) }

func formatOf(version *object.Version) string {
	if version.Origin == nil {
		return ""
	}
	return version.Origin.Format
}

func isLaTeX(version *object.Version) bool {
	return formatOf(version) == blueprint.Format.Name || formatOf(version) == latex.Format.Name
}

func (s *site) readSources() error {
	return eachLive(s, func(head object.Record, body *object.Source) error {
		s.sources[head.Entity] = &source{Record: head, Source: body}
		return nil
	})
}

func (s *site) sortedSources() []*source {
	return slices.SortedFunc(maps.Values(s.sources), func(a, b *source) int {
		return cmp.Or(strings.Compare(a.Title, b.Title), a.Entity.Compare(b.Entity))
	})
}

func (s *site) readBooks() error {
	placed := 0
	for _, source := range s.sortedSources() {
		if !isLaTeX(source.Version) {
			continue
		}
		text, err := s.Text(source.Content)
		if err != nil {
			return err
		}
		b := &book{Source: source, site: s, placed: placed, nodes: map[*typeset.Chapter][]*node{}}
		source.book, b.docs = b, docsIn(text)
		if b.Book = typeset.Read(cmp.Or(text, macrosOf(source.Source)), b); b.fault != nil {
			return b.fault
		}
		if placed = b.placed; formatOf(source.Version) == blueprint.Format.Name && text != "" {
			b.bind()
			s.Books = append(s.Books, b)
		}
	}
	s.Title = cmp.Or(s.options.Title, s.ownTitle(), s.Tag, "Claims")
	return nil
}

// ownTitle is that of the one blueprint or collection that the release holds, or "".
func (s *site) ownTitle() string {
	switch {
	case len(s.Books) == 1:
		return cmp.Or(typeset.Caption(s.Books[0].Title), s.Books[0].Source.Title)
	case len(s.claims) == 0 || slices.ContainsFunc(s.claims, func(n *node) bool { return n.format != s.claims[0].format }):
		return ""
	}
	return collections[s.claims[0].format]
}

func docsIn(document string) string {
	if address := (&tex.Document{Text: document}).Argument("dochome"); typeset.IsWebAddress(address) {
		return strings.TrimRight(address, "/")
	}
	return ""
}

// macrosOf serves a source that was imported before its definitions were kept whole.
func macrosOf(source *object.Source) string {
	var all strings.Builder
	for _, macro := range source.Citation {
		count := 0
		for n := 1; n <= 9; n++ {
			if strings.Contains(macro.Value, fmt.Sprint("#", n)) {
				count = n
			}
		}
		fmt.Fprintf(&all, `\newcommand{%s}[%d]{%s}`, macro.Name, count, macro.Value)
	}
	return all.String()
}

func (b *book) bind() {
	for _, set := range b.Book.Chapters {
		nodes := b.nodes[set]
		c := &chapter{Chapter: set, Book: b, Tally: tallyOf(nodes), Nodes: len(nodes)}
		for _, n := range nodes {
			if n.Chapter = c; n.Look.progress >= finished && n.Look.Class != lookConditional.Class {
				c.Finished++
			}
		}
		if len(b.Chapters) > 0 {
			c.Previous = b.Chapters[len(b.Chapters)-1]
			c.Previous.Next = c
		}
		b.Chapters = append(b.Chapters, c)
	}
}

// Resolve implements [typeset.Host].
func (b *book) Resolve(name string) string {
	return cmp.Or(b.site.resolve(strings.TrimSuffix(b.Source.Name, "-blueprint")+"/"+name), b.site.resolve(name))
}

// Knows implements [typeset.Host].
func (b *book) Knows(name string) bool { return b.site.knows(name) }

// Address implements [typeset.Host].
func (b *book) Address(slug string) string {
	if len(b.site.Books) > 0 {
		slug = tex.Slug(b.Source.Label(), 4) + "-" + slug
	}
	slug = fold(slug)
	b.site.addresses++
	return b.site.folder.Stem("chapters", slug, fmt.Sprint(slug, b.site.addresses)) + ".html"
}

func (b *book) node(id string) *node {
	entity, _ := object.ParseEntityID(id) // no node has the zero ID
	if n := b.site.nodes[entity]; n != nil && n.source == b.Source && n.Look != lookRetracted {
		return n
	}
	return nil
}

// Node implements [typeset.Host].
func (b *book) Node(id string) (title, text, proofs string, ok bool) {
	n := b.node(id)
	if n == nil {
		return "", "", "", false
	}
	proofs, err := b.site.Text(n.proofs)
	b.fault = cmp.Or(b.fault, err)
	return n.title, n.text, proofs, true
}

// Frame implements [typeset.Host].
func (b *book) Frame(part typeset.Part) template.HTML {
	n := b.node(part.ID)
	if part.IsProof {
		n.Proofs = append(n.Proofs, part)
	} else {
		b.placed++
		n.Part, n.place, b.nodes[part.Chapter] = &part, b.placed, append(b.nodes[part.Chapter], n)
	}
	markup, err := b.site.render("part", struct {
		typeset.Part
		Node *node
	}{part, n})
	b.fault = cmp.Or(b.fault, err)
	return markup
}

func (s *site) writeChapters() error {
	for _, b := range s.Books {
		for _, c := range b.Chapters {
			if err := s.writePage(c.URL, "chapter", c.Label(), "blueprint", c); err != nil {
				return err
			}
			s.folder.Counts["chapters"]++
		}
	}
	return nil
}

func (s *site) resolve(name string) string {
	if n := s.named[name]; n != nil {
		return n.URL()
	}
	return ""
}

// markdownFormats are the imports whose texts are docstrings.
var markdownFormats = []string{"formal-conjectures", "declarations"}

// setText typesets a node's text in the markup of its source.
func (s *site) setText(n *node, text string) template.HTML {
	switch {
	case n.book() != nil:
		return n.book().Text(text, n.Name)
	case slices.Contains(markdownFormats, n.format) && text != n.Name:
		return s.vetted(n, typeset.Markdown(text, s.resolve))
	}
	return s.vetted(n, typeset.Plain(text, s.resolve))
}

func (s *site) setLine(n *node, text string) template.HTML {
	if n.book() != nil {
		return n.book().Line(text, n.Name)
	}
	return s.vetted(n, typeset.Plain(text, s.resolve))
}

// vetted notes what KaTeX would refuse in a text's formulas. A LaTeX source notes its own.
func (s *site) vetted(n *node, markup template.HTML) template.HTML {
	for _, flaw := range typeset.Flaws(markup, s.knows) {
		s.flaws[n.Name+": "+flaw] = true
	}
	return markup
}

func (s *site) knows(name string) bool { return s.katexKnows == nil || s.katexKnows[name] }

func (s *site) setLines(n *node, lines []string) (set []template.HTML) {
	for _, line := range lines {
		set = append(set, s.setLine(n, line))
	}
	return set
}

// marksOf returns what a blueprint says of its node, and the file of its proofs in prose.
func (s *site) marksOf(head object.Record) (*blueprint.Marks, object.CID, error) {
	if formatOf(head.Version) != blueprint.Format.Name {
		return nil, object.CID{}, nil
	}
	heads, err := s.Heads(blueprint.ReportOf(head.Origin))
	report, _ := object.Current(heads)
	if len(heads) == 0 || report.Retracted {
		return &blueprint.Marks{}, object.CID{}, err
	}
	evidence, err := export.Read[*object.Evidence](s.Release, report.Body)
	if evidence == nil || evidence.Report == nil {
		return &blueprint.Marks{}, object.CID{}, err
	}
	marks := blueprint.MarksOf(evidence.Report)
	return &marks, evidence.Report.Original, nil
}

const (
	problemsFile = "untypeset.txt"
	// notedProblems is how many of them the export's notes repeat.
	notedProblems = 10
)

func (s *site) listProblems() error {
	var lines []string
	for _, source := range s.sortedSources() {
		if source.book == nil {
			continue
		}
		for _, problem := range source.book.Problems {
			lines = append(lines, fmt.Sprintf("%s, at %s: %s", source.Label(), problem.Where, problem.What))
		}
	}
	if lines = append(lines, slices.Sorted(maps.Keys(s.flaws))...); len(lines) == 0 {
		return nil
	}
	for _, line := range lines[:min(len(lines), notedProblems)] {
		s.folder.Notef("not typeset: %s", line)
	}
	if s.folder.Counts["untypeset"] = len(lines); len(lines) > notedProblems {
		s.folder.Notef("not typeset: %d more, listed in %s", len(lines)-notedProblems, problemsFile)
	}
	return s.folder.WriteFile(problemsFile, []byte(strings.Join(lines, "\n")+"\n"))
}
