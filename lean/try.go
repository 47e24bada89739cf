package lean

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/object/plaintext"
)

// A Sorry is a place where a file leaves a goal open.
type Sorry struct {
	Line   int `json:"line"`
	Column int `json:"column"`
	// Goal has the hypotheses under the file's own names.
	Goal string `json:"goal"`
}

// Tried is what Lean said of a snippet. The snippet ran as code, so none of it is evidence.
type Tried struct {
	Messages []object.Diagnostic `json:"messages"`
	Sorries  []Sorry             `json:"sorries"`
}

// Try runs r's proof or tactics in the sandbox, and judges nothing. With a statement, a proof that does not repeat
// its definitions is put after them. Lines count from the start of what was sent; any before it is line 0.
func (j *Judge) Try(ctx context.Context, r Request) (Tried, error) {
	file, err := j.compose(ctx, r, true)
	if err != nil {
		return Tried{}, err
	}
	var said []object.Diagnostic
	err = j.askWorker(ctx, r.Env, file.source, r.Limits, "try", sourceArgs{Source: string(file.source)}, &said)
	if refused, ok := errors.AsType[*refusal](err); ok && (refused.Reason == object.ReasonResourceLimit || refused.Reason == object.ReasonUnavailable) {
		return Tried{}, object.Errorf(object.Unknown, string(refused.Reason), "the snippet did not finish: %s", refused.explain(proofFile)).
			WithRemedy("try less at a time, or raise --timeout or --memory")
	} else if ok {
		return Tried{[]object.Diagnostic{{Line: 1, Severity: "error", Message: refused.explain(proofFile)}}, []Sorry{}}, nil
	} else if err != nil {
		return Tried{}, err
	}
	messages, sorries := splitSorries(tidy(said, ""))
	// The goals say more than the warning does.
	messages = slices.DeleteFunc(messages, warnsOfSorry)
	file.locate(messages, sorries)
	slices.SortStableFunc(messages, func(a, b object.Diagnostic) int { return a.Line - b.Line })
	return Tried{append([]object.Diagnostic{}, messages...), append([]Sorry{}, sorries...)}, nil
}

func warnsOfSorry(d object.Diagnostic) bool {
	return d.Severity == "warning" && strings.HasPrefix(d.Message, "declaration uses")
}

// splitSorries takes out the diagnostics in which a worker reports goals.
func splitSorries(said []object.Diagnostic) (messages []object.Diagnostic, sorries []Sorry) {
	for _, d := range said {
		if found := (Sorry{d.Line, d.Column, d.Message}); d.Severity != "sorry" {
			messages = append(messages, d)
		} else if !slices.Contains(sorries, found) {
			sorries = append(sorries, found)
		}
	}
	slices.SortStableFunc(sorries, func(a, b Sorry) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) })
	return messages, sorries
}

var searchesLemmas = regexp.MustCompile(`\b(?:exact|apply|try)\?`)

// workerHeader is [headerOf] for a file that is to be run. One that searches the library gets
// imports of its own, which come with the index; see Try.lean. Other files do not wait for that.
func workerHeader(source []byte) string {
	if bytes.IndexByte(source, '?') >= 0 && searchesLemmas.Match(source) {
		return headerOf(source) + "-- with the index of lemmas\n"
	}
	return headerOf(source)
}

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

// compose writes r's proof, or its tactics, as a whole file. A fragment need not repeat the statement's definitions.
func (j *Judge) compose(ctx context.Context, r Request, fragment bool) (composed, error) {
	if err := readableSource(plaintext.Decode(r.Proof)); err != nil {
		return composed{}, object.Invalidf("%v", err).WithRemedy("send Lean text of at most %d MiB, in UTF-8", maxSource>>20)
	}
	file := composedOf(plainLines(r.Proof))
	if len(r.Statement) == 0 {
		return file, nil
	}
	stated, err := j.state(ctx, r.Env, r.Statement, r.Theorem, r.Limits, false)
	if err != nil {
		return composed{}, statementError(err)
	}
	if r.Tactics != "" {
		return stated.composeTactics(r.Tactics, r.Refute)
	}
	statement := plainLines(r.Statement)
	own, err := j.listStatement(ctx, r.Env, statement, stated.Theorem, r.Limits)
	if err != nil {
		return composed{}, err
	}
	before := own.Commands[:len(own.Commands)-1]
	isRepeated := func(c listedCommand) bool { return c.Declares != "" && c.endIn(file.source, statement) >= 0 }
	if fragment && !slices.ContainsFunc(before, isRepeated) {
		file.addImports(headerOf(statement))
		if len(before) > 0 {
			file.insertAfter(headerEnd(file.source), span{before[0].Start, before[len(before)-1].Stop}.of(statement)+"\n")
		}
	}
	return file, nil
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
