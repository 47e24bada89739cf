package pratt

import (
	"context"
	"math/big"
	"strings"
	"testing"

	"github.com/mathclaim/mcl/object"
)

func TestFindSucceedsForPrimesAlone(t *testing.T) {
	for n := range int64(3000) {
		c, err := Find(t.Context(), big.NewInt(n))
		if (err == nil) != big.NewInt(n).ProbablyPrime(0) || err == nil && c[len(c)-1][0].Int64() != n {
			t.Fatalf("%d: %v, %v", n, c, err)
		}
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Find(ended, big.NewInt(1000003)); !object.HasCode(err, "no_certificate") {
		t.Errorf("got %v", err)
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"", "7", "7 x", "-7 3", "\uFEFF7 3 2 3 # seven\r\n\r\n3\t2 2", strings.Repeat("9", 5000) + " 2"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		c, err := Parse(text)
		if err != nil {
			return
		}
		if again, err := Parse([]byte(c.String())); err != nil || again.String() != c.String() {
			t.Fatalf("%q was read back as %q, %v", c, again, err)
		}
	})
}

func TestParseReadsFilesAsPeopleSaveThem(t *testing.T) {
	c, err := Parse([]byte("\uFEFF7 3 2 3 # seven\r\n\r\n3\t2 2\r2 1"))
	if err != nil || c.String() != "2 1\n3 2 2\n7 3 2 3\n" {
		t.Fatalf("got %q, %v", c, err)
	}
}
