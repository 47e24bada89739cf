package site

import (
	"cmp"
	"fmt"
	"slices"
)

// graphData is what assets/graph.js draws from. Graphviz lays out each view in the browser, so any node can have its own.
type graphData struct {
	Looks  [][3]string `json:"looks"`
	Groups []string    `json:"groups"`
	// Nodes are lists, for their size: stem, name, number, look, group, row, what it rests on, and its other ties.
	Nodes [][8]any `json:"nodes"`
}

// groupSize is the most nodes in a view of those that no chapter has.
const groupSize = 300

func (s *site) writeGraph() (err error) {
	for _, n := range s.listed {
		n.arrows = slices.DeleteFunc(n.arrows, func(a arrow) bool {
			return n.Look == lookRetracted && n.marks != nil || a.to.Look == lookRetracted && a.to.marks != nil
		})
		for _, a := range n.arrows {
			n.InGraph, a.to.InGraph, s.HasGraph = true, true, true
		}
	}
	if s.HasGraph {
		if s.Viz, err = s.install(Viz, s.options.Viz, "viz/", map[string]string{}); err == nil {
			err = s.writeData("graph", s.graphData())
		}
	}
	// A large graph once had several pages.
	for number := 2; err == nil && (number-1)*groupSize < len(s.listed); number++ {
		err = s.writePage(fmt.Sprintf("graph-%d.html", number), "graph", "Dependency graph", "graph", nil)
	}
	return cmp.Or(err, s.writePage("graph.html", "graph", "Dependency graph", "graph", nil))
}

func (s *site) graphData() *graphData {
	data, groupOf := &graphData{}, map[*node]int{}
	var drawn []*node
	var last *chapter
	for _, n := range s.listed {
		if n.Chapter == nil {
			continue
		} else if n.Chapter != last {
			last, n.Chapter.Group, data.Groups = n.Chapter, len(data.Groups), append(data.Groups, n.Chapter.Label())
		}
		n.InGraph, groupOf[n], drawn = true, n.Chapter.Group, append(drawn, n)
	}
	for some := range slices.Chunk(nearTogether(s.listed), groupSize) {
		for _, n := range some {
			groupOf[n], drawn = len(data.Groups), append(drawn, n)
		}
		data.Groups = append(data.Groups, "From "+some[0].Name)
	}
	number := map[*node]int{}
	for i, n := range drawn {
		number[n] = i
	}
	for _, l := range looks {
		data.Looks = append(data.Looks, [3]string{l.Class, l.Sign, l.Word})
	}
	for _, n := range drawn {
		ends := map[bool][]int{false: {}, true: {}}
		for _, a := range n.arrows {
			ends[a.loose] = append(ends[a.loose], number[a.to])
		}
		data.Nodes = append(data.Nodes, [8]any{n.Stem, n.Name, n.Label(), slices.Index(looks, n.Look), groupOf[n], n.row, ends[false], ends[true]})
	}
	return data
}

// nearTogether lists the linked nodes that no chapter has, one connected part after another.
func nearTogether(nodes []*node) (order []*node) {
	neighbours := map[*node][]*node{}
	for _, n := range nodes {
		for _, a := range n.arrows {
			neighbours[n], neighbours[a.to] = append(neighbours[n], a.to), append(neighbours[a.to], n)
		}
	}
	seen := map[*node]bool{}
	for _, start := range nodes {
		for stack := []*node{start}; len(stack) > 0; {
			n := stack[len(stack)-1]
			if stack = stack[:len(stack)-1]; n.InGraph && n.Chapter == nil && !seen[n] {
				seen[n], order, stack = true, append(order, n), append(stack, neighbours[n]...)
			}
		}
	}
	return order
}
