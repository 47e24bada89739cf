package query

import (
	"regexp"
	"strings"
	"sync"

	"github.com/mathclaim/mcl/object/plaintext"
)

// A Flag marks wording that often hides a second reading. It is a hint from
// patterns of English: it changes no status, and its absence shows nothing.
type Flag struct {
	Code string `json:"code"`
	// Quote is the wording that raised it.
	Quote    string `json:"quote"`
	Question string `json:"question"`
}

// A flagRule fires on the first group of when, unless the text also has unless.
type flagRule struct{ code, when, unless, question string }

const (
	// A lone letter beside an operator, or between dollars, is a variable.
	variable   = `(?:^|[^\pL\\'’_{.])([b-df-hj-z])(?:\s*[-+*/^=<>≤≥≠²³∣!]\s*[\d(\s]|[²³$]|\s*[+*^=<>≤≥≠∣]|\s+(?:is|divides)\b)`
	quantifier = `\b(?:all|every|each|any|some|exists?|there|let|given|no|if|whenever|where|suppose|assume|fix|infinitely|for)\b|[∀∃]|\\(?:forall|exists)`
	domain     = `\b(?:natural|integer|real|rational|complex|prime|element|function|set|group|ring|field|graph|vector|matri|list|polynomial|sequence|variable|even|odd|nat\b|int\b)|[ℕℤℚℝℂ∈]|\\(?:in|mathbb)\b`
)

var flagRules = []flagRule{
	{"missing_quantifier", variable, quantifier, "for every value, or for some?"},
	{"hidden_domain", variable, domain, "what does it range over?"},
	{"undefined_term", `\b(nice|well[- ]behaved|reasonable|suitable|generic|typical|interesting|essentially)\b`, ``, "what exactly does that mean here?"},
	{"overloaded_notation", `(⊂|\\subset\b)`, `\bproper`, "may the two sets be equal?"},
	{"overloaded_notation", `\b(log)\b`, `\bbase\b|natural logarithm|log_|\bo\(`, "to which base?"},
	{"finite_or_infinite", `\b(many|arbitrarily many)\b`, `finitely many|how many|as many|countably many`, "infinitely many, or more than any given number?"},
	{"asymptotic_or_pointwise", `\b(almost all|for large|grows like|on average|of (?:the )?order of|most (?:numbers|integers|primes))\b`, ``, "in which limit, and with which exceptions?"},
	{"existence_or_construction", `\b(can be (?:found|constructed|computed)|(?:one|we) can (?:find|construct|compute))\b`, ``, "is existence enough, or is a construction claimed?"},
	{"equality_or_isomorphism", `\b((?:the same|a unique|only one|exactly one) (?:\w+ )?(?:group|ring|field|graph|space|module))\b`, `up to|isomorph`, "equal, or isomorphic?"},
	{"exact_or_approximate", `(≈|\\approx\b|\b(?:approximately|roughly|close to)\b|\babout \d+|\d\.\d+(?:\.\.\.|…))`, `\bwithin\b|\berror\b`, "to within what error?"},
	{"theorem_or_heuristic", `\b(probably|likely|seems?|appears? to|heuristically|usually|should be)\b`, ``, "is this asserted, or only expected?"},
	{"conflicting_terminology", `\b((?:in|de)creasing)\b`, `\b(?:strictly|weakly|non)`, "strictly, or may values repeat?"},
	{"conflicting_terminology", `\b(whole numbers?|counting numbers?)\b`, `positive|negative`, "does that include 0 or negative numbers?"},
	{"conflicting_terminology", `\b(between)\s+\S+\s+and\b`, `strictly|inclusive|exclusive|(?:distance|difference|edge|bijection|map|angle)s? between`, "are the ends included?"},
}

// flagPatterns holds each rule's two patterns. Most commands never need them.
var flagPatterns = sync.OnceValue(func() [][2]*regexp.Regexp {
	patterns := make([][2]*regexp.Regexp, len(flagRules))
	for i, rule := range flagRules {
		patterns[i][0] = regexp.MustCompile(rule.when)
		if rule.unless != "" {
			patterns[i][1] = regexp.MustCompile(rule.unless)
		}
	}
	return patterns
})

// maxFlagged is how many bytes of a claim are examined.
const maxFlagged = 16 << 10

// Flags returns the likely ambiguities of a claim's English text.
func Flags(text string) []Flag {
	text = plaintext.Shorten(text, maxFlagged)
	text = strings.ToLower(text)
	flags := []Flag{}
	for i, patterns := range flagPatterns() {
		if match := patterns[0].FindStringSubmatch(text); match != nil && (patterns[1] == nil || !patterns[1].MatchString(text)) {
			flags = append(flags, Flag{flagRules[i].code, match[1], flagRules[i].question})
		}
	}
	return flags
}
