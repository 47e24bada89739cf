// Package site exports a release as static pages. They need no server: every
// link is relative, and search and the graph load their data as scripts.
package site

import (
	"cmp"
	"context"
	"embed"
	"encoding/json"
	"fmt"
	"html/template"
	"io"
	"io/fs"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/export"
	"github.com/mathclaim/mcl/cmd/internal/export/site/typeset"
	"github.com/mathclaim/mcl/object"
)

//go:embed assets templates
var embedded embed.FS

// Options shape a site.
type Options struct {
	// Title defaults to that of the release's one blueprint or collection, or else to its tag.
	Title string
	// Katex and Viz are folders from [Library.Find]. If one is empty, pages link a pinned release.
	Katex, Viz string
	// Pack is the release's file, to be copied in. PackURL says where it is published instead.
	Pack, PackURL string
}

// A site is the whole export. Its exported fields are for the templates.
type site struct {
	*export.Release
	Title      string
	Katex, Viz libraryLink
	Pack       packLink
	// Checkout is nil where no claim is bound to a declaration.
	Checkout *object.Checkout
	Books    []*book
	Paths    []*learningPath
	HasGraph bool

	options   Options
	folder    *export.Folder
	templates *template.Template
	nodes     map[object.EntityID]*node
	named     map[string]*node
	sources   map[object.EntityID]*source
	// These are in the order of the blueprints, and then of their names.
	claims, concepts, units, listed []*node
	// katexKnows is nil where KaTeX is not at hand.
	katexKnows map[string]bool
	// flaws are those of the texts that are not LaTeX.
	flaws  map[string]bool
	words  wordIndex
	facets []*facet
	// addresses counts the chapters, to tell apart those of one title.
	addresses int
}

// Export writes the site.
func Export(ctx context.Context, r *export.Release, folder *export.Folder, options Options) (err error) {
	s := &site{
		Release: r, options: options, folder: folder, words: wordIndex{}, flaws: map[string]bool{},
		nodes: map[object.EntityID]*node{}, named: map[string]*node{}, sources: map[object.EntityID]*source{},
	}
	functions := template.FuncMap{"lean": highlightLean, "words": words, "filter": filterURL}
	if s.templates, err = template.New("").Funcs(functions).ParseFS(embedded, "templates/*"); err != nil {
		return err
	}
	if s.Checkout, err = object.CheckoutOf(r); err != nil {
		return err
	}
	// Pages show the status of their neighbours, so all are read before any is written.
	for _, step := range []func() error{
		s.installKatex, s.installPack, s.readSources,
		func() error { return s.readNodes(ctx) },
		s.readLinks, s.markReady, s.readBooks, s.describeNodes, s.planPaths, s.writeGraph,
		func() error { return r.EachClaim(ctx, s.writeClaim) },
		s.writeConcepts, s.writeUnits, s.writePaths, s.writeChapters, s.writeSearch, s.writeLists, s.writeAgentIndex, s.writeAssets, s.listProblems,
	} {
		if err := cmp.Or(ctx.Err(), step()); err != nil {
			return err
		}
	}
	folder.Counts["claims"], folder.Counts["concepts"] = len(s.claims), len(s.concepts)
	folder.Counts["units"], folder.Counts["paths"] = len(s.units), len(s.Paths)
	return nil
}

// Brief is the caveat for the files that a site has thousands of.
func (s *site) Brief() string {
	if s.Public && s.Reported {
		return "As reported by the publisher."
	}
	return s.Caveat()
}

// words turns a status such as kernel_verified into plain words.
func words(value any) string { return strings.ReplaceAll(fmt.Sprint(value), "_", " ") }

// A page is what every template gets. Pages lie at the top or one folder down,
// and each of the latter has a base element that points at the top.
type page struct {
	Site *site
	// A claim's page says on whose word it stands beside its status.
	IsBelow, IsClaim bool
	Title            string
	Section          string
	View             any
	Main             template.HTML
	LinksKatex       bool
}

func (s *site) render(name string, view any) (template.HTML, error) {
	var out strings.Builder
	err := s.templates.ExecuteTemplate(&out, name, view)
	return template.HTML(out.String()), err // the templates have escaped it
}

func (s *site) writePage(path, name, title, section string, view any) (err error) {
	p := page{Site: s, IsBelow: strings.Contains(path, "/"), IsClaim: name == "claim", Title: title, Section: section, View: view}
	if p.Main, err = s.render(name, p); err != nil {
		return err
	}
	// The other pages have their script load the site's own copy, if they need it.
	p.LinksKatex = !p.IsBelow || s.options.Katex == "" && typeset.HasFormula(string(p.Main))
	return s.folder.Stream(path, func(w io.Writer) error { return s.templates.ExecuteTemplate(w, "frame", p) })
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
	return s.writePage("check.html", "check", "Check it yourself", "", nil)
}

// writeData writes a value as the script that `load(name)` runs.
func (s *site) writeData(name string, value any) error {
	return s.folder.Stream("data/"+name+".js", func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetEscapeHTML(false)
		_, err := fmt.Fprintf(w, "mclData[%q] = ", name)
		return cmp.Or(err, encoder.Encode(value))
	})
}
