package site

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// graphSize is the most nodes on one page of the graph.
const graphSize = 300

type graphView struct {
	Drawings []drawing
	Tally    []tally
	// Cut means that a connected part goes on over several pages.
	Cut   bool
	Pager pager
}

type drawing struct {
	Width, Height int
	Boxes         []box
	Lines         []line
}

type box struct {
	*node
	Anchor string
	X, Y   int
	Label  []string
}

type line struct{ From, To, Class, Path string }

// Sizes in pixels. Seven boxes fill the width of a page, so none is ever scaled down there.
const (
	boxWidth, boxHeight = 148, 40
	columnStep, rowStep = 160, 78
	rowSize             = 7
	labelWidth          = 18 // characters
)

func (s *site) writeGraphs() error {
	var pages []graphView
	used := graphSize
	parts, unlinked := connectedParts(slices.Concat(s.claims, s.concepts))
	parts = slices.AppendSeq(parts, slices.Chunk(unlinked, graphSize))
	for _, part := range parts {
		for piece := range slices.Chunk(part, graphSize) {
			if used += len(piece); used > graphSize {
				pages, used = append(pages, graphView{}), len(piece)
			}
			view := &pages[len(pages)-1]
			view.Drawings, view.Cut = append(view.Drawings, draw(piece, pageName("graph", len(pages)))), view.Cut || len(piece) < len(part)
		}
	}
	if len(pages) == 0 {
		pages = []graphView{{}}
	}
	for i, view := range pages {
		var shown []*node
		for _, d := range view.Drawings {
			for _, b := range d.Boxes {
				shown = append(shown, b.node)
			}
		}
		view.Tally, view.Pager = tallyOf(shown), newPager("graph", i+1, len(pages))
		if err := s.writePage(pageName("graph", i+1), "graph", "Dependency graph", "graph", view); err != nil {
			return err
		}
	}
	return nil
}

// connectedParts lists the parts that have an edge, the largest first. Within
// a part a node follows those it rests on, but for the edges that close a cycle.
func connectedParts(nodes []*node) (parts [][]*node, unlinked []*node) {
	neighbours := map[*node][]*node{}
	for _, n := range nodes {
		for _, a := range n.arrows {
			neighbours[n], neighbours[a.to] = append(neighbours[n], a.to), append(neighbours[a.to], n)
		}
	}
	partOf := map[*node]int{}
	for _, start := range nodes {
		if len(neighbours[start]) == 0 {
			unlinked = append(unlinked, start)
			continue
		} else if partOf[start] > 0 {
			continue
		}
		parts = append(parts, nil)
		for queue := []*node{start}; len(queue) > 0; queue = queue[1:] {
			if partOf[queue[0]] == 0 {
				partOf[queue[0]] = len(parts)
				queue = append(queue, neighbours[queue[0]]...)
			}
		}
	}
	placed := map[*node]bool{}
	var place func(*node)
	place = func(n *node) {
		if placed[n] || partOf[n] == 0 {
			return
		}
		placed[n] = true
		for _, a := range n.arrows {
			place(a.to)
		}
		parts[partOf[n]-1] = append(parts[partOf[n]-1], n)
	}
	for _, n := range nodes {
		place(n)
	}
	slices.SortStableFunc(parts, func(a, b []*node) int { return cmp.Compare(len(b), len(a)) })
	return parts, unlinked
}

func draw(nodes []*node, page string) drawing {
	number := map[*node]int{}
	for i, n := range nodes {
		number[n] = i
	}
	var edges []layoutEdge
	for i, n := range nodes {
		for _, a := range n.arrows {
			if j, here := number[a.to]; here {
				edges = append(edges, layoutEdge{i, j, a.loose})
			}
		}
	}
	edges = withoutImplied(len(nodes), edges)
	var d drawing
	for i, place := range layOut(len(nodes), edges, rowSize) {
		n := nodes[i]
		b := box{n, strings.ReplaceAll(n.Stem, "/", "."), 4 + int(place.column*columnStep), 4 + place.row*rowStep, wrapLabel(n.Name)}
		n.Graph = page + "#" + b.Anchor
		d.Boxes, d.Width, d.Height = append(d.Boxes, b), max(d.Width, b.X+boxWidth+4), max(d.Height, b.Y+boxHeight+4)
	}
	for _, e := range edges {
		d.Lines = append(d.Lines, connect(d.Boxes[e.earlier], d.Boxes[e.later], e.loose))
	}
	return d
}

func connect(from, to box, loose bool) line {
	l := line{From: from.Anchor, To: to.Anchor}
	x1, y1, x2, y2, bend := from.X+boxWidth/2, from.Y+boxHeight, to.X+boxWidth/2, to.Y-2, rowStep/3
	if to.Y < from.Y { // it closes a cycle
		y1, y2, bend = from.Y, to.Y+boxHeight+2, -bend
	}
	// Lean each end towards the other, so that lines do not pile up on one point.
	lean := max(-boxWidth/3, min(boxWidth/3, (x2-x1)/8))
	x1, x2 = x1+lean, x2-lean
	l.Path = fmt.Sprintf("M%d %dC%d %d %d %d %d %d", x1, y1, x1, y1+bend, x2, y2-bend, x2, y2)
	if loose {
		l.Class = "loose"
	} else if to.Y-from.Y > 2*rowStep {
		l.Class = "far"
	}
	return l
}

// wrapLabel breaks a name into at most two lines, after a separator if it can.
func wrapLabel(name string) []string {
	runes := []rune(name)
	if len(runes) <= labelWidth {
		return []string{name}
	}
	cut := labelWidth
	for at := labelWidth; at > labelWidth/3; at-- {
		if strings.ContainsRune("-_. :/", runes[at-1]) {
			cut = at
			break
		}
	}
	rest := runes[cut:]
	if len(rest) > labelWidth { // names tend to differ at their ends
		rest = append([]rune("…"), rest[len(rest)-labelWidth+1:]...)
	}
	return []string{string(runes[:cut]), string(rest)}
}
