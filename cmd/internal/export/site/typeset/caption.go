package typeset

import (
	"html"
	"html/template"
	"strings"
)

var (
	signs = table(`\alpha=α \beta=β \gamma=γ \delta=δ \epsilon=ϵ \varepsilon=ε \zeta=ζ \eta=η \theta=θ \vartheta=ϑ \iota=ι \kappa=κ \lambda=λ \mu=μ \nu=ν \xi=ξ \pi=π \rho=ρ` +
		` \sigma=σ \tau=τ \upsilon=υ \phi=ϕ \varphi=φ \chi=χ \psi=ψ \omega=ω \Gamma=Γ \Delta=Δ \Theta=Θ \Lambda=Λ \Xi=Ξ \Pi=Π \Sigma=Σ \Phi=Φ \Psi=Ψ \Omega=Ω \ell=ℓ \infty=∞` +
		` \le=≤ \leq=≤ \ge=≥ \geq=≥ \ne=≠ \neq=≠ \in=∈ \subset=⊂ \subseteq=⊆ \to=→ \rightarrow=→ \implies=⇒ \times=× \otimes=⊗ \oplus=⊕ \cdot=· \circ=∘ \diamond=⋄ \pm=±` +
		` \cup=∪ \cap=∩ \sum=∑ \prod=∏ \int=∫ \sqrt=√ \partial=∂ \dots=… \ldots=… \{={ \}=} \|=‖ \%=% \&=& \#=# \_=_`)
	doubleStruck = table("C=ℂ F=𝔽 H=ℍ N=ℕ P=ℙ Q=ℚ R=ℝ Z=ℤ")
)

// Caption returns typeset text for a place that can hold no markup, such as a tab or a menu.
func Caption(markup template.HTML) string { return flatten(markup, spoken) }

// spoken writes a formula with Unicode's signs. A command that has none keeps its name, unless it only picks a font or a size.
func spoken(source string) string {
	var out strings.Builder
	in := input{budget: budgetFor(source)}
	in.push(tokenize(html.UnescapeString(source))...)
	for t := in.next(); t != end; t = in.next() {
		switch name := string(t); {
		case signs[name] != "":
			out.WriteString(signs[name])
		case t == `\mathbb`:
			if letter := in.argument(); doubleStruck[spell(letter)] != "" {
				out.WriteString(doubleStruck[spell(letter)])
			} else {
				in.push(letter...)
			}
		case t == "{", t == "}", t == `\left`, t == `\right`, t == `\operatorname`, strings.HasPrefix(name, `\math`), strings.HasPrefix(name, `\text`):
		case !t.isCommand():
			out.WriteString(strings.TrimPrefix(name, verbatim))
		case isLetter(name[1]):
			out.WriteString(" " + name[1:] + " ")
		default:
			out.WriteByte(' ')
		}
	}
	return html.EscapeString(out.String())
}
