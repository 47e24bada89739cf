package exports_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"html"
	"io/fs"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mathclaim/mcl/cmd/internal/mcltest"
)

// A visit is what the browser found on one page.
type visit struct {
	Heading, Text                    string
	Results                          []string
	Formulas, Untypeset, Bad, Boxes  int
	Overflows, Injected, StyleLoaded bool
}

// visitor opens each page in a frame as wide as a phone, and prints what it finds.
const visitor = `<!doctype html><iframe width="390" height="800"></iframe><pre id="out"></pre><script>
(async () => {
  const frame = document.querySelector("iframe"), visits = {};
  for (const page of %s) {
    await new Promise((loaded) => { frame.onload = loaded; frame.src = "site/" + page; });
    const d = frame.contentDocument, all = (selector) => [...d.querySelectorAll(selector)];
    visits[page] = {
      Heading: d.querySelector("h1").textContent, Text: d.querySelector("main").textContent.slice(0, 2000),
      Results: all("#results a").map((a) => a.getAttribute("href")), Boxes: all(".drawing a").length,
      Formulas: all(".katex").length, Untypeset: all(".math:not(:has(*))").length,
      Bad: all('.katex-error, .katex-html [style*="color"]').length,
      Overflows: d.documentElement.scrollWidth > 390, Injected: all("main script, main img").length > 0,
      StyleLoaded: frame.contentWindow.getComputedStyle(d.body).margin === "0px",
    };
  }
  out.textContent = JSON.stringify(visits);
})();
</script>`

// browse opens pages of dir/site from the disk, and fails on anything amiss in any.
func browse(t *testing.T, dir string, pages []string) map[string]visit {
	t.Helper()
	list, _ := json.Marshal(pages)
	start := filepath.Join(dir, "visitor.html")
	if err := os.WriteFile(start, fmt.Appendf(nil, visitor, list), 0o600); err != nil {
		t.Fatal(err)
	}
	args := strings.Fields("--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking" +
		" --disable-component-update --disable-sync --allow-file-access-from-files --enable-logging=stderr --virtual-time-budget=600000 --dump-dom")
	if os.Getuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	address := url.URL{Scheme: "file", Path: filepath.ToSlash(start)}
	browser := exec.CommandContext(ctx, mcltest.Need(t, "chromium"), append(args, "--user-data-dir="+filepath.Join(dir, "profile"), address.String())...)
	var log bytes.Buffer
	browser.Stderr = &log
	dom, err := browser.Output()
	_, found, _ := strings.Cut(string(dom), `<pre id="out">`)
	found, _, _ = strings.Cut(found, "</pre>")
	var visits map[string]visit
	if json.Unmarshal([]byte(html.UnescapeString(found)), &visits) != nil || len(visits) != len(pages) {
		t.Fatalf("the browser did not finish: %v\n%s", err, log.Bytes())
	}
	for line := range strings.Lines(log.String()) {
		if strings.Contains(line, ":CONSOLE") {
			t.Error(line)
		}
	}
	for page, v := range visits {
		if v.Untypeset > 0 || v.Bad > 0 || v.Overflows || v.Injected || !v.StyleLoaded {
			v.Text = ""
			t.Errorf("%s: %+v", page, v)
		}
	}
	return visits
}

var reference = regexp.MustCompile(`<(\w+)[^<>]* (?:href|src|action)="([^"]*)"`)

// checkLinks returns the site's pages. Only a link may lead outside.
func checkLinks(t *testing.T, dir string) (pages []string) {
	t.Helper()
	site := os.DirFS(filepath.Join(dir, "site"))
	err := fs.WalkDir(site, ".", func(page string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(page, ".html") {
			return err
		}
		pages = append(pages, page)
		content, err := fs.ReadFile(site, page)
		for _, match := range reference.FindAllStringSubmatch(string(content), -1) {
			if match[1] == "base" || match[1] == "a" && strings.HasPrefix(match[2], "http") {
				continue
			}
			file, anchor, _ := strings.Cut(match[2], "#")
			if target, err := fs.ReadFile(site, file); err != nil || anchor != "" && !bytes.Contains(target, []byte(`id="`+anchor+`"`)) {
				t.Errorf("%s has the dead link %s", page, match[2])
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return pages
}

func needKatex(t *testing.T, exportOutput string) {
	t.Helper()
	if !strings.Contains(exportOutput, "KaTeX is not copied in") {
		return
	}
	mcltest.Lacks(t, "KaTeX")
}

func TestSiteOfAPilotInABrowser(t *testing.T) {
	mcltest.Need(t, "chromium")
	user := primesStore(t)
	user.Run("add", "<script>", `<img src=x onerror="console.log(1)"> $a<b$`, "--license", "CC0-1.0")
	user.Run("claim", "relate", "<script>", "depends_on", "prime-odd")
	user.Run("release", "build", "v1", "--public")
	needKatex(t, user.Run("export", "site", "v1.mclpack", "-o", "site"))
	pages := checkLinks(t, user.Dir)
	visits := browse(t, user.Dir, append(pages, "search.html?q=PRIME+other", "search.html?q=%3Cscript%3E", "search.html?q=zebra"))

	hostile := visits["search.html?q=%3Cscript%3E"].Results
	if len(hostile) != 1 || !strings.HasPrefix(visits[hostile[0]].Heading, "<script>") || !strings.Contains(visits[hostile[0]].Text, "<img src=x") {
		t.Errorf("the claim named <script> is at %v", hostile)
	}
	if found := visits["search.html?q=PRIME+other"].Results; !slices.Contains(found, "claims/prime-odd-repaired.html") || len(visits["search.html?q=zebra"].Results) > 0 {
		t.Errorf("search found %v", found)
	}
	if visits["lessons/two-is-prime.html"].Formulas != 2 || visits["graph.html"].Boxes != 4 {
		t.Errorf("the lesson has %d formulas and the graph %d boxes", visits["lessons/two-is-prime.html"].Formulas, visits["graph.html"].Boxes)
	}
}

func TestSiteOfABlueprintInABrowser(t *testing.T) {
	mcltest.Need(t, "chromium")
	blueprint := filepath.Join(mcltest.Data(t), "blueprint", "pfr")
	user := mcltest.NewStore(t)
	user.Run("import", "blueprint", blueprint)
	user.Run("release", "build", "pfr")
	needKatex(t, user.Run("export", "site", "pfr.mclpack", "-o", "site"))
	pages := checkLinks(t, user.Dir)
	// Every page's links are checked. The list shows the start of every statement, and a sample of the other pages is opened.
	sample := []string{"index.html", "graph.html", "search.html?q=ruzsa+triangle"}
	for i := 0; i < len(pages)-3; i += 16 {
		sample = append(sample, pages[i])
	}
	visits := browse(t, user.Dir, sample)
	if found := visits["search.html?q=ruzsa+triangle"].Results; !slices.Contains(found, "claims/ruzsa-triangle.html") {
		t.Errorf("search found %v", found)
	}
	if visits["graph.html"].Boxes != 218 || visits["index.html"].Formulas < 800 {
		t.Errorf("the graph has %d boxes and the list %d formulas", visits["graph.html"].Boxes, visits["index.html"].Formulas)
	}
}
