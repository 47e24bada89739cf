package tex

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"sort"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/ingest"
	"github.com/mathclaim/mcl/object"
)

// A Document is a main file with its inputs in place, and without comments or macro definitions.
type Document struct {
	Main  string
	Files []string
	Text  string
	// Macros are the definitions that take plain arguments, by name with its backslash.
	Macros []object.Property
	// Kinds gives what \newtheorem prints for each environment, in lower case.
	Kinds map[string]string
	// Incomplete means that generated files are absent, which may hold statements.
	Incomplete bool

	spans       []span
	definitions []definition
	// opaque lists the verbatim parts of Text, as pairs of offsets.
	opaque [][2]int
}

// A span says where the text from an offset on came from.
type span struct {
	offset int
	ingest.Place
}

// Place returns the file and line of an offset into Text.
func (d *Document) Place(offset int) ingest.Place {
	i := sort.Search(len(d.spans), func(i int) bool { return d.spans[i].offset > offset })
	if i == 0 {
		return ingest.Place{File: d.Main}
	}
	return d.spans[i-1].Place
}

// Relative returns a file's path from the main file's folder, which is the same wherever the import starts.
func (d *Document) Relative(file string) string {
	return strings.TrimPrefix(file, path.Dir(d.Main)+"/")
}

type loader struct {
	*Document
	in   *ingest.Input
	out  strings.Builder
	open []string
	// reads bounds how often files that input each other twice over can be read.
	reads int
	// shorthands are macros that stand for a \begin or an \end; wrappers are environments that stand for another.
	shorthands, wrappers map[string]string
	kept                 map[string]*source
	conditions           conditions
}

const maxReads = 100_000

// Load reads a document. An input that cannot be read is a broken record.
func Load(in *ingest.Input, main string) (*Document, error) {
	l := &loader{
		Document: &Document{Main: main, Kinds: map[string]string{}}, in: in,
		shorthands: map[string]string{}, wrappers: map[string]string{}, kept: map[string]*source{}, conditions: newConditions(),
	}
	err := l.read(main, path.Dir(main))
	l.Text, l.Files = l.out.String(), ingest.Distinct(l.Files)
	for name, inner := range l.wrappers {
		if kind := l.Kind(inner); kind != "" && l.Kinds[name] == "" && l.wrappers[inner] == "" {
			l.Kinds[name] = kind
		}
	}
	return l.Document, err
}

var verbatims = []string{"verbatim", "verbatim*", "Verbatim", "lstlisting", "minted", "alltt"}

// withoutComments empties each comment, and keeps the lines where they are.
func withoutComments(text string) string {
	var out strings.Builder
	closer := ""
	for line := range strings.Lines(text) {
		end := len(line)
		for i := 0; i < end; i++ {
			switch rest := line[i:]; {
			case closer != "":
				if strings.HasPrefix(rest, closer) {
					closer = ""
				}
			case rest[0] == '%':
				end = i
			case rest[0] == '\\':
				if m := literal.FindStringSubmatch(rest); m != nil && m[1] != "" {
					if slices.Contains(verbatims, m[1]) {
						closer = `\end{` + m[1] + "}"
					}
				} else if m != nil {
					i += len(m[0]) + max(strings.Index(rest[len(m[0]):], cmp.Or(m[2], "}")), 0) - 1
				}
				i++
			}
		}
		if out.WriteString(line[:end]); end < len(line) {
			out.WriteString(commentMark + "\n")
		}
	}
	return out.String()
}

// commentMark stands where a comment was, until the lines have been counted. No decoded text holds it.
const commentMark = "\xff"

var emptiedComment = regexp.MustCompile(`\x00\n?[ \t]*`)

var literal = regexp.MustCompile(`^\\(?:begin\{([A-Za-z*]+)\}|verb\*?([^A-Za-z\s*])|(?:url|href)\{)`)

// A source is one file on its way into the document.
type source struct {
	Scanner
	file, folder string
	lines        ingest.Lines
	// before counts the lines of the file that come before the text.
	copied, before int
}

func (s *source) place(offset int) ingest.Place {
	return ingest.Place{File: s.file, Line: s.before + s.lines.At(offset)}
}

