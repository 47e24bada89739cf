package main

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/query"
	"github.com/mathclaim/mcl/refs"
	"github.com/mathclaim/mcl/verify"
)

func init() {
	benchmarks["search"] = benchSearch
	benchmarks["growth"] = benchGrowth
}

// textQueries are spelled so that both engines read them alike.
var textQueries = []struct{ what, text string }{
	{"a rare word", "trichotomy"},
	{"an uncommon word", "transparency"},
	{"a common word", "theorem"},
	{"two words", "list reverse"},
	{"a rare and a common word", "simp gcd"},
	{"a phrase", `"the given array"`},
	{"a prefix", "iter*"},
}

const (
	queryRepeats = 21
	// Both give the ten best matches with a name and a snippet each; mcl adds each one's status.
	ftsQuery = "SELECT name, snippet(texts, 1, '', '', '…', 24) FROM texts WHERE texts MATCH '%s' ORDER BY rank LIMIT 10;\n"
)

// benchSearch compares with SQLite's FTS5. FTS5 builds its index from texts
// that it already stores. Each side answers in a process that is already running.
func benchSearch(b *bench) error {
	texts, err := b.paragraphs()
	if err != nil {
		return err
	}
	note("texts", "%d, %d MB", len(texts), len(strings.Join(texts, ""))>>20)
	ftsBuild, err := b.buildFTS(texts)
	if err != nil {
		return err
	}
	if err := b.compareBuilds(texts, ftsBuild); err != nil {
		return err
	}
	err = b.inStore("indexed", func(store *refs.Store) error {
		return b.compareQueries(query.Engine{View: index.View{Reader: store.Reader}, Policy: verify.DefaultPolicy()})
	})
	if err != nil {
		return err
	}
	for _, q := range []string{textQueries[0].text, textQueries[2].text} {
		ours, err := median(queryRepeats, func() error { _, err := b.run("mcl", "-C", "indexed", "search", "-n", "10", q); return err })
		if err != nil {
			return err
		}
		theirs, err := b.sqlite(queryRepeats, fmt.Sprintf(ftsQuery, q))
		if err != nil {
			return err
		}
		note("a new process for "+q, "%s; sqlite3 %s", round(ours), round(theirs))
	}
	return nil
}

// compareBuilds times both ways that the index comes about: within the writes
// that store the claims, and afterwards from the stored objects.
func (b *bench) compareBuilds(texts []string, ftsBuild time.Duration) error {
	indexed, err := b.storeClaims("indexed", texts, true)
	if err != nil {
		return err
	}
	bare, err := b.storeClaims("bare", texts, false)
	if err != nil {
		return err
	}
	note("store the claims with and without the index", "%s and %s", round(indexed), round(bare))
	atMost("what indexing adds to the writes / FTS5", indexed-bare, ftsBuild, 1.5)
	return b.inStore("bare", func(store *refs.Store) error {
		rebuild, err := median(1, store.EnsureIndexes)
		if err == nil {
			atMost("rebuild the index from objects / FTS5", rebuild, ftsBuild, 1.5)
		}
		return err
	})
}

func (b *bench) buildFTS(texts []string) (time.Duration, error) {
	var table bytes.Buffer
	rows := make([][]string, len(texts))
	for i, text := range texts {
		rows[i] = []string{paragraphName(i), text}
	}
	if err := csv.NewWriter(&table).WriteAll(rows); err != nil {
		return 0, err
	}
	if err := os.WriteFile(b.path("texts.csv"), table.Bytes(), 0o600); err != nil {
		return 0, err
	}
	if _, err := b.sqlite(1, "CREATE TABLE plain(name, body);\n.import --csv texts.csv plain\n"); err != nil {
		return 0, err
	}
	return b.sqlite(1, "CREATE VIRTUAL TABLE texts USING fts5(name, body, content=plain);\nINSERT INTO texts(texts) VALUES('rebuild');\n")
}

// sqlite returns the median time of n processes that each run a script.
func (b *bench) sqlite(n int, script string) (time.Duration, error) {
	return median(n, func() error {
		command := b.command("sqlite3", "-bail", "fts.db")
		command.Stdin = strings.NewReader("PRAGMA cache_size=-131072;\n" + script)
		_, err := measure(command)
		return err
	})
}

func (b *bench) compareQueries(engine query.Engine) error {
	for _, q := range textQueries {
		ours, err := median(3, func() error {
			for range queryRepeats {
				if hits, err := engine.Search(query.Search{Text: q.text}, query.Page{Limit: 10}); err != nil {
					return err
				} else if len(hits.Results) == 0 && b.scale == 1 {
					return fmt.Errorf("nothing matches %s", q.text)
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
		// The difference leaves out starting the process and warming its cache.
		statement := fmt.Sprintf(ftsQuery, q.text)
		once, err := b.sqlite(5, statement)
		if err != nil {
			return err
		}
		many, err := b.sqlite(3, strings.Repeat(statement, queryRepeats+1))
		if err != nil {
			return err
		}
		atMost(q.what+" / FTS5", ours/queryRepeats, max(many-once, queryRepeats)/queryRepeats, 1)
	}
	return nil
}

// benchGrowth times whole commands in two stores, one with ten times the claims of the other.
func benchGrowth(b *bench) error {
	const rounds = 31
	texts, err := b.paragraphs()
	if err != nil {
		return err
	} else if len(texts) < 20*rounds {
		return fmt.Errorf("%d texts are too few", len(texts))
	}
	fresh, texts := texts[:rounds], texts[rounds:]
	note("claims", "%d and %d", len(texts), len(texts)/10)
	stores := []string{"large", "small"}
	for i, size := range []int{len(texts), len(texts) / 10} {
		if _, err := b.storeClaims(stores[i], texts[:size], true); err != nil {
			return err
		}
	}
	for _, command := range []struct {
		what string
		args func(round int) []string
	}{
		{"add", func(round int) []string { return []string{"add", "--", fmt.Sprint("new", round), fresh[round]} }},
		{"status", func(round int) []string { return []string{"status", paragraphName(round)} }},
		{"look-up by name", func(round int) []string { return []string{"search", paragraphName(round)} }},
	} {
		// Taking turns spreads any disturbance over both.
		var samples [2][]time.Duration
		for round := range rounds {
			for i, store := range stores {
				took, err := b.run("mcl", append([]string{"-C", store}, command.args(round)...)...)
				if err != nil {
					return err
				}
				samples[i] = append(samples[i], took.wall)
			}
		}
		atMost(command.what+" at ten times the claims", percentile(samples[0], 0.5), percentile(samples[1], 0.5), 1.5)
	}
	return nil
}
