package mcp_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/mathclaim/mcl/cmd/internal/mcltest"
	"github.com/mathclaim/mcl/cmd/internal/work"
)

const (
	primes    = "def IsPrime (p : Nat) : Prop := 2 ≤ p ∧ ∀ d, d ∣ p → d = 1 ∨ d = p\n\n"
	factorial = "def fact : Nat → Nat\n  | 0 => 1\n  | n + 1 => (n + 1) * fact n\n\n"

	euclidSketch = `have big : 2 ≤ fact n + 1 := sorry
obtain ⟨p, prime, divides⟩ := prime_factor _ big
have small : p ≤ n → p ∣ fact n := sorry
have absurdity : p ∣ fact n → False := sorry
exact ⟨p, Nat.lt_of_not_le (absurdity ∘ small), prime⟩`

	primeFactorProof = `induction n using Nat.strongRecOn with
| _ n ih =>
  by_cases own : ∀ d, d ∣ n → d = 1 ∨ d = n
  · exact ⟨n, ⟨h, own⟩, Nat.dvd_refl n⟩
  · obtain ⟨d, divides, proper⟩ : ∃ d, d ∣ n ∧ d ≠ 1 ∧ d ≠ n := by simpa using own
    have := Nat.le_of_dvd (by omega) divides
    have := Nat.pos_of_dvd_of_pos divides (by omega)
    obtain ⟨p, prime, inner⟩ := ih d (by omega) (by omega)
    exact ⟨p, prime, Nat.dvd_trans inner divides⟩`

	dvdFactProof = `induction n with
| zero => omega
| succ n ih =>
  by_cases last : k = n + 1
  · exact ⟨fact n, by rw [last, fact]⟩
  · exact Nat.dvd_mul_left_of_dvd (ih (by omega)) _`
)

// A meter is an agent that counts the bytes of its answers.
type meter struct {
	*mcltest.Agent
	t       *testing.T
	answers *strings.Builder
}

func (m meter) call(action string, sent args, wanted ...string) (answer struct {
	Run, Job, Outcome string
	Resume            struct{ Sketch string }
},
) {
	m.t.Helper()
	var raw json.RawMessage
	m.Call(&raw, action, sent)
	for _ = json.Unmarshal(raw, &answer); answer.Outcome == "queued"; _ = json.Unmarshal(raw, &answer) {
		m.Call(&struct{ Result *json.RawMessage }{&raw}, "system.job", args{"job": answer.Job})
	}
	for _, want := range wanted {
		if !strings.Contains(string(raw), want) {
			m.t.Fatalf("%s %v does not have %s:\n%s", action, sent, want, raw)
		}
	}
	m.answers.WriteString(string(raw) + "\n")
	return answer
}

