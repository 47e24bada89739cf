package porcelain

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/mathclaim/mcl/cmd/internal/text"
)

// An Exiter is a result that may mean no (1) or could not tell (3).
type Exiter interface{ ExitCode() int }

// Streamed is the result of an action that wrote to Stdout itself.
type Streamed struct{ Exit int }

// ExitCode implements [Exiter].
func (s Streamed) ExitCode() int { return s.Exit }

// A Printer collects text for a terminal. Nothing printed through it can move
// the cursor or reorder a line, whoever wrote it.
type Printer struct {
	text  strings.Builder
	color bool
}

// NewPrinter returns a printer for text that an action shows before its result.
func NewPrinter(color bool) *Printer { return &Printer{color: color} }

// A Styled is an argument of [Printer.Linef] or a table cell, shown in colour where that is wanted.
type Styled struct{ text, code string }

// Format pads the text as %s does, leaving the colour codes out of the width.
func (s Styled) Format(state fmt.State, _ rune) {
	text := fmt.Sprintf(fmt.FormatString(state, 's'), s.text)
	if s.code != "" {
		text = string(styleMark) + s.code + "m" + text + string(styleMark) + "0m"
	}
	_, _ = state.Write([]byte(text))
}

// styleMark is a noncharacter that stands for the escape until the text is
// sanitized. Forged in a user's text it can start a colour, and nothing else.
const styleMark = '\ufdd0'

func (p *Printer) style(code string, text any) Styled {
	if !p.color {
		code = ""
	}
	return Styled{fmt.Sprint(text), code}
}

// Good shows text in green.
func (p *Printer) Good(text any) Styled { return p.style("32", text) }

// Bad shows text in red.
func (p *Printer) Bad(text any) Styled { return p.style("31", text) }

// Warn shows text in yellow.
func (p *Printer) Warn(text any) Styled { return p.style("33", text) }

// Bold shows text in bold.
func (p *Printer) Bold(text any) Styled { return p.style("1", text) }

// Dim shows text faintly.
func (p *Printer) Dim(text any) Styled { return p.style("2", text) }

var styleCodes = func() *strings.Replacer {
	var pairs []string
	for _, code := range []string{"0", "1", "2", "31", "32", "33"} {
		pairs = append(pairs, string(styleMark)+code+"m", "\x1b["+code+"m")
	}
	return strings.NewReplacer(pairs...)
}()

// Linef prints one line. A line break within an argument is indented, so that
// no text can pass for a line of mcl's own.
func (p *Printer) Linef(format string, args ...any) {
	line := fmt.Sprintf(format, args...)
	if !strings.Contains(format, "\n") {
		line = strings.ReplaceAll(line, "\n", "\n    ")
	}
	p.line(line)
}

func (p *Printer) line(line string) {
	if line = text.Sanitize(line); p.color {
		line = styleCodes.Replace(line)
	}
	p.text.WriteString(line + "\n")
}

// Block prints text of several lines, each behind indent.
func (p *Printer) Block(indent, lines string) {
	for line := range strings.Lines(strings.TrimRight(lines, "\r\n")) {
		p.line(strings.TrimRight(indent+line, " \r\n"))
	}
}

// Table prints rows in aligned columns, each cell on one line.
func (p *Printer) Table(rows [][]any) {
	cells := make([][]Styled, len(rows))
	var widths []int
	for i, row := range rows {
		for column, value := range row {
			cell, styled := value.(Styled)
			if !styled {
				cell.text = fmt.Sprint(value)
			}
			cell.text = text.Sanitize(strings.Join(strings.Fields(cell.text), " "))
			cells[i] = append(cells[i], cell)
			if column == len(widths) {
				widths = append(widths, 0)
			}
			widths[column] = max(widths[column], utf8.RuneCountInString(cell.text))
		}
	}
	for _, row := range cells {
		var line strings.Builder
		for column, cell := range row {
			fmt.Fprintf(&line, "%s%*s", cell, widths[column]+2-utf8.RuneCountInString(cell.text), "")
		}
		p.line(strings.TrimRight(line.String(), " "))
	}
}

func (p *Printer) String() string { return p.text.String() }
