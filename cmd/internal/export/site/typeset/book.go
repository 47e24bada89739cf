// Package typeset turns LaTeX, Markdown and plain text into HTML, and marks their formulas for KaTeX.
//
// Whatever the text, the only tags and attributes in the result are this package's own, and a link
// leads to the web or to an address that the caller gave.
package typeset

import (
	"cmp"
	"html/template"
	"strconv"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/ingest/tex"
)

// A Resolver returns the address of the page with that name, or "".
type Resolver func(name string) string

// A Host is the site around a LaTeX source.
type Host interface {
	// Resolve serves the references that the source itself does not answer.
	Resolve(name string) string
	// Knows reports whether KaTeX has a command or an environment.
	Knows(name string) bool
	// Address names the page of a chapter.
	Address(slug string) string
	// Node returns the LaTeX of a statement that the source only stands in for, and of its proofs. It is false if that is not to be had.
	Node(id string) (title, text, proofs string, ok bool)
	// Frame is given each such statement or proof in turn, and returns what stands in its place.
	Frame(Part) template.HTML
}

// A Part is a statement or a proof of a node.
type Part struct {
	ID      string
	IsProof bool
	// Kind and Number are such as "Lemma" and "2.1".
	Kind, Number, Anchor string
	Title, Body          template.HTML
	Chapter              *Chapter
}

// A Book is a source with its macros, its numbers and its labels.
type Book struct {
	Title, Abstract template.HTML
	Chapters        []*Chapter
	Problems        []Problem

	latex *latex
}

// A Heading starts a chapter or a section.
type Heading struct {
	Number, Anchor string
	Title          template.HTML
}

// A Chapter is one page of a book.
type Chapter struct {
	Heading
	URL      string
	Body     template.HTML
	Sections []Heading
}

// A Problem is something that is shown as its source, or that leads nowhere.
type Problem struct{ Where, What string }

// Read typesets a document as an import keeps it. A source that only defines macros has no chapters.
func Read(source string, host Host) *Book {
	tokens := tokenize(source)
	// As with LaTeX itself, a first run finds the labels.
	first := newLatex(host, source, nil)
	first.document(tokens)
	second := newLatex(host, source, first)
	second.document(tokens)
	return second.book
}

// Text typesets a text that is no part of the book, but may use its macros and labels.
func (b *Book) Text(text, where string) template.HTML {
	return b.latex.loose(text, where, b.latex.blocks)
}

// Line is [Book.Text] for a title.
func (b *Book) Line(text, where string) template.HTML {
	return b.latex.loose(text, where, b.latex.line)
}

// A target is what a label names.
type target struct{ kind, number, url string }

// A latex is one run through a source.
type latex struct {
	input
	writer
	host Host
	book *Book
	// earlier is the first run, or nil in that run.
	earlier *latex

	macros       map[token]*macro
	environments map[string]*macro
	theorems     map[string]theorem
	counters     map[string]int
	within       map[string]string
	// top is the heading that starts a page.
	top        string
	inAppendix bool
	// subequation numbers the equations within subequations.
	subequation func() string

	chapter   *Chapter
	addresses []string
	labels    map[string]target
	anchors   map[string]bool
	current   target
	where     string
	reported  map[Problem]bool
	placed    map[string]bool
	depth     int
	// isLoose means that the text is outside the document, and so has no numbers.
	isLoose, inNode, inPreamble bool
}

func newLatex(host Host, source string, earlier *latex) *latex {
	l := &latex{
		host: host, earlier: earlier, top: "section", where: "the start", input: input{budget: budgetFor(source)},
		macros: map[token]*macro{}, environments: map[string]*macro{}, theorems: map[string]theorem{}, counters: map[string]int{},
		within: map[string]string{"subsection": "section", "subsubsection": "subsection"},
		labels: map[string]target{}, anchors: map[string]bool{}, reported: map[Problem]bool{}, placed: map[string]bool{},
		inPreamble: strings.Contains(source, `\begin{document}`),
	}
	if strings.Contains(source, `\chapter{`) || strings.Contains(source, `\chapter[`) || strings.Contains(source, `\chapter*`) {
		l.top = "chapter"
		for _, counter := range []string{"section", "equation", "figure", "table"} {
			l.within[counter] = "chapter"
		}
	}
	l.book, l.out = &Book{latex: l}, &strings.Builder{}
	return l
}

