package lean

import (
	"bytes"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/object/plaintext"
)

// A composed is a file that holds a user's text among lines that they did not write.
type composed struct {
	source []byte
	// written holds, for each line of the file, its number in the user's text, or else 0.
	written []int
	// indent is how far the user's lines were moved to the right.
	indent int
}

func composedOf(text []byte) composed {
	c := composed{source: text, written: make([]int, bytes.Count(text, []byte("\n"))+1)}
	for i := range c.written {
		c.written[i] = i + 1
	}
	return c
}

// insert adds whole lines before the one that starts at that byte.
func (c *composed) insert(at int, lines string) {
	c.written = slices.Insert(c.written, bytes.Count(c.source[:at], []byte("\n")), make([]int, strings.Count(lines, "\n"))...)
	c.source = edited(c.source, []edit{{span{at, at}, lines}})
}

// insertAfter adds whole lines after a byte, and breaks its line if that goes on.
func (c *composed) insertAfter(end int, lines string) {
	rest, _, ends := bytes.Cut(c.source[end:], []byte("\n"))
	rest, _, _ = bytes.Cut(rest, []byte("--"))
	switch line := bytes.Count(c.source[:end], []byte("\n")); {
	case lines == "":
	case end == 0:
		c.insert(0, lines)
	case ends && len(bytes.TrimSpace(rest)) == 0:
		c.insert(end+bytes.IndexByte(c.source[end:], '\n')+1, lines)
	default:
		c.source, c.written = edited(c.source, []edit{{span{end, end}, "\n"}}), slices.Insert(c.written, line, c.written[line])
		c.insert(end+1, lines)
	}
}

// addImports adds the imports of a header that the file lacks.
func (c *composed) addImports(header string) {
	for line := range strings.Lines(header) {
		_, module, imports := strings.Cut(line, "import ")
		if imports && !strings.Contains(headerOf(c.source), "import "+module) {
			if !strings.HasPrefix(headerOf(c.source), "module\n") {
				line = "import " + strings.TrimPrefix(module, "all ")
			}
			c.insertAfter(headerEnd(c.source), line)
		}
	}
}

// locate gives places in the file as places in the user's text.
func (c composed) locate(messages []object.Diagnostic, sorries []Sorry) {
	move := func(line, column *int) {
		if *line = c.written[min(max(*line, 1), len(c.written))-1]; *line == 0 {
			*column = 0
		}
		*column = max(*column-c.indent, 0)
	}
	for i := range messages {
		move(&messages[i].Line, &messages[i].Column)
	}
	for i := range sorries {
		move(&sorries[i].Line, &sorries[i].Column)
	}
}

// compose writes r's proof, or its tactics, as a whole file with those lemmas. A fragment need not repeat the statement's definitions.
func (j *Judge) compose(ctx context.Context, r Request, fragment bool, lemmas []Lemma) (composed, error) {
	if err := readableSource(plaintext.Decode(r.Proof)); err != nil {
		return composed{}, object.Errorf(object.BadInput, CodeBadSketch, "%v", err).WithRemedy("send Lean text of at most %d MiB, in UTF-8", maxSource>>20)
	}
	file := composedOf(plainLines(r.Proof))
	if len(r.Statement) == 0 {
		err := j.declare(ctx, r, &file, listing{Commands: []listedCommand{{}}}, lemmas)
		return file, err
	}
	stated, err := j.state(ctx, r.Env, r.Statement, r.Theorem, r.Limits, false)
	if err != nil {
		return composed{}, statementError(err)
	}
	if r.Tactics != "" {
		if file, err = stated.composeTactics(r.Tactics, r.Refute); err != nil || len(lemmas) == 0 {
			return file, err
		}
	}
	statement := plainLines(r.Statement)
	own, err := j.listStatement(ctx, r.Env, statement, stated.Theorem, r.Limits)
	if err != nil {
		return composed{}, err
	}
	before := own.Commands[:len(own.Commands)-1]
	isRepeated := func(c listedCommand) bool { return c.Declares != "" && c.endIn(file.source, statement) >= 0 }
	if fragment && r.Tactics == "" && !slices.ContainsFunc(before, isRepeated) {
		file.addImports(headerOf(statement))
		if len(before) > 0 {
			file.insertAfter(headerEnd(file.source), span{before[0].Start, before[len(before)-1].Stop}.of(statement)+"\n")
		}
	}
	if len(lemmas) > 0 {
		err = j.declare(ctx, r, &file, own, lemmas)
	}
	return file, err
}

func (s stated) composeTactics(tactics string, refute bool) (composed, error) {
	source, err := s.withTactics(tactics, refute)
	if err != nil {
		return composed{}, err
	}
	file, before := composedOf(source), s.Template.Before
	if file.indent = int(s.Template.Indent) + 2; refute {
		before = s.Template.Refutation
	}
	above, own := strings.Count(before, "\n")+1, strings.Count(strings.TrimRight(tactics, " \t\r\n"), "\n")+1
	for i := range file.written {
		if file.written[i] -= above; file.written[i] < 0 || file.written[i] > own {
			file.written[i] = 0
		}
	}
	return file, nil
}

// listStatement lists a statement's commands, of which its theorem is the last.
func (j *Judge) listStatement(ctx context.Context, env Environment, statement []byte, theorem string, limits Limits) (l listing, err error) {
	key := keyOf("commands", env, statement, theorem)
	if j.cache.get(key, &l) {
		return l, nil
	}
	if l, err = j.listCommands(ctx, env, statement, theorem, limits); err != nil || len(l.Commands) == 0 {
		return l, sketchError("the statement of "+theorem+" cannot be read", orMisplaced(err))
	}
	j.cache.put(key, l)
	return l, nil
}

// endIn returns where another file's copy of this command of source ends, or -1. Spacing may differ.
func (c listedCommand) endIn(other, source []byte) int {
	words := strings.Fields(c.of(source))
	for i, word := range words {
		words[i] = regexp.QuoteMeta(word)
	}
	pattern, err := regexp.Compile(`(?m)^[ \t]*(` + strings.Join(words, `\s+`) + `)[ \t]*(?:--.*)?$`)
	if err != nil {
		return -1
	}
	if found := pattern.FindSubmatchIndex(other); found != nil {
		return found[3]
	}
	return -1
}

func orMisplaced(err error) error {
	if err == nil {
		return errMisplaced()
	}
	return err
}
