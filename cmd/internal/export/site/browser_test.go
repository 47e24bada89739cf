package site_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mathclaim/mcl/cmd/internal/export/exporttest"
	"github.com/mathclaim/mcl/cmd/internal/ingest"
	"github.com/mathclaim/mcl/cmd/internal/ingest/blueprint"
	"github.com/mathclaim/mcl/cmd/internal/ingest/erdos"
	"github.com/mathclaim/mcl/cmd/internal/mcltest"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/imports"
	"github.com/mathclaim/mcl/cmd/internal/work/releases"
	. "github.com/mathclaim/mcl/cmd/internal/work/worktest"
	"github.com/mathclaim/mcl/object"
)

// faults lists what is amiss on a page. Contrast is by WCAG's formula, against the nearest background.
const faults = `(() => {
	const paint = document.createElement("canvas").getContext("2d", { willReadFrequently: true });
	const light = (colour) => {
		paint.fillStyle = colour; paint.fillRect(0, 0, 1, 1);
		const [r, g, b] = [...paint.getImageData(0, 0, 1, 1).data].map((v) => ((v / 255 + 0.055) / 1.055) ** 2.4);
		return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
	};
	const behind = (e) => getComputedStyle(e).backgroundColor == "rgba(0, 0, 0, 0)" ? behind(e.parentElement) : getComputedStyle(e).backgroundColor;
	const isFaint = (e) => Math.abs(Math.log(light(getComputedStyle(e).color) / light(behind(e)))) < Math.log(4.5);
	return Object.entries({
		"too wide": document.documentElement.scrollWidth > innerWidth,
		"wrong scheme": light(behind(document.body)) < 0.2 != matchMedia("(prefers-color-scheme: dark)").matches,
		"not typeset": one('.math:not(:has(*)), .katex-error, .katex-html [style*="color"], .raw')?.outerHTML,
		"cut off": innerWidth > 1000 && all(".node .math.display, .stack .math.display").find((e) => e.scrollWidth > e.clientWidth + 2)?.textContent,
		"faint line": all("#graph path").some((e) => Math.abs(Math.log(light(getComputedStyle(e).stroke) / light(behind(e)))) < Math.log(3) || parseFloat(getComputedStyle(e).strokeWidth) * e.getScreenCTM().a < 0.5),
		"injected": one("main img, main script:not([src])"),
		"faint": all("h1, .badge, .quiet, .chip, small").slice(0, 60).find(isFaint)?.outerHTML,
	}).filter(([, found]) => found).map(([name, found]) => name + ": " + found).join("; ") || "none";
})()`

func (b *browser) inspect(page string, screens ...screen) {
	b.Helper()
	for _, s := range screens {
		b.screen(s)
		b.open(page)
		if found := b.value(faults); found != "none" {
			b.Errorf("%s at %v: %.600s", page, s, found)
		}
	}
}

const (
	boxes  = `all("#graph a").length`
	scale  = `one("#graph > g").transform.baseVal.consolidate().matrix.a`
	offset = `one("#graph > g").transform.baseVal.consolidate().matrix.e`
	first  = `one("#results a").getAttribute("href")`
	// hidden counts the lines that pass through a box.
	hidden = `(boxes => all("#graph path").filter((line) => [...Array(30).keys()].some((i) => {
		const p = line.getPointAtLength(line.getTotalLength() * i / 30).matrixTransform(line.getScreenCTM()), edge = 4 * ` + scale + `;
		return boxes.some((r) => p.x > r.left + edge && p.x < r.right - edge && p.y > r.top + edge && p.y < r.bottom - edge);
	})).length)(all("#graph rect").map((e) => e.getBoundingClientRect()))`
)

func TestRealBlueprintsInABrowser(t *testing.T) {
	t.Parallel()
	// FLT's source has three references and a citation that lead nowhere.
	for name, want := range map[string]struct {
		nodes, faults int
		chapter       string
	}{"pfr": {218, 0, "improving-the-exponents"}, "FLT": {241, 4, "miniproject-adeles"}} {
		s := NewStore(t)
		Must(imports.Import(t.Context(), s, blueprint.Format, work.Path(filepath.Join(mcltest.Data(t), "blueprint", name)), ingest.Options{}))
		b := ofStore(t, s, releases.Choice{}).browse()
		if notes := strings.Join(b.Notes, "\n"); b.Counts["untypeset"] != want.faults || strings.Contains(notes, "command") {
			t.Errorf("%s: %s", name, notes)
		}
		// The export has looked at every command and link. The browser opens the chapters with wide formulas, and with a diagram.
		b.pages()
		b.inspect("chapters/"+want.chapter+".html", laptop)
		b.inspect("index.html", darkLaptop, phone)
		b.inspect("graph.html", laptop)
		b.await(boxes, want.nodes)
		b.await(hidden, 0)
		if name == "pfr" {
			b.inspect("chapters/entropic-ruzsa-calculus.html", darkPhone)
			b.inspect("search.html?q=ruzsa+triangle", darkPhone)
			b.await(first, "claims/ruzsa-triangle.html")
			b.await(`!!one("#results .katex")`, true)
		}
	}
}

