package reviews

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/cmd/internal/work/reviews"
)

// printSheet sets the words beside the statement, or above it in a narrow terminal.
func printSheet(p *porcelain.Printer, page reviews.Sheet, width int) {
	var words []string
	for _, source := range page.Sources {
		words = append(words, strings.TrimSuffix("SOURCE "+source.Title+", "+source.Place, ", "), source.Text, "")
	}
	words = append(words, "CLAIM "+page.Name, page.Text)
	for _, assumption := range page.Assumptions {
		words = append(words, "assuming: "+assumption)
	}
	for _, variable := range page.Variables {
		words = append(words, "where: "+variable)
	}
	var lean []string
	if page.Rendering != "" {
		lean = []string{"STATEMENT, as the checker reads it", page.Rendering}
	}
	const narrowest, gutter = 72, 3
	if width < narrowest || lean == nil {
		p.Block("", strings.Join(slices.Concat(words, []string{""}, lean), "\n"))
	} else {
		leftWidth := width / 3
		left, right := wrap(words, leftWidth), wrap(lean, width-leftWidth-gutter)
		rows := max(len(left), len(right))
		left, right = append(left, make([]string, rows-len(left))...), append(right, make([]string, rows-len(right))...)
		for i := range rows {
			p.Block("", left[i]+strings.Repeat(" ", leftWidth-utf8.RuneCountInString(left[i]))+" │ "+right[i])
		}
	}
	if page.StatementHash != "" {
		p.Linef("statement %s, written by %s", p.Dim(page.StatementHash[:min(len(page.StatementHash), 16)]), strings.Join(page.Authors, ", "))
	}
	for _, rejection := range page.Rejections {
		p.Linef("%s: %s rejected %s%s", p.Bad("earlier"), rejection.Reviewer, rejection.Of, strings.TrimSuffix(": "+rejection.Notes, ": "))
		p.Block("    ", rejection.Statement)
	}
	for _, warning := range page.Warnings {
		p.Linef("%s: %s", p.Warn("note"), warning)
	}
	for _, probe := range page.Probes {
		p.Linef("%s: %s", p.Warn("probe"), probe.Detail)
	}
}

// wrap breaks paragraphs into lines of at most width characters, at spaces where it can.
func wrap(paragraphs []string, width int) []string {
	var wrapped []string
	lines := strings.ReplaceAll(text.Sanitize(strings.Join(paragraphs, "\n")), "\t", "  ")
	for line := range strings.SplitSeq(strings.TrimRight(lines, "\n"), "\n") {
		rest := []rune(line)
		for len(rest) > width {
			cut := width
			for cut > width/2 && rest[cut] != ' ' {
				cut--
			}
			if rest[cut] != ' ' {
				wrapped, rest = append(wrapped, string(rest[:width])), rest[width:]
			} else {
				wrapped, rest = append(wrapped, string(rest[:cut])), rest[cut+1:]
			}
		}
		wrapped = append(wrapped, string(rest))
	}
	return wrapped
}
