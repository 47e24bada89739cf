// Package site exports a release as static pages. They need no server: every
// link is relative, and search loads its index as a script.
package site

import (
	"bytes"
	"cmp"
	"context"
	"embed"
	"encoding/json"
	"fmt"
	"html/template"
	"io"
	"io/fs"
	"slices"

	"github.com/yuin/goldmark"

	"github.com/mathclaim/mcl/cmd/internal/export"
	"github.com/mathclaim/mcl/object"
)

//go:embed assets templates
var embedded embed.FS

// Options shape a site.
type Options struct {
	// Title defaults to the release's tag.
	Title string
	// Katex is a folder from [FindKatex]. If empty, pages link a pinned release.
	Katex string
}

// A site is the whole export. Its exported fields are for the templates.
type site struct {
	*export.Release
	Title string
	Katex katexLink
	Paths []*learningPath

	folder    *export.Folder
	templates *template.Template
	markdown  goldmark.Markdown
	nodes     map[object.EntityID]*node
	named     map[string]*node
	// These are in the order of their names.
	claims, concepts, units []*node
	macros                  map[string]string
}

// Export writes the site.
func Export(ctx context.Context, r *export.Release, folder *export.Folder, options Options) error {
	s := &site{
		Release: r, Title: cmp.Or(options.Title, r.Tag, "Claims"), folder: folder, markdown: newMarkdown(),
		nodes: map[object.EntityID]*node{}, named: map[string]*node{}, macros: map[string]string{},
	}
	var err error
	if s.templates, err = template.New("").Funcs(template.FuncMap{"lean": highlightLean, "words": words, "heading": s.heading}).ParseFS(embedded, "templates/*"); err != nil {
		return err
	}
	// Pages show the status of their neighbours, so all are read before any is written.
	for _, step := range []func() error{
		func() error { return s.installKatex(options.Katex) },
		func() error { return s.readNodes(ctx) },
		s.readLinks, s.readMacros, s.planPaths, s.writeGraphs,
		func() error { return r.EachClaim(ctx, s.writeClaim) },
		s.writeConcepts, s.writeUnits, s.writePaths, s.writeLists, s.writeSearch, s.writeAgentIndex, s.writeAssets,
	} {
		if err := cmp.Or(ctx.Err(), step()); err != nil {
			return err
		}
	}
	folder.Counts["claims"], folder.Counts["concepts"] = len(s.claims), len(s.concepts)
	folder.Counts["units"], folder.Counts["paths"] = len(s.units), len(s.Paths)
	return nil
}

// A page is what every template gets. Pages lie at the top or one folder down,
// and each has a base element that points at the top.
type page struct {
	Site    *site
	Base    string
	Title   string
	Section string
	View    any
}

func (s *site) writePage(path, name, title, section string, view any) error {
	p := page{s, "./", title, section, view}
	if slices.Contains([]byte(path), '/') {
		p.Base = "../"
	}
	return s.folder.Stream(path, func(w io.Writer) error { return s.templates.ExecuteTemplate(w, name, p) })
}

func (s *site) writeAssets() error {
	entries, err := fs.ReadDir(embedded, "assets")
	if err != nil {
		return err
	}
	for _, entry := range entries {
		content, err := embedded.ReadFile("assets/" + entry.Name())
		if err := cmp.Or(err, s.folder.WriteFile("assets/"+entry.Name(), content)); err != nil {
			return err
		}
	}
	return s.writeScriptData("assets/macros.js", "mclMacros", s.macros)
}

func (s *site) writeScriptData(path, variable string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return s.folder.WriteFile(path, bytes.Join([][]byte{[]byte("window." + variable + " = "), data, []byte(";\n")}, nil))
}

// listSize is how many claims one page of the list holds.
const listSize = 250

type listView struct {
	Tally []tally
	Total int
	Rows  []listRow
	Pager pager
}

type listRow struct {
	*node
	Text template.HTML
}

type tally struct {
	Look  look
	Count int
}

// A pager links one of a run of pages to its neighbours.
type pager struct {
	Number, Of     int
	Previous, Next string
}

func pageName(stem string, number int) string {
	if number == 1 {
		return stem + ".html"
	}
	return fmt.Sprintf("%s-%d.html", stem, number)
}

func newPager(stem string, number, of int) pager {
	p := pager{Number: number, Of: of}
	if number > 1 {
		p.Previous = pageName(stem, number-1)
	}
	if number < of {
		p.Next = pageName(stem, number+1)
	}
	return p
}

func tallyOf(nodes []*node) []tally {
	counts := map[look]int{}
	for _, n := range nodes {
		counts[n.Look]++
	}
	var list []tally
	for _, l := range looks {
		if counts[l] > 0 {
			list = append(list, tally{l, counts[l]})
		}
	}
	return list
}

func (s *site) writeLists() error {
	all := slices.Concat(s.claims, s.concepts)
	pages := max(1, (len(all)+listSize-1)/listSize)
	counts := tallyOf(s.claims)
	for number := 1; number <= pages; number++ {
		view := listView{Tally: counts, Total: len(s.claims), Pager: newPager("index", number, pages)}
		for _, n := range all[(number-1)*listSize : min(number*listSize, len(all))] {
			view.Rows = append(view.Rows, listRow{n, s.typeset(n.summary)})
		}
		if err := s.writePage(pageName("index", number), "index", "", "claims", view); err != nil {
			return err
		}
	}
	return nil
}

// A searchEntry has short keys, since there is one for every page.
type searchEntry struct {
	Name    string `json:"n"`
	Title   string `json:"t,omitempty"`
	URL     string `json:"u"`
	Class   string `json:"c"`
	Status  string `json:"s"`
	Summary string `json:"x"`
	Words   string `json:"w,omitempty"`
}

func (s *site) writeSearch() error {
	entries := []searchEntry{}
	for _, n := range slices.Concat(s.claims, s.concepts, s.units) {
		entries = append(entries, searchEntry{n.Name, n.Title, n.URL(), n.Look.Class, n.Look.String(), n.summary, n.keywords})
	}
	return cmp.Or(s.writeScriptData("assets/search-index.js", "mclIndex", entries), s.writePage("search.html", "search", "Search", "search", nil))
}
