package typeset

import (
	"html/template"
	"path"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// newMarkdown has no parser for HTML, so a tag in a lesson is shown as text.
func newMarkdown() goldmark.Markdown {
	return goldmark.New(goldmark.WithParser(parser.NewParser(
		parser.WithBlockParsers(
			util.Prioritized(parser.NewThematicBreakParser(), 200),
			util.Prioritized(parser.NewListParser(), 300),
			util.Prioritized(parser.NewListItemParser(), 400),
			util.Prioritized(parser.NewCodeBlockParser(), 500),
			util.Prioritized(parser.NewATXHeadingParser(), 600),
			util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
			util.Prioritized(parser.NewBlockquoteParser(), 800),
			util.Prioritized(parser.NewParagraphParser(), 1000),
		),
		parser.WithInlineParsers(
			util.Prioritized(parser.NewCodeSpanParser(), 100),
			util.Prioritized(formulaParser{}, 150),
			util.Prioritized(parser.NewLinkParser(), 200),
			util.Prioritized(parser.NewEmphasisParser(), 500),
		),
		parser.WithParagraphTransformers(append(parser.DefaultParagraphTransformers(), util.Prioritized(tables{}, 200))...),
	)), goldmark.WithRendererOptions(renderer.WithNodeRenderers(util.Prioritized(tables{}, 500))))
}

// formulaParser keeps Markdown's rules out of TeX, where _ and * mean other things.
type formulaParser struct{}

func (formulaParser) Trigger() []byte { return []byte{'$', '\\'} }

func (formulaParser) Parse(_ ast.Node, block text.Reader, _ parser.Context) ast.Node {
	line, position := block.Position()
	var ahead []byte
	for next, _ := block.PeekLine(); next != nil && len(ahead) < maxFormula; next, _ = block.PeekLine() {
		ahead = append(ahead, next[:min(len(next), maxFormula)]...)
		block.AdvanceLine()
	}
	block.SetPosition(line, position)
	f, ok := formulaAt(string(ahead))
	if !ok {
		return nil
	}
	block.Advance(f.length)
	node := ast.NewString([]byte(f.html()))
	node.SetCode(true) // written as it is
	return node
}

var markdown = sync.OnceValue(newMarkdown)

// Markdown typesets a lesson or a docstring.
func Markdown(source string, resolve Resolver) template.HTML {
	content := []byte(source)
	document := markdown().Parser().Parse(text.NewReader(content))
	var links []ast.Node
	_ = ast.Walk(document, func(n ast.Node, entering bool) (ast.WalkStatus, error) { // the visitor never fails
		if heading, ok := n.(*ast.Heading); ok && entering {
			heading.Level = min(heading.Level+1, 6)
		} else if entering && (n.Kind() == ast.KindLink || n.Kind() == ast.KindImage) {
			links = append(links, n)
		}
		return ast.WalkContinue, nil
	})
	for _, link := range links {
		relink(link, resolve)
	}
	var out strings.Builder
	_ = markdown().Renderer().Render(&out, content, document) // a builder takes any write
	return template.HTML(strings.TrimSpace(out.String()))     // the renderer escapes text, and the parser admits no HTML
}

// relink makes an image a link, so that a page requests nothing by itself. A
// link that leads neither to the web nor to a page of the site becomes its text.
func relink(old ast.Node, resolve Resolver) {
	var address string
	switch old := old.(type) {
	case *ast.Link:
		address = string(old.Destination)
	case *ast.Image:
		address = string(old.Destination)
	}
	parent := old.Parent()
	link := ast.NewLink()
	if IsWebAddress(address) {
		link.Destination = []byte(address)
	} else if target := resolve(strings.TrimSuffix(path.Base(address), ".md")); target != "" {
		link.Destination = []byte(target)
	}
	for child := old.FirstChild(); child != nil; child = old.FirstChild() {
		if link.Destination != nil {
			link.AppendChild(link, child)
		} else {
			parent.InsertBefore(parent, old, child)
		}
	}
	if link.Destination != nil {
		parent.InsertBefore(parent, old, link)
	}
	parent.RemoveChild(parent, old)
}
