package leantext

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// A Command is one top-level command. Its numbers are offsets into the file.
type Command struct {
	Start, End int
	// Keyword is at KeywordAt, after any attributes and modifiers.
	Keyword   string
	KeywordAt int
	// Name is as written, and ends at NameEnd. FullName adds the namespaces.
	Name, FullName string
	NameEnd        int
	Doc            string
	// Attributes are the ranges of its @[…] lists.
	Attributes [][2]int
	// Open names the sections and namespaces around it, outermost first.
	Open []string
}

var (
	modifiers = strings.Fields("private protected public noncomputable partial unsafe nonrec local scoped meta")
	keywords  = strings.Fields(`module prelude import open export namespace section end mutual variable variables universe include omit
		set_option attribute theorem lemma example def abbrev irreducible_def instance structure class inductive opaque axiom alias
		notation notation3 infix infixl infixr prefix postfix macro macro_rules syntax elab elab_rules declare_syntax_cat
		initialize suppress_compilation assert_not_exists proof_wanted`)
	word       = regexp.MustCompile(`^#?[A-Za-z_0-9]+`)
	identifier = regexp.MustCompile(`^\s+((?:«[^»]*»|[^\s:(){}\[\]⦃«])+)`)
)

func startsCommand(line string) bool {
	trimmed := strings.TrimLeft(line, " \t")
	first := word.FindString(trimmed)
	if len(trimmed) < len(line) {
		return first == "theorem" || first == "lemma" || strings.HasPrefix(trimmed, "@[category")
	}
	return strings.HasPrefix(line, "@[") || strings.HasPrefix(first, "#") || slices.Contains(keywords, first) || slices.Contains(modifiers, first)
}

// Commands splits the file. `open … in` and the like stay with the command that they govern.
func (f *File) Commands() []*Command {
	var starts []int
	at := 0
	for line := range strings.Lines(f.Code) {
		if startsCommand(line) {
			starts = append(starts, at)
		}
		at += len(line)
	}
	var commands []*Command
	var scopes []scope
	c, previousEnd := &Command{Start: -1}, 0
	for i, start := range starts {
		end := len(f.Code)
		if i+1 < len(starts) {
			end = starts[i+1]
		}
		if c.Start < 0 {
			c.Start = start
		}
		if c.End = start + len(strings.TrimRightFunc(f.Code[start:end], unicode.IsSpace)); !f.readHead(c, start) {
			continue
		}
		f.attachDoc(c, previousEnd)
		scopes = c.enter(scopes)
		commands, previousEnd, c = append(commands, c), c.End, &Command{Start: -1}
	}
	return commands
}

var governs = regexp.MustCompile(`\sin(\s|$)`)

// readHead reads attributes, modifiers, keyword and name. It is false if the command goes on in the next piece.
func (f *File) readHead(c *Command, at int) bool {
	for {
		rest := strings.TrimLeftFunc(f.Code[at:c.End], unicode.IsSpace)
		at = c.End - len(rest)
		first := word.FindString(rest)
		switch {
		case rest == "":
			return false
		case strings.HasPrefix(rest, "@[") && Closer(rest[1:]) > 0:
			end := at + Closer(rest[1:]) + 2
			c.Attributes, at = append(c.Attributes, [2]int{at, end}), end
		case slices.Contains(modifiers, first):
			at += len(first)
		case slices.Contains([]string{"open", "set_option", "variable", "include", "omit"}, first) && governs.MatchString(rest):
			at += governs.FindStringIndex(rest)[1]
		default:
			c.Keyword, c.KeywordAt, c.NameEnd = first, at, at+len(first)
			if m := identifier.FindStringSubmatch(rest[len(first):]); m != nil {
				c.Name, c.NameEnd = strings.TrimSuffix(m[1], "."), c.NameEnd+len(m[0])
			}
			return true
		}
	}
}

