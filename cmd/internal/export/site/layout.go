package site

import (
	"cmp"
	"math/big"
	"slices"
)

// The layout is layered, in the manner of Sugiyama, with a bound on each row
// so that a large graph grows downwards and its labels keep their size.
// Graphviz has no such bound, and its Go port would compile its WebAssembly
// at the start of every mcl command.

// A layoutEdge joins two nodes by their numbers. Unless it closes a cycle, earlier < later.
type layoutEdge struct {
	later, earlier int
	loose          bool
}

type position struct {
	row    int
	column float64
}

// withoutImplied drops each dependency that a chain of others already shows.
func withoutImplied(count int, edges []layoutEdge) []layoutEdge {
	slices.SortStableFunc(edges, func(a, b layoutEdge) int {
		return cmp.Or(cmp.Compare(a.later, b.later), cmp.Compare(b.earlier, a.earlier))
	})
	reaches := make([]big.Int, count)
	return slices.DeleteFunc(edges, func(e layoutEdge) bool {
		if e.loose || e.earlier > e.later {
			return false
		}
		known := &reaches[e.later]
		implied := known.Bit(e.earlier) == 1
		known.Or(known, &reaches[e.earlier]).SetBit(known, e.earlier, 1)
		return implied
	})
}

// layOut puts each node above all that rest on it, with at most width in a row.
func layOut(count int, edges []layoutEdge, width int) []position {
	users, neighbours := make([][]int, count), make([][]int, count)
	for _, e := range edges {
		low, high := min(e.earlier, e.later), max(e.earlier, e.later)
		users[low] = append(users[low], high)
		neighbours[low], neighbours[high] = append(neighbours[low], high), append(neighbours[high], low)
	}
	rows := fillRows(users, width)
	positions := make([]position, count)
	for number, row := range rows {
		for i, n := range row {
			positions[n] = position{number, float64(i) + float64(width-len(row))/2}
		}
	}
	const sweeps = 24
	for range sweeps {
		slices.Reverse(rows)
		for _, row := range rows {
			settleRow(row, positions, neighbours, width)
		}
	}
	left := slices.MinFunc(positions, func(a, b position) int { return cmp.Compare(a.column, b.column) }).column
	for i := range positions {
		positions[i].column -= left
	}
	return positions
}

// fillRows works up from the results, so a lemma lies just above its first
// user. Then each result that nothing uses rises to just below what it needs.
func fillRows(users [][]int, width int) [][]int {
	var rows [][]int
	level := make([]int, len(users))
	var results []int
	ceiling := map[int]int{} // for each result, the lowest level of what it needs
	for n := len(users) - 1; n >= 0; n-- {
		if len(users[n]) == 0 {
			results = append(results, n)
		}
		for _, user := range users[n] {
			level[n] = max(level[n], level[user]+1)
		}
		for level[n] < len(rows) && len(rows[level[n]]) >= width {
			level[n]++
		}
		if level[n] == len(rows) {
			rows = append(rows, nil)
		}
		rows[level[n]] = append(rows[level[n]], n)
		for _, user := range users[n] {
			if lowest, known := ceiling[user]; !known || level[n] < lowest {
				ceiling[user] = level[n]
			}
		}
	}
	for _, n := range results {
		for to := ceiling[n] - 1; to > level[n]; to-- {
			if len(rows[to]) < width {
				rows[level[n]] = slices.DeleteFunc(rows[level[n]], func(other int) bool { return other == n })
				rows[to] = append(rows[to], n)
				break
			}
		}
	}
	slices.Reverse(rows)
	return slices.DeleteFunc(rows, func(row []int) bool { return len(row) == 0 })
}

// settleRow moves a row's nodes as near to their neighbours as they can be without overlapping.
func settleRow(row []int, positions []position, neighbours [][]int, width int) {
	wanted := map[int]float64{}
	for _, n := range row {
		sum, weights := positions[n].column/100, 0.01
		for _, other := range neighbours[n] {
			weight := 1 / float64(max(positions[other].row-positions[n].row, positions[n].row-positions[other].row))
			// The conversion forbids a fused multiply-add, which would differ between processors.
			sum, weights = sum+float64(weight*positions[other].column), weights+weight
		}
		wanted[n] = sum / weights
	}
	slices.SortStableFunc(row, func(a, b int) int { return cmp.Compare(wanted[a], wanted[b]) })
	// Nodes that would overlap pool into a run, which stands at their mean.
	type run struct{ sum, size float64 }
	var runs []run
	for i, n := range row {
		next := run{wanted[n] - float64(i), 1}
		for len(runs) > 0 && runs[len(runs)-1].sum/runs[len(runs)-1].size > next.sum/next.size {
			last := runs[len(runs)-1]
			next, runs = run{last.sum + next.sum, last.size + next.size}, runs[:len(runs)-1]
		}
		runs = append(runs, next)
	}
	i := 0
	for _, r := range runs {
		for range int(r.size) {
			positions[row[i]].column = max(0, min(float64(width-len(row)), r.sum/r.size)) + float64(i)
			i++
		}
	}
}