// proveEuclid plays an agent that has nothing but the server, and returns its list of tools and all its answers.
func proveEuclid(t *testing.T, flags ...string) (tools []byte, answers string) {
	user := mcltest.NewStore(t)
	user.Run("add", "euclid", "There are infinitely many primes.", "--campaign", "night",
		"--lean", user.Write("Euclid.lean", primes+"theorem euclid (n : Nat) : ∃ p, n < p ∧ IsPrime p := sorry"))
	m := meter{user.Agent("first", flags...), t, new(strings.Builder)}
	run := m.call("research.lease", nil, "IsPrime").Run
	m.call("query.declaration_lookup", args{"pattern": "?a ∣ ?b → ?b ∣ ?c → ?a ∣ ?c", "imports": []string{"Init"}}, "Nat.dvd_trans")
	prove := func(claim, tactics string, wanted ...string) {
		m.call("research.submit", args{"run": m.call("research.start", args{"ref": claim}).Run, "by": tactics}, append(wanted, "proof_checked")...)
	}
	m.call("claim.propose", args{"ref": "fact-pos", "text": "Factorials are positive.", "lean": factorial + "theorem fact_pos (n : Nat) : 0 < fact n := sorry"})
	m.call("claim.propose", args{"ref": "dvd-fact", "text": "Each number up to n divides n!.", "lean": factorial + "theorem dvd_fact (k n : Nat) (h : 0 < k) (le : k ≤ n) : k ∣ fact n := sorry"})
	m.call("claim.propose", args{"ref": "prime-factor", "text": "A number above 1 has a prime factor.", "lean": primes + "theorem prime_factor (n : Nat) (h : 2 ≤ n) : ∃ p, IsPrime p ∧ p ∣ n := sorry"})
	m.call("verify.try", args{"ref": "fact-pos", "by": "induction n <;> sorry"}, "⊢ 0 < fact 0")
	prove("fact-pos", "induction n <;> simp [fact, *]")
	prove("dvd-fact", dvdFactProof)
	m.call("research.submit", args{"run": run, "step": "decompose", "by": euclidSketch, "uses": []string{"fact-pos", "dvd-fact", "prime-factor"}}, "decomposed", "hole_3")
	m.call("research.submit", args{"run": run, "obligation": "o1", "by": "intro n; have := fact_pos n; omega"}, "obligation_checked")
	m.call("research.submit", args{"run": run, "obligation": "o2", "by": "intro n _ p prime _; exact dvd_fact p n (Nat.lt_of_succ_lt prime.1)"}, "obligation_checked")
	m.call("research.submit", args{"run": run, "obligation": "o3", "by": "intros; omega"}, "failed")

	if err := m.Server.Kill(); err != nil {
		t.Fatal(err)
	}
	user.Run("daemon", "stop")
	m.Agent = user.Agent("second", flags...)
	resumed := m.call("research.lease", nil, "intros; omega", "have := fact_pos n")
	m.call("research.submit", args{"run": resumed.Run, "step": "decompose", "proof": resumed.Resume.Sketch}, "(o3)")
	const last = "intro n _ p prime divides _ h\nhave := Nat.le_of_dvd Nat.one_pos ((Nat.dvd_add_right h).1 divides)\nhave := prime.1\nomega"
	m.call("query.declaration_lookup", args{"query": "Nat.dvd_add_right", "imports": []string{"Init"}}, "a ∣ b + c ↔ a ∣ c")
	m.call("research.submit", args{"run": resumed.Run, "obligation": "o3", "by": last}, "waits for prime-factor")
	prove("prime-factor", primeFactorProof, `"completed":["euclid"]`)

	user.Key("bob")
	user.Run("trust", "add", "bob", "bob.pub", "--role", "reviewer", "--kind", "process")
	user.Run("review", "euclid", "--accept", "--key", "bob")
	m.call("verify.status", args{"ref": "euclid"}, `"research":"proved"`)
	user.Run("release", "build", "v1", "euclid", "-o", "v1.mclpack")
	user.Run("fsck", "v1.mclpack", "--replay", "--kernels", "lean,mcl")
	listed, err := m.ListTools(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	tools, _ = work.MarshalJSON(listed.Tools)
	return tools, m.answers.String()
}

func TestAnAgentProvesEuclidAcrossARestartInHalfTheBytesIfCompact(t *testing.T) {
	fullTools, fullAnswers := proveEuclid(t)
	tools, answers := proveEuclid(t, "--compact")
	t.Logf("tools: %d bytes of %d; answers: %d of %d", len(tools), len(fullTools), len(answers), len(fullAnswers))
	if 2*len(tools) > len(fullTools) || 2*len(answers) > len(fullAnswers) {
		t.Errorf("the compact mode saves less than half:\n%s", answers)
	}
}

func TestALongCallSendsProgressAndACancelledOneNoReply(t *testing.T) {
	command := mcltest.NewStore(t).Command("serve", "--compact")
	in, _ := command.StdinPipe()
	out, _ := command.StdoutPipe()
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = command.Process.Kill(), command.Wait() })
	send := func(message string) { _, _ = fmt.Fprintf(in, `{"jsonrpc":"2.0",%s}`+"\n", message) }
	send(`"id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"test","version":"1"}}`)
	lines := bufio.NewScanner(out)
	lines.Scan()
	send(`"method":"notifications/initialized"`)
	send(`"id":2,"method":"tools/call","params":{"name":"verify","arguments":{"action":"try","code":"#eval IO.sleep 50000"},"_meta":{"progressToken":"slow"}}`)
	if lines.Scan(); !strings.Contains(lines.Text(), `"notifications/progress"`) || !strings.Contains(lines.Text(), `"progressToken":"slow"`) {
		t.Fatalf("got %s", lines.Text())
	}
	send(`"method":"notifications/cancelled","params":{"requestId":2}`)
	send(`"id":3,"method":"tools/call","params":{"name":"verify","arguments":{"action":"try","code":"#eval 6 * 7"}}`)
	answered := false
	for lines.Scan() {
		if strings.Contains(lines.Text(), `"id":2`) {
			t.Errorf("the cancelled call was answered: %s", lines.Text())
		} else if strings.Contains(lines.Text(), `"id":3`) {
			answered = strings.Contains(lines.Text(), "42") && in.Close() == nil
		}
	}
	if !answered {
		t.Error("the next call had no answer")
	}
}
