package tex

import (
	"fmt"
	"regexp"
	"slices"
	"sort"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/ingest"
	"github.com/mathclaim/mcl/object"
)

// An Environment is one \begin … \end.
type Environment struct {
	Name string
	ingest.Place
	// Title is its argument in square brackets.
	Title string
	// Text is its content without its labels and marks.
	Text string
	// Marks holds its own \label, \lean, \uses and the like, by name.
	Marks []object.Property

	// from and to span it with its \begin and \end, and start and end without.
	from, start, end, to int
	nested               []*Environment
	separated            bool
	// cuts are the parts of it that are not its text.
	cuts [][2]int
	// inner lists the environments now open within it.
	inner []string
}

// Has reports whether the environment carries a mark.
func (e *Environment) Has(mark string) bool {
	return slices.ContainsFunc(e.Marks, func(p object.Property) bool { return p.Name == mark })
}

// List returns the items of all its marks of one name.
func (e *Environment) List(mark string) []string {
	return List(strings.Join(ingest.Values(e.Marks, mark), ","))
}

// marks says whether each mark takes an argument.
var marks = map[string]bool{
	"label": true, "lean": true, "uses": true, "proves": true, "discussion": true,
	"leanok": false, "mathlibok": false, "notready": false,
}

// maxNesting is far more than TeX itself allows.
const maxNesting = 64

// Environments returns, in order, the environments that wanted picks. One that never ends is a broken record.
func (d *Document) Environments(in *ingest.Input, wanted func(name string) bool) []*Environment {
	var all, open []*Environment
	for s := (&Scanner{Text: d.Text}); s.At < len(d.Text); {
		name, start := d.nextOutsideVerbatim(s)
		takesArgument, isMark := marks[name]
		var argument string
		if name == "begin" || name == "end" || takesArgument {
			var closed bool
			if argument, closed = s.Group(); !closed && len(open) > 0 {
				in.Fail(d.Place(start), fmt.Errorf(`\%s needs an argument in braces that close`, name))
			}
			argument = ingest.OneLine(argument)
		}
		switch {
		case name == "begin" && wanted(argument):
			e := d.begin(s, argument, start)
			if all, open = append(all, e), append(open, e); len(open) > maxNesting {
				open = open[1:]
			}
		case name == "end" && wanted(argument):
			open = d.end(in, open, argument, start, s.At)
		case len(open) > 0:
			open[len(open)-1].note(name, argument, isMark, [2]int{start, s.At})
		}
	}
	return slices.DeleteFunc(all, func(e *Environment) bool {
		if e.end == 0 {
			in.Fail(e.Place, fmt.Errorf(`\begin{%s} has no \end{%[1]s}`, e.Name))
		}
		return e.end == 0
	})
}

func (d *Document) nextOutsideVerbatim(s *Scanner) (name string, start int) {
	for {
		name, start = s.Next()
		i := sort.Search(len(d.opaque), func(i int) bool { return d.opaque[i][1] > start })
		if i == len(d.opaque) || start < d.opaque[i][0] {
			return name, start
		}
		s.At = d.opaque[i][1]
	}
}

var titleLabel = regexp.MustCompile(`\\label\{([^{}]*)\}`)

func (d *Document) begin(s *Scanner, name string, start int) *Environment {
	e := &Environment{Name: name, Place: d.Place(start), from: start}
	title, _ := s.Option()
	for _, m := range titleLabel.FindAllStringSubmatch(title, -1) {
		e.Marks = append(e.Marks, ingest.Properties("label", ingest.OneLine(m[1]))...)
	}
	e.Title, e.start = Plain(titleLabel.ReplaceAllString(title, "")), s.At
	return e
}

func (e *Environment) note(command, argument string, isMark bool, at [2]int) {
	switch {
	case command == "begin":
		e.inner = append(e.inner, argument)
	case command == "end" && len(e.inner) > 0:
		e.inner = e.inner[:len(e.inner)-1]
	case command == "label" && len(e.inner) > 0: // names an equation or an item
	case isMark:
		e.Marks, e.cuts = append(e.Marks, object.Property{Name: command, Value: argument}), append(e.cuts, at)
	}
}

