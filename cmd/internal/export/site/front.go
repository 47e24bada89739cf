package site

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/object"
)

// listSize is how many claims one page of the list holds.
const listSize = 100

type listView struct {
	Rows  []*node
	Pager pager
	// Front is set on the first page of a site with no blueprint.
	Front *frontView
}

// A pager links one of a run of pages to its neighbours.
type pager struct {
	Number, Of     int
	Previous, Next string
}

// ListURL is the first page of the list of all claims. It is the front page, unless a blueprint's contents are.
func (s *site) ListURL() string { return s.listPage(1) }

func (s *site) listPage(number int) string {
	switch {
	case number > 1:
		return fmt.Sprintf("index-%d.html", number)
	case len(s.Books) > 0:
		return "list.html"
	}
	return "index.html"
}

func (s *site) writeLists() error {
	front := s.front()
	pages := max(1, (len(s.listed)+listSize-1)/listSize)
	for number := 1; number <= pages; number++ {
		view := listView{Rows: s.listed[(number-1)*listSize : min(number*listSize, len(s.listed))], Pager: pager{Number: number, Of: pages}}
		title := "Claims"
		if number > 1 {
			view.Pager.Previous = s.listPage(number - 1)
		} else if len(s.Books) == 0 {
			view.Front, title = front, ""
		}
		if number < pages {
			view.Pager.Next = s.listPage(number + 1)
		}
		if err := s.writePage(s.listPage(number), "list", title, "claims", view); err != nil {
			return err
		}
	}
	if len(s.Books) == 0 {
		return nil
	}
	return s.writePage("index.html", "contents", "", "blueprint", front)
}

type frontView struct {
	Site  *site
	Tally []tally
	// Total counts what the tally does, and Said those of them whose state is only someone's word.
	Total, Said int
	CommitURL   string
	Facets      []*facet
	// Ready can be worked on now, and so can More, which are folded.
	Ready, More, Blocking []weighed
	Chart                 *chart
}

// weighed is a node with the number of unfinished ones that rest on it.
type weighed struct {
	*node
	Blocks int
}

const (
	shownOnFront = 8
	// maxWeighed bounds the walks of the graph.
	maxWeighed = 2000
)

func (s *site) front() *frontView {
	counted := slices.DeleteFunc(slices.Clone(s.listed), func(n *node) bool { return n.Look == lookConcept || n.Look == lookRetracted && n.marks != nil })
	view := &frontView{Site: s, Tally: tallyOf(counted), Total: len(counted), Facets: s.facets[1:]}
	for _, t := range view.Tally {
		if strings.HasSuffix(t.Look.Class, " said") {
			view.Said += t.Count
		}
	}
	if s.Checkout != nil {
		var cited *source
		if len(s.Books) == 1 {
			cited = s.Books[0].Source
		}
		if repository := s.repositoryOf(cited); repository != "" && s.Checkout.At.Commit != "" {
			view.CommitURL = repository + "/tree/" + s.Checkout.At.Commit
		}
		view.Chart = chartOf(s.Checkout.Progress)
	}
	for _, w := range weigh(counted) {
		if w.Blocks > 0 && len(view.Blocking) < shownOnFront {
			view.Blocking = append(view.Blocking, w)
		}
		if (w.InGraph || w.Look == lookReady) && w.isUnblocked() {
			if len(view.Ready) < shownOnFront {
				view.Ready = append(view.Ready, w)
			} else if len(view.More) < listSize {
				view.More = append(view.More, w)
			}
		}
	}
	return view
}

// weigh lists what is left to do, with that first on which the most rests.
func weigh(nodes []*node) (left []weighed) {
	users := map[*node][]*node{}
	for _, n := range nodes {
		for _, a := range n.arrows {
			// What the kernel has accepted waits for nothing, whatever the blueprint says that it uses.
			if !a.loose && n.Look.progress != whole && n.Look.progress != aside {
				users[a.to] = append(users[a.to], n)
			}
		}
		if n.Look.progress == todo {
			left = append(left, weighed{node: n})
		}
	}
	slices.SortStableFunc(left, func(a, b weighed) int { return cmp.Compare(len(users[b.node]), len(users[a.node])) })
	seenBy := map[*node]*node{}
	for i := range left[:min(len(left), maxWeighed)] {
		start := left[i].node
		seenBy[start] = start
		for queue := []*node{start}; len(queue) > 0; queue = queue[1:] {
			for _, user := range users[queue[0]] {
				if seenBy[user] != start {
					seenBy[user], queue = start, append(queue, user)
					left[i].Blocks++
				}
			}
		}
	}
	slices.SortStableFunc(left, func(a, b weighed) int { return cmp.Or(cmp.Compare(b.Blocks, a.Blocks), cmp.Compare(a.row, b.row)) })
	return left
}

// A chart draws the tallies of a checkout in a box of 100 by 100.
type chart struct {
	Stated, Proved string
	First, Last    object.Tally
	Most           int
	Tallies        []object.Tally
}

func chartOf(tallies []object.Tally) *chart {
	if len(tallies) < 2 {
		return nil
	}
	c := &chart{First: tallies[0], Last: tallies[len(tallies)-1], Most: 1, Tallies: tallies}
	for _, t := range tallies {
		c.Most = max(c.Most, t.Stated)
	}
	for i, t := range tallies {
		point := func(count int) string {
			return fmt.Sprintf(" %.1f,%.1f", 100*float64(i)/float64(len(tallies)-1), 100-100*float64(count)/float64(c.Most))
		}
		c.Stated, c.Proved = c.Stated+point(t.Stated), c.Proved+point(t.Proved)
	}
	return c
}
