package typeset

import (
	"cmp"
	"html"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/ingest/tex"
)

// IsWebAddress reports whether a link may lead there.
func IsWebAddress(address string) bool {
	return strings.HasPrefix(address, "https://") || strings.HasPrefix(address, "http://")
}

func link(address, markup string) string {
	return `<a href="` + html.EscapeString(address) + `">` + markup + "</a>"
}

func addressOf(tokens []token) string {
	return strings.NewReplacer(`\`, "", " ", "").Replace(spell(tokens))
}

var (
	references = []string{"ref", "eqref", "cref", "Cref", "autoref", "nameref", "pageref", "vref", "labelcref"}
	citations  = []string{"cite", "citep", "citet", "parencite", "textcite", "autocite", "citealp"}
)

// cited goes before a key of the bibliography, which may also be a label.
const cited = "\x00"

func (l *latex) reference(name string) bool {
	switch {
	case name == "label":
		l.option()
		l.label(l.word())
	case slices.Contains(references, name):
		l.take("*")
		l.phrase(l.refer(name, l.word()))
	case slices.Contains(citations, name):
		l.phrase(l.citation())
	case name == "hyperref":
		label, _ := l.option()
		l.linked(l.find(spell(label)).url, string(l.line(l.argument())))
	case name == "href", name == "url":
		address := addressOf(l.expanded(l.argument()))
		markup := html.EscapeString(address)
		if name == "href" {
			markup = string(l.line(l.argument()))
		}
		if !IsWebAddress(address) {
			l.problem("the link " + address + " does not lead to the web")
			address = ""
		}
		l.linked(address, markup)
	default:
		return false
	}
	return true
}

func (l *latex) linked(address, markup string) {
	if address != "" {
		markup = link(address, withoutLinks(markup))
	}
	l.phrase(markup)
}

// find returns what a label names. Where that has no number here, the label serves.
func (l *latex) find(label string) target {
	found, ok := l.lookUp(label)
	if !ok {
		found = target{number: label, url: l.host.Resolve(label)}
		// The equations of a loose text are tagged with their labels.
		if found.url == "" && !l.isLoose {
			l.problem("the label " + label + " is not defined")
		}
	}
	found.number = cmp.Or(found.number, label)
	return found
}

func (t target) spoken(command string) string {
	number := t.number
	if command == "eqref" || t.kind == "Equation" && command != "ref" {
		number = "(" + number + ")"
	}
	if t.kind != "" && (command == "cref" || command == "Cref" || command == "autoref") {
		return t.kind + "\u00a0" + number
	}
	return number
}

func (l *latex) refer(command, list string) string {
	labels := []string{list}
	if strings.Contains(command, "cref") || command == "Cref" {
		labels = tex.List(list)
	}
	var out strings.Builder
	for i, label := range labels {
		if i > 0 && i == len(labels)-1 {
			out.WriteString(" and ")
		} else if i > 0 {
			out.WriteString(", ")
		}
		found := l.find(label)
		out.WriteString(found.markup(found.spoken(command)))
	}
	return out.String()
}

func (t target) markup(text string) string {
	if t.url == "" {
		return `<span class="unlinked">` + html.EscapeString(text) + "</span>"
	}
	return link(t.url, html.EscapeString(text))
}

func (l *latex) citation() string {
	l.take("*")
	var before []token
	after, _ := l.option()
	if second, ok := l.option(); ok {
		before, after = after, second
	}
	var items []string
	for _, key := range tex.List(l.word()) {
		found, ok := l.lookUp(cited + strings.ToLower(key))
		if !ok && !l.isLoose {
			l.problem("the citation " + key + " is in no bibliography")
		}
		items = append(items, found.markup(cmp.Or(found.number, key)))
	}
	if len(after) > 0 {
		items = append(items, string(l.line(after)))
	}
	return "[" + strings.TrimSpace(string(l.line(before))+" "+strings.Join(items, ", ")) + "]"
}