func (d *Document) end(in *ingest.Input, open []*Environment, name string, start, after int) []*Environment {
	for i, e := range slices.Backward(open) {
		if e.Name != name {
			continue
		}
		for _, unclosed := range open[i+1:] {
			e.nested = append(e.nested, unclosed.nested...)
		}
		e.end, e.to = start, after
		e.Text = d.textOf(e)
		if i > 0 {
			open[i-1].nested = append(open[i-1].nested, e)
		}
		return open[:i]
	}
	in.Fail(d.Place(start), fmt.Errorf(`\end{%s} has no \begin{%[1]s}`, name))
	return open
}

// Separate takes the environments within one out of its text, as a proof within a theorem always is.
func (d *Document) Separate(e *Environment) {
	e.separated = true
	e.Text = d.textOf(e)
}

func (d *Document) textOf(e *Environment) string {
	cuts := slices.Clone(e.cuts)
	for _, inner := range e.nested {
		if e.separated || inner.Name == "proof" {
			cuts = append(cuts, [2]int{inner.from, inner.to})
		}
	}
	slices.SortFunc(cuts, func(a, b [2]int) int { return a[0] - b[0] })
	var text strings.Builder
	at := e.start
	for _, cut := range append(cuts, [2]int{e.end, e.end}) {
		text.WriteString(d.Text[at:cut[0]])
		text.WriteByte(0)
		at = cut[1]
	}
	return tidy(text.String())
}

// tidy trims each line and drops those that held only marks, which NUL bytes stand for.
// So adding a \leanok leaves the text as it was.
func tidy(text string) string {
	var lines []string
	for line := range strings.SplitSeq(text, "\n") {
		kept := ingest.OneLine(strings.ReplaceAll(line, "\x00", " "))
		if kept != "" || !strings.Contains(line, "\x00") && len(lines) > 0 && lines[len(lines)-1] != "" {
			lines = append(lines, kept)
		}
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

// Argument returns the argument of the first use of a command, such as \title.
func (d *Document) Argument(command string) string {
	if arguments := d.Arguments(command); len(arguments) > 0 {
		return arguments[0]
	}
	return ""
}

// Arguments returns the argument of each use of a command.
func (d *Document) Arguments(command string) []string {
	var arguments []string
	for s := (&Scanner{Text: d.Text}); s.At < len(d.Text); {
		if name, _ := d.nextOutsideVerbatim(s); name == command {
			s.Option()
			if argument, ok := s.Group(); ok {
				arguments = append(arguments, strings.TrimSpace(argument))
			}
		}
	}
	return arguments
}

var nextAuthor = regexp.MustCompile(`\\and\b|,|\sand\s`)

// Source returns the record of the document itself, which keeps all its files. Content is the LaTeX that a site needs of it.
func (d *Document) Source(format, id, name, content string, source *object.Source) *ingest.Record {
	r := ingest.NewRecord(format, id, ingest.Place{File: d.Main})
	r.OtherFiles = d.Files
	for _, authors := range d.Arguments("author") {
		for _, author := range nextAuthor.Split(Plain(authors), -1) {
			source.Authors = append(source.Authors, strings.TrimSpace(author))
		}
	}
	source.Authors, source.Citation, source.Content = ingest.Distinct(source.Authors), d.Macros, r.Keep(content)
	r.Origin.Mentions = ingest.MentionsIn(source.Title)
	r.Main(name, source)
	return r
}

var notInSlug = regexp.MustCompile(`[^\pL\pN]+`)

// Slug returns the first words of a title, in lower case and joined by hyphens.
func Slug(title string, words int) string {
	all := strings.Fields(notInSlug.ReplaceAllString(strings.ToLower(title), " "))
	slug := []rune(strings.Join(all[:min(len(all), words)], "-"))
	return string(slug[:min(len(slug), 60)])
}
