package reviews_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/claims"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/cmd/internal/work/reviews"
	. "github.com/mathclaim/mcl/cmd/internal/work/worktest"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/refs"
	"github.com/mathclaim/mcl/verify"
	"golang.org/x/crypto/ssh"
)

func prepare(t *testing.T, s *work.Store, ref string) reviews.Prepared {
	return Must(reviews.Prepare(t.Context(), Judge(s), reviews.Request{Ref: ref}))
}

func TestAReviewerMayChangeTheirMind(t *testing.T) {
	s := NewStore(t)
	bob := Trust(t, s, "bob", verify.Reviewer)
	State(t, s, "c", "theorem t : 1 = 1")
	Prove(t, s, "c", "rfl")
	if Must(reviews.Attest(s, "c", true, "")).Fidelity != verify.Attested || len(Must(reviews.Queue(t.Context(), s, ""))) != 1 {
		t.Error("an unsigned review should leave it in the queue")
	}
	for _, accepts := range []bool{true, false, true} {
		if got := Review(t, s, bob, "c", accepts).Research; (got == verify.Proved) != accepts {
			t.Errorf("after an answer of %t it is %s", accepts, got)
		}
	}
	if sheet := prepare(t, s, "c").Sheet; len(sheet.Rejections) != 1 || sheet.Rejections[0].Reviewer != "bob" || len(Must(reviews.Queue(t.Context(), s, ""))) != 0 {
		t.Errorf("%+v", sheet)
	}
}

func TestNothingIsSignedThatChangedMeanwhile(t *testing.T) {
	s := NewStore(t)
	State(t, s, "c", "theorem t : 1 = 1")
	sheet := prepare(t, s, "c").Sheet
	Check(reviews.Remember(s, reviews.Shown{Claim: sheet.Claim, ClaimBody: sheet.ClaimBody, StatementHash: sheet.StatementHash}))
	answer := object.Review{
		Type: object.ReviewFidelity, Accepts: true, Claim: sheet.Claim, ClaimBody: object.Mention{CID: sheet.ClaimBody},
		StatementHash: sheet.StatementHash, Level: object.LevelStatement, Reviewer: "bob",
	}
	if prepare(t, s, "c").Surprise != nil {
		t.Error("an unchanged sheet is no surprise")
	}
	State(t, As(s, "mallory"), "c", "theorem t : True")
	if prepare(t, s, "c").Surprise == nil || prepare(t, As(s, "carol"), "c").Surprise != nil {
		t.Error("the change should surprise just the one who read the old sheet")
	}
	_, err := reviews.Record(s, answer)
	Refused(t, judge.CodeStatementChanged, err)
	Must(claims.Add(t.Context(), Judge(s), claims.Claim{Ref: "c", Text: "Other words."}))
	_, err = reviews.Record(s, answer)
	Refused(t, refs.CodeStale, err)
}

func TestAFormerStatementCanOnlyBeRejected(t *testing.T) {
	s := NewStore(t)
	bob := Trust(t, s, "bob", verify.Reviewer)
	former := State(t, s, "c", "theorem t : 1 = 2").Formalization.CID.String()
	Must(Judge(s).Check(t.Context(), Must(judge.TargetOf(s.View, "c")), judge.Attempt{Tactics: "decide", Refute: true}))
	Review(t, s, bob, "c", true)
	State(t, s, "c", "theorem t : 1 = 1")
	Prove(t, s, "c", "rfl")
	Review(t, s, bob, "c", true)
	ExpectResearch(t, s, "c", verify.Ambiguous)
	_, err := reviews.Prepare(t.Context(), Judge(s), reviews.Request{Ref: former})
	Refused(t, judge.CodeStatementChanged, err)
	Review(t, s, bob, former, false)
	ExpectResearch(t, s, "c", verify.Proved)
}

