// Package pratt reads and finds Pratt certificates. It checks none: the kernel does.
//
// A certificate has one line for each prime: the prime, a primitive root of it,
// and the primes of one less than it, with repeats.
package pratt

import (
	"context"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/object/plaintext"
)

// codeNoCertificate means that no certificate of primality was found.
const codeNoCertificate = "no_certificate"

// The limits of a certificate.
const (
	MaxBits  = 4096
	maxBytes = 1 << 20
)

// A Certificate lists its lines by increasing prime.
type Certificate [][]*big.Int

var one, two = big.NewInt(1), big.NewInt(2)

// Parse reads a certificate whose lines are in any order. The line for 2 may be left out.
func Parse(text []byte) (Certificate, error) {
	const remedy = "write one line for each prime, such as `7 3 2 3`: the prime, a primitive root, then the primes of 7 - 1"
	if len(text) > maxBytes {
		return nil, object.Invalidf("the certificate is larger than 1 MiB").WithRemedy("give the proof as a Lean file")
	}
	var c Certificate
	plain := strings.ReplaceAll(string(plaintext.Normalize(text)), "\r", "\n")
	for i, line := range strings.Split(plain, "\n") {
		line, _, _ = strings.Cut(line, "#")
		var numbers []*big.Int
		for word := range strings.FieldsSeq(line) {
			n, ok := new(big.Int).SetString(word[:min(len(word), MaxBits)], 10)
			if !ok || n.Sign() < 0 || n.BitLen() > MaxBits {
				return nil, object.Invalidf("line %d of the certificate: %.40q is not a natural number of at most %d bits", i+1, word, MaxBits).WithRemedy(remedy)
			}
			numbers = append(numbers, n)
		}
		if len(numbers) == 1 {
			return nil, object.Invalidf("line %d of the certificate has no primitive root", i+1).WithRemedy(remedy)
		} else if len(numbers) > 1 {
			c = append(c, numbers)
		}
	}
	if len(c) == 0 {
		return nil, object.Invalidf("the certificate is empty").WithRemedy(remedy)
	}
	return c.ordered(), nil
}

func (c Certificate) has(p *big.Int) bool {
	return slices.ContainsFunc(c, func(line []*big.Int) bool { return line[0].Cmp(p) == 0 })
}

func (c Certificate) ordered() Certificate {
	if !c.has(two) {
		c = append(c, []*big.Int{two, one})
	}
	slices.SortStableFunc(c, func(a, b []*big.Int) int { return a[0].Cmp(b[0]) })
	return c
}

func join(numbers []*big.Int, separator string) string {
	words := make([]string, len(numbers))
	for i, n := range numbers {
		words[i] = n.String()
	}
	return strings.Join(words, separator)
}

func (c Certificate) String() string {
	var text strings.Builder
	for _, line := range c {
		text.WriteString(join(line, " ") + "\n")
	}
	return text.String()
}

// Lean writes each line as a Pratt.Step.
func (c Certificate) Lean() []string {
	steps := make([]string, len(c))
	for i, line := range c {
		steps[i] = fmt.Sprintf("⟨%s, [%s]⟩", join(line[:2], ", "), join(line[2:], ", "))
	}
	return steps
}

// Find searches for a certificate of n until ctx ends. It must factor n - 1, which may be too hard.
func Find(ctx context.Context, n *big.Int) (Certificate, error) {
	if !n.ProbablyPrime(0) {
		return nil, object.Errorf(object.Unknown, codeNoCertificate, "there is no certificate to find: %s fails a test of primality", n).
			WithRemedy("that refutes nothing here; have the kernel check a refutation with `mcl verify search` or `mcl check --refute`")
	}
	c := Certificate{}.ordered()
	for pending := []*big.Int{n}; len(pending) > 0; pending = pending[1:] {
		p := pending[0]
		if c.has(p) {
			continue
		}
		factors := factor(ctx, new(big.Int).Sub(p, one))
		root := primitiveRoot(ctx, p, factors)
		if ctx.Err() != nil {
			return nil, object.Errorf(object.Unknown, codeNoCertificate, "%s - 1 was not factored in time", p).
				WithRemedy("raise --timeout, or make the certificate elsewhere and give it as a file")
		}
		slices.SortFunc(factors, (*big.Int).Cmp)
		c, pending = append(c, append([]*big.Int{p, root}, factors...)), append(pending, factors...)
	}
	return c.ordered(), nil
}

func primitiveRoot(ctx context.Context, p *big.Int, factors []*big.Int) *big.Int {
	order, root := new(big.Int).Sub(p, one), big.NewInt(2)
	fallsShort := func(q *big.Int) bool { return new(big.Int).Exp(root, new(big.Int).Div(order, q), p).Cmp(one) == 0 }
	for ctx.Err() == nil && slices.ContainsFunc(factors, fallsShort) {
		root.Add(root, one)
	}
	return root
}

// factor gives up, with factors missing, when ctx ends.
func factor(ctx context.Context, n *big.Int) []*big.Int {
	if n.ProbablyPrime(0) {
		return []*big.Int{n}
	}
	d := divisor(ctx, n)
	if d == nil {
		return nil
	}
	return append(factor(ctx, d), factor(ctx, new(big.Int).Div(n, d))...)
}

// divisor splits a composite by Pollard's rho.
func divisor(ctx context.Context, n *big.Int) *big.Int {
	if n.Bit(0) == 0 {
		return two
	}
	d := new(big.Int)
	for shift := big.NewInt(1); ctx.Err() == nil; shift.Add(shift, one) {
		step := func(x *big.Int) *big.Int { return x.Mod(x.Add(x.Mul(x, x), shift), n) }
		slow, fast := big.NewInt(2), big.NewInt(2)
		for d.Set(one); d.Cmp(one) == 0 && ctx.Err() == nil; {
			d.GCD(nil, nil, d.Sub(step(slow), step(step(fast))), n)
		}
		if d.Cmp(one) != 0 && d.Cmp(n) != 0 {
			return d
		}
	}
	return nil
}
