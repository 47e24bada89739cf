package ingest

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/mathclaim/mcl/object"
)

// ErrNoHeader means that no line near the top of a table is its header.
var ErrNoHeader = errors.New("no header row")

// headerSearch is how many lines of title may stand above a header.
const headerSearch = 30

// Key folds a column's name, so that "Episode ID" is episode_id.
func Key(name string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool {
		return r == '_' || r == '-' || unicode.In(r, unicode.White_Space, unicode.Cf)
	}), "_")
}

// Table streams a file of rows split by commas, tabs, semicolons or bars, as in Markdown.
// Its header is the first line that isHeader accepts. An error breaks that row alone.
func (in *Input) Table(file string, isHeader func(cells []string) bool, each func(line int, row []Field) error) error {
	return in.Stream(file, func(r io.Reader) error {
		text := bufio.NewReaderSize(r, 256<<10)
		header, comma, above, err := findHeader(text, isHeader)
		if err != nil {
			return err
		}
		if above > 1 {
			in.Count("lines_above_header", above-1)
		}
		rows := &rowReader{in: text, comma: comma, line: above}
		if comma == '|' {
			rows.skipMarkdownRule()
		}
		shortRow := 0
		for in.Err() == nil {
			line := rows.line + 1
			cells, err := rows.next()
			if errors.Is(err, io.EOF) {
				break
			} else if object.HasCode(err, object.CodeLimit) {
				return AtLine(line, err)
			}
			switch {
			case err != nil:
			case strings.Trim(strings.Join(cells, ""), " \t\n\u00a0\x1a`") == "", slices.Equal(cells, header):
			case len(cells) > len(header) && strings.TrimSpace(strings.Join(cells[len(header):], "")) != "":
				err = object.Invalidf("the row has %d cells and the header %d", len(cells), len(header)).
					WithRemedy("put double quotes around a cell that holds %q", comma)
			default:
				if shortRow = 0; len(cells) < len(header) && strings.TrimSpace(strings.Join(header[len(cells):], "")) != "" {
					shortRow = line
				}
				err = each(line, pair(header, cells))
			}
			if err != nil {
				in.Fail(Place{file, line}, err)
			}
		}
		if shortRow > 0 {
			in.Warn(Place{file, shortRow}, "the last row is short, with fewer cells than the header: the file may have been cut off")
		}
		return nil
	})
}

func pair(header, cells []string) []Field {
	row := make([]Field, 0, len(header))
	for i, cell := range cells[:min(len(cells), len(header))] {
		name := strings.TrimSpace(header[i])
		if name == "" {
			name = fmt.Sprintf("column %d", i+1)
		}
		row = append(row, Field{name, []string{cell}})
	}
	return row
}

func findHeader(text *bufio.Reader, isHeader func([]string) bool) (header []string, comma byte, line int, err error) {
	for line = 1; line <= headerSearch; line++ {
		candidate, err := text.ReadSlice('\n')
		for _, comma := range []byte(",\t;|") {
			reader := csv.NewReader(bytes.NewReader(candidate))
			reader.Comma, reader.LazyQuotes, reader.TrimLeadingSpace = rune(comma), true, comma != '\t'
			if cells, err := reader.Read(); err == nil && isHeader(cells) {
				return cells, comma, line, nil
			}
		}
		if err != nil {
			break
		}
	}
	return nil, 0, 0, ErrNoHeader
}

// A rowReader splits rows itself. encoding/csv is either strict, and refuses
// the bare quotes that Lean and LaTeX are full of, or lazy, and lets an
// unclosed quote swallow the rest of the file in silence.
type rowReader struct {
	in    *bufio.Reader
	comma byte
	line  int
	// markdown means that quotes are text, and that a backslash escapes a bar.
	markdown bool
}

var markdownRule = regexp.MustCompile(`^ *\|?( *:?-+:? *\|)+( *:?-+:?)? *(\n|$)`)

// skipMarkdownRule passes over the dashes under the header of a Markdown table.
func (r *rowReader) skipMarkdownRule() {
	next, _ := r.in.Peek(4 << 10) // the file may be shorter
	if r.markdown = markdownRule.Match(next); r.markdown {
		_, _ = r.readLine(MaxRecord)
	}
}

func (r *rowReader) readLine(limit int) (string, error) {
	var line []byte
	for {
		part, err := r.in.ReadSlice('\n')
		if line = append(line, part...); len(line) > limit {
			return "", TooLarge("a row", MaxRecord)
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		if len(line) == 0 {
			return "", err
		}
		r.line++
		return strings.TrimSuffix(string(line), "\n"), nil
	}
}

func (r *rowReader) next() ([]string, error) {
	rest, err := r.readLine(MaxRecord)
	if err != nil {
		return nil, err
	}
	var cells []string
	if r.markdown {
		// Text holds no NUL, so one can stand for an escaped bar meanwhile.
		for cell := range strings.SplitSeq(strings.ReplaceAll(rest, `\|`, "\x00"), "|") {
			cells = append(cells, strings.ReplaceAll(cell, "\x00", "|"))
		}
		return cells, nil
	}
	for more := true; more; {
		var cell string
		if quoted, ok := strings.CutPrefix(strings.TrimLeft(rest, " "), `"`); ok && !r.isBare(quoted) {
			if cell, rest, err = r.quoted(quoted); err != nil {
				return nil, err
			}
			var stray string
			if stray, rest, more = strings.Cut(rest, string(r.comma)); strings.TrimSpace(stray) != "" {
				return nil, object.Invalidf("text follows a cell's closing quote").
					WithRemedy(`close each quote, and double a quote inside a cell ("")`)
			}
		} else {
			cell, rest, more = strings.Cut(rest, string(r.comma))
		}
		cells = append(cells, cell)
	}
	return cells, nil
}

// isBare reports whether a cell only begins with a quotation, as in: "Odd" means not even.
func (r *rowReader) isBare(afterQuote string) bool {
	cell, _, _ := strings.Cut(afterQuote, string(r.comma))
	_, after, closed := strings.Cut(strings.ReplaceAll(cell, `""`, ""), `"`)
	return closed && strings.TrimSpace(after) != ""
}

func (r *rowReader) quoted(rest string) (cell, after string, err error) {
	var text strings.Builder
	for {
		part, tail, found := strings.Cut(rest, `"`)
		text.WriteString(part)
		if !found {
			text.WriteByte('\n')
			if rest, err = r.readLine(MaxRecord - text.Len()); errors.Is(err, io.EOF) {
				return "", "", object.Invalidf("a quote opens here and never closes, so the rest of the file is one cell").
					WithRemedy("close it")
			} else if err != nil {
				return "", "", err
			}
		} else if rest, found = strings.CutPrefix(tail, `"`); found {
			text.WriteByte('"')
		} else {
			return text.String(), tail, nil
		}
	}
}
