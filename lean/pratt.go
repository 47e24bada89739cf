package lean

import (
	"context"
	_ "embed"
	"fmt"
	"math/big"
	"strings"

	"github.com/mathclaim/mcl/lean/internal/pratt"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/object/plaintext"
)

//go:embed library/Pratt.lean
var prattLibrary string

// defaultBridge shows that the usual definitions of a prime hold of one.
const defaultBridge = `have := fun d h => divisors d (Nat.dvd_of_mod_eq_zero h)
have := fun a b (h : a * b = p) => divisors a ⟨b, h.symm⟩
have := fun b => Nat.mul_eq_left (a := p) (b := b) (by omega)
have := Nat.le_mul_self
first | (unfold %[1]s; grind) | (unfold %[1]s; simp; grind)`

// Pratt writes the proof of a statement `IsPrime n` from a Pratt certificate,
// which it searches for if none is given, and returns both. The proof holds a
// checker and its proof of soundness, so [Judge.Check] trusts nothing new.
//
// bridge is tactics that prove `IsPrime p` from `two : 2 ≤ p` and
// `divisors : ∀ d, d ∣ p → d = 1 ∨ d = p`. Most definitions need none.
func (j *Judge) Pratt(ctx context.Context, r Request, certificate []byte, bridge string) (proof, used []byte, err error) {
	s, err := j.state(ctx, r.Env, r.Statement, r.Theorem, r.Limits, false)
	if err != nil {
		return nil, nil, statementError(err)
	}
	source := plaintext.Decode(r.Statement)
	var subject struct{ Predicate, Number string }
	if err := j.askWorker(ctx, r.Env, source, r.Limits, "subject", sourceArgs{string(source), s.Theorem}, &subject); err != nil {
		return nil, nil, unsuitable(err, "a Pratt certificate cannot prove "+s.Theorem, "state it as a definition of primality applied to one number")
	}
	n, ok := new(big.Int).SetString(subject.Number, 10)
	if !ok || n.BitLen() > pratt.MaxBits {
		return nil, nil, object.Invalidf("the number has more than %d bits", pratt.MaxBits).WithRemedy("give the proof as a Lean file")
	}
	var steps pratt.Certificate
	if certificate != nil {
		steps, err = pratt.Parse(certificate)
	} else {
		searching, cancel := context.WithTimeout(ctx, r.Limits.orDefaults().Timeout)
		defer cancel()
		steps, err = pratt.Find(searching, n)
	}
	if err != nil {
		return nil, nil, err
	}
	if bridge == "" {
		bridge = fmt.Sprintf(defaultBridge, subject.Predicate)
	}
	proof, err = s.withTactics(fmt.Sprintf("refine Pratt.bridge %s _ [\n  %s]\n  (by decide +kernel) fun p two divisors => ?_\n%s",
		subject.Predicate, strings.Join(steps.Lean(), ",\n  "), bridge), false)
	return afterImports(proof, prattLibrary), []byte(steps.String()), err
}