func (f *File) attachDoc(c *Command, after int) {
	i, _ := slices.BinarySearchFunc(f.docs, c.KeywordAt, func(doc [2]int, at int) int { return doc[0] - at })
	if i > 0 && f.docs[i-1][0] >= after {
		c.Doc = strings.TrimSpace(f.Text[f.docs[i-1][0]+3 : f.docs[i-1][1]-2])
	}
}

type scope struct {
	name        string
	isNamespace bool
}

// maxScopes keeps a file of nothing but namespaces from taking quadratic time.
const maxScopes = 100

func (c *Command) enter(scopes []scope) []scope {
	var path []string
	for _, s := range scopes {
		if c.Open = append(c.Open, s.name); s.isNamespace {
			path = append(path, s.name)
		}
	}
	if rooted, ok := strings.CutPrefix(c.Name, "_root_."); ok {
		c.FullName = rooted
	} else {
		c.FullName = strings.Join(append(path, c.Name), ".")
	}
	parts := strings.Split(c.Name, ".")
	switch c.Keyword {
	case "namespace", "section", "mutual":
		for _, part := range parts[:min(len(parts), maxScopes-len(scopes))] {
			scopes = append(scopes, scope{part, c.Keyword == "namespace"})
		}
	case "end":
		return scopes[:max(len(scopes)-len(parts), 0)]
	}
	return scopes
}

// IsTheorem reports whether the command states a named theorem.
func (c *Command) IsTheorem() bool {
	return (c.Keyword == "theorem" || c.Keyword == "lemma") && c.Name != ""
}

var (
	binding   = regexp.MustCompile(`^\s(let|have|letI|haveI)\s`)
	equations = regexp.MustCompile(`^(\n\s*\| [^|\n]*=>|\swhere(\s|$))`)
	matching  = regexp.MustCompile(`^\s(match|fun)\s`)
)

// Signature returns where a theorem's type starts and where it ends. Without a type, colon is -1.
func (f *File) Signature(c *Command) (colon, end int) {
	code := f.Code[c.NameEnd:c.End]
	colon, end = -1, c.End
	bindings, inMatch := 0, false
	Outside(code, func(i int) bool {
		switch rest := code[i:]; {
		case strings.HasPrefix(rest, ":=") && bindings > 0:
			bindings--
		case strings.HasPrefix(rest, ":="):
			end = c.NameEnd + i
		case rest[0] == ':' && colon < 0:
			colon = c.NameEnd + i
		case rest[0] != ' ' && rest[0] != '\n':
		case binding.MatchString(rest):
			bindings++
		case matching.MatchString(rest):
			inMatch = true
		case !inMatch && equations.MatchString(rest):
			end = c.NameEnd + i
		}
		return end == c.End
	})
	return colon, c.NameEnd + len(strings.TrimRightFunc(f.Code[c.NameEnd:end], unicode.IsSpace))
}

var unproved = regexp.MustCompile(`\b(sorry|admit)\b|^\s*(:=\s*(by)?)?$`)

// HasProof reports whether a theorem goes on after its statement with anything but a sorry.
func (f *File) HasProof(c *Command) bool {
	_, end := f.Signature(c)
	return !unproved.MatchString(f.Code[end:c.End])
}

// Imports lists the modules that the file imports.
func Imports(commands []*Command) []string {
	var modules []string
	for _, c := range commands {
		if c.Keyword == "import" {
			modules = append(modules, c.Name)
		}
	}
	return modules
}

// Needs describes the environment that a statement with these imports waits for.
func Needs(imports []string) string {
	if len(imports) == 0 {
		return "Lean 4"
	}
	return "Lean 4 with " + strings.Join(imports, ", ")
}

// Sorry ends a statement.
const Sorry = " := by\n  sorry\n"

// Header returns the lines that import modules.
func Header(imports []string) string {
	if len(imports) == 0 {
		return ""
	}
	return "import " + strings.Join(imports, "\nimport ") + "\n\n"
}
