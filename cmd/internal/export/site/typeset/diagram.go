package typeset

import (
	"regexp"
	"strings"
	"sync"
)

// arrow matches \arrow{r}{f} and \arrow[r, "f"], to the next cell in one of four directions.
var arrow = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\\ar(?:row)?\s*(?:\{([rlud])\}(?:\{([^{}]*)\})?|\[\s*([rlud])\s*(?:,\s*"([^"]*)"'?\s*)?(?:,\s*swap\s*)?\])`)
})

// diagram sets a tikzcd of squares as KaTeX's CD, which can draw no more than those.
func (l *latex) diagram(body []token) {
	type place struct{ row, column int }
	cells, across, down := map[place]string{}, map[place]string{}, map[place]string{}
	var last place
	simple := true
	l.reading(l.expanded(body), func() {
		l.option()
		for row := 0; l.peek() != end; row++ {
			for column, cell := range strings.Split(spell(l.until(`\\`)), "&") {
				for _, m := range arrow().FindAllStringSubmatch(cell, -1) {
					switch label := "{" + m[2] + m[4] + "}"; m[1] + m[3] {
					case "r":
						across[place{row, column}] = "@>" + label + ">>"
					case "l":
						across[place{row, column - 1}] = "@<" + label + "<<"
					case "d":
						down[place{row, column}] = "@V" + label + "VV"
					case "u":
						down[place{row - 1, column}] = "@A" + label + "AA"
					}
				}
				if cell = strings.TrimSpace(arrow().ReplaceAllString(cell, "")); cell != "" {
					cells[place{row, column}], last = cell, place{row, max(column, last.column)}
				}
				simple = simple && !strings.Contains(cell, `\ar`) && row < 20 && column < 20
			}
		}
	})
	if !simple {
		l.undrawn("tikzcd", body)
		return
	}
	or := func(arrow string) string {
		if arrow == "" {
			return " @. "
		}
		return " " + arrow + " "
	}
	var lines []string
	for row := 0; row <= last.row; row++ {
		var objects, arrows string
		for column := 0; column <= last.column; column++ {
			objects, arrows = objects+"{"+cells[place{row, column}]+"}", arrows+or(down[place{row, column}])
			if column < last.column {
				objects += or(across[place{row, column}])
			}
		}
		lines = append(lines, objects, arrows)
	}
	l.phrase(formula{tex: `\begin{CD}` + strings.Join(lines[:len(lines)-1], `\\ `) + `\end{CD}`, display: true}.html())
}