func budgetFor(text string) int { return 40*len(text) + 20_000 }

func (l *latex) document(tokens []token) {
	l.startChapter(Heading{Title: "Preface"}, "preface")
	l.push(tokens...)
	l.run()
	l.checkBudget()
	l.endChapter()
	if chapters := l.book.Chapters; len(chapters) == 1 && chapters[0].Title == "Preface" {
		chapters[0].Title = cmp.Or(l.book.Title, "The text")
	}
}

func (l *latex) checkBudget() {
	if l.budget < 0 {
		l.problem("a macro does not end, so the rest is left out")
	}
}

func (l *latex) loose(text, where string, set func([]token) template.HTML) template.HTML {
	l.isLoose, l.inNode, l.where, l.budget = true, true, where, budgetFor(text)
	defer l.checkBudget()
	return set(tokenize(text))
}

func (l *latex) problem(what string) {
	if p := (Problem{l.where, what}); !l.reported[p] && !l.inPreamble {
		l.reported[p], l.book.Problems = true, append(l.book.Problems, p)
	}
}

func (l *latex) startChapter(heading Heading, slug string) {
	if at := len(l.addresses); l.earlier != nil && at < len(l.earlier.addresses) {
		l.addresses = append(l.addresses, l.earlier.addresses[at])
	} else {
		l.addresses = append(l.addresses, l.host.Address(slug))
	}
	l.chapter, l.anchors = &Chapter{Heading: heading, URL: l.addresses[len(l.addresses)-1]}, map[string]bool{}
}

func (l *latex) endChapter() {
	l.endParagraph()
	if l.chapter.Body = template.HTML(l.out.String()); l.chapter.Body != "" || len(l.addresses) > 1 {
		l.book.Chapters = append(l.book.Chapters, l.chapter)
	}
	l.out.Reset()
}

// step counts one more, and returns the number as it is printed.
func (l *latex) step(counter string) string {
	if counter == "" || l.isLoose {
		return ""
	}
	l.counters[counter]++
	for inner := range l.within {
		for outer, depth := l.within[inner], 0; outer != "" && depth < maxCounters; outer, depth = l.within[outer], depth+1 {
			if outer == counter && inner != counter {
				l.counters[inner] = 0
			}
		}
	}
	number := ""
	for depth := 0; counter != "" && depth < maxCounters; counter, depth = l.within[counter], depth+1 {
		if n := l.counters[counter]; l.inAppendix && counter == l.top && n >= 1 && n <= 26 {
			number = string(rune('A'+n-1)) + "." + number
		} else if counter != "chapter" || l.top == "chapter" {
			number = strconv.Itoa(n) + "." + number
		}
	}
	return strings.TrimSuffix(number, ".")
}

// maxCounters ends a chain of counters that runs in a circle.
const maxCounters = 6

// mark makes something the target of the labels that follow, and returns its anchor on this page.
func (l *latex) mark(kind, number, name string) string {
	anchor := cmp.Or(tex.Slug(name, 12), tex.Slug(kind+" "+number, 12), "x")
	if l.anchors[anchor] {
		anchor += "--" + strconv.Itoa(len(l.anchors))
	}
	l.anchors[anchor], l.current = true, target{kind, number, l.chapter.URL + "#" + anchor}
	return anchor
}

func (l *latex) label(name string) {
	if _, taken := l.labels[name]; !taken && !l.isLoose && l.current.url != "" {
		l.labels[name] = l.current
	}
}

func (l *latex) lookUp(name string) (target, bool) {
	if l.earlier == nil {
		return target{}, false
	}
	found, ok := l.earlier.labels[name]
	return found, ok
}
