package changes

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/cmd/internal/work/snapshots"
	"github.com/mathclaim/mcl/object/plaintext"
)

// A Comment is Markdown for a pull request. No one's text in it is read as markup, or as a mention.
type Comment struct {
	// MaxItems, if set, bounds each section.
	MaxItems int
	blocks   []string
}

func plain(prose string) string {
	return strings.ReplaceAll(text.PlainMarkdown(plaintext.Shorten(prose, maxLine)), "@", "@&#8203;")
}

// These bound one line of a list, one side of a change, and the names given for one cause.
const (
	maxLine     = 400
	maxText     = 3000
	maxAffected = 12
)

// Heading adds a title.
func (m *Comment) Heading(title string) { m.blocks = append(m.blocks, "## "+plain(title)) }

// Paragraphs adds prose.
func (m *Comment) Paragraphs(lines ...string) {
	for _, line := range lines {
		m.blocks = append(m.blocks, plain(line))
	}
}

func (m *Comment) section(heading, separator string, items []string) {
	if more := len(items) - m.MaxItems; m.MaxItems > 0 && more > 0 {
		items = append(items[:m.MaxItems], fmt.Sprintf("\nand %d more", more))
	}
	if len(items) > 0 {
		m.blocks = append(m.blocks, "### "+heading, strings.Join(items, separator))
	}
}

// Lists adds a list for each section that has any lines.
func (m *Comment) Lists(sections ...Section) {
	for _, s := range sections {
		var items []string
		for _, line := range s.Lines {
			items = append(items, "- "+plain(line))
		}
		m.section(s.Heading, "\n", items)
	}
}

// Restated adds each changed statement and definition, before and after.
func (m *Comment) Restated(all []snapshots.Restated) {
	var items []string
	for _, r := range all {
		item := "**" + plain(r.Name) + "**"
		if r.Place != "" {
			item += " (" + plain(r.Place) + ")"
		}
		if len(r.Affects) > 0 {
			item += " changes the meaning of " + plain(Some(r.Affects))
		}
		// Each line starts with a sign, so none can end the block.
		if r.Before != r.After {
			item += "\n\n```diff\n" + signed("- ", r.Before) + signed("+ ", r.After) + "```"
		}
		items = append(items, item)
	}
	m.section("Before and after", "\n\n", items)
}

// Some names the first few.
func Some(names []string) string {
	if len(names) > maxAffected {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:maxAffected], ", "), len(names)-maxAffected)
	}
	return strings.Join(names, ", ")
}

func signed(sign, code string) (block string) {
	for line := range strings.Lines(plaintext.Shorten(code, maxText)) {
		block += sign + text.Sanitize(strings.TrimRight(line, "\r\n")) + "\n"
	}
	return block
}

func (m *Comment) String() string { return strings.Join(m.blocks, "\n\n") + "\n" }

// Changes adds the changes, with the text of the statements in place of their names.
func (m *Comment) Changes(c Changes) {
	sections, notes := c.Sections()
	m.Restated(c.Restated)
	m.Lists(slices.DeleteFunc(sections, func(s Section) bool { return s.isRestated })...)
	m.Paragraphs(notes...)
}

func (c Changes) markdown() string {
	var m Comment
	m.Changes(c)
	return m.String()
}