func (l *loader) read(file, folder string) error {
	text, err := l.in.Text(file)
	if err != nil {
		return err
	}
	l.Files = append(l.Files, file)
	return l.enter(file, &source{Scanner: Scanner{Text: withoutComments(text)}, file: file, folder: folder})
}

func (l *loader) enter(name string, s *source) error {
	if slices.Contains(l.open, name) {
		return fmt.Errorf("%s inputs itself", name)
	}
	if l.reads++; l.reads > maxReads || l.out.Len() > ingest.MaxText {
		return object.Errorf(object.BadInput, object.CodeLimit, "the document is over the limit of %d inputs or %d MiB", maxReads, ingest.MaxText>>20)
	}
	l.open, s.lines = append(l.open, name), ingest.Lines{Text: s.Text}
	defer func() { l.open = l.open[:len(l.open)-1] }()
	for s.At < len(s.Text) {
		name, start := s.Next()
		if err := l.command(s, name, start); err != nil {
			return err
		}
	}
	l.copyTo(s, len(s.Text))
	return nil
}

// copyTo copies the source up to an offset. As in TeX, a line that held only a comment is no paragraph break.
func (l *loader) copyTo(s *source, end int) {
	for line := range strings.Lines(s.Text[s.copied:end]) {
		kept, _, commented := strings.Cut(line, commentMark)
		if commented && strings.TrimSpace(kept) != "" {
			kept += "\n"
		}
		l.spans = append(l.spans, span{l.out.Len(), s.place(s.copied)})
		l.out.WriteString(kept)
		s.copied += len(line)
	}
}

// drop leaves out the source from start up to where the scanner stands.
func (l *loader) drop(s *source, start int) {
	l.copyTo(s, start)
	s.copied = s.At
}

func (s *source) skipPast(closer string) {
	if at := strings.Index(s.Text[s.At:], closer); at >= 0 {
		s.At += at + len(closer)
	} else {
		s.At = len(s.Text)
	}
}

func (s *source) argument() string {
	text, _ := s.Group()
	return strings.TrimSpace(strings.ReplaceAll(text, commentMark, ""))
}

func (l *loader) command(s *source, name string, start int) error {
	switch name {
	case "input", "include", "subfile", "import", "subimport":
		return l.input(s, name, start)
	case "newleannode", "newleanmodule":
		l.keep(s, strings.TrimPrefix(name, "new"), start)
	case "inputleannode", "inputleanmodule":
		return l.recall(s, strings.TrimPrefix(name, "input"), start)
	case "begin":
		if environment := s.argument(); environment == "comment" {
			s.skipPast(`\end{comment}`)
			l.drop(s, start)
		} else if slices.Contains(verbatims, environment) {
			s.skipPast(`\end{` + environment + "}")
			l.copyOpaque(s, start)
		}
	case "verb":
		if m := literal.FindStringSubmatch(s.Text[start:]); m != nil {
			s.At = start + len(m[0])
			s.skipPast(m[2])
			l.copyOpaque(s, start)
		}
	case "end", "endinput":
		if name == "endinput" || s.argument() == "document" {
			s.At = len(s.Text)
			l.drop(s, start)
		}
	default:
		if l.conditions.follow(s, name) {
			l.drop(s, start)
		} else if replacement, ok := l.shorthands[name]; ok {
			l.drop(s, start)
			l.spans = append(l.spans, span{l.out.Len(), s.place(start)})
			l.out.WriteString(replacement)
		} else if l.define(s, name) {
			l.drop(s, start)
			l.conditions.noteMacro(s.Text[start:s.At])
			l.definitions = append(l.definitions, definition{l.out.Len(), emptiedComment.ReplaceAllString(strings.ReplaceAll(s.Text[start:s.At], commentMark, "\x00"), "")})
		}
	}
	return nil
}

func (l *loader) copyOpaque(s *source, start int) {
	l.copyTo(s, start)
	from := l.out.Len()
	l.copyTo(s, s.At)
	l.opaque = append(l.opaque, [2]int{from, l.out.Len()})
}
