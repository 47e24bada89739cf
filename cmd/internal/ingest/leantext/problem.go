package leantext

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Problem is a statement as a benchmark gives it, made into a file that Lean can read.
type Problem struct {
	Source string
	// Goal is what is to be proved. It is nil if the text does not show that, and then Source is the text as it was.
	Goal *Command
	// Holes are the definitions before the goal whose value is sorry.
	Holes   []*Command
	Imports []string
	// HasRival is set if no goal was named, and another example, or a later definition, is open too.
	HasRival bool
	// EndedInAssignment is set if the text stopped at `:=`, so that a term could follow.
	EndedInAssignment bool

	// context is the text before the goal.
	context    string
	wasExample bool
}

// exampleName is given to an example, since Lean keeps only what has a name.
const exampleName = "the_example"

func (c *Command) isDefinition() bool {
	return slices.Contains([]string{"def", "abbrev"}, c.Keyword) && c.Name != ""
}

func (c *Command) canBeGoal() bool {
	return c.IsTheorem() || c.isDefinition() || c.Keyword == "example"
}

func (c *Command) isCalled(name string) bool { return c.Name == name || c.FullName == name }

// goal picks the named declaration, or else the last theorem that is not proved, or else a last declaration that is not.
func (f *File) goal(commands []*Command, name string) int {
	last := -1
	for i, c := range slices.Backward(commands) {
		switch {
		case !c.canBeGoal():
		case name != "" && c.Keyword != "example" && c.isCalled(name), name == "" && c.IsTheorem() && !f.HasProof(c):
			return i
		case last < 0:
			last = i
		}
	}
	if last < 0 || f.HasProof(commands[last]) || name != "" && commands[last].Keyword != "example" {
		return -1
	}
	return last
}

var (
	openEnding = regexp.MustCompile(`:=\s*(by)?$`)
	onlySorry  = regexp.MustCompile(`^\s*:=\s*(by\s+)?sorry$`)
)

// Pose reads a statement whose goal is a theorem, a definition or an example, and may stop
// short of its sorry. It names an example and adds the sorry, and changes nothing else.
func Pose(text, theorem string) Problem {
	p := Problem{Source: text}
	f, commands := parseCommands(text)
	p.Imports = Imports(commands)
	at := f.goal(commands, theorem)
	if at < 0 {
		return p
	}
	goal, isOpen := commands[at], func(c *Command) bool { return c.canBeGoal() && !f.HasProof(c) }
	hasRival := theorem == "" && (slices.ContainsFunc(commands[at+1:], isOpen) ||
		slices.ContainsFunc(commands[:at], func(c *Command) bool { return c.Keyword == "example" && isOpen(c) }))
	if goal.Keyword == "example" {
		if theorem == "" {
			theorem = exampleName
		}
		p = Pose(f.renamed(goal, "theorem", theorem), theorem)
		p.wasExample, p.HasRival = true, hasRival
		return p
	}
	p.Goal, p.Holes, p.HasRival = goal, f.holes(commands[:at]), hasRival
	if at > 0 {
		p.context = text[:commands[at-1].End]
	}
	// Only at the end of the file is it certain that the statement does not go on.
	if slices.ContainsFunc(commands[at+1:], func(c *Command) bool { return c.Keyword != "end" }) {
		return p
	}
	code := f.Code[goal.NameEnd:goal.End]
	if _, end := f.Signature(goal); openEnding.MatchString(code) {
		p.Source, p.EndedInAssignment = text[:goal.End]+" sorry"+text[goal.End:], strings.HasSuffix(code, ":=")
	} else if end == goal.End && !strings.HasSuffix(code, "sorry") {
		p.Source = text[:goal.End] + " := sorry" + text[goal.End:]
	}
	return p
}

// parseCommands finds no command in text that Lean will refuse for an open comment or string.
func parseCommands(text string) (*File, []*Command) {
	f, err := Parse(text)
	if err != nil {
		return &File{Text: text, Code: text}, nil
	}
	return f, f.Commands()
}

