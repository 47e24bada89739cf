package checks_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/mathclaim/mcl/cmd/internal/mcltest"
)

func TestScripts(t *testing.T) { mcltest.Scripts(t, "testdata/script") }

type answer struct {
	ID              json.RawMessage
	Verdict, Reason string
	Cached          bool
}

type proofCase struct {
	ID        string   `json:"id"`
	Statement string   `json:"statement"`
	Proof     string   `json:"proof"`
	Theorem   string   `json:"theorem"`
	Expect    string   `json:"expect"`
	Reason    []string `json:"reason"`
}

// proofCases returns the cases that end by themselves. Those that run into a limit are in the judge's own tests.
func proofCases(t *testing.T) (cases []proofCase) {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(mcltest.Checkout(), "fixtures", "proof-cases", "*", "case.json"))
	if err != nil || len(files) == 0 {
		t.Fatalf("no proof cases: %v", err)
	}
	for _, file := range files {
		read := func(name string) []byte {
			data, err := os.ReadFile(filepath.Join(filepath.Dir(file), name))
			if err != nil {
				t.Fatal(err)
			}
			return data
		}
		c := proofCase{ID: filepath.Base(filepath.Dir(file)), Statement: string(read("Statement.lean")), Proof: string(read("Proof.lean"))}
		if err := json.Unmarshal(read("case.json"), &c); err != nil {
			t.Fatal(err)
		}
		if !slices.Contains(c.Reason, "resource_limit") {
			cases = append(cases, c)
		}
	}
	return cases
}

func TestProofCasesInOneBatch(t *testing.T) {
	cases := proofCases(t)
	slices.Reverse(cases)
	var lines strings.Builder
	for _, c := range cases {
		if err := json.NewEncoder(&lines).Encode(c); err != nil {
			t.Fatal(err)
		}
	}
	user := mcltest.NewUser(t)
	answers := json.NewDecoder(strings.NewReader(user.Run("check", "--batch", user.Write("cases.jsonl", lines.String()), "--jobs", "3")))
	for _, c := range cases {
		var got answer
		if err := answers.Decode(&got); err != nil {
			t.Fatal(err)
		}
		right := c.Expect == "accept" && got.Verdict == "accepted" || got.Verdict == "rejected" && slices.Contains(c.Reason, got.Reason)
		if string(got.ID) != `"`+c.ID+`"` || !right {
			t.Errorf("%s: got %s %s %s", c.ID, got.ID, got.Verdict, got.Reason)
		}
	}
}

// A training loop writes its next line only once it has read the answer to the last.
func TestBatchAnswersWhileItsInputIsOpen(t *testing.T) {
	command := mcltest.NewUser(t).Command("check", "--batch", "-")
	in, err := command.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	out, err := command.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	answers := json.NewDecoder(bufio.NewReader(out))
	for i, want := range []answer{{Verdict: "accepted"}, {Verdict: "accepted", Cached: true}} {
		if _, err := fmt.Fprintf(in, `{"id":%d,"statement":"theorem t : 1 < 2 := sorry","by":"decide"}`+"\n", i); err != nil {
			t.Fatal(err)
		}
		var got answer
		if err := answers.Decode(&got); err != nil || string(got.ID) != fmt.Sprint(i) || got.Verdict != want.Verdict || got.Cached != want.Cached {
			t.Fatalf("line %d: got %+v, %v", i, got, err)
		}
	}
	if err := in.Close(); err != nil {
		t.Fatal(err)
	}
	if err := command.Wait(); err != nil {
		t.Fatal(err)
	}
}

func TestBatchReadsFilesAsTheyAreSaved(t *testing.T) {
	user := mcltest.NewUser(t)
	const clean = "{\"id\":\"é\"}\n\n{\"id\":2}\n"
	want := user.Run("check", "--batch", user.Write("clean.jsonl", clean))
	if strings.Count(want, "\n") != 2 || !strings.Contains(want, "line 3") {
		t.Fatalf("got %s", want)
	}
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	if err != nil {
		t.Fatal(err)
	}
	for _, saved := range []string{"\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n"), strings.ReplaceAll(clean, "\n", "\r"), strings.TrimSpace(clean), wide} {
		if got := user.Run("check", "--batch", user.Write("saved.jsonl", saved)); got != want {
			t.Errorf("%q gave %s", saved, got)
		}
	}
}
