package typeset

import (
	"bytes"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// tables reads and writes pipe tables. goldmark's own extension would add a
// millisecond to the start of every mcl command, and cuts formulas such as $|x|$ apart.
type tables struct{}

// An element is a table, a row or a cell.
type element struct {
	ast.BaseBlock
	tag string
}

var kindElement = ast.NewNodeKind("Element")

func (*element) Kind() ast.NodeKind { return kindElement }

func (e *element) Dump(source []byte, level int) { ast.DumpHelper(e, source, level, nil, nil) }

func (tables) Transform(paragraph *ast.Paragraph, reader text.Reader, _ parser.Context) {
	lines, source := paragraph.Lines(), reader.Source()
	if lines.Len() < 2 {
		return
	}
	second := lines.At(1)
	if rule := second.Value(source); len(bytes.Trim(rule, "|-: \t\r\n")) > 0 || !bytes.Contains(rule, []byte("|")) || !bytes.Contains(rule, []byte("-")) {
		return
	}
	table := &element{tag: "table"}
	table.AppendChild(table, tableRow(lines.At(0), source, "th"))
	for i := 2; i < lines.Len(); i++ {
		table.AppendChild(table, tableRow(lines.At(i), source, "td"))
	}
	paragraph.Parent().ReplaceChild(paragraph.Parent(), paragraph, table)
}

func tableRow(line text.Segment, source []byte, tag string) *element {
	row := &element{tag: "tr"}
	content := string(bytes.TrimRight(source[line.Start:line.Stop], " \t\r\n"))
	for start, at := 0, 0; at <= len(content); at++ {
		if f, ok := formulaAt(content[at:]); ok {
			at += f.length - 1
		} else if at+1 < len(content) && content[at] == '\\' {
			at++
		} else if at == len(content) && at > start || at < len(content) && content[at] == '|' {
			if at > 0 {
				cell := &element{tag: tag}
				cell.Lines().Append(text.NewSegment(line.Start+start, line.Start+at))
				row.AppendChild(row, cell)
			}
			start = at + 1
		}
	}
	return row
}

func (tables) RegisterFuncs(registry renderer.NodeRendererFuncRegisterer) {
	registry.Register(kindElement, func(w util.BufWriter, _ []byte, n ast.Node, entering bool) (ast.WalkStatus, error) {
		opening := "</"
		if entering {
			opening = "<"
		}
		_, err := w.WriteString(opening + n.(*element).tag + ">")
		return ast.WalkContinue, err
	})
}
