// Package conjectures reads Lean files in the style of the formal-conjectures repository.
package conjectures

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/ingest"
	"github.com/mathclaim/mcl/cmd/internal/ingest/leantext"
	"github.com/mathclaim/mcl/object"
)

// Format reads each theorem that has a category as a claim, with a statement file of its own.
var Format = ingest.Format{Name: name, Holds: "theorems with a category", Units: []string{"claims", "statements"}, Read: read}

const name = "formal-conjectures"

var (
	categories = []string{"research open", "research solved", "research formally solved", "textbook", "API", "test", "high_school", "undergraduate", "graduate"}
	quoted     = regexp.MustCompile(`"([^"]*)"`)
)

type file struct {
	*leantext.File
	path     string
	commands []*leantext.Command
	lines    ingest.Lines
	// cited is the module comment as a source, if there is one.
	cited []object.Citation
}

// problemsFolder is where the repository keeps its problems. Beside it, its linters' tests give categories to mere examples, some wrong on purpose.
const problemsFolder = "FormalConjectures/"

func read(in *ingest.Input) error {
	seen := map[string]string{}
	isProblem := func(file string) bool { return strings.HasPrefix(file, problemsFolder) }
	isRepository := in.File == "" && slices.ContainsFunc(in.All(".lean"), isProblem) && (in.Has("lakefile.toml") || in.Has("lakefile.lean"))
	return in.Each([]string{".lean"}, func(name string) error {
		if isRepository && !isProblem(name) {
			return nil
		}
		text, err := in.Text(name)
		if err != nil || !strings.Contains(text, "category") {
			return err
		}
		parsed, err := leantext.Parse(text)
		if err != nil {
			return err
		}
		f := &file{File: parsed, path: name, commands: parsed.Commands(), lines: ingest.Lines{Text: text}}
		if !slices.ContainsFunc(f.commands, func(c *leantext.Command) bool { return len(f.attributes(c, "category")) > 0 }) {
			return nil
		}
		if len(f.commands) > maxCommands {
			return object.Errorf(object.BadInput, object.CodeLimit, "the file is over the limit of %d commands", maxCommands).WithRemedy("split it")
		}
		f.addSource(in)
		for i, c := range f.commands {
			at := ingest.Place{File: name, Line: f.lines.At(c.KeywordAt)}
			switch categorized := len(f.attributes(c, "category")) > 0; {
			case categorized && c.IsTheorem():
				if r, err := f.record(in, at, i, seen); err != nil {
					in.Fail(at, err)
				} else {
					in.Add(r)
				}
			case categorized, c.IsTheorem():
				in.Warn(at, "the %s is no claim: only a named theorem with a category is", strings.TrimSpace(c.Keyword+" "+c.Name))
				in.Count("declarations_left", 1)
			}
		}
		return nil
	})
}

// maxCommands bounds the work, since each statement repeats the commands before it.
const maxCommands = 5000

func (f *file) stem() string { return strings.TrimSuffix(path.Base(f.path), path.Ext(f.path)) }

func (f *file) license() string { return ingest.LicenseOfText(f.Text[:f.commands[0].Start]) }

func (f *file) addSource(in *ingest.Input) {
	heading, _, _ := strings.Cut(f.ModuleDoc, "\n")
	title := cmp.Or(ingest.OneLine(strings.TrimLeft(heading, "# ")), f.stem())
	if f.ModuleDoc == "" {
		return
	}
	first := f.commands[slices.IndexFunc(f.commands, func(c *leantext.Command) bool { return len(f.attributes(c, "category")) > 0 })]
	r := ingest.NewRecord(name, title+"#"+first.FullName, ingest.Place{File: f.path})
	r.License, r.Origin.Mentions = f.license(), ingest.MentionsIn(f.ModuleDoc)
	source := r.Main("", &object.Source{Type: object.SourceRepository, Title: title, Text: f.ModuleDoc})
	if in.AddSource(r) {
		f.cited = []object.Citation{{Source: source.ID}}
	}
}

// items returns the ranges of the attributes in one @[…].
func (f *file) items(list [2]int) [][2]int {
	var items [][2]int
	start, end := list[0]+len("@["), list[1]-len("]")
	from := start
	leantext.Outside(f.Code[start:end], func(i int) bool {
		if f.Code[start+i] == ',' {
			items, from = append(items, [2]int{from, start + i}), start+i+1
		}
		return true
	})
	return append(items, [2]int{from, end})
}