func TestEveryKindOfPageOnEveryScreen(t *testing.T) {
	t.Parallel()
	g := course()
	g.Put("<script>", &object.Claim{Title: `<img src=x onerror="throw 1"> $a<b$`, Text: "كل عدد زوجي أكبر من 2 هو مجموع $p + q$."}, func(v *object.Version) { v.Tags = []string{"<img src=x>"} })
	g.Put("wide", &object.Claim{Text: "$$" + strings.Repeat(`\int_0^1 f(x)\,dx + `, 8) + "1$$"})
	g.Link("<script>", object.EdgeDependsOn, "first")
	b := ofGraph(t, g).browse()
	for i, page := range b.pages() {
		b.inspect(page, [][]screen{{laptop, darkPhone}, {darkLaptop, phone}}[i%2]...)
	}
	b.open("search.html?q=%3Cscript%3E")
	b.open(b.value(first))
	b.await(`one("h1").textContent.startsWith("<img src=x") + getComputedStyle(one(".prose")).direction + getComputedStyle(one(".prose .math")).direction`, "truertlltr")
}

func TestABlueprintByKeyboardAndByTouch(t *testing.T) {
	t.Parallel()
	s := NewStore(t)
	take(t, s, blueprint.Format, smallBlueprint)
	take(t, s, erdos.Format, map[string]string{"problems.yaml": `[{number: "1", prize: "no", status: {state: open}}]`})
	b := ofStore(t, s, releases.Choice{}).browse()
	b.open("search.html")
	b.tabTo(`#facets a[href*="source="]`)
	b.press("Enter")
	b.await(`one("#found").textContent`, "4 found Sums ×")

	b.open("graph.html#claims.next")
	b.await(`one("#view").selectedOptions[0].text + `+boxes, "Around next3")
	b.open("graph.html#group=1")
	b.await(`all("#graph .guest").length + " of " + `+boxes, "1 of 3")
	b.tabTo("#find input")
	b.write("1.2")
	b.press("Enter")
	b.await(`location.hash + `+boxes, "#claims.inner1")

	b.open("graph.html")
	b.tabTo("#graph")
	before, left := b.value(scale), b.value(offset)
	b.press("ArrowLeft")
	b.await(offset+" > "+left, true)
	b.press("+")
	b.await(scale+" > "+before, true)
	b.tabTo(`#graph a[href="claims/last.html"]`)
	b.await(`all("#graph a.traced").length + one("#chosen:not([hidden]) a").textContent`, "3Theorem 2.2")
	b.press("Enter")
	b.await(`one("h1").textContent`, "last □ reported stated")

	b.screen(phone)
	b.open("graph.html")
	const box = `#graph a[href="claims/next.html"]`
	b.touch(box, []float64{0})
	b.await(`one("#chosen:not([hidden]) a").textContent`, "Lemma 2.1")
	left = b.value(offset)
	b.touch(box, []float64{0}, []float64{30}, []float64{60})
	b.await(offset+" > 40 + "+left, true)
	before = b.value(scale)
	b.touch(box, []float64{-20, 20}, []float64{-40, 40}, []float64{-60, 60})
	b.await(scale+" > 1.5 * "+before, true)
}

func size(dir string) (total int64) {
	Check(filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			total += Must(entry.Info()).Size()
		}
		return err
	}))
	return total
}

func TestALargeCollection(t *testing.T) {
	t.Parallel()
	const count = 1000
	g := exporttest.New()
	for i := range count {
		name := fmt.Sprint("problem-", i)
		text := fmt.Sprintf("Every sum of %d squares $x_i^2$ is bounded, as in Erdős's question %d.", i+1, i*7)
		g.Put(name, &object.Claim{Text: text, Type: []object.ClaimType{"", object.ClaimOpenQuestion}[i%2]}, func(v *object.Version) { v.Tags = []string{fmt.Sprint("tag ", i%5)} })
		if i > 0 {
			g.Link(name, object.EdgeDependsOn, fmt.Sprint("problem-", i/2))
		}
	}
	b := ofGraph(t, g).browse()
	// That is 150 MB at 30,000 claims.
	if each := (size(b.dir) - size(filepath.Join(b.dir, "katex")) - size(filepath.Join(b.dir, "viz"))) / count; each > 5000 {
		t.Errorf("a claim takes %d bytes", each)
	}
	const loaded = `all("script[src^=data]").length`
	b.open("index.html")
	b.await(loaded, 0)
	b.tabTo(`a[href="search.html?status=open"]`)
	b.press("Enter")
	b.await(`one("#found").textContent`, "500 found open ×")
	b.tabTo(`#facets a[href*="tag=tag+1"]`)
	b.press("Enter")
	b.await(`one("#found").textContent`, "100 found open ×tag 1 ×")
	b.open("search.html?status=open&tag=tag+1&q=erdos+squ&page=3")
	b.tabTo("[rel=next]")
	b.press("Enter")
	b.await(`one("#pages").textContent + `+first, "PreviousPage 4 of 4claims/problem-751.html")

	b.open("search.html")
	b.write("70")
	b.await(first, "claims/problem-70.html")
	if files := len(Must(os.ReadDir(filepath.Join(b.dir, "data")))); b.value(fmt.Sprint(loaded, " < ", files/2)) != "true" {
		t.Errorf("a search loads %s of %d files", b.value(loaded), files)
	}
	b.press("Enter", "Enter")
	b.await(`one("h1").textContent`, "problem-70 ○ not started")
	b.value("history.back()")
	b.await(`one("input").value + `+first, "70claims/problem-70.html")

	// A line between two parts of a large graph is drawn in the part that needs it.
	b.open("graph.html#group=2")
	b.await(`all("#graph .line").length >= 300 && all("#graph .guest").length > 0`, true)
}