func TestASheetNamesAuthorsUnderOtherClaimsAndQuotesTheSource(t *testing.T) {
	s := NewStore(t)
	State(t, As(s, "bob"), "original", "theorem a : 1 = 1")
	State(t, s, "copy", "theorem b : 1 = 1")
	Must(claims.PutSource(s, claims.Source{Ref: "book", Title: "A book", Text: "One is one."}, claims.Marks{}, false))
	Must(claims.Add(t.Context(), Judge(s), claims.Claim{Ref: "copy", Cites: claims.Cites{Source: "book"}}))
	if sheet := prepare(t, s, "copy").Sheet; !slices.Equal(sheet.Authors, []string{"alice", "bob"}) || sheet.Sources[0].Text != "One is one." {
		t.Errorf("%+v", sheet)
	}
}

func TestASheetStartsWithItsTheoremAndFoldsWhatItsReaderAccepted(t *testing.T) {
	s := NewStore(t)
	bob, carol := Trust(t, s, "bob", verify.Reviewer), Trust(t, s, "carol", verify.Reviewer)
	const definitions = "def inner := 1\ndef outer := inner + 1\ndef apart := 5\n"
	// shown lists a sheet's declarations, with a minus for each that is folded.
	shown := func(key ssh.Signer, ref string) (string, reviews.Sheet) {
		sheet := Must(reviews.Prepare(t.Context(), Judge(s), reviews.Request{Ref: ref, Key: object.KeyOf(key.PublicKey()), Unread: true})).Sheet
		var names []string
		for _, d := range sheet.Declarations {
			names = append(names, map[bool]string{true: "-"}[d.Accepted]+d.Name)
		}
		return strings.Join(names, " "), sheet
	}
	expect := func(key ssh.Signer, ref, want string) reviews.Sheet {
		t.Helper()
		got, sheet := shown(key, ref)
		if got != want {
			t.Errorf("%s shows %s, want %s", ref, got, want)
		}
		return sheet
	}
	State(t, s, "one", definitions+"theorem one : outer < apart")
	State(t, s, "two", definitions+"theorem two : outer ≠ apart")
	expect(bob, "one", "one apart outer inner")
	Review(t, s, bob, "one", true)
	expect(bob, "two", "two -apart -outer -inner")
	expect(carol, "two", "two apart outer inner")

	// One that reads as before is unfolded too, if a definition beneath it has changed.
	State(t, s, "one", strings.Replace(definitions, ":= 1", ":= 2", 1)+"theorem one : outer < apart")
	sheet := expect(bob, "one", "one -apart outer inner")
	if !slices.Equal(sheet.Earlier.Changed, []string{"inner"}) || sheet.Earlier.Reviewer != "bob" || !strings.HasSuffix(sheet.Declarations[3].Was, "1") {
		t.Errorf("%+v, %+v", sheet.Earlier, sheet.Declarations)
	}
	Review(t, s, bob, "two", false)
	expect(bob, "two", "two apart outer inner")
}

func TestAnswersAreReadAsPeopleSaveThem(t *testing.T) {
	item, seal := reviews.Waiting{Formalization: object.NewEntityID()}, strings.Repeat("ab", 16)
	file := reviews.AnswersHeader + reviews.AnswerEntry("a sheet\naccept "+item.Formalization.String()+"/"+seal+"\n", item, seal)
	parse := func(text string) ([]reviews.Written, error) {
		return reviews.ParseAnswers(work.File{Name: "a.txt", Data: []byte(text)})
	}
	if len(Must(parse(file))) != 0 {
		t.Error("the words on a sheet were taken for an answer")
	}
	answered := strings.TrimSpace(strings.Replace(file, "\nskip ", "\n  Reject\t", 1)) + "  Off by one. \n\n"
	want := []reviews.Written{{Formalization: item.Formalization.String(), Seal: seal, Notes: "Off by one."}}
	if got := Must(parse("\ufeff" + strings.ReplaceAll(answered, "\n", "\r\n"))); !slices.Equal(got, want) {
		t.Errorf("%+v", got)
	}
	for _, bad := range []string{answered + answered, strings.Replace(answered, "Reject", "yes", 1), answered + "more notes"} {
		_, err := parse(bad)
		Refused(t, "bad_answer", err)
	}
}