// attributes returns what follows a word in each of a command's attributes that starts with it.
func (f *file) attributes(c *leantext.Command, word string) []string {
	var found []string
	for _, list := range c.Attributes {
		for _, item := range f.items(list) {
			text := f.Code[item[0]:item[1]]
			if strings.Contains(text, `"`) {
				text = f.Text[item[1]-len(strings.TrimLeft(text, " \n")) : item[1]]
			}
			if rest, ok := strings.CutPrefix(ingest.OneLine(text)+" ", word+" "); ok {
				found = append(found, strings.TrimSpace(rest))
			}
		}
	}
	return found
}

func (f *file) category(c *leantext.Command) (string, error) {
	given := f.attributes(c, "category")
	if len(given) > 1 {
		return "", errors.New(c.Name + " has more than one category")
	}
	category, _, _ := strings.Cut(given[0], " using ")
	if !slices.Contains(categories, category) {
		return "", fmt.Errorf("the category %q is not one of: %s", category, strings.Join(categories, ", "))
	}
	return category, nil
}

// outsideID is a theorem's name, with its file where the name alone may be anyone's.
func (f *file) outsideID(c *leantext.Command, seen map[string]string) string {
	id := c.FullName
	if c.FullName == c.Name {
		id = f.stem() + ":" + id
	}
	if other, taken := seen[id]; taken && other != f.path {
		return f.path + ":" + c.FullName
	}
	seen[id] = f.path
	return id
}

func (f *file) record(in *ingest.Input, at ingest.Place, index int, seen map[string]string) (*ingest.Record, error) {
	c := f.commands[index]
	category, err := f.category(c)
	if err != nil {
		return nil, err
	}
	reading, err := f.read(index)
	if err != nil {
		return nil, err
	}
	r := ingest.NewRecord(name, f.outsideID(c, seen), at)
	r.Scope, r.License = f.stem(), f.license()
	r.Origin.Mentions = ingest.MentionsIn(c.FullName + "\n" + c.Doc + "\n" + f.ModuleDoc)
	claim := &object.Claim{Text: cmp.Or(c.Doc, reading.written), Citations: f.cited, Normalization: reading.notes}
	if reading.source == "" {
		claim.Properties = ingest.Properties("lean", reading.written)
	}
	main := r.Main(c.FullName, claim)
	main.Aliases, main.Tags = []string{c.Name}, []string{strings.ReplaceAll(strings.ToLower(category), " ", "-")}
	for subject := range strings.FieldsSeq(strings.Join(f.attributes(c, "AMS"), " ")) {
		if len(subject) > 2 || strings.Trim(subject, "0123456789") != "" {
			return nil, fmt.Errorf("the AMS subject %q is not a number below 100", subject)
		}
		main.Tags = append(main.Tags, "ams-"+cmp.Or(strings.TrimLeft(subject, "0"), "0"))
	}
	subject := main
	if reading.source == "" {
		main.Tags = append(main.Tags, "answer-unknown")
		in.Warn(at, "%s has answer(sorry) in place of a value, so it has no statement until someone proposes the answer", c.Name)
		r.Counts["unknown_answers"]++
	} else {
		subject = r.Statement("statement", &object.Formalization{
			Source: r.Keep(reading.source), Theorem: c.FullName, Rendering: reading.rendering,
			Needs: leantext.Needs(leantext.Imports(f.commands)), Notes: reading.caution,
		})
		r.Counts["statements"]++
	}
	r.Counts[ingest.Key(category)]++
	r.Report("category", subject, f.report(r, c, category, reading))
	return r, nil
}

func (f *file) report(r *ingest.Record, c *leantext.Command, category string, reading reading) *object.Report {
	report := &object.Report{
		By: name, Label: category, Open: category == "research open", Refutes: reading.answer == "False" && reading.isQuestion,
		Proof: r.Keep(reading.proof), Original: r.Keep(f.Text[c.Start:c.End]), Properties: ingest.Properties("answer", reading.answer),
	}
	if reading.answer != "" {
		report.Label += ", answer " + reading.answer
	}
	for _, link := range slices.Concat(f.attributes(c, "formal_proof"), f.attributes(c, "conditional formal_proof"), f.attributes(c, "category")) {
		if m := quoted.FindStringSubmatch(link); m != nil {
			report.Properties = append(report.Properties, ingest.Properties("formal_proof", m[1])...)
			if _, assumed, ok := strings.Cut(link, `" assuming `); ok {
				report.Properties = append(report.Properties, ingest.Properties("assuming", assumed)...)
				report.Detail = "the linked proof assumes " + assumed
			}
		}
	}
	return report
}
