package reviews

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/cmd/internal/work/reviews"
)

// A layout says how to set a sheet.
type layout struct {
	width int
	// full folds nothing.
	full bool
	// above, if set, gathers the digests of what the sheets before this one have shown.
	above map[string]bool
}

// commented keeps someone's text from being taken for the checker's.
func commented(text string) string {
	return "-- " + strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n-- ")
}

func (l layout) statement(page reviews.Sheet) (lines []string) {
	var accepted, above []string
	for i, d := range page.Declarations {
		switch {
		case d.IsStatement || l.full || d.Was != "":
		case d.Accepted:
			accepted = append(accepted, d.Name)
			continue
		case l.above[d.Digest]:
			above = append(above, d.Name)
			continue
		}
		if l.above != nil {
			l.above[d.Digest] = true
		}
		if i == 0 {
			lines = append(lines, "STATEMENT, as the checker reads it")
		} else if lines = append(lines, ""); !d.IsStatement && !slices.Contains(lines, "DEFINITIONS") {
			lines = append(lines, "DEFINITIONS")
		}
		for _, note := range []string{d.Place, d.Doc} {
			if note != "" {
				lines = append(lines, commented(note))
			}
		}
		if lines = append(lines, d.Text); d.Was != "" {
			lines = append(lines, commented("before, it was:\n"+d.Was))
		}
	}
	if len(accepted) > 0 {
		lines = append(lines, "", "As you have accepted them (--full shows them): "+strings.Join(accepted, ", "))
	}
	if len(above) > 0 {
		lines = append(lines, "", "As on a sheet above: "+strings.Join(above, ", "))
	}
	return lines
}

func printEarlier(p *porcelain.Printer, earlier reviews.Earlier) {
	var changes []string
	for i, names := range [][]string{earlier.Changed, earlier.Added, earlier.Removed} {
		if len(names) > 0 {
			changes = append(changes, [...]string{"changed ", "added ", "removed "}[i]+strings.Join(names, ", "))
		}
	}
	if earlier.Text != "" {
		changes = append(changes, "the claim read: "+earlier.Text)
	}
	p.Linef("%s the review by %s: %s", p.Warn("since"), earlier.Reviewer, cmp.Or(strings.Join(changes, "; "), "it has changed, and this store cannot show how"))
}

// printSheet sets the words beside the statement, or above it in a narrow terminal.
func printSheet(p *porcelain.Printer, page reviews.Sheet, l layout) {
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
	lean, width := l.statement(page), l.width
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
		p.Linef("statement %s, written by %s", p.Dim(page.StatementHash[:min(len(page.StatementHash), 16)]), cmp.Or(strings.Join(page.Authors, ", "), "no one in this project"))
	}
	if page.Earlier != nil {
		printEarlier(p, *page.Earlier)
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
