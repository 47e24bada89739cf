package fulltext

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/mathclaim/mcl/refs"
)

type testIndex struct {
	t       *testing.T
	store   *refs.Store
	numbers map[string]uint32
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newIndex(t *testing.T) *testIndex {
	store, err := refs.Open(t.TempDir(), refs.Options{Create: true})
	check(t, err)
	t.Cleanup(func() { check(t, store.Close()) })
	return &testIndex{t, store, map[string]uint32{}}
}

// change removes and adds documents, which go by their records.
func (x *testIndex) change(remove []string, add ...Document) {
	check(x.t, x.store.Update(refs.UpdateOptions{}, func(tx *refs.Tx) error {
		w, err := NewWriter(tx.WriteIndex("test"))
		check(x.t, err)
		for _, name := range remove {
			check(x.t, w.Remove(x.numbers[name], 1))
		}
		for _, d := range add {
			x.numbers[string(d.Record)], d.Identity = w.Next(), d.Record
			check(x.t, w.Add(d))
		}
		return w.Close()
	}))
}

func (x *testIndex) ranked(rank func(*Corpus) (*Ranking, error)) (names []string) {
	corpus, err := Open(x.store.Index("test"))
	check(x.t, err)
	ranking, err := rank(corpus)
	check(x.t, err)
	for i := range ranking.Len() {
		record, err := corpus.Record(ranking.Top(i + 1)[i].Doc)
		check(x.t, err)
		names = append(names, string(record))
	}
	return names
}

func (x *testIndex) search(q Query) []string {
	return x.ranked(func(c *Corpus) (*Ranking, error) { return c.Search(q) })
}

func TestQueries(t *testing.T) {
	x := newIndex(t)
	x.change(nil,
		Document{Record: []byte("comm"), Title: "Nat.add_comm"},
		Document{Record: []byte("prose"), Text: "Addition of naturals is commutative, as McKay notes at length in a long remark"},
		Document{Record: []byte("apart"), Title: "ends with odd", Text: "sum starts it"},
		Document{Record: []byte("sum"), Text: "the odd sum of two primes"},
	)
	for text, want := range map[string]string{
		"commutativity of addition": "comm prose",
		"Nat.add_comm":              "comm",
		"addComm":                   "comm",
		"comm_add":                  "",
		`"odd sum"`:                 "sum",
		`"odd su"*`:                 "sum",
		`"prime"`:                   "",
		"prime 2":                   "sum",
		"comm*":                     "comm prose",
		"mckay":                     "prose",
		`"as mckay"`:                "prose",
		`"McKay notes`:              "prose",
		"the":                       "sum",
		"odd unheard":               "",
		"-- ,":                      "",
	} {
		if got := strings.Join(x.search(Parse(text)), " "); got != want {
			t.Errorf("%s found %q, want %q", text, got, want)
		}
	}
	if got := x.search(Loosely("odd primes unheard", 9)); !slices.Equal(got, []string{"sum", "apart"}) {
		t.Errorf("a loose query found %v", got)
	}
}

// The same live documents must give the same answers, however they were
// written, and those must be the documents that a plain scan finds.
func TestAnswersDependOnlyOnLiveDocuments(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 17))
	word := func() string { return fmt.Sprint("w", int(random.ExpFloat64()*12)) }
	words := func(n int) (text string) {
		for range n {
			text += word() + " "
		}
		return text
	}
	grown, fresh := newIndex(t), newIndex(t)
	var live []Document
	for round, size := range []int{1, 255, 1, 1, 2 * minShare, 3, 700} {
		var gone []string
		live = slices.DeleteFunc(live, func(d Document) bool {
			drop := random.IntN(8) == 0
			if drop {
				gone = append(gone, string(d.Record))
			}
			return drop
		})
		for i := range size {
			live = append(live, Document{
				Record: fmt.Append(nil, round, i), Title: words(random.IntN(3)), Text: words(random.IntN(40)),
				Facets: []string{Facet(1, fmt.Sprint(i%3))}, Marks: Marks(i % 2),
			})
		}
		grown.change(gone, live[len(live)-size:]...)
	}
	random.Shuffle(len(live), func(i, j int) { live[i], live[j] = live[j], live[i] })
	fresh.change(nil, live...)

	matched := 0
	for round := range 24 {
		a, b := word(), word()
		needles := [][]string{{a + " "}, {a + " ", b + " "}, {a + " " + b + " "}, {a}, {a + " " + b}, {a + " ", b + " "}}[round%6]
		text := []string{a, a + " " + b, `"` + a + " " + b + `"`, a + "*", `"` + a + " " + b + `*"`, a + " " + b}[round%6]
		q := Parse(text)
		q.Any, q.Without = round%6 == 5, Marks(round/12)
		if round%4 == 0 {
			q.Require(Facet(1, "0"), Facet(1, "2"))
		}
		var want []string
		for _, d := range live {
			has := func(needle string) bool { return strings.Contains(d.Title+"|"+d.Text, needle) }
			hasAll := has(needles[0]) && has(needles[len(needles)-1])
			if (hasAll || q.Any && slices.ContainsFunc(needles, has)) && d.Marks&q.Without == 0 && (round%4 != 0 || d.Facets[0] != Facet(1, "1")) {
				want = append(want, string(d.Record))
			}
		}
		got := grown.search(q)
		if !slices.Equal(got, fresh.search(q)) {
			t.Errorf("%s ranks differently after a rebuild", text)
		}
		if slices.Sort(want); !slices.Equal(slices.Sorted(slices.Values(got)), want) {
			t.Errorf("%s found %d documents, and a scan %d", text, len(got), len(want))
		}
		matched += len(got)
	}
	if matched < len(live) {
		t.Errorf("the queries matched only %d documents", matched)
	}
	for _, d := range live[:20] {
		alike := func(c *Corpus) (*Ranking, error) { return c.Alike(d.Text, 0) }
		if got := grown.ranked(alike); !slices.Equal(got, fresh.ranked(alike)) || d.Text != "" && !slices.Contains(got, string(d.Record)) {
			t.Errorf("the texts like %q differ after a rebuild, or leave it out", d.Text)
		}
	}
}
