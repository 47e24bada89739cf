package lean

import (
	"testing"

	"github.com/mathclaim/mcl/object"
)

func TestLookUp(t *testing.T) {
	env := request("", "").Env
	for wanted, c := range map[*Wanted]struct{ match, near string }{
		{Text: "Nat.dvd_add_right"}:                 {"Nat.dvd_add_right", ""},
		{Text: "Nat.add_com"}:                       {"", "Nat.add_comm"},
		{Text: "gcd comm"}:                          {"Int.gcd_comm", ""},
		{Pattern: "?a ∣ ?b → ?b ∣ ?c → ?a ∣ ?c"}:    {"Int.dvd_trans", ""},
		{Pattern: "?a + ?b = ?b + ?a", Text: "Nat"}: {"Nat.add_comm", ""},
		{Pattern: "List.reverse (List.reverse _)"}:  {"List.reverse_reverse", ""},
	} {
		matches, near, err := shared.Find(t.Context(), env, *wanted, Limits{})
		if matches, near = append(matches, Found{}), append(near, Found{}); err != nil || matches[0].Name != c.match || near[0].Name != c.near {
			t.Errorf("%+v: %v, near %v: %v", *wanted, matches, near, err)
		}
	}
	if _, _, err := shared.Find(t.Context(), env, Wanted{Pattern: "?a +"}, Limits{}); !object.HasCode(err, object.CodeInvalid) {
		t.Errorf("a broken pattern gave %v", err)
	}
	known, unknown := &object.Declaration{Name: "Nat.add_comm"}, &object.Declaration{Name: "Nat.absent"}
	if err := shared.Signatures(t.Context(), env, nil, []*object.Declaration{unknown, known}, Limits{}); err != nil || known.Type != "∀ (n m : Nat), n + m = m + n" || unknown.Type != "" {
		t.Errorf("%+v, %+v: %v", known, unknown, err)
	}
}
