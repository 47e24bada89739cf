package problems

import (
	"testing"

	"github.com/mathclaim/mcl/cmd/internal/ingest/leantext"
)

func TestTheAnswerInACommentIsNoPartOfTheStatement(t *testing.T) {
	const hole, theorem = "abbrev p_solution : Nat := sorry", "\n/-- Find it. -/\ntheorem p : 6 * 7 = p_solution := sorry -- stays\n"
	for _, comment := range []string{"", "\n-- 42", " -- 42", "\n--42\n  -- or so"} {
		if got := withoutAnswers(leantext.Pose(hole+comment+theorem, "")); got != hole+theorem {
			t.Errorf("got %q", got)
		}
	}
}