// renamed returns the file with another keyword and name for one command.
func (f *File) renamed(c *Command, keyword, name string) string {
	end := c.NameEnd
	if c.Keyword == "example" {
		end = c.KeywordAt + len(c.Keyword) // What follows it is a binder.
	}
	return f.Text[:c.KeywordAt] + keyword + " " + name + f.Text[end:]
}

func (f *File) holes(commands []*Command) []*Command {
	return slices.DeleteFunc(slices.Clone(commands), func(c *Command) bool {
		_, end := f.Signature(c)
		return !c.isDefinition() || !onlySorry.MatchString(f.Code[end:c.End])
	})
}

var answerName = regexp.MustCompile(`(?i)(solution|answer)\d*$`)

// AsksForAnswer reports whether a hole's name shows it to be meant as one, and not a definition that was left unfinished.
func (c *Command) AsksForAnswer() bool { return answerName.MatchString(c.Name) }

// Fill puts an answer in place of each of these holes that text has.
func Fill(text string, holes []*Command, answers []string) string {
	f, commands := parseCommands(text)
	for _, c := range slices.Backward(f.holes(commands)) {
		if i := slices.IndexFunc(holes, func(hole *Command) bool { return hole.Name == c.Name }); i >= 0 {
			_, end := f.Signature(c)
			text = text[:end] + " :=\n  " + strings.ReplaceAll(strings.TrimSpace(answers[i]), "\n", "\n  ") + "\n" + text[c.End:]
		}
	}
	return text
}

// NameExamples turns each example into a definition, which Lean keeps.
func NameExamples(text string) string {
	f, commands := parseCommands(text)
	for i, c := range slices.Backward(commands) {
		if c.Keyword == "example" {
			keyword := "noncomputable def"
			if strings.Contains(f.Code[c.Start:c.KeywordAt], "noncomputable") {
				keyword = "def"
			}
			f.Text = f.renamed(c, keyword, exampleName+"_"+strconv.Itoa(i))
		}
	}
	return f.Text
}

// words is a file's code with one space after each word.
func words(code string) string {
	var spaced strings.Builder
	for word := range strings.FieldsSeq(code) {
		spaced.WriteString(word + " ")
	}
	return spaced.String()
}

// splitImports returns the lines that must start a file, and the rest of it.
func splitImports(text string) (imports []string, rest *File) {
	f, commands := parseCommands(text)
	end := 0
	for _, c := range commands {
		if !slices.Contains([]string{"module", "prelude", "import"}, c.Keyword) {
			break
		}
		line, _, _ := strings.Cut(f.Code[c.Start:c.End], "\n")
		imports, end = append(imports, strings.TrimSpace(words(line))), c.Start+len(strings.TrimRight(line, " \t\r"))
	}
	return imports, &File{Text: f.Text[end:], Code: f.Code[end:]}
}

// WithHeader puts a header before text that does not start with it. Imports of both come first.
func WithHeader(header, text string) string {
	imports, before := splitImports(header)
	own, after := splitImports(text)
	if strings.HasPrefix(words(after.Code), words(before.Code)) {
		if !slices.ContainsFunc(imports, func(line string) bool { return !slices.Contains(own, line) }) {
			return text
		}
		before.Text = ""
	}
	for _, line := range own {
		if line == "module" && !slices.Contains(imports, line) {
			imports = slices.Insert(imports, 0, line)
		} else if !slices.Contains(imports, line) {
			imports = append(imports, line)
		}
	}
	var file strings.Builder
	for _, part := range []string{strings.Join(imports, "\n"), strings.Trim(before.Text, "\r\n")} {
		if part != "" {
			file.WriteString(part + "\n\n")
		}
	}
	return file.String() + strings.TrimLeft(after.Text, "\r\n")
}
